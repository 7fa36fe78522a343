/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The engine's X25519, Ed25519 and RSA, as a provider built into it. For the first two, the engine
 * interface offers only an EVP_PKEY_METHOD, which takes every context away from the providers. That
 * breaks EVP_PKEY_fromdata(), and with it X25519MLKEM768. An RSA_METHOD would make RSA keys foreign.
 */
#ifndef COMPANION_H
#define COMPANION_H

#include <stdbool.h>

/* Adds it to the default library context, once for the life of the process. */
bool companion_load(void);

/* False where the default properties choose a provider that is not one of ours. */
bool companion_is_preferred(void);

#endif
