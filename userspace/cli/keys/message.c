/* SPDX-License-Identifier: BSD-2-Clause */
#include "message.h"

#include <string.h>

#include <openssl/sha.h>

#include "failure.h"
#include "names.h"

#define MAX_DIGEST_BYTES 128
#define HEX_DIGITS "0123456789abcdefABCDEF"

struct message message_open(const struct arguments *arguments)
{
	const char *name = arguments->option[OPTION_HASH];
	struct message message = { .prehashed = arguments->option[OPTION_PREHASHED] };

	if (name)
		message.hash = hash_by_name(name);
	message.input = input_open(arguments->operands[0]);
	return message;
}

static void hash_block(void *context, const uint8_t *block, size_t size)
{
	must(EVP_DigestUpdate(context, block, size));
}

static void hash_file(const struct message *message, struct value *digest)
{
	EVP_MD_CTX *context = must_have(EVP_MD_CTX_new());

	must(EVP_DigestInit_ex(context, message->hash, NULL));
	input_stream(&message->input, "Hashing", hash_block, context);
	must(EVP_DigestFinal_ex(context, digest->bytes, NULL));
	digest->size = (size_t)EVP_MD_get_size(message->hash);
	EVP_MD_CTX_free(context);
}

/* ECDSA would quietly sign the first bytes of anything, so what is no digest is refused. */
static void read_digest(const struct message *message, struct value *digest)
{
	const char *name = message->input.name;

	_Static_assert(sizeof(digest->bytes) > MAX_DIGEST_BYTES + 1, "a NUL follows the digest");
	digest->size = input_read(&message->input, digest->bytes, MAX_DIGEST_BYTES + 1);
	if (message->hash) {
		if (digest->size != (size_t)EVP_MD_get_size(message->hash))
			fail("%s: is not a %s digest, which is %d raw bytes; see --hash", name,
			     EVP_MD_get0_name(message->hash), EVP_MD_get_size(message->hash));
	} else if (strspn((char *)digest->bytes, HEX_DIGITS) / 2 >= SHA_DIGEST_LENGTH) {
		fail("%s: is hexadecimal text, but --prehashed takes a digest in raw bytes", name);
	} else if (digest->size == 0 || digest->size > MAX_DIGEST_BYTES) {
		fail("%s: is not a digest; --prehashed takes 1 to %d raw bytes", name,
		     MAX_DIGEST_BYTES);
	}
}

struct value message_digest(const struct message *message)
{
	struct value digest = { 0 };

	if (message->prehashed)
		read_digest(message, &digest);
	else
		hash_file(message, &digest);
	return digest;
}
