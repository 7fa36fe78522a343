/* SPDX-License-Identifier: BSD-2-Clause */
#include "companion.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/evp.h>

#include "provider/x25519.h"

#define NAME "eccp-engine"

static OSSL_PROVIDER *companion;

/* With a bad setting, the engine does not start at all. */
bool provider_is_usable(void)
{
	return true;
}

const OSSL_ALGORITHM *provider_query_operation(void *provider, int operation, int *no_cache)
{
	static const OSSL_ALGORITHM keymgmt[] = { X25519_KEYMGMT_ALGORITHM, { 0 } };
	static const OSSL_ALGORITHM keyexch[] = { X25519_KEYEXCH_ALGORITHM, { 0 } };

	*no_cache = 0;
	switch (operation) {
	case OSSL_OP_KEYMGMT:
		return keymgmt;
	case OSSL_OP_KEYEXCH:
		return keyexch;
	default:
		return NULL;
	}
}

int provider_get_params(void *provider, OSSL_PARAM params[])
{
	return provider_describe(params, "X25519 for the eccp engine", true);
}

static int initialise(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in,
		      const OSSL_DISPATCH **out, void **context)
{
	*out = provider_functions;
	*context = &stock;
	return stock_load();
}

/*
 * With no preference, the provider that was loaded first wins. Earlier releases cannot tell us
 * the default properties, and we must not overwrite them; there it is left to openssl.cnf.
 */
static void prefer_companion(void)
{
#if OPENSSL_VERSION_PREREQ(3, 5)
	char *present = EVP_get1_default_properties(NULL);
	char *amended;

	if (present && !strstr(present, "provider") &&
	    asprintf(&amended, "%s%s?" PROPERTIES, present, *present ? "," : "") >= 0) {
		EVP_set_default_properties(NULL, amended);
		free(amended);
	}
	OPENSSL_free(present);
#endif
}

static void load(void)
{
	const int keep_default_provider = 1;

	if (OSSL_PROVIDER_add_builtin(NULL, NAME, initialise))
		companion = OSSL_PROVIDER_try_load(NULL, NAME, keep_default_provider);
	if (companion)
		prefer_companion();
}

bool companion_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return companion != NULL;
}
