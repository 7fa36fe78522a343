/* SPDX-License-Identifier: BSD-2-Clause */
#include "nonce.h"

#include <string.h>

#include "hmac.h"
#include "scalar.h"

/* HMAC_DRBG, with the names of RFC 6979. */
struct generator {
	struct hmac k;
	size_t v_size;
	/* V, then a separator and the seed, so that every MAC is over a prefix of this. */
	uint8_t v[HMAC_MAX_BYTES + 1 + 2 * MAX_NUMBER_BYTES + NONCE_ENTROPY_BYTES];
	uint8_t scratch[MAX_NUMBER_BYTES + HMAC_MAX_BYTES];
};

static void next_v(struct generator *generator)
{
	hmac_compute(&generator->k, generator->v, generator->v, generator->v_size);
}

/* K = HMAC_K(V || separator || seed), then V = HMAC_K(V). */
static void stir(struct generator *generator, uint8_t separator, size_t seed_size)
{
	generator->v[generator->v_size] = separator;
	hmac_compute(&generator->k, generator->scratch, generator->v,
		     generator->v_size + 1 + seed_size);
	hmac_set_key(&generator->k, generator->k.hash, generator->scratch);
	next_v(generator);
}

/* Steps b to g. */
static void start(struct generator *generator, const struct curve *curve, enum eccp_hash hash,
		  const uint8_t *key, const uint8_t *digest, const uint8_t *entropy)
{
	static const uint8_t zeros[HMAC_MAX_BYTES];
	uint8_t *seed = generator->v + hmac_size(hash) + 1;
	size_t seed_size = 2 * curve->order_bytes;

	generator->v_size = hmac_size(hash);
	memset(generator->v, 0x01, generator->v_size);
	hmac_set_key(&generator->k, hash, zeros);

	memcpy(seed, key, curve->order_bytes);
	scalar_reduce(curve, seed + curve->order_bytes, digest);
	if (entropy) {
		memcpy(seed + seed_size, entropy, NONCE_ENTROPY_BYTES);
		seed_size += NONCE_ENTROPY_BYTES;
	}
	stir(generator, 0x00, seed_size);
	stir(generator, 0x01, seed_size);
}

/* Step h. Its branch tells only that a candidate, which is never used, was out of range. */
static void draw(struct generator *generator, const struct curve *curve, uint8_t *nonce)
{
	for (;;) {
		for (size_t size = 0; size < curve->order_bytes; size += generator->v_size) {
			next_v(generator);
			memcpy(generator->scratch + size, generator->v, generator->v_size);
		}
		scalar_from_bits(curve, nonce, generator->scratch, curve->order_bytes);
		if (scalar_in_range(curve, nonce))
			return;
		stir(generator, 0x00, 0);
	}
}

static enum eccp_hash hash_as_strong_as(const struct curve *curve)
{
	if (curve->order_bits <= 256)
		return ECCP_HASH_SHA256;
	return curve->order_bits <= 384 ? ECCP_HASH_SHA384 : ECCP_HASH_SHA512;
}

void nonce_hedged(const struct curve *curve, uint8_t *nonce, const uint8_t *key,
		  const uint8_t *digest, const uint8_t entropy[NONCE_ENTROPY_BYTES])
{
	struct generator generator;

	start(&generator, curve, hash_as_strong_as(curve), key, digest, entropy);
	draw(&generator, curve, nonce);
	explicit_bzero(&generator, sizeof(generator));
}

void nonce_deterministic(const struct curve *curve, uint8_t *nonce, const uint8_t *key,
			 const uint8_t *digest, enum eccp_hash hash, unsigned int unsuitable)
{
	struct generator generator;

	start(&generator, curve, hash, key, digest, NULL);
	draw(&generator, curve, nonce);
	for (; unsuitable > 0; unsuitable--) {
		stir(&generator, 0x00, 0);
		draw(&generator, curve, nonce);
	}
	explicit_bzero(&generator, sizeof(generator));
}
