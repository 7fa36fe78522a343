/* SPDX-License-Identifier: BSD-2-Clause */
#include "ed25519_scalar.h"

#include <endian.h>
#include <string.h>

#include "scalar.h"

/* Numbers are 32-bit limbs, the lowest first. The order is 2^252 + c, and c has four limbs. */
#define LIMB_BITS 32
#define LIMBS 8
#define WIDE_LIMBS 16
#define C_LIMBS 4
#define TOP_LIMB_BITS 28

static void load(uint32_t *limbs, const uint8_t *bytes, size_t count)
{
	memcpy(limbs, bytes, count * sizeof(*limbs));
	for (size_t i = 0; i < count; i++)
		limbs[i] = le32toh(limbs[i]);
}

/*
 * One step of a long division. The nine limbs are below 2^32 times the order, so their bits from
 * 252 on are the quotient, or one more. The remainder takes the place of the lower eight.
 */
static void reduce_step(uint32_t *x, const uint32_t *order)
{
	uint64_t quotient = ((uint64_t)x[LIMBS] << LIMB_BITS | x[LIMBS - 1]) >> TOP_LIMB_BITS;
	uint64_t product = 0;
	uint64_t borrow = 0;
	uint64_t sum = 0;

	x[LIMBS - 1] &= (UINT32_C(1) << TOP_LIMB_BITS) - 1;
#pragma GCC unroll 8
	for (size_t i = 0; i < LIMBS; i++) {
		product = (product >> LIMB_BITS) + (i < C_LIMBS ? quotient * order[i] : 0);

		uint64_t difference = x[i] - borrow - (uint32_t)product;

		x[i] = (uint32_t)difference;
		borrow = difference >> 63;
	}

	uint32_t is_negative = (uint32_t)-borrow;

	__asm__("" : "+r"(is_negative)); /* or the compiler may turn the mask into a branch */
#pragma GCC unroll 8
	for (size_t i = 0; i < LIMBS; i++) {
		sum = (sum >> LIMB_BITS) + x[i] + (order[i] & is_negative);
		x[i] = (uint32_t)sum;
	}
}

/* Takes a wide number with one more limb, which is zero. Leaves the remainder in its lower half. */
static void reduce(uint32_t *x, const uint32_t *order)
{
	for (size_t at = WIDE_LIMBS - LIMBS + 1; at-- > 0;)
		reduce_step(x + at, order);
}

static void load_reduced(uint32_t *x, const uint8_t *wide, const uint32_t *order)
{
	load(x, wide, WIDE_LIMBS);
	reduce(x, order);
}

void ed25519_multiply_add(const struct curve *curve, uint8_t s[ED25519_BYTES],
			  const uint8_t r[ED25519_WIDE_BYTES], const uint8_t k[ED25519_WIDE_BYTES],
			  const uint8_t a[ED25519_WIDE_BYTES])
{
	uint8_t order_string[ED25519_BYTES];
	uint32_t order[LIMBS];
	struct {
		uint32_t sum[WIDE_LIMBS + 1], k[WIDE_LIMBS + 1], a[WIDE_LIMBS + 1];
	} secret = { 0 };

	copy_reversed(order_string, curve->order, ED25519_BYTES);
	load(order, order_string, LIMBS);
	load_reduced(secret.sum, r, order);
	load_reduced(secret.k, k, order);
	load_reduced(secret.a, a, order);
	for (size_t i = 0; i < LIMBS; i++) {
		uint64_t carry = 0;

		for (size_t j = 0; j < LIMBS; j++) {
			carry += secret.sum[i + j] + (uint64_t)secret.k[i] * secret.a[j];
			secret.sum[i + j] = (uint32_t)carry;
			carry >>= LIMB_BITS;
		}
		secret.sum[i + LIMBS] = (uint32_t)carry;
	}
	secret.sum[WIDE_LIMBS] = 0;
	reduce(secret.sum, order);
	for (size_t i = 0; i < LIMBS; i++)
		secret.sum[i] = htole32(secret.sum[i]);
	memcpy(s, secret.sum, ED25519_BYTES);
	explicit_bzero(&secret, sizeof(secret));
}
