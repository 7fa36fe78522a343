/* SPDX-License-Identifier: BSD-2-Clause */
/* The FILE of sign and verify, and its digest. */
#ifndef MESSAGE_H
#define MESSAGE_H

#include "commands.h"
#include "input.h"
#include "key.h"

struct message {
	struct input input;
	bool prehashed;
	EVP_MD *hash; /* NULL for a digest whose hash does not matter */
};

/* Checks the options and opens the file, but reads nothing yet. */
struct message message_open(const struct arguments *arguments);

/* The hash, for the nonce of plain RFC 6979. */
enum eccp_hash message_nonce_hash(const struct message *message);

/* Reads the file to its end, in constant memory, and releases the hash. */
struct value message_digest(struct message *message);

#endif
