/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * EC_KEYs for fallback, with OpenSSL's built-in method. Setting up a curve costs as much as
 * a signature, so they are used again. Only for callers within openssl_run().
 */
#ifndef EC_KEYS_H
#define EC_KEYS_H

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/ec.h>

#include "openssl.h"

struct ec_key {
	EC_KEY *key;
	const struct algorithm *algorithm;
	bool has_point; /* the key's public half is `point`, and has been checked */
	struct point point;
	struct ec_key *next_idle;
};

/* NULL without memory. */
struct ec_key *ec_key_take(const struct openssl *openssl, const struct algorithm *algorithm);

/* Wipes its private half. */
void ec_key_return(struct ec_key *taken);

#endif
