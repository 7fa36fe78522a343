/* SPDX-License-Identifier: BSD-2-Clause */
/* ECDSA nonces after RFC 6979. The key, the digest and the nonce are scalars. */
#ifndef NONCE_H
#define NONCE_H

#include "algorithm.h"

#define NONCE_ENTROPY_BYTES 32

/* Section 3.6: mixes in fresh entropy, with an HMAC that depends on the curve alone. */
void nonce_hedged(const struct curve *curve, uint8_t *nonce, const uint8_t *key,
		  const uint8_t *digest, const uint8_t entropy[NONCE_ENTROPY_BYTES]);

/* Section 3.2. `unsuitable` counts the earlier nonces that made r or s zero. */
void nonce_deterministic(const struct curve *curve, uint8_t *nonce, const uint8_t *key,
			 const uint8_t *digest, enum eccp_hash hash, unsigned int unsuitable);

#endif
