/* SPDX-License-Identifier: BSD-2-Clause */
#include "hashes.h"

#include <string.h>

#include <openssl/sha.h>

#include "catalogue.h"
#include "eccp_records.h"
#include "process/big_endian.h"

#define SPONGE_LAST_PAD 0x80

static const char *const openssl_names[] = {
	[ECCP_HASH_SHA1] = "SHA1",         [ECCP_HASH_SHA224] = "SHA224",
	[ECCP_HASH_SHA256] = "SHA256",     [ECCP_HASH_SHA384] = "SHA384",
	[ECCP_HASH_SHA512] = "SHA512",     [ECCP_HASH_SHA3_224] = "SHA3-224",
	[ECCP_HASH_SHA3_256] = "SHA3-256", [ECCP_HASH_SHA3_384] = "SHA3-384",
	[ECCP_HASH_SHA3_512] = "SHA3-512", [ECCP_HASH_SHAKE128] = "SHAKE128",
	[ECCP_HASH_SHAKE256] = "SHAKE256",
};

#define HASH(symbol, id, name, openssl_name, block, digest, length, first_pad, initial) \
	{ { (enum eccp_curve)(id), name, openssl_name, NULL, NULL, 0 },         \
	  block, digest, length, first_pad, initial },

static const struct hash hashes[] = { ECCP_FOR_EACH_HASH(HASH) };

const char *hash_openssl_name(enum eccp_hash hash)
{
	return (size_t)hash < sizeof(openssl_names) / sizeof(openssl_names[0]) ? openssl_names[hash] : NULL;
}

const struct hash *hash_find(enum eccp_hash hash)
{
	const char *name = hash_openssl_name(hash);

	for (size_t i = 0; name && i < sizeof(hashes) / sizeof(hashes[0]); i++)
		if (strcmp(name, hashes[i].algorithm.openssl_name) == 0)
			return &hashes[i];
	return NULL;
}

enum eccp_hash eccp_hash_by_name(const char *name)
{
	for (enum eccp_hash hash = ECCP_HASH_SHA1; name && hash_openssl_name(hash); hash++)
		if (is_same_name(name, hash_openssl_name(hash)))
			return hash;
	return 0;
}

size_t eccp_digest_size(enum eccp_hash hash)
{
	const struct hash *on_card = hash_find(hash);

	switch (hash) {
	case ECCP_HASH_SHA1:
		return SHA_DIGEST_LENGTH;
	case ECCP_HASH_SHA224:
		return SHA224_DIGEST_LENGTH;
	default:
		return on_card ? on_card->digest_bytes : 0;
	}
}

size_t hash_padding(const struct hash *hash, uint64_t message_bytes, uint8_t padding[MAX_STATE_BYTES])
{
	size_t size = hash->block_bytes - message_bytes % hash->block_bytes;

	if (size <= hash->length_bytes)
		size += hash->block_bytes;
	memset(padding, 0, size);
	padding[0] = hash->first_pad;
	if (hash->length_bytes)
		store_big_endian(padding + size - hash->length_bytes, hash->length_bytes,
				 8 * message_bytes);
	else
		padding[size - 1] |= SPONGE_LAST_PAD;
	return size;
}
