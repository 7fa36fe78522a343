/* SPDX-License-Identifier: BSD-2-Clause */
#include "stock.h"

#include <pthread.h>
#include <string.h>

struct stock stock;
static bool loaded;

/* NULL if there is no such algorithm. */
static const OSSL_DISPATCH *functions_of(int operation, const char *names)
{
	int no_cache;
	const OSSL_ALGORITHM *algorithm =
		OSSL_PROVIDER_query_operation(stock.provider, operation, &no_cache);

	for (; algorithm && algorithm->algorithm_names; algorithm++)
		if (strcmp(algorithm->algorithm_names, names) == 0)
			return algorithm->implementation;
	return NULL;
}

/* An entry with no function if there is none with this number. */
static const OSSL_DISPATCH *find(const OSSL_DISPATCH *functions, int number)
{
	static const OSSL_DISPATCH none;

	for (; functions && functions->function_id; functions++)
		if (functions->function_id == number)
			return functions;
	return &none;
}

#define TAKE_IF_ANY(number, name) into->name = OSSL_FUNC_##name(find(functions, OSSL_FUNC_##number));
#define TAKE(number, name)        \
	TAKE_IF_ANY(number, name) \
	loaded &= into->name != NULL;

#define TAKE_ALL(owner, kind, names, list, take)                                      \
	do {                                                                          \
		const OSSL_DISPATCH *functions = functions_of(OSSL_OP_##kind, names); \
		__typeof__(owner) *into = &(owner);                                   \
		list(take)                                                            \
	} while (0)

static void load(void)
{
	stock.library = OSSL_LIB_CTX_new();
	stock.provider = stock.library ? OSSL_PROVIDER_load(stock.library, "default") : NULL;
	if (!stock.provider)
		return;
	stock.context = OSSL_PROVIDER_get0_provider_ctx(stock.provider);
	loaded = true;
	TAKE_ALL(stock, KEYMGMT, EC_NAMES, EC_KEYMGMT, TAKE);
	TAKE_ALL(stock, SIGNATURE, ECDSA_NAMES, ECDSA_SIGNATURE, TAKE);
	TAKE_ALL(stock, KEYEXCH, ECDH_NAMES, ECDH_KEYEXCH, TAKE);
	TAKE_ALL(stock.x25519, KEYMGMT, X25519_NAMES, ECX_KEYMGMT, TAKE);
	TAKE_ALL(stock.x25519, KEYEXCH, X25519_NAMES, COMMON_KEYEXCH, TAKE);
	TAKE_ALL(stock.ed25519, KEYMGMT, ED25519_NAMES, ECX_KEYMGMT, TAKE);
	TAKE_ALL(stock.ed25519, SIGNATURE, ED25519_NAMES, ED25519_SIGNATURE, TAKE);
	TAKE_ALL(stock.ed25519, SIGNATURE, ED25519_NAMES, LATER_ED25519_SIGNATURE, TAKE_IF_ANY);
	TAKE_ALL(stock.rsa, KEYMGMT, RSA_NAMES, COMMON_KEYMGMT, TAKE);
	TAKE_ALL(stock.rsa, SIGNATURE, RSA_NAMES, RSA_SIGNATURE, TAKE);
	TAKE_ALL(stock.rsa, ASYM_CIPHER, RSA_NAMES, RSA_CIPHER, TAKE);
}

bool stock_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return loaded;
}
