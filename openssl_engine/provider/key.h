/* SPDX-License-Identifier: BSD-2-Clause */
/* The provider's keys. */
#ifndef KEY_H
#define KEY_H

#include "core/offload.h"
#include "provider.h"

/* Room for OpenSSL's name of any curve, digest or encoding. */
#define NAME_SIZE 64

struct key {
	void *stock; /* the whole key, on any curve */
	struct raw_key raw; /* a copy for the card; its curve is none if the card cannot take it */
};

/* Takes over a key of the default provider. NULL, and the key is freed, if either is missing. */
struct key *key_wrap(void *stock_key);

void key_free(struct key *key);

/* Brings `raw` up to date. `point`, if not NULL, is the public key that was just set. */
void key_refresh(struct key *key, const OSSL_PARAM *point);

/* Stores the pair in `raw` in a key that has only parameters so far. */
bool key_adopt_raw_pair(struct key *key);

#endif
