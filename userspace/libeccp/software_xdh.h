/* SPDX-License-Identifier: BSD-2-Clause */
/* The operations of a Montgomery curve, done by OpenSSL. */
#ifndef SOFTWARE_XDH_H
#define SOFTWARE_XDH_H

#include <openssl/provider.h>

#include "request.h"

/* As software_run(), with that provider's implementation. */
int software_xdh_run(const OSSL_PROVIDER *provider, struct eccp_request *request);

#endif
