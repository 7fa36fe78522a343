/* SPDX-License-Identifier: BSD-2-Clause */
/* OpenSSL's RSA objects, for callers within openssl_run(). Each gives NULL if OpenSSL fails. */
#ifndef RSA_OBJECT_H
#define RSA_OBJECT_H

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/rsa.h>

#include "openssl.h"

/* Empty, with the built-in method and libeccp's library context. */
RSA *rsa_object_new(const struct openssl *openssl);

RSA *rsa_object_of_public_key(const struct openssl *openssl, const struct eccp_key *key);

/* `status` tells numbers that do not belong together from a failure. */
RSA *rsa_object_of_private_key(const struct openssl *openssl, const struct algorithm *algorithm,
			       const uint8_t *private_key, int *status);

#endif
