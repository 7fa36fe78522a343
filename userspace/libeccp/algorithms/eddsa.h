/* SPDX-License-Identifier: BSD-2-Clause */
/* Ed25519 with a plain key (RFC 8032): the host hashes, and a card multiplies. */
#ifndef EDDSA_H
#define EDDSA_H

#include "ed25519_scalar.h"

#define EDDSA_SIGNATURE_BYTES (2 * ED25519_BYTES)

/* A signer computes everything this many times, each from a copy of the key that is its own. */
#define EDDSA_COPIES 2

struct eddsa_key {
	uint8_t seed[ED25519_BYTES];
	uint8_t scalar[ED25519_BYTES]; /* pruned */
	uint8_t prefix[ED25519_BYTES];
};

void eddsa_expand(struct eddsa_key *key, const uint8_t seed[ED25519_BYTES]);

struct job;

/* As job_prepare(), for SIGN, VERIFY and KEYGEN. */
int eddsa_prepare(struct job *job, uint8_t op, const struct eccp_key *key,
		  const struct eccp_bytes *inputs, size_t count);

#endif
