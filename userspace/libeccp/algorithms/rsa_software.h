/* SPDX-License-Identifier: BSD-2-Clause */
/* RSA by OpenSSL's built-in code. Private keys are as rsa_key.h has them. An int is a status. */
#ifndef RSA_SOFTWARE_H
#define RSA_SOFTWARE_H

#include "operation.h"
#include "rsa_key.h"

/*
 * OpenSSL's form of a key, whose Montgomery and blinding values cost about an operation to make.
 * The key's jobs share it. Closing it wipes it, and a job that is left then uses its own record.
 */
struct rsa_context;

/* Checks that the key's numbers belong together, and gives its modulus. */
int rsa_context_new(struct rsa_context **context, const struct algorithm *algorithm,
		    const uint8_t *private_key, uint8_t *modulus);
void rsa_context_close(struct rsa_context *context);

/* For jobs. These call no OpenSSL. */
struct rsa_context *rsa_context_hold(struct rsa_context *context);
void rsa_context_release(struct rsa_context *context);

/* Does what a card would do for SIGN. */
int rsa_software_private(struct rsa_context *context, struct operation *operation);

/* Raises a block to the public exponent, in place. */
int rsa_software_public(const struct eccp_key *key, uint8_t *block);

int rsa_software_generate(const struct algorithm *algorithm, uint8_t *private_key);

#endif
