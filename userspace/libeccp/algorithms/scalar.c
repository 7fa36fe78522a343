/* SPDX-License-Identifier: BSD-2-Clause */
#include "scalar.h"

#include <string.h>

static uint8_t any_bit(const uint8_t *bytes, size_t size)
{
	uint8_t bits = 0;

	for (size_t i = 0; i < size; i++)
		bits |= bytes[i];
	return bits;
}

/* 1 or 0: the borrow out of scalar - order. */
static unsigned int below_order(const struct curve *curve, const uint8_t *scalar)
{
	unsigned int borrow = 0;

	for (size_t i = curve->order_bytes; i-- > 0;)
		borrow = ((scalar[i] - borrow - curve->order[i]) >> 8) & 1;
	return borrow;
}

void copy_reversed(uint8_t *to, const uint8_t *from, size_t size)
{
	for (size_t i = 0; i < size; i++)
		to[i] = from[size - 1 - i];
}

bool scalar_from_number(const struct curve *curve, uint8_t *scalar, const uint8_t *number,
			size_t size)
{
	size_t kept = size < curve->order_bytes ? size : curve->order_bytes;
	size_t padding = curve->order_bytes - kept;

	memset(scalar, 0, padding);
	if (kept)
		memcpy(scalar + padding, number + size - kept, kept);
	return any_bit(number, size - kept) == 0;
}

void scalar_from_bits(const struct curve *curve, uint8_t *scalar, const uint8_t *bits, size_t size)
{
	size_t surplus = 8 * curve->order_bytes - curve->order_bits;
	unsigned int window = 0;

	if (size < curve->order_bytes) {
		scalar_from_number(curve, scalar, bits, size);
		return;
	}
	for (size_t i = 0; i < curve->order_bytes; i++) {
		window = window << 8 | bits[i];
		scalar[i] = (uint8_t)(window >> surplus);
	}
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
