/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The functions of OpenSSL's built-in provider. A default engine captures EVP in every library
 * context, so where there is no other interface, libeccp calls these itself.
 */
#ifndef BUILTIN_H
#define BUILTIN_H

#include <openssl/core_dispatch.h>

#include "openssl.h"

/* A caller keeps one for each operation, to spare the search when the name is the same as before. */
typedef const OSSL_ALGORITHM *_Atomic builtin_hint;

/* NULL if the provider has no such algorithm. */
const OSSL_DISPATCH *builtin_find(const struct openssl *openssl, int operation, const char *name,
				  builtin_hint *hint);

const OSSL_DISPATCH *builtin_function(const OSSL_DISPATCH *table, int id);

/* Only for functions that every version of the algorithm has. */
#define BUILTIN(table, name, ID) OSSL_FUNC_##name(builtin_function(table, OSSL_FUNC_##ID))

#endif
