/* SPDX-License-Identifier: BSD-2-Clause */
/* Requests with random, throw-away inputs, whose answers OpenSSL can check. */
#ifndef TRIAL_H
#define TRIAL_H

#include "cards.h"
#include "key.h"

struct trial {
	enum eccp_op op;
	bool spoiled; /* a verification's digest or an agreement's point is changed */
	struct key key;
	struct value peer_point;
	struct value digest;
	struct value signature;
	/* The card's answer. */
	int status;
	struct value result;
};

void trial_draw(struct trial *trial, enum eccp_curve curve, enum eccp_op op, bool spoiled);

/* Keeps the card full until all are answered. Ends the program if the card goes away. */
void trials_run(const struct card *card, struct trial *trials, size_t count, const char *activity);

/* The same, with at most `depth` in flight. */
void trials_run_at_depth(const struct card *card, size_t depth, struct trial *trials, size_t count,
			 const char *activity);

bool trial_is_right(const struct trial *trial);

/* Operations a second with OpenSSL on one core, with one key, as `openssl speed` has. */
double openssl_rate(enum eccp_curve curve, enum eccp_op op);

#endif
