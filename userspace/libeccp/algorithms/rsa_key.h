/* SPDX-License-Identifier: BSD-2-Clause */
/* The part of a key object that only RSA has. */
#ifndef RSA_KEY_H
#define RSA_KEY_H

#include "algorithm.h"

/* A private key is p, q, dP, dQ and qInv, end to end, each half as wide as the modulus. */
enum { RSA_P, RSA_Q, RSA_DP, RSA_DQ, RSA_QINV, RSA_NUMBERS };

#define RSA_MAX_KEY_BYTES (RSA_NUMBERS * ECCP_MAX_RSA_SIZE / 2)

/* Too large for struct eccp_key, which curves put on the stack for each call. */
struct rsa_key {
	uint8_t modulus[ECCP_MAX_RSA_SIZE];
	uint8_t private_key[RSA_MAX_KEY_BYTES]; /* encrypted, in a wrapped key */
	struct rsa_context *context; /* of a plain private key */
};

static inline size_t rsa_key_bytes(const struct algorithm *algorithm)
{
	return RSA_NUMBERS * algorithm->modulus_bytes / 2;
}

/* NULL unless the card has a size with as many bits as this number. */
const struct algorithm *rsa_size_of(struct eccp_bytes modulus);

/* As key_parse(). Without a private key it does not call OpenSSL, so openssl_run() may call it. */
int rsa_parse(struct eccp_key *key, struct eccp_bytes private_key, struct eccp_bytes modulus);

void rsa_key_free(struct rsa_key *rsa);

#endif
