/* SPDX-License-Identifier: BSD-2-Clause */
/* The provider's section of openssl.cnf. */
#ifndef CONFIGURATION_H
#define CONFIGURATION_H

#include <stdbool.h>

#include <openssl/core.h>

void configuration_apply(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *offered);
bool configuration_is_good(void);

#endif
