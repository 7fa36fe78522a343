/* SPDX-License-Identifier: BSD-2-Clause */
/* RSA keys. OpenSSL holds them, since a plain one may have any size. */
#ifndef RSA_KEY_H
#define RSA_KEY_H

#include <openssl/rsa.h>

#include "key.h"

#define MIN_RSA_BITS 512 /* OpenSSL's own limits */
#define MAX_RSA_BITS OPENSSL_RSA_MAX_MODULUS_BITS

/* Of the type RSA or RSA-PSS. */
bool is_rsa(const EVP_PKEY *key);

/* Whether the key's own type limits it to PSS signatures. */
bool rsa_is_pss_only(const EVP_PKEY *rsa);

/* Whether its modulus is within the limits, and no other number is longer. That bounds the work. */
bool rsa_is_within_limits(const EVP_PKEY *rsa);

/* Takes over `rsa`. */
struct key rsa_key(EVP_PKEY *rsa);

/* It lasts until the program ends. */
EVP_PKEY *rsa_public_key_of(const struct eccp_key *wrapped);

/* As eccp_key_new_rsa(). */
int rsa_to_libeccp(const EVP_PKEY *rsa, struct eccp_key **converted);

#endif
