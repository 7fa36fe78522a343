/* SPDX-License-Identifier: BSD-2-Clause */
#include "stock.h"

#include <pthread.h>
#include <string.h>

struct stock stock;
static bool loaded;

/* NULL if the algorithm has no function with this number. */
static const OSSL_DISPATCH *find(int operation, const char *names, int number)
{
	int no_cache;
	const OSSL_ALGORITHM *algorithm =
		OSSL_PROVIDER_query_operation(stock.provider, operation, &no_cache);

	while (algorithm && algorithm->algorithm_names &&
	       strcmp(algorithm->algorithm_names, names) != 0)
		algorithm++;
	if (!algorithm || !algorithm->algorithm_names)
		return NULL;
	for (const OSSL_DISPATCH *entry = algorithm->implementation; entry->function_id; entry++)
		if (entry->function_id == number)
			return entry;
	return NULL;
}

#define TAKE(into, kind, names, number, name)                    \
	entry = find(OSSL_OP_##kind, names, OSSL_FUNC_##number); \
	if (!entry)                                              \
		return;                                          \
	(into).name = OSSL_FUNC_##name(entry);
#define TAKE_KEYMGMT(number, name) TAKE(stock, KEYMGMT, KEYMGMT_NAMES, number, name)
#define TAKE_SIGNATURE(number, name) TAKE(stock, SIGNATURE, SIGNATURE_NAMES, number, name)
#define TAKE_KEYEXCH(number, name) TAKE(stock, KEYEXCH, KEYEXCH_NAMES, number, name)
#define TAKE_X25519_KEYMGMT(number, name) TAKE(stock.x25519, KEYMGMT, X25519_NAMES, number, name)
#define TAKE_X25519_KEYEXCH(number, name) TAKE(stock.x25519, KEYEXCH, X25519_NAMES, number, name)

static void load(void)
{
	const OSSL_DISPATCH *entry;

	stock.library = OSSL_LIB_CTX_new();
	stock.provider = stock.library ? OSSL_PROVIDER_load(stock.library, "default") : NULL;
	if (!stock.provider)
		return;
	stock.context = OSSL_PROVIDER_get0_provider_ctx(stock.provider);
	STOCK_KEYMGMT(TAKE_KEYMGMT)
	STOCK_SIGNATURE(TAKE_SIGNATURE)
	STOCK_KEYEXCH(TAKE_KEYEXCH)
	COMMON_KEYMGMT(TAKE_X25519_KEYMGMT)
	COMMON_KEYEXCH(TAKE_X25519_KEYEXCH)
	loaded = true;
}

bool stock_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return loaded;
}
