/* SPDX-License-Identifier: BSD-2-Clause */
/* The provider's section of openssl.cnf. */
#ifndef CONFIGURATION_H
#define CONFIGURATION_H

#include <stdbool.h>

#include <openssl/conf.h>
#include <openssl/core.h>

void configuration_apply(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *offered);
void configuration_refuse_unknown_keys(STACK_OF(CONF_VALUE) *section);

/* False if the program itself loads us, as for `-provider eccp`. */
bool configuration_activates(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *offered);

bool configuration_is_good(void);

#endif
