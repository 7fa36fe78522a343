/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * OpenSSL's encoders, as our own. Its default provider would have to import our key to write it.
 * It refuses some EC keys that it generates, such as one on the curve SM2, and a wrapped key has
 * no private half to give.
 */
#ifndef ENCODER_H
#define ENCODER_H

#include <openssl/core.h>

const OSSL_ALGORITHM *encoder_algorithms(void);

#endif
