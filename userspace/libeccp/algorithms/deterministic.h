/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * ECDSA with the nonce of RFC 6979. A faulty signature beside the right one gives the key away,
 * and one with a changed nonce still verifies. So three more operations confirm it.
 */
#ifndef DETERMINISTIC_H
#define DETERMINISTIC_H

#include "operation.h"

enum deterministic_step { STEP_SIGNATURE, STEP_NONCE_POINT, STEP_PUBLIC_KEY, STEP_VERIFICATION };

struct deterministic {
	enum eccp_hash hash;
	enum deterministic_step step;
	unsigned int unsuitable_nonces; /* those that made r or s zero */
	struct operation confirmation;
};

/* Gives the signature its nonce. `state` is all zero. Returns a status. */
int deterministic_start(struct deterministic *state, struct operation *signing, enum eccp_hash hash);

/* The operation that a card must do next. */
struct operation *deterministic_next(struct deterministic *state, struct operation *signing);

/* Takes that operation's status. Returns the signature's, or ECCP_ERR_PENDING if more must run. */
int deterministic_advance(struct deterministic *state, struct operation *signing, int status);

/* Signs twice in software, and gives ECCP_OK if the two agree. */
int deterministic_fall_back(const struct deterministic *state, struct operation *signing);

#endif
