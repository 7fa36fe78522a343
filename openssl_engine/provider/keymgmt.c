/* SPDX-License-Identifier: BSD-2-Clause */
/* EC key management. OpenSSL calls a provider's ECDSA and ECDH only with that provider's keys. */
#include <string.h>

#include "generation.h"
#include "key.h"
#include "wrapped.h"

static void *keymgmt_new(void *provider)
{
	return key_from_stock(stock.keymgmt_new(stock.context));
}

static void *keymgmt_load(const void *reference, size_t size)
{
	return key_from_wrapped(wrapped_from_reference(reference, size));
}

static void keymgmt_free(void *key)
{
	key_free(key);
}

static void *keymgmt_dup(const void *keydata, int selection)
{
	const struct key *original = keydata;

	if (key_is_light(original) && !(selection & OSSL_KEYMGMT_SELECT_KEYPAIR) &&
	    (selection & OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS))
		return key_new_light(original->curve);

	const void *theirs = key_stock(original);
	const struct eccp_key *wrapped = key_wrapped(original);
	int stock_selection = wrapped_stock_selection(wrapped, selection);
	struct key *key = theirs ? key_from_stock(stock.keymgmt_dup(theirs, stock_selection)) : NULL;

	if (!key)
		return NULL;
	if (wrapped_is_selected(wrapped, selection)) {
		key->wrapped = wrapped_copy(wrapped);
		if (!key->wrapped) {
			key_free(key);
			return NULL;
		}
	}
	key_refresh(key, NULL);
	return key;
}

static int keymgmt_has(const void *keydata, int selection)
{
	const struct key *key = keydata;

	if (!key_is_light(key))
		return stock.keymgmt_has(key_stock(key),
					 wrapped_stock_selection(key_wrapped(key), selection));
	return (key->scalar || !(selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY)) &&
	       (key->point.size || !(selection & OSSL_KEYMGMT_SELECT_PUBLIC_KEY));
}

static int keymgmt_match(const void *one, const void *other, int selection)
{
	return key_stock(one) && key_stock(other) &&
	       stock.keymgmt_match(key_stock(one), key_stock(other), selection);
}

/*
 * Before every ECDH, OpenSSL's full check multiplies the peer's point by the order, which costs
 * as much as the ECDH. The card's curves have cofactor 1, so a point on the curve always passes.
 */
static int keymgmt_validate(const void *keydata, int selection, int check_type)
{
	const struct key *key = keydata;

	if (key->curve && selection == OSSL_KEYMGMT_SELECT_PUBLIC_KEY) {
		if (key->point_is_checked)
			return 1;
		check_type = OSSL_KEYMGMT_VALIDATE_QUICK_CHECK;
	}
	return key_stock(key) &&
	       stock.keymgmt_validate(key_stock(key), wrapped_stock_selection(key->wrapped, selection),
				      check_type) &&
	       (!wrapped_is_selected(key->wrapped, selection) || wrapped_validate(key->wrapped));
}

static int keymgmt_import(void *key, int selection, const OSSL_PARAM params[])
{
	if (key_wrapped(key))
		return wrapped_refuse_change();
	if (!key_stock(key))
		return 0;

	int done = stock.keymgmt_import(key_stock(key), selection, params);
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

/* After a refusal, OpenSSL asks us for the operation, even if it prefers another provider. */
static int keymgmt_export(void *key, int selection, OSSL_CALLBACK *function, void *argument)
{
	if (wrapped_is_selected(key_wrapped(key), selection))
		return wrapped_refuse_export();
	return stock.keymgmt_export(key_stock(key), selection, pass_on_with_keys_point_format,
				    &(struct receiver){ function, argument });
}

static const OSSL_PARAM *keymgmt_export_types(int selection)
{
	return stock.keymgmt_export_types(selection);
}

static bool is_encoded_point(const OSSL_PARAM *param)
{
	return strcmp(param->key, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY) == 0;
}

/* False for a request that needs the stock key, or that OpenSSL must refuse in its own words. */
static bool answer_lightly(const struct key *key, OSSL_PARAM *request)
{
	if (!is_encoded_point(request))
		return curve_answer(curve_get(key->curve), request);
	return key->point.size && request->data_type == OSSL_PARAM_OCTET_STRING &&
	       (!request->data || request->data_size >= key->point.size) &&
	       OSSL_PARAM_set_octet_string(request, key->point.bytes, key->point.size);
}

static int keymgmt_get_params(void *key, OSSL_PARAM params[])
{
	if (key_is_light(key) && params) {
		OSSL_PARAM *request = params;

		while (request->key && answer_lightly(key, request))
			request++;
		if (!request->key)
			return 1;
	}
	return key_stock(key) && stock.keymgmt_get_params(key_stock(key), params);
}

static const OSSL_PARAM *keymgmt_gettable_params(void *provider)
{
	return stock.keymgmt_gettable_params(stock.context);
}

static int keymgmt_set_params(void *key, const OSSL_PARAM params[])
{
	const OSSL_PARAM *point = OSSL_PARAM_locate_const(params, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY);

	if (point && key_wrapped(key))
		return wrapped_refuse_change();
	if (key_is_light(key) && point && point == params && !params[1].key &&
	    key_set_light_point(key, point))
		return 1;
	if (!key_stock(key))
		return 0;

	int done = stock.keymgmt_set_params(key_stock(key), params);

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

const OSSL_DISPATCH keymgmt_functions[] = {
	EC_KEYMGMT(DISPATCH_BY_NAME)
	DISPATCH_BY_NAME(KEYMGMT_LOAD, keymgmt_load)
	DISPATCH_END
};
