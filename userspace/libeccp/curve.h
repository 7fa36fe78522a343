/* SPDX-License-Identifier: BSD-2-Clause */
/* What the host needs to know of a curve. */
#ifndef CURVE_H
#define CURVE_H

#include <stdbool.h>

#include <eccp.h>

/* The widest coordinate or scalar: half a public key. */
#define MAX_NUMBER_BYTES ((size_t)ECCP_MAX_VALUE_SIZE / 2)

struct curve {
	enum eccp_curve id;
	bool montgomery; /* its keys and secrets are the little-endian strings of RFC 7748 */
	const char *name;
	const char *openssl_name;
	size_t field_bytes;
	size_t order_bits;
	size_t order_bytes;
	const uint8_t *order;
};

/* NULL for an unknown curve. */
const struct curve *curve_find(enum eccp_curve id);

#endif
