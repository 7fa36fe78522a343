/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * HMAC on libcrypto's plain hash functions. EVP_MAC takes locks, which a fork can
 * leave held, and may read openssl.cnf and so load an engine that calls us again.
 * These functions lock, allocate and load nothing.
 */
#ifndef HMAC_H
#define HMAC_H

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <eccp.h>

#define HMAC_MAX_BYTES SHA512_DIGEST_LENGTH

union hash_state {
	SHA_CTX sha1;
	SHA256_CTX sha256;
	SHA512_CTX sha512;
};

/* A key, already absorbed, for any number of messages. Its owner wipes it. */
struct hmac {
	enum eccp_hash hash;
	union hash_state inner;
	union hash_state outer;
};

/* Zero for an unknown hash. */
size_t hmac_size(enum eccp_hash hash);

/* The key has hmac_size() bytes. */
void hmac_set_key(struct hmac *hmac, enum eccp_hash hash, const uint8_t *key);

/* `mac` may overlap `message`. */
void hmac_compute(const struct hmac *hmac, uint8_t *mac, const uint8_t *message, size_t size);

#endif
