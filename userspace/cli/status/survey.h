/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Looks for the cards afresh and reads each, for commands that must outlive a card's failure.
 * The calling process must never use a card itself.
 */
#ifndef SURVEY_H
#define SURVEY_H

#include <limits.h>
#include <stdbool.h>

#include <eccp.h>

struct reading {
	char path[PATH_MAX];
	char error[256]; /* empty if it answered */
	double seconds; /* when, on the monotonic clock */
	struct eccp_card_description description;
	struct eccp_card_counters counters;
	bool has_sensors;
	struct eccp_card_sensors sensors;
	bool has_key_status;
	struct eccp_key_status key_status;
};

struct survey {
	size_t count;
	struct reading *readings; /* to free */
};

/* The cards that a program would use if it started now: their paths alone. */
struct survey survey_find_cards(void);

/* Those with their readings. A card on the PCI bus that has no node is added as down. */
struct survey survey_read_cards(bool with_key_status);

/* NULL if the survey has no such card. */
const struct reading *survey_lookup(const struct survey *survey, const char *path);

/* ECCP_DEVICE, or "" for every node. */
const char *chosen_devices(void);

#endif
