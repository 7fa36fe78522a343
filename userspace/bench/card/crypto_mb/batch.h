/* SPDX-License-Identifier: BSD-2-Clause */
/* Passing eight operations to crypto_mb, and timing them. */
#ifndef BATCH_H
#define BATCH_H

#include <stdbool.h>

#include <crypto_mb/defs.h>
#include <crypto_mb/status.h>
#include <openssl/evp.h>

#define LANES 8

#define FOR_EACH_LANE(lane) for (size_t(lane) = 0; (lane) < LANES; (lane)++)
#define EACH(array) \
	{ (array)[0], (array)[1], (array)[2], (array)[3], (array)[4], (array)[5], (array)[6], (array)[7] }

/* The library takes numbers as little-endian words, and strings as big-endian bytes. */
#define NUMBERS(array) ((const int64u *const[])EACH(array))
#define STRINGS(array) ((const int8u *const[])EACH(array))
#define NEW_NUMBERS(array) ((int64u *[])EACH(array))
#define NEW_STRINGS(array) ((int8u *[])EACH(array))

/* Ends the program unless `done`. */
void must(bool done, const char *what);

void take_number(int64u *words, size_t size, const EVP_PKEY *pair, const char *name);

/* Operations a second: the best of a few rounds, by CPU time. */
double best_rate(mbx_status (*step)(void *), void *batch);

/* Opens an algorithm's object in the JSON. */
void begin_rates(const char *name);

#endif
