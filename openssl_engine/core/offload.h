/* SPDX-License-Identifier: BSD-2-Clause */
/* The four operations, as the engine and the provider both need them. */
#ifndef OFFLOAD_H
#define OFFLOAD_H

#include <stdbool.h>

#include <openssl/ec.h>

#include <eccp.h>

/* A key as libeccp takes it. A part that is absent has size 0. */
struct raw_key {
	enum eccp_curve curve;
	size_t private_size;
	size_t public_size;
	uint8_t private_key[ECCP_MAX_VALUE_SIZE];
	uint8_t public_key[ECCP_MAX_VALUE_SIZE];
};

enum outcome {
	OUTCOME_DONE,
	OUTCOME_BAD_SIGNATURE,
	OUTCOME_FAILED, /* the cause is on the error stack */
	OUTCOME_DECLINED, /* not the card's business: the caller lets OpenSSL do it, or refuse it */
};

/* By OpenSSL's short name. ECCP_CURVE_NONE for a curve that libeccp does not know. */
enum eccp_curve offload_find_curve(const char *name);

/*
 * A program may abandon a job that waits for the card, with all that its stack and its contexts
 * hold. So the private key that these take is a copy, which they wipe before they wait.
 */
enum outcome offload_sign(struct raw_key *key, const uint8_t *digest, size_t digest_size,
			  ECDSA_SIG **signature);

/* The secret has eccp_secret_size() bytes. */
enum outcome offload_agree(struct raw_key *key, const struct raw_key *peer,
			   uint8_t secret[ECCP_MAX_VALUE_SIZE]);

enum outcome offload_verify(const struct raw_key *key, const uint8_t *digest, size_t digest_size,
			    const ECDSA_SIG *signature);

/* Fills in both parts of a key whose curve is set. */
enum outcome offload_generate(struct raw_key *key);

#endif
