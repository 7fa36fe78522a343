/* SPDX-License-Identifier: BSD-2-Clause */
/* The hashes that nearly every signature uses, fetched once. */
#ifndef HASH_H
#define HASH_H

#include <openssl/evp.h>

/* NULL for any other name. The result lasts as long as the process. */
const EVP_MD *hash_if_common(const char *name);

#endif
