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
	const EVP_MD *hash; /* that of --hash, or NULL; a scheme puts its default here */
};

/* Checks the options and opens the file, but reads nothing yet. */
struct message message_open(const struct arguments *arguments);

/* Reads the file to its end, in constant memory. Only a prehashed one can do without a hash. */
struct value message_digest(const struct message *message);

#endif
