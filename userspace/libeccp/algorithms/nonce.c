/* SPDX-License-Identifier: BSD-2-Clause */
#include "nonce.h"

#include <string.h>

/* Unlike EVP, the plain hash functions lock, allocate and load nothing. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include "scalar.h"

/* Short enough that a 256-bit curve's whole message is one block. */
#define DOMAIN "eccp nonce"
#define DOMAIN_BYTES (sizeof(DOMAIN) - 1)

/*
 * SHA-512(domain, counter, curve, key, digest, entropy), for as many counters as the order needs.
 * The curve's number keeps apart the nonces of a key that is used on two curves.
 */
void nonce_hedged(const struct algorithm *algorithm, uint8_t *nonce, const uint8_t *key,
		  const uint8_t *digest, const uint8_t entropy[NONCE_ENTROPY_BYTES])
{
	const struct curve *curve = algorithm->curve;
	uint8_t header[DOMAIN_BYTES + 3] = DOMAIN;
	struct {
		SHA512_CTX hash;
		uint8_t wide[MAX_NUMBER_BYTES + SCALAR_SPARE_BYTES + SHA512_DIGEST_LENGTH];
	} secret;

	header[DOMAIN_BYTES + 1] = (uint8_t)(algorithm->id >> 8);
	header[DOMAIN_BYTES + 2] = (uint8_t)algorithm->id;
	for (size_t size = 0; size < curve->order_bytes + SCALAR_SPARE_BYTES;
	     size += SHA512_DIGEST_LENGTH) {
		SHA512_Init(&secret.hash);
		SHA512_Update(&secret.hash, header, sizeof(header));
		SHA512_Update(&secret.hash, key, curve->order_bytes);
		SHA512_Update(&secret.hash, digest, curve->order_bytes);
		SHA512_Update(&secret.hash, entropy, NONCE_ENTROPY_BYTES);
		SHA512_Final(secret.wide + size, &secret.hash);
		header[DOMAIN_BYTES]++;
	}
	scalar_from_uniform(curve, nonce, secret.wide);
	explicit_bzero(&secret, sizeof(secret));
}
