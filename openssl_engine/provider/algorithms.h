/* SPDX-License-Identifier: BSD-2-Clause */
/* The algorithms that the provider and the engine's companion both offer, as table entries. */
#ifndef ALGORITHMS_H
#define ALGORITHMS_H

#include "provider.h"

/*
 * No preference for eccp matches this, so OpenSSL takes its default provider's algorithm, which
 * comes first. It turns to ours only for a key that cannot be exported: a wrapped one.
 */
#define UNPREFERRED "provider=eccp-rsa"

extern const OSSL_DISPATCH x25519_keymgmt_functions[];
extern const OSSL_DISPATCH x25519_keyexch_functions[];
extern const OSSL_DISPATCH ed25519_keymgmt_functions[];
extern const OSSL_DISPATCH ed25519_signature_functions[];
extern const OSSL_DISPATCH rsa_keymgmt_functions[];
extern const OSSL_DISPATCH rsa_signature_functions[];
extern const OSSL_DISPATCH rsa_cipher_functions[];

#define X25519_KEYMGMT_ALGORITHM \
	{ X25519_NAMES, PROPERTIES, x25519_keymgmt_functions, "eccp X25519 keys" }
#define X25519_KEYEXCH_ALGORITHM \
	{ X25519_NAMES, PROPERTIES, x25519_keyexch_functions, "eccp X25519" }
#define ED25519_KEYMGMT_ALGORITHM \
	{ ED25519_NAMES, PROPERTIES, ed25519_keymgmt_functions, "eccp Ed25519 keys" }
#define ED25519_SIGNATURE_ALGORITHM \
	{ ED25519_NAMES, PROPERTIES, ed25519_signature_functions, "eccp Ed25519" }

/* Plain RSA keys stay the default provider's. OpenSSL gives us a copy if it prefers our operation. */
#define RSA_KEYMGMT_ALGORITHM { RSA_NAMES, UNPREFERRED, rsa_keymgmt_functions, "eccp RSA keys" }
#define RSA_SIGNATURE_ALGORITHM(properties) \
	{ RSA_NAMES, properties, rsa_signature_functions, "eccp RSA signatures" }
#define RSA_CIPHER_ALGORITHM(properties) \
	{ RSA_NAMES, properties, rsa_cipher_functions, "eccp RSA encryption" }

#endif
