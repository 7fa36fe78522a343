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
