/* SPDX-License-Identifier: BSD-2-Clause */
/* The OpenSSL that libeccp uses: a library context in which the program's settings have no say. */
#ifndef OPENSSL_H
#define OPENSSL_H

#include <openssl/provider.h>

#include "algorithm.h"

struct openssl {
	OSSL_LIB_CTX *library;
	OSSL_PROVIDER *provider; /* the built-in default one */
};

/* Calls `compute`, and leaves the thread's error stack as the program had it. */
int openssl_run(int (*compute)(const struct openssl *openssl, void *argument), void *argument);

#endif
