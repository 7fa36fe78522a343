/* SPDX-License-Identifier: BSD-2-Clause */
/* What the commands share about wrapped keys. */
#ifndef WRAPPED_KEY_H
#define WRAPPED_KEY_H

#include "commands.h"
#include "key.h"
#include "key_status.h"

struct blob {
	size_t size;
	uint8_t bytes[ECCP_MAX_BLOB_SIZE];
};

/* Of a file that has the label, and no block of it. */
#define UNREADABLE_WRAPPED_KEY \
	"the wrapped key is damaged, or saved as UTF-16; restore the file from a backup, or " \
	"save it as UTF-8"

#define EMPTY_BLOB ((struct blob){ .size = ECCP_MAX_BLOB_SIZE })

/* As eccp_key_new_wrapped(), but the key lasts until the program ends. */
int wrapped_key_parse(const struct eccp_key **key, const uint8_t *blob, size_t size);

/* As eccp_key_wrap(). */
int key_wrap(const struct key *key, unsigned int uses, struct blob *blob);

/* For a blob that the card has just made. */
struct key blob_key(const struct blob *blob);

/* A memory BIO. */
BIO *blob_pem(const struct blob *blob);

/* Of the wrapping key that it is under, in both places. */
struct key_ids wrapped_key_ids(const struct eccp_key *key);

/* ECCP_USE_* as --use gives them, or 0 for all. */
unsigned int uses_from_options(const struct arguments *arguments, enum eccp_curve curve);

/* Ends the program unless the cards would all wrap under the same key. */
void require_wrapping_key(void);

/* The same, and unless a card has the curve. */
void require_wrapping_on(enum eccp_curve curve);

/* Signs or agrees on a secret. ECCP_ERR_FAULT if OpenSSL finds the result wrong. */
int wrapped_key_try(const struct key *key);

/* The same before a new blob takes the place of a key's only copy. Returns what is wrong, or NULL. */
const char *wrapped_key_try_new(const struct key *key);

/* The cause of a failure and its cure, to follow the file's name. `key` may be NULL if unparsed. */
const char *wrapped_key_trouble(const struct eccp_key *key, int status);

#endif
