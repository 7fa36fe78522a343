/* SPDX-License-Identifier: BSD-2-Clause */
/* What the host needs to know of an algorithm. The contract's table gives the numbers. */
#ifndef ALGORITHM_H
#define ALGORITHM_H

#include <stdbool.h>

#include <eccp.h>

#include "eccp_records.h"

/* The widest coordinate or scalar: half a public key. */
#define MAX_NUMBER_BYTES ((size_t)ECCP_MAX_VALUE_SIZE / 2)

struct curve {
	size_t field_bytes;
	size_t order_bits;
	size_t order_bytes;
	const uint8_t *order;
};

/* Big-endian, at the field's width. An Edwards curve has its whole encoded point as x. */
struct point {
	uint8_t x[MAX_NUMBER_BYTES];
	uint8_t y[MAX_NUMBER_BYTES];
};

struct algorithm {
	enum eccp_curve id;
	const char *name;
	const char *openssl_name;
	const struct family *family;
	const struct curve *curve; /* NULL for RSA */
	size_t modulus_bytes; /* only for RSA */
};

struct job;
struct operation;

/* Between the encodings that callers use and the card's numbers, which are all big-endian. */
struct family {
	enum eccp_family id;
	void (*encode_number)(uint8_t *encoded, const uint8_t *number, size_t size);

	/* Only for curves. The first two return a status. */
	int (*decode_private_key)(struct eccp_key *key, struct eccp_bytes encoded);
	int (*decode_public_key)(const struct curve *curve, struct point *point, struct eccp_bytes key);
	/* False if the kernel's generator fails. */
	bool (*draw_private_key)(const struct curve *curve, uint8_t *scalar);
	size_t (*public_key_size)(const struct curve *curve);
	void (*encode_public_key)(const struct curve *curve, uint8_t *key, const uint8_t *x,
				  const uint8_t *y);

	/* A family has one of these. This does with OpenSSL what a card would do, with its status. */
	int (*fall_back)(struct operation *operation);
	/* This is job_prepare() outside the key unit, and gives the job a procedure for software. */
	int (*prepare)(struct job *job, uint8_t op, const struct eccp_key *key,
		       const struct eccp_bytes *inputs, size_t count);
};

static inline bool is_rsa(const struct algorithm *algorithm)
{
	return algorithm && algorithm->modulus_bytes;
}

#endif
