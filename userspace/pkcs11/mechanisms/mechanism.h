/* SPDX-License-Identifier: BSD-2-Clause */
/* The mechanisms, and which keys each takes. */
#ifndef MECHANISM_H
#define MECHANISM_H

#include "objects/key_type.h"

/* A session can have one operation of each of these under way. */
enum direction { SIGNING, VERIFYING, ENCRYPTING, DECRYPTING, DIGESTING, DIRECTIONS };

#define NO_HASH CK_UNAVAILABLE_INFORMATION

struct mechanism {
	CK_MECHANISM_TYPE type;
	CK_FLAGS functions;
	const struct key_type *key_types[2];
	size_t parameter_size;
	const struct scheme *scheme; /* for a mechanism that has operations */
	CK_MECHANISM_TYPE hash; /* what it applies to the message first */
};

extern const struct mechanism MECHANISMS[];
extern const size_t MECHANISM_COUNT;

/* NULL unless there is one of this type with one of these functions. */
const struct mechanism *mechanism_find(CK_MECHANISM_TYPE type, CK_FLAGS functions);

/* The same for a caller's, whose parameter must have the right size. */
CK_RV mechanism_read(const CK_MECHANISM *given, CK_FLAGS function, const struct mechanism **mechanism);

/* `use` is the attribute that must be true, such as CKA_SIGN. */
CK_RV mechanism_check_key(const struct mechanism *mechanism, const struct attributes *key,
			  CK_ATTRIBUTE_TYPE use);

#endif
