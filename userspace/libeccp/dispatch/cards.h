/* SPDX-License-Identifier: BSD-2-Clause */
/* The cards of this process: found at load, kept across forks, chosen by their load. */
#ifndef CARDS_H
#define CARDS_H

#include "link/link.h"

#define MAX_CARDS 32 /* in a set of cards, bit i is card i */

/* Fixes the list, before its first use. */
void cards_freeze(void);

bool cards_include_any(uint32_t set);

/* Picks the least busy card of the set, and adds a request to its load. False if there is none. */
bool cards_assign(uint32_t set, unsigned int weight, size_t *chosen);

/* A request is back from the card. */
void cards_release(size_t card, unsigned int weight);

struct link *cards_link(size_t card);

/* Why the list of cards is empty or was refused, else NULL. */
const char *cards_list_error(void);

#endif
