/* SPDX-License-Identifier: BSD-2-Clause */
/* RSA keys. A public key is OpenSSL's alone, so it need not be one that the card would take. */
#ifndef RSA_H
#define RSA_H

#include <openssl/evp.h>

#include "attributes.h"

/* The public key of a public or a private object. */
CK_RV rsa_open_public(const struct attributes *object, EVP_PKEY **key);

#endif
