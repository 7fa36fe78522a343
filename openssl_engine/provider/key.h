/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The provider's EC keys. Each stands for a key of the default provider, which costs more to make
 * than all else in a key exchange. So a key that is generated on one of the card's curves starts
 * as a light key, only its numbers, and gets its stock key at the first call that needs one.
 */
#ifndef KEY_H
#define KEY_H

#include <stdatomic.h>

#include "curve.h"

struct key {
	atomic_uint references;
	void *_Atomic stock; /* the whole key, on any curve; NULL while it is light */
	enum eccp_curve curve; /* none if the card cannot take it */
	struct value point;
	bool point_is_checked; /* it is known to be on the curve */
	uint8_t *scalar; /* a light key's private half, in the host's byte order */
	struct eccp_key *_Atomic parsed; /* NULL until it is needed */
	struct eccp_key *wrapped; /* in place of a private half; NULL for a plain key */
};

/* Takes over a key of the default provider. NULL, and the key is freed, if either is missing. */
struct key *key_from_stock(void *stock_key);

/* A light key that has only parameters so far. curve_get() must have given the curve. */
struct key *key_new_light(enum eccp_curve curve);

/* Takes over a wrapped key. NULL, and the key is freed, if either is missing. */
struct key *key_from_wrapped(struct eccp_key *wrapped);

static inline const struct eccp_key *key_wrapped(const struct key *key)
{
	return key ? key->wrapped : NULL;
}

static inline bool key_is_light(const struct key *key)
{
	return key && !key->stock;
}

/* NULL for no key, or without memory. */
void *key_stock(const struct key *key);

/* Drops one reference. */
void key_free(struct key *key);

/* Points `holder` at `key`, which may be NULL, and drops the key that it had. */
void key_hold(struct key **holder, struct key *key);

/* Follows a change of the stock key. `point`, if not NULL, is the public key that was just set. */
void key_refresh(struct key *key, const OSSL_PARAM *point);

/* Gives a light key its public half. False, with nothing changed, unless that is a plain, valid one. */
bool key_set_light_point(struct key *key, const OSSL_PARAM *point);

/* The plain halves as libeccp takes them, kept from now on. NULL if the card cannot take them. */
const struct eccp_key *key_parsed(struct key *key);

/* Keeps no copy of an ephemeral key, which an abandoned job could hold for ever. */
struct offload key_agree(const struct key *key, const struct key *peer);

/* Stores a pair in a key that has only parameters so far, and wipes the private half. */
bool key_adopt_pair(struct key *key, struct value *private_key, const struct value *public_key);

#endif
