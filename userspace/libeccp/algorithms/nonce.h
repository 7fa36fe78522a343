/* SPDX-License-Identifier: BSD-2-Clause */
/* The usual ECDSA nonce. The key, the digest and the nonce are scalars. */
#ifndef NONCE_H
#define NONCE_H

#include "algorithm.h"

#define NONCE_ENTROPY_BYTES 32

/* Secret as long as the key is, and new for each digest, however poor the entropy. */
void nonce_hedged(const struct algorithm *algorithm, uint8_t *nonce, const uint8_t *key,
		  const uint8_t *digest, const uint8_t entropy[NONCE_ENTROPY_BYTES]);

#endif
