/* SPDX-License-Identifier: BSD-2-Clause */
/* The nonce of RFC 6979, section 3.2. */
#ifndef RFC6979_H
#define RFC6979_H

#include "operation.h"

bool rfc6979_knows(enum eccp_hash hash);

/* For a signature's key and digest. `unsuitable` earlier nonces made r or s zero. Returns a status. */
int rfc6979_nonce(uint8_t *nonce, const struct operation *signing, enum eccp_hash hash,
		  unsigned int unsuitable);

#endif
