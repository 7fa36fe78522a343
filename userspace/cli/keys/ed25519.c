/* SPDX-License-Identifier: BSD-2-Clause */
/* Pure Ed25519, as in RFC 8032, which takes the whole message and no digest. */
#include <unistd.h>

#include "cards.h"
#include "failure.h"
#include "private_key.h"
#include "scheme.h"
#include "whole_file.h"

static void refuse_digest_options(const struct signing *signing)
{
	if (signing->message.hash || signing->message.prehashed)
		fail("%s: Ed25519 hashes the whole message itself; leave out --%s", signing->key_name,
		     option_names[signing->message.hash ? OPTION_HASH : OPTION_PREHASHED]);
}

static struct eccp_bytes read_for_wrapped_key(const struct input *input)
{
	static uint8_t bytes[ECCP_MAX_WRAPPED_MESSAGE_SIZE + 1];
	size_t size = input_read(input, bytes, sizeof(bytes));

	if (size > ECCP_MAX_WRAPPED_MESSAGE_SIZE)
		fail("%s: is too long: %s; sign a list of checksums instead", input->name,
		     eccp_strerror(ECCP_ERR_MESSAGE_TOO_LONG));
	return (struct eccp_bytes){ bytes, size };
}

/* libeccp signs its own copy. The kernel would grant more memory than it can spare. */
static bool has_memory_for(struct eccp_bytes message)
{
	return message.size / (size_t)sysconf(_SC_PAGESIZE) < (size_t)sysconf(_SC_PHYS_PAGES) / 2;
}

static void sign_on_cpu(struct signing *signing, struct eccp_bytes shared)
{
	const struct input *input = &signing->message.input;
	struct signature *signature = &signing->signature;

	complain("%s: is too large for memory, so the CPU signs it and the card checks that", input->name);

	/* It is hashed twice. If it changed in between, the signature could give the key away. */
	struct eccp_bytes message = private_copy(input, shared);
	const struct value *seed = &signing->key->private_key;
	EVP_PKEY *key = EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, seed->bytes, seed->size);
	EVP_MD_CTX *context = must_have(EVP_MD_CTX_new());
	struct key public = { .curve = signing->key->curve };

	must(key && key_take_public(&public, key) &&
	     EVP_DigestSignInit(context, NULL, NULL, NULL, key) > 0 &&
	     EVP_DigestSign(context, signature->bytes, &signature->size, message.data, message.size) > 0);
	EVP_MD_CTX_free(context);
	EVP_PKEY_free(key);
	/* So could a faulty one. */
	must_succeed(eccp_verify(public.curve, public.public_key.bytes, public.public_key.size,
				 message.data, message.size, signature->bytes, signature->size));
}

static void sign(struct signing *signing)
{
	const struct input *input = &signing->message.input;
	struct signature *signature = &signing->signature;
	bool wrapped = signing->key->wrapped;
	int status = ECCP_ERR_NO_MEMORY;

	refuse_digest_options(signing);

	const struct eccp_key *on_card = key_on_card(signing->key, signing->key_name, ECCP_OP_SIGN);
	struct eccp_bytes message = wrapped ? read_for_wrapped_key(input) : whole_file(input);

	signature->size = sizeof(signature->bytes);
	if (has_memory_for(message))
		status = eccp_key_sign(on_card, message.data, message.size, signature->bytes,
				       &signature->size);
	if (status == ECCP_ERR_NO_MEMORY && !wrapped)
		sign_on_cpu(signing, message);
	else
		key_must_succeed(signing->key, signing->key_name, status);
}

static bool verify(struct signing *signing)
{
	const struct signature *signature = &signing->signature;

	refuse_digest_options(signing);
	cards_require(signing->key->curve, ECCP_OP_VERIFY);
	return has_raw_size(signing, eccp_signature_size(signing->key->curve)) &&
	       verify_on_card(signing, whole_file(&signing->message.input),
			      (struct eccp_bytes){ signature->bytes, signature->size });
}

const struct scheme ed25519_scheme = { sign, verify };
