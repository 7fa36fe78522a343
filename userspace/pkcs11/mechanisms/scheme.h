/* SPDX-License-Identifier: BSD-2-Clause */
/* All that differs between schemes of signature, encryption and digest. */
#ifndef SCHEME_H
#define SCHEME_H

#include "operation.h"

struct scheme {
	/* Reads the key and the mechanism's parameter into the operation, and sets its sizes. */
	CK_RV (*start)(struct operation *operation, const struct attributes *key, const void *parameter);

	/* These may wait for the card. Sizes have been checked. The first signs, encrypts or digests. */
	CK_RV (*produce)(const struct operation *operation, struct eccp_bytes input, uint8_t *output);
	CK_RV (*verify)(const struct operation *operation, struct eccp_bytes input,
			struct eccp_bytes signature);
	CK_RV (*decrypt)(const struct operation *operation, struct eccp_bytes ciphertext,
			 uint8_t *plaintext, size_t *size);
};

extern const struct scheme SCHEME_DIGEST, SCHEME_ECDSA, SCHEME_EDDSA;
extern const struct scheme SCHEME_RSA_PKCS1, SCHEME_RSA_PSS, SCHEME_RSA_OAEP;

#endif
