/* SPDX-License-Identifier: BSD-2-Clause */
/* All that differs between types of key pair. A new one also needs its rows in mechanism.c. */
#ifndef KEY_TYPE_H
#define KEY_TYPE_H

#include "attributes.h"
#include "rule.h"

struct blob {
	uint8_t bytes[ECCP_MAX_BLOB_SIZE];
	size_t size;
};

struct key_type {
	CK_KEY_TYPE type;
	const struct rule *rules; /* for its own attributes; they overrule the common ones */
	CK_ATTRIBUTE_TYPE parameters; /* the one that a private key takes from the public template */
	CK_FLAGS uses, default_uses; /* of CKF_SIGN, CKF_DECRYPT and CKF_DERIVE */
	bool made_on_host; /* a new key is in the clear there until it is wrapped */

	void (*add_to_info)(CK_MECHANISM_INFO *info); /* its sizes and encodings */

	/* These two wait for the card. */
	CK_RV (*generate)(const struct attributes *template, unsigned int uses, struct blob *blob);
	CK_RV (*wrap)(const struct attributes *template, unsigned int uses, struct blob *blob);

	/* Gives a public or a private object the attributes that follow from its wrapped key. */
	CK_RV (*describe)(const struct eccp_key *key, struct attributes *object);

	/* The same for a public key that stands alone, from its own attributes. */
	CK_RV (*describe_public)(struct attributes *public_key);

	/* Waits for the card. `secret` has room for ECCP_MAX_VALUE_SIZE bytes. */
	CK_RV (*agree)(const struct eccp_key *key, struct eccp_bytes peer, uint8_t *secret,
		       size_t *size);
};

extern const struct key_type KEY_TYPE_EC, KEY_TYPE_EDWARDS, KEY_TYPE_MONTGOMERY, KEY_TYPE_RSA;

bool is_private_key(const struct attributes *object);

/* NULL for a type that the module lacks, and for what is no public or private key. */
const struct key_type *key_type_of(const struct attributes *object);
const struct key_type *key_type_for(enum eccp_curve algorithm);

void key_sizes_include(CK_MECHANISM_INFO *info, CK_ULONG bits);

#endif
