/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The process's cache of key tables. A card makes a table from a public key, and then verifies
 * twice as fast with that in place of the key. Nothing here is secret.
 */
#ifndef KEY_TABLES_H
#define KEY_TABLES_H

#include "eccp_records.h"

#include <stdbool.h>
#include <stdint.h>

/* Only P-256 has tables. */
struct table_key {
	uint8_t x[ECCP_CHUNK_BYTES], y[ECCP_CHUNK_BYTES];
};

struct signed_digest {
	uint8_t r[ECCP_CHUNK_BYTES], s[ECCP_CHUNK_BYTES], digest[ECCP_CHUNK_BYTES];
};

/* The two requests for a verification. */
struct verification_by_key {
	struct eccp_header header;
	struct table_key key;
	struct signed_digest claim;
};

struct verification_by_table {
	struct eccp_header header;
	uint8_t table[ECCP_KEY_TABLE_BYTES];
	struct signed_digest claim;
};

_Static_assert(sizeof(struct verification_by_table) == ECCP_MAX_TABLE_RECORD_BYTES,
	       "the contract's layout");

enum key_table_state {
	KEY_TABLE_ABSENT,
	KEY_TABLE_COPIED,
	KEY_TABLE_WANTED, /* it has a place now, and the caller owes a key_tables_deliver() */
};

/* Notes one use of the key. `table` has room for ECCP_KEY_TABLE_BYTES. */
enum key_table_state key_tables_look_up(const struct table_key *key, uint8_t *table);

/* NULL, if no table could be made, gives the place up. */
void key_tables_deliver(const struct table_key *key, const uint8_t *table);

/* Drops the key's table and its past uses. */
void key_tables_forget(const struct table_key *key);

#endif
