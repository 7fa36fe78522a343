/* SPDX-License-Identifier: BSD-2-Clause */
/* ECDSA signatures, in DER. */
#include <string.h>

#include "cards.h"
#include "failure.h"
#include "names.h"
#include "private_key.h"
#include "scheme.h"

static enum eccp_hash nonce_hash_for(const EVP_MD *hash)
{
	switch (EVP_MD_get_type(hash)) {
	case NID_sha1:
		return ECCP_HASH_SHA1;
	case NID_sha224:
		return ECCP_HASH_SHA224;
	case NID_sha256:
		return ECCP_HASH_SHA256;
	case NID_sha384:
		return ECCP_HASH_SHA384;
	case NID_sha512:
		return ECCP_HASH_SHA512;
	default:
		fail("--deterministic takes SHA-1, SHA-224, SHA-256, SHA-384 or SHA-512, not %s",
		     EVP_MD_get0_name(hash));
	}
}

static void choose_hash(struct signing *signing)
{
	struct message *message = &signing->message;

	if (!message->hash && (!message->prehashed || signing->arguments->option[OPTION_DETERMINISTIC]))
		message->hash = hash_by_name(DEFAULT_HASH);
}

static void sign_deterministically(const struct signing *signing, struct value *signature)
{
	const struct key *key = signing->key;
	enum eccp_hash nonce_hash = nonce_hash_for(signing->message.hash);

	if (key->wrapped)
		fail("%s: a wrapped key signs only with the card's own random nonce; "
		     "leave out --deterministic",
		     signing->key_name);
	cards_require(key->curve, ECCP_OP_SIGN);

	struct value digest = message_digest(&signing->message);

	must_succeed(eccp_sign_deterministic(key->curve, nonce_hash, key->private_key.bytes,
					     key->private_key.size, digest.bytes, digest.size,
					     signature->bytes, value_room(signature)));
}

static void sign_with_fresh_nonce(const struct signing *signing, struct value *signature)
{
	const struct eccp_key *on_card = key_on_card(signing->key, signing->key_name, ECCP_OP_SIGN);
	struct value digest = message_digest(&signing->message);

	key_must_succeed(signing->key, signing->key_name,
			 eccp_key_sign(on_card, digest.bytes, digest.size, signature->bytes,
				       value_room(signature)));
}

static void sign(struct signing *signing)
{
	struct value signature;
	struct value der;

	choose_hash(signing);
	if (signing->arguments->option[OPTION_DETERMINISTIC])
		sign_deterministically(signing, &signature);
	else
		sign_with_fresh_nonce(signing, &signature);
	signature_to_der(&signature, &der);
	memcpy(signing->signature.bytes, der.bytes, der.size);
	signing->signature.size = der.size;
}

static bool verify(struct signing *signing)
{
	enum eccp_curve curve = signing->key->curve;
	const struct signature *der = &signing->signature;
	struct value signature;

	choose_hash(signing);
	cards_require(curve, ECCP_OP_VERIFY);

	struct value digest = message_digest(&signing->message);

	if (signature_from_der(curve, (struct eccp_bytes){ der->bytes, der->size }, &signature))
		return verify_on_card(signing, value_bytes(&digest), value_bytes(&signature));
	complain("%s: the signature is not valid: it is not a %s signature in strict DER", der->name,
		 eccp_curve_name(curve));
	return false;
}

const struct scheme ecdsa_scheme = { sign, verify };
