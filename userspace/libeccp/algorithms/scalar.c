/* SPDX-License-Identifier: BSD-2-Clause */
#include "scalar.h"

#include <byteswap.h>
#include <endian.h>
#include <string.h>

#define LIMB_BYTES sizeof(uint32_t)
#define LIMB_BITS 32
#define MAX_LIMBS ((MAX_NUMBER_BYTES + LIMB_BYTES - 1) / LIMB_BYTES)

/* One more than the spare bytes fill, so that what is left is below twice the order. */
#define REDUCTION_ROUNDS (SCALAR_SPARE_BYTES / LIMB_BYTES + 1)

static uint8_t any_bit(const uint8_t *bytes, size_t size)
{
	uint8_t bits = 0;

	for (size_t i = 0; i < size; i++)
		bits |= bytes[i];
	return bits;
}

struct eccp_bytes without_leading_zeros(struct eccp_bytes number)
{
	while (number.size && !*number.data)
		number = (struct eccp_bytes){ number.data + 1, number.size - 1 };
	return number;
}

/* The borrow out of a - b. */
bool is_below(const uint8_t *a, const uint8_t *b, size_t size)
{
	unsigned int borrow = 0;

	for (size_t i = size; i-- > 0;)
		borrow = ((a[i] - borrow - b[i]) >> 8) & 1;
	return borrow;
}

/* 1 or 0. */
static unsigned int below_order(const struct curve *curve, const uint8_t *scalar)
{
	unsigned int bit = is_below(scalar, curve->order, curve->order_bytes);

	__asm__("" : "+r"(bit)); /* or the compiler may turn a mask made of it into a branch */
	return bit;
}

void copy_number(uint8_t *to, const uint8_t *from, size_t size)
{
	memcpy(to, from, size);
}

void copy_reversed(uint8_t *to, const uint8_t *from, size_t size)
{
	uint64_t word;

	for (; size >= sizeof(word); size -= sizeof(word), to += sizeof(word)) {
		memcpy(&word, from + size - sizeof(word), sizeof(word));
		word = bswap_64(word);
		memcpy(to, &word, sizeof(word));
	}
	while (size > 0)
		*to++ = from[--size];
}

bool copy_at_width(uint8_t *to, size_t width, const uint8_t *number, size_t size)
{
	size_t kept = size < width ? size : width;

	memset(to, 0, width - kept);
	if (kept)
		memcpy(to + width - kept, number + size - kept, kept);
	return any_bit(number, size - kept) == 0;
}

bool scalar_from_number(const struct curve *curve, uint8_t *scalar, const uint8_t *number,
			size_t size)
{
	return copy_at_width(scalar, curve->order_bytes, number, size);
}

void scalar_from_bits(const struct curve *curve, uint8_t *scalar, const uint8_t *bits, size_t size)
{
	size_t surplus = 8 * curve->order_bytes - curve->order_bits;
	unsigned int window = 0;

	if (size < curve->order_bytes) {
		scalar_from_number(curve, scalar, bits, size);
		return;
	}
	if (!surplus) {
		memmove(scalar, bits, curve->order_bytes);
		return;
	}
	for (size_t i = 0; i < curve->order_bytes; i++) {
		window = window << 8 | bits[i];
		scalar[i] = (uint8_t)(window >> surplus);
	}
}

/* The lowest limb first. */
static void load_order(const struct curve *curve, uint32_t *limbs, size_t count)
{
	uint32_t padded[MAX_LIMBS] = { 0 };

	memcpy((uint8_t *)(padded + count) - curve->order_bytes, curve->order, curve->order_bytes);
	for (size_t i = 0; i < count; i++)
		limbs[i] = be32toh(padded[count - 1 - i]);
}

/* -1 / odd modulo 2^32. Each of Newton's steps doubles the right bits, from three. */
static uint32_t negated_inverse(uint32_t odd)
{
	uint32_t inverse = odd;

	for (int step = 0; step < 4; step++)
		inverse *= 2 - odd * inverse;
	return -inverse;
}

void scalar_from_uniform(const struct curve *curve, uint8_t *scalar, const uint8_t *bytes)
{
	size_t count = (curve->order_bytes + LIMB_BYTES - 1) / LIMB_BYTES;
	uint32_t order[MAX_LIMBS] = { 0 };
	struct {
		uint32_t wide[MAX_LIMBS + REDUCTION_ROUNDS];
		uint32_t difference[MAX_LIMBS];
		uint32_t big_endian[MAX_LIMBS];
	} secret = { 0 };

	load_order(curve, order, count);
	memcpy(secret.wide, bytes, curve->order_bytes + SCALAR_SPARE_BYTES);
	for (size_t i = 0; i < count + REDUCTION_ROUNDS; i++)
		secret.wide[i] = le32toh(secret.wide[i]);

	uint32_t factor = negated_inverse(order[0]);
	uint32_t *rest = secret.wide;
	uint64_t overflow = 0;

	/* Each round adds the multiple of the order that clears the lowest limb, and drops that. */
	for (size_t round = 0; round < REDUCTION_ROUNDS; round++, rest++) {
		uint64_t multiple = (uint32_t)(rest[0] * factor);
		uint64_t sum = 0;

		for (size_t i = 0; i < count; i++) {
			sum = (sum >> LIMB_BITS) + rest[i] + multiple * order[i];
			rest[i] = (uint32_t)sum;
		}
		overflow += (sum >> LIMB_BITS) + rest[count];
		rest[count] = (uint32_t)overflow;
		overflow >>= LIMB_BITS;
	}

	uint64_t borrow = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t difference = rest[i] - borrow - order[i];

		secret.difference[i] = (uint32_t)difference;
		borrow = difference >> 63;
	}

	uint32_t keeps = (uint32_t)(overflow - borrow);

	__asm__("" : "+r"(keeps)); /* or the compiler may turn the mask into a branch */
	for (size_t i = 0; i < count; i++)
		secret.big_endian[count - 1 - i] =
			htobe32((rest[i] & keeps) | (secret.difference[i] & ~keeps));
	memcpy(scalar, (uint8_t *)(secret.big_endian + count) - curve->order_bytes, curve->order_bytes);
	explicit_bzero(&secret, sizeof(secret));
}

void scalar_reduce(const struct curve *curve, uint8_t *reduced, const uint8_t *scalar)
{
	unsigned int mask = below_order(curve, scalar) - 1;
	unsigned int borrow = 0;

	for (size_t i = curve->order_bytes; i-- > 0;) {
		unsigned int difference = scalar[i] - borrow - (curve->order[i] & mask);

		reduced[i] = (uint8_t)difference;
		borrow = (difference >> 8) & 1;
	}
}

bool scalar_in_range(const struct curve *curve, const uint8_t *scalar)
{
	unsigned int nonzero = (any_bit(scalar, curve->order_bytes) + 0xffU) >> 8;

	return nonzero & below_order(curve, scalar);
}
