/* SPDX-License-Identifier: BSD-2-Clause */
#include "scheme.h"

#include "cards.h"
#include "failure.h"

const struct scheme *scheme_for(const struct signing *signing, enum eccp_op op)
{
	const struct key *key = signing->key;

	if (key->rsa)
		return &rsa_scheme;
	curve_require(key->curve, op);
	if (signing->arguments->option[OPTION_PSS])
		fail("%s: --pss is for RSA, but the key is on %s", signing->key_name, key_kind(key));
	return family_of(key->curve) == FAMILY_EC ? &ecdsa_scheme : &ed25519_scheme;
}

bool has_raw_size(const struct signing *signing, size_t size)
{
	if (signing->signature.size != size)
		complain("%s: the signature is not valid: one by an %s key is %zu raw bytes",
			 signing->signature.name, key_kind(signing->key), size);
	return signing->signature.size == size;
}

bool verify_on_card(const struct signing *signing, struct eccp_bytes message,
		    struct eccp_bytes signature)
{
	const struct key *key = signing->key;
	bool is_ecdsa = family_of(key->curve) == FAMILY_EC;
	int status = eccp_verify(key->curve, key->public_key.bytes, key->public_key.size,
				 message.data, message.size, signature.data, signature.size);

	if (status == ECCP_ERR_BAD_SIGNATURE)
		complain("%s: the signature is not valid for this file%s", signing->message.input.name,
			 is_ecdsa ? ", key and hash" : " and key");
	else if (status == ECCP_ERR_BAD_POINT && !is_ecdsa) /* any 32 bytes pass for an Ed25519 key */
		complain("%s: no signature is valid: %s", signing->key_name, eccp_strerror(status));
	else
		must_succeed(status);
	return status == ECCP_OK;
}
