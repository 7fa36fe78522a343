/* SPDX-License-Identifier: BSD-2-Clause */
/* X25519. Its keys are the default provider's own objects: they hold nothing but two strings. */
#ifndef X25519_H
#define X25519_H

#include "provider.h"

extern const OSSL_DISPATCH x25519_keymgmt_functions[];
extern const OSSL_DISPATCH x25519_keyexch_functions[];

#define X25519_KEYMGMT_ALGORITHM \
	{ X25519_NAMES, PROPERTIES, x25519_keymgmt_functions, "eccp X25519 keys" }
#define X25519_KEYEXCH_ALGORITHM \
	{ X25519_NAMES, PROPERTIES, x25519_keyexch_functions, "eccp X25519" }

#endif
