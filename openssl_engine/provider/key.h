/* SPDX-License-Identifier: BSD-2-Clause */
/* The provider's keys. */
#ifndef KEY_H
#define KEY_H

#include <stdatomic.h>

#include "core/offload.h"
#include "provider.h"

/* Room for OpenSSL's name of any curve, digest or encoding. */
#define NAME_SIZE 64

struct key {
	atomic_uint references;
	void *stock; /* the whole key, on any curve */
	struct raw_key raw; /* its public half; the curve is none if the card cannot take it */
};

/* Takes over a key of the default provider. NULL, and the key is freed, if either is missing. */
struct key *key_wrap(void *stock_key);

/* Drops one reference. */
void key_free(struct key *key);

/* Points `holder` at `key`, which may be NULL, and drops the key that it had. */
void key_hold(struct key **holder, struct key *key);

/* Brings `raw` up to date. `point`, if not NULL, is the public key that was just set. */
void key_refresh(struct key *key, const OSSL_PARAM *point);

/* Only OpenSSL keeps the private half, since an abandoned job can hold a key for ever. */
void key_read_private(const struct key *key, struct raw_key *raw);

/* Stores a pair in a key that has only parameters so far, and wipes the private half. */
bool key_adopt_pair(struct key *key, struct raw_key *pair);

#endif
