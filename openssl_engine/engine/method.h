/* SPDX-License-Identifier: BSD-2-Clause */
/* OpenSSL's own EC_KEY_METHOD, with the four heavy steps sent to the card. */
#ifndef METHOD_H
#define METHOD_H

#include <openssl/ec.h>

/* It lives as long as the process, since keys may outlive the engine. NULL without memory. */
const EC_KEY_METHOD *card_method(void);

#endif
