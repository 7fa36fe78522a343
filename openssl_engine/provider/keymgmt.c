/* SPDX-License-Identifier: BSD-2-Clause */
/* Key management. OpenSSL calls a provider's ECDSA and ECDH only with that provider's keys. */
#include "generation.h"
#include "key.h"

static void *inner(const void *keydata)
{
	const struct key *key = keydata;

	return key ? key->stock : NULL;
}

static void *keymgmt_new(void *provider)
{
	return key_wrap(stock.keymgmt_new(stock.context));
}

static void keymgmt_free(void *key)
{
	key_free(key);
}

static void *keymgmt_dup(const void *original, int selection)
{
	struct key *key = key_wrap(stock.keymgmt_dup(inner(original), selection));

	if (key)
		key_refresh(key, NULL);
	return key;
}

static int keymgmt_has(const void *key, int selection)
{
	return stock.keymgmt_has(inner(key), selection);
}

static int keymgmt_match(const void *one, const void *other, int selection)
{
	return stock.keymgmt_match(inner(one), inner(other), selection);
}

/*
 * Before every ECDH, OpenSSL's full check multiplies the peer's point by the order, which costs
 * as much as the ECDH. The card's curves have cofactor 1, so a point on the curve always passes.
 */
static int keymgmt_validate(const void *keydata, int selection, int check_type)
{
	const struct key *key = keydata;

	if (key->curve && selection == OSSL_KEYMGMT_SELECT_PUBLIC_KEY)
		check_type = OSSL_KEYMGMT_VALIDATE_QUICK_CHECK;
	return stock.keymgmt_validate(key->stock, selection, check_type);
}

static int keymgmt_import(void *key, int selection, const OSSL_PARAM params[])
{
	int done = stock.keymgmt_import(inner(key), selection, params);
	const OSSL_PARAM *point = OSSL_PARAM_locate_const(params, OSSL_PKEY_PARAM_PUB_KEY);

	key_refresh(key, done && (selection & OSSL_KEYMGMT_SELECT_PUBLIC_KEY) ? point : NULL);
	/* A server loads its key before it forks, so that its workers share one copy. */
	if (done && keymgmt_has(key, OSSL_KEYMGMT_SELECT_PRIVATE_KEY))
		key_parsed(key);
	return done;
}

static const OSSL_PARAM *keymgmt_import_types(int selection)
{
	return stock.keymgmt_import_types(selection);
}

struct receiver {
	OSSL_CALLBACK *function;
	void *argument;
};

/*
 * OpenSSL exports the group's point format and then the key's, under one name, and an import
 * reads the first. Its encoders get our keys that way, but follow the key's format for its own.
 */
static int pass_on_with_keys_point_format(const OSSL_PARAM params[], void *argument)
{
	static const char name[] = OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT;
	const struct receiver *receiver = argument;
	const OSSL_PARAM *of_group = OSSL_PARAM_locate_const(params, name);
	const OSSL_PARAM *of_key = of_group ? OSSL_PARAM_locate_const(of_group + 1, name) : NULL;
	size_t count = 0;

	if (!of_key)
		return receiver->function(params, receiver->argument);
	while (params[count].key)
		count++;

	OSSL_PARAM *amended = OPENSSL_memdup(params, (count + 1) * sizeof(*params));

	if (!amended)
		return 0;
	amended[of_group - params] = *of_key;

	int done = receiver->function(amended, receiver->argument);

	OPENSSL_free(amended);
	return done;
}

static int keymgmt_export(void *key, int selection, OSSL_CALLBACK *function, void *argument)
{
	return stock.keymgmt_export(inner(key), selection, pass_on_with_keys_point_format,
				    &(struct receiver){ function, argument });
}

static const OSSL_PARAM *keymgmt_export_types(int selection)
{
	return stock.keymgmt_export_types(selection);
}

static int keymgmt_get_params(void *key, OSSL_PARAM params[])
{
	return stock.keymgmt_get_params(inner(key), params);
}

static const OSSL_PARAM *keymgmt_gettable_params(void *provider)
{
	return stock.keymgmt_gettable_params(stock.context);
}

static int keymgmt_set_params(void *key, const OSSL_PARAM params[])
{
	const OSSL_PARAM *point = OSSL_PARAM_locate_const(params, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY);
	int done = stock.keymgmt_set_params(inner(key), params);

	key_refresh(key, done ? point : NULL);
	return done;
}

static const OSSL_PARAM *keymgmt_settable_params(void *provider)
{
	return stock.keymgmt_settable_params(stock.context);
}

static const char *keymgmt_query_operation_name(int operation)
{
	return stock.keymgmt_query_operation_name(operation);
}

const OSSL_DISPATCH keymgmt_functions[] = { STOCK_KEYMGMT(DISPATCH_BY_NAME) DISPATCH_END };
