/* SPDX-License-Identifier: BSD-2-Clause */
/* What OpenSSL says of each of the card's EC curves. It is asked once, at the curve's first use. */
#ifndef CURVE_H
#define CURVE_H

#include "core/offload.h"
#include "provider.h"

struct curve;

/* NULL if it is no EC curve, or without memory. */
const struct curve *curve_get(enum eccp_curve id);

/* Answers a request for a size, a strength or the name. False for any other. */
bool curve_answer(const struct curve *curve, OSSL_PARAM *request);

size_t curve_longest_signature(const struct curve *curve);

const EC_GROUP *curve_group(const struct curve *curve);

/* Whether the bytes encode a point of the curve. */
bool curve_has_point(const struct curve *curve, const void *encoded, size_t size);

/* A key of the default provider with the curve's parameters, and the `halves` if not NULL. */
void *curve_new_stock_key(enum eccp_curve id, const OSSL_PARAM halves[]);

#endif
