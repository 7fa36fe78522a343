/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Key pairs that the card has made ahead, so that a handshake does not wait for its ephemeral key.
 * Only a process that generates keys in a steady stream has any.
 */
#ifndef KEY_RESERVE_H
#define KEY_RESERVE_H

#include <eccp.h>

/* A finished request of eccp_prepare_generate_key(), for the caller to free, or NULL. */
struct eccp_request *key_reserve_take(enum eccp_curve curve);

#endif
