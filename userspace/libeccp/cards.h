/* SPDX-License-Identifier: BSD-2-Clause */
/* The cards of this process: found at load, kept across forks, chosen by their load. */
#ifndef CARDS_H
#define CARDS_H

#include "channel.h"

#define MAX_CARDS 32 /* the bits of eligible_cards */

/* Whether any card is still eligible for the request. */
bool cards_remain(const struct eccp_request *request);

/* Picks the least busy of the request's eligible cards. False if there is none. */
bool cards_assign(struct eccp_request *request);

/* The request is back from the card that it was assigned to. */
void cards_release(const struct eccp_request *request);

struct channel *cards_channel(size_t card);

/* Why the list of cards is empty or was refused, else NULL. */
const char *cards_trouble(void);

/* How many forks lie between the process that loaded the library and this one. */
unsigned int cards_fork_depth(void);

#endif
