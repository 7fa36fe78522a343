/* SPDX-License-Identifier: BSD-2-Clause */
#include "hmac.h"

#include <string.h>

#define INNER_PAD 0x36
#define OUTER_PAD 0x5c

/* Gives a hash's functions the one type of state. */
#define DEFINE_HASH(NAME, member)                                                             \
	static void NAME##_start(union hash_state *state, const uint8_t *data, size_t size)   \
	{                                                                                     \
		NAME##_Init(&state->member);                                                  \
		NAME##_Update(&state->member, data, size);                                    \
	}                                                                                     \
	static void NAME##_finish(union hash_state *state, const uint8_t *data, size_t size,  \
				  uint8_t *digest)                                            \
	{                                                                                     \
		NAME##_Update(&state->member, data, size);                                    \
		NAME##_Final(digest, &state->member);                                         \
	}

DEFINE_HASH(SHA1, sha1)
DEFINE_HASH(SHA224, sha256)
DEFINE_HASH(SHA256, sha256)
DEFINE_HASH(SHA384, sha512)
DEFINE_HASH(SHA512, sha512)

static const struct hash {
	size_t size;
	size_t block_size;
	void (*start)(union hash_state *state, const uint8_t *data, size_t size);
	void (*finish)(union hash_state *state, const uint8_t *data, size_t size, uint8_t *digest);
} hashes[] = {
	[ECCP_HASH_SHA1] = { SHA_DIGEST_LENGTH, 64, SHA1_start, SHA1_finish },
	[ECCP_HASH_SHA224] = { SHA224_DIGEST_LENGTH, 64, SHA224_start, SHA224_finish },
	[ECCP_HASH_SHA256] = { SHA256_DIGEST_LENGTH, 64, SHA256_start, SHA256_finish },
	[ECCP_HASH_SHA384] = { SHA384_DIGEST_LENGTH, 128, SHA384_start, SHA384_finish },
	[ECCP_HASH_SHA512] = { SHA512_DIGEST_LENGTH, 128, SHA512_start, SHA512_finish },
};

size_t hmac_size(enum eccp_hash hash)
{
	return (size_t)hash < sizeof(hashes) / sizeof(hashes[0]) ? hashes[hash].size : 0;
}

static void absorb_key(const struct hash *hash, union hash_state *state, const uint8_t *key,
		       uint8_t pad)
{
	uint8_t block[SHA512_CBLOCK];

	memset(block, pad, sizeof(block));
	for (size_t i = 0; i < hash->size; i++)
		block[i] ^= key[i];
	hash->start(state, block, hash->block_size);
	explicit_bzero(block, sizeof(block));
}

void hmac_set_key(struct hmac *hmac, enum eccp_hash hash, const uint8_t *key)
{
	hmac->hash = hash;
	absorb_key(&hashes[hash], &hmac->inner, key, INNER_PAD);
	absorb_key(&hashes[hash], &hmac->outer, key, OUTER_PAD);
}

void hmac_compute(const struct hmac *hmac, uint8_t *mac, const uint8_t *message, size_t size)
{
	const struct hash *hash = &hashes[hmac->hash];
	union hash_state state = hmac->inner;

	hash->finish(&state, message, size, mac);
	state = hmac->outer;
	hash->finish(&state, mac, hash->size, mac);
	explicit_bzero(&state, sizeof(state));
}
