/* SPDX-License-Identifier: BSD-2-Clause */
/* A key, parsed into the card's numbers, and where it may be used. */
#ifndef KEY_H
#define KEY_H

#include "blob.h"
#include "eddsa.h"
#include "rsa_key.h"

struct placement {
	uint32_t cards; /* bit i: card i */
	bool software;
	bool skips_cards; /* software is its first choice, and no fallback */
	bool needs_key_unit; /* so it waits for a card that is away */
	uint64_t wrapping_key; /* the id of the one that the card must have, or 0 */
};

#define PLACEMENT_ANYWHERE ((struct placement){ .cards = UINT32_MAX, .software = true })
#define PLACEMENT_KEY_UNIT ((struct placement){ .cards = UINT32_MAX, .needs_key_unit = true })

struct eccp_key {
	const struct algorithm *algorithm;
	struct placement placement;
	bool has_private, has_public, is_wrapped;
	struct point point;
	union {
		uint8_t scalar[MAX_NUMBER_BYTES];
		struct eddsa_key eddsa[EDDSA_COPIES];
		struct blob blob;
	};
	struct rsa_key *rsa; /* NULL on a curve */
};

/* A half whose data is NULL is absent. Returns a status. The caller ends the key either way. */
int key_parse(struct eccp_key *key, enum eccp_curve curve, struct eccp_bytes private_key,
	      struct eccp_bytes public_key);

/* Wipes it, and frees what it has allocated. */
void key_end(struct eccp_key *key);

/* Where an operation with the key may run. */
struct placement key_placement(const struct eccp_key *key, const struct operation *operation);

#endif
