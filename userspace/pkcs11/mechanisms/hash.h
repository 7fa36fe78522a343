/* SPDX-License-Identifier: BSD-2-Clause */
/* The hashes that mechanisms and their parameters can name. */
#ifndef HASH_H
#define HASH_H

#include "base/cryptoki.h"

struct hash {
	CK_MECHANISM_TYPE type;
	CK_ULONG mgf1; /* CKG_* for MGF1 with it */
	const char *name; /* OpenSSL's */
	size_t size;
};

/* NULL for one that the module lacks. */
const struct hash *hash_find(CK_MECHANISM_TYPE type);
const struct hash *hash_of_mgf1(CK_ULONG mgf1);

#endif
