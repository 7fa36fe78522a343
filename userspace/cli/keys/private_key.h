/* SPDX-License-Identifier: BSD-2-Clause */
/* Where a private key from a file does its work. `name` is that file's, for messages. */
#ifndef PRIVATE_KEY_H
#define PRIVATE_KEY_H

#include "key.h"

/*
 * libeccp's form of the key, plain or wrapped, which lasts until the program ends. NULL for a plain
 * RSA key that stays on the CPU. Ends the program unless the key may do this, and a card can.
 */
const struct eccp_key *key_on_card(const struct key *key, const char *name, enum eccp_op op);

/* As must_succeed(), for a call that used this key. */
void key_must_succeed(const struct key *key, const char *name, int status);

#endif
