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
	enum eccp_curve curve; /* none if the card cannot take it */
	struct value point;
	struct eccp_key *_Atomic parsed; /* NULL until it is needed */
};

/* Takes over a key of the default provider. NULL, and the key is freed, if either is missing. */
struct key *key_wrap(void *stock_key);

/* Drops one reference. */
void key_free(struct key *key);

/* Points `holder` at `key`, which may be NULL, and drops the key that it had. */
void key_hold(struct key **holder, struct key *key);

/* Follows a change of the stock key. `point`, if not NULL, is the public key that was just set. */
void key_refresh(struct key *key, const OSSL_PARAM *point);

/* The key as libeccp takes it, which it keeps from now on. NULL if the card cannot take it. */
const struct eccp_key *key_parsed(struct key *key);

/* Keeps no copy of an ephemeral key, which an abandoned job could hold for ever. */
struct offload key_agree(const struct key *key, const struct key *peer);

/* Stores a pair in a key that has only parameters so far, and wipes the private half. */
bool key_adopt_pair(struct key *key, struct value *private_key, const struct value *public_key);

#endif
