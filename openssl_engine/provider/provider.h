/* SPDX-License-Identifier: BSD-2-Clause */
/* What the provider's parts share. */
#ifndef PROVIDER_H
#define PROVIDER_H

#include <openssl/core_names.h>
#include <openssl/params.h>

#include "stock.h"

#define PROVIDER_PROPERTY "provider=eccp"
#define CARD_PROPERTY "eccp.card=yes"
#define PROPERTIES PROVIDER_PROPERTY "," CARD_PROPERTY

/* Room for OpenSSL's name of any curve, digest or encoding. */
#define NAME_SIZE 64

/* From OpenSSL 3.2 on, HPKE derives its keys from this seed. */
#define SEED_PARAM "dhkem-ikm"

/* A table entry that does not compile if the function has the wrong type. */
#define DISPATCH(number, name, function) \
	{ OSSL_FUNC_##number,            \
	  (void (*)(void))_Generic((function), OSSL_FUNC_##name##_fn *: (function)) },

/* For a table in which each function is named after its entry. */
#define DISPATCH_BY_NAME(number, name) DISPATCH(number, name, name)
#define DISPATCH_END { 0, NULL }

extern const OSSL_DISPATCH keymgmt_functions[];
extern const OSSL_DISPATCH signature_functions[];
extern const OSSL_DISPATCH keyexch_functions[];

/* The provider and the engine's companion share these. */
extern const OSSL_DISPATCH provider_functions[];
bool provider_describe(OSSL_PARAM params[], const char *name, bool running);

/* Each of the two defines these for itself. */
OSSL_FUNC_provider_get_params_fn provider_get_params;
OSSL_FUNC_provider_query_operation_fn provider_query_operation;
/* False, with the cause on the error stack, if openssl.cnf has a bad setting for us. */
bool provider_is_usable(void);
/* Whether it can read and write them. */
extern const bool provider_has_wrapped_keys;

#endif
