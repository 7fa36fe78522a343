/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The configuration module that provider.cnf and engine.cnf name. OpenSSL's file format can
 * only overwrite a setting, so adding eccp to what the system has set up takes code.
 */
#ifndef STARTUP_H
#define STARTUP_H

#include <stdbool.h>

#include <openssl/conf.h>

/*
 * The provider and the engine each define this, to make themselves known to OpenSSL by name
 * before their section is loaded. False if the system's configuration rules them out.
 */
bool startup_register(const CONF *file, OSSL_LIB_CTX *library);

/* False for code in a program's private copy of OpenSSL, whose objects we must not touch. */
bool is_in_our_libcrypto(const void *code);

#endif
