/* SPDX-License-Identifier: BSD-2-Clause */
/* Ed25519 by OpenSSL, on the strings of RFC 8032. Each returns the status that a card would give. */
#ifndef EDDSA_SOFTWARE_H
#define EDDSA_SOFTWARE_H

#include "eddsa.h"

int eddsa_software_public_key(const uint8_t seed[ED25519_BYTES], uint8_t public_key[ED25519_BYTES]);

/* OpenSSL trusts the public key, and a signature with a wrong one gives the seed's key away. */
int eddsa_software_sign(const uint8_t seed[ED25519_BYTES], const uint8_t public_key[ED25519_BYTES],
			struct eccp_bytes message, uint8_t signature[EDDSA_SIGNATURE_BYTES]);

int eddsa_software_verify(const uint8_t public_key[ED25519_BYTES], struct eccp_bytes message,
			  const uint8_t signature[EDDSA_SIGNATURE_BYTES]);

#endif
