/* SPDX-License-Identifier: BSD-2-Clause */
/* A key, parsed into the card's numbers, and where it may be used. */
#ifndef KEY_H
#define KEY_H

#include "algorithm.h"

struct placement {
	uint32_t cards; /* bit i: card i */
	bool software;
};

#define PLACEMENT_ANYWHERE ((struct placement){ UINT32_MAX, true })

struct eccp_key {
	const struct algorithm *algorithm;
	struct placement placement;
	bool has_private, has_public;
	uint8_t scalar[MAX_NUMBER_BYTES];
	struct point point;
};

/* A half whose data is NULL is absent. Returns a status. The caller wipes the key either way. */
int key_parse(struct eccp_key *key, enum eccp_curve curve, struct eccp_bytes private_key,
	      struct eccp_bytes public_key);

#endif
