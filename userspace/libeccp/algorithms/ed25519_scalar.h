/* SPDX-License-Identifier: BSD-2-Clause */
/* Arithmetic modulo Ed25519's group order, in constant time, on RFC 8032's little-endian strings. */
#ifndef ED25519_SCALAR_H
#define ED25519_SCALAR_H

#include "algorithm.h"

#define ED25519_BYTES ((size_t)32)
#define ED25519_WIDE_BYTES (2 * ED25519_BYTES)

/* s = r + k * a. The three are any wide numbers, and s is fully reduced. */
void ed25519_multiply_add(const struct curve *curve, uint8_t s[ED25519_BYTES],
			  const uint8_t r[ED25519_WIDE_BYTES], const uint8_t k[ED25519_WIDE_BYTES],
			  const uint8_t a[ED25519_WIDE_BYTES]);

#endif
