/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Big-endian numbers; a scalar has curve->order_bytes bytes. No value steers a branch or an
 * address in here; sizes are public.
 */
#ifndef SCALAR_H
#define SCALAR_H

#include <stdbool.h>

#include "algorithm.h"

/* In the same byte order, and in the other. */
void copy_number(uint8_t *to, const uint8_t *from, size_t size);
void copy_reversed(uint8_t *to, const uint8_t *from, size_t size);

/* The exception: its time shows the number's size. */
struct eccp_bytes without_leading_zeros(struct eccp_bytes number);

/* Whether a < b. Both have `size` bytes. */
bool is_below(const uint8_t *a, const uint8_t *b, size_t size);

/* These take a number of any width. False if it does not fit. */
bool copy_at_width(uint8_t *to, size_t width, const uint8_t *number, size_t size);
bool scalar_from_number(const struct curve *curve, uint8_t *scalar, const uint8_t *number,
			size_t size);

/* Takes as many leftmost bits as the order has: bits2int in RFC 6979. */
void scalar_from_bits(const struct curve *curve, uint8_t *scalar, const uint8_t *bits, size_t size);

/* With this many bytes beyond the order's, reducing a random number leaves a bias below 2^-64. */
#define SCALAR_SPARE_BYTES 8

/*
 * Takes that many uniform bytes as a little-endian number c, and gives its Montgomery reduction,
 * c / 2^96 modulo the order. That is as uniform as c modulo the order, and needs no division.
 */
void scalar_from_uniform(const struct curve *curve, uint8_t *scalar, const uint8_t *bytes);

/* Reduces a scalar that is below twice the order. */
void scalar_reduce(const struct curve *curve, uint8_t *reduced, const uint8_t *scalar);

/* Whether 0 < scalar < order. */
bool scalar_in_range(const struct curve *curve, const uint8_t *scalar);

#endif
