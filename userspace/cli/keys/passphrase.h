/* SPDX-License-Identifier: BSD-2-Clause */
/* The passphrase of a key. It is never an argument, which other users could see. */
#ifndef PASSPHRASE_H
#define PASSPHRASE_H

#include "commands.h"

/* What the options supply, or NULL. The first also forbids core dumps, because a key follows. */
const char *passphrase_from_options(const struct arguments *arguments);
const char *new_passphrase_from_options(const struct arguments *arguments);

/* These ask on the terminal, the second twice; NULL if there is none. */
const char *passphrase_from_terminal(void);
const char *new_passphrase_from_terminal(void);

#endif
