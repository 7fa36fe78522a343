/* SPDX-License-Identifier: BSD-2-Clause */
/* What the commands ask of the cards themselves. */
#ifndef CARDS_H
#define CARDS_H

#include <stdbool.h>

#include <eccp.h>

#include "commands.h"

struct card {
	size_t number;
	const char *path;
	struct eccp_card_description description;
};

/* How many cards are named. Ends the program if there is none. */
size_t cards_count(void);

struct card_range {
	size_t first;
	size_t end;
};

/* The card that --card names, or else all. */
struct card_range cards_chosen(const struct arguments *arguments);

/* False, with a complaint, if the card does not answer. */
bool card_find(size_t number, struct card *card);
bool card_counters(const struct card *card, struct eccp_card_counters *counters);
bool card_key_status(const struct card *card, struct eccp_key_status *status);

/* For a process that has used no card yet: makes this its only one, and so its card 0. */
bool card_find_alone(size_t number, struct card *card);

bool card_has_curve(const struct card *card, enum eccp_curve curve);
bool card_has_op(const struct card *card, enum eccp_op op);
bool card_can(const struct card *card, enum eccp_curve curve, enum eccp_op op);
bool card_has_key_unit(const struct eccp_card_description *description);
bool card_is_simulated(const struct card *card);

/* A bitstream's build, as `make bitstream` prints it. */
const char *build_text(uint32_t build);

/* True of RSA on a simulated card, which takes seconds. Commands then run it only if it is named. */
bool card_is_slow_at(const struct card *card, enum eccp_curve curve);

/* Ends the program unless there is such an operation on this curve. */
void curve_require(enum eccp_curve curve, enum eccp_op op);

/* The same, and unless some card can do it; for before a long file is read. */
void cards_require(enum eccp_curve curve, enum eccp_op op);

#endif
