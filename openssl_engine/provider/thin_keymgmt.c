/* SPDX-License-Identifier: BSD-2-Clause */
/* Management of X25519, Ed25519 and RSA keys. It is OpenSSL's, but for what a wrapped key forbids. */
#include "algorithms.h"
#include "thin_generation.h"
#include "thin_key.h"
#include "wrapped.h"

static const struct stock_functions *theirs(const struct thin_key *key)
{
	return key->type->stock;
}

static void keymgmt_free(void *key)
{
	thin_key_free(key);
}

static void *keymgmt_load(const void *reference, size_t size)
{
	return thin_key_from_wrapped(wrapped_from_reference(reference, size));
}

static void *keymgmt_dup(const void *keydata, int selection)
{
	const struct thin_key *key = keydata;

	if (wrapped_is_selected(key->wrapped, selection))
		return thin_key_from_wrapped(wrapped_copy(key->wrapped));
	return thin_key_from_stock(key->type, theirs(key)->keymgmt_dup(key->stock, selection));
}

static int keymgmt_has(const void *keydata, int selection)
{
	const struct thin_key *key = keydata;

	return key && theirs(key)->keymgmt_has(key->stock, wrapped_stock_selection(key->wrapped, selection));
}

static int keymgmt_match(const void *one, const void *other, int selection)
{
	return theirs(one)->keymgmt_match(thin_key_stock(one), thin_key_stock(other), selection);
}

static int keymgmt_validate(const void *keydata, int selection, int check_type)
{
	const struct thin_key *key = keydata;

	return theirs(key)->keymgmt_validate(key->stock, wrapped_stock_selection(key->wrapped, selection),
					     check_type) &&
	       (!wrapped_is_selected(key->wrapped, selection) || wrapped_validate(key->wrapped));
}

static int keymgmt_import(void *key, int selection, const OSSL_PARAM params[])
{
	if (!key)
		return 0;
	if (thin_key_wrapped(key))
		return wrapped_refuse_change();

	int done = theirs(key)->keymgmt_import(thin_key_stock(key), selection, params);

	thin_key_refresh(key);
	return done;
}

static int keymgmt_export(void *key, int selection, OSSL_CALLBACK *function, void *argument)
{
	if (wrapped_is_selected(thin_key_wrapped(key), selection))
		return wrapped_refuse_export();
	return key && theirs(key)->keymgmt_export(thin_key_stock(key), selection, function, argument);
}

static int keymgmt_get_params(void *key, OSSL_PARAM params[])
{
	return key && theirs(key)->keymgmt_get_params(thin_key_stock(key), params);
}

static int keymgmt_set_params(void *key, const OSSL_PARAM params[])
{
	if (!key)
		return 0;
	if (thin_key_wrapped(key) && OSSL_PARAM_locate_const(params, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY))
		return wrapped_refuse_change();

	/* An RSA key has nothing to set, which OpenSSL counts as success. */
	int done = !theirs(key)->keymgmt_set_params ||
		   theirs(key)->keymgmt_set_params(thin_key_stock(key), params);

	thin_key_refresh(key);
	return done;
}

/* OpenSSL does not tell these functions which type they serve, so each type has its own. */
#define KEYMGMT(type)                                                                                \
	static void *type##_new(void *provider)                                                      \
	{                                                                                            \
		return thin_key_from_stock(&type##_type, stock.type.keymgmt_new(stock.context));     \
	}                                                                                            \
	static const OSSL_PARAM *type##_import_types(int selection)                                  \
	{                                                                                            \
		return stock.type.keymgmt_import_types(selection);                                   \
	}                                                                                            \
	static const OSSL_PARAM *type##_export_types(int selection)                                  \
	{                                                                                            \
		return stock.type.keymgmt_export_types(selection);                                   \
	}                                                                                            \
	static const OSSL_PARAM *type##_gettable(void *provider)                                     \
	{                                                                                            \
		return stock.type.keymgmt_gettable_params(stock.context);                            \
	}                                                                                            \
	static const OSSL_PARAM *type##_settable(void *provider)                                     \
	{                                                                                            \
		OSSL_FUNC_keymgmt_settable_params_fn *list = stock.type.keymgmt_settable_params;     \
                                                                                                     \
		return list ? list(stock.context) : NULL;                                            \
	}                                                                                            \
	static void *type##_gen_init(void *provider, int selection, const OSSL_PARAM params[])       \
	{                                                                                            \
		return thin_gen_init(&type##_type, selection, params);                               \
	}                                                                                            \
	static const OSSL_PARAM *type##_gen_settable(void *generation, void *provider)               \
	{                                                                                            \
		static const OSSL_PARAM *_Atomic list;                                               \
                                                                                                     \
		return thin_gen_settable_params(&type##_type, &list);                                \
	}                                                                                            \
	const OSSL_DISPATCH type##_keymgmt_functions[] = {                                           \
		DISPATCH(KEYMGMT_NEW, keymgmt_new, type##_new)                                       \
		DISPATCH_BY_NAME(KEYMGMT_FREE, keymgmt_free)                                         \
		DISPATCH_BY_NAME(KEYMGMT_LOAD, keymgmt_load)                                         \
		DISPATCH_BY_NAME(KEYMGMT_DUP, keymgmt_dup)                                           \
		DISPATCH_BY_NAME(KEYMGMT_HAS, keymgmt_has)                                           \
		DISPATCH_BY_NAME(KEYMGMT_MATCH, keymgmt_match)                                       \
		DISPATCH_BY_NAME(KEYMGMT_VALIDATE, keymgmt_validate)                                 \
		DISPATCH_BY_NAME(KEYMGMT_IMPORT, keymgmt_import)                                     \
		DISPATCH(KEYMGMT_IMPORT_TYPES, keymgmt_import_types, type##_import_types)            \
		DISPATCH_BY_NAME(KEYMGMT_EXPORT, keymgmt_export)                                     \
		DISPATCH(KEYMGMT_EXPORT_TYPES, keymgmt_export_types, type##_export_types)            \
		DISPATCH_BY_NAME(KEYMGMT_GET_PARAMS, keymgmt_get_params)                             \
		DISPATCH(KEYMGMT_GETTABLE_PARAMS, keymgmt_gettable_params, type##_gettable)          \
		DISPATCH_BY_NAME(KEYMGMT_SET_PARAMS, keymgmt_set_params)                             \
		DISPATCH(KEYMGMT_SETTABLE_PARAMS, keymgmt_settable_params, type##_settable)          \
		DISPATCH(KEYMGMT_GEN_INIT, keymgmt_gen_init, type##_gen_init)                        \
		DISPATCH(KEYMGMT_GEN_SET_PARAMS, keymgmt_gen_set_params, thin_gen_set_params)        \
		DISPATCH(KEYMGMT_GEN_SETTABLE_PARAMS, keymgmt_gen_settable_params, type##_gen_settable) \
		DISPATCH(KEYMGMT_GEN, keymgmt_gen, thin_gen)                                         \
		DISPATCH(KEYMGMT_GEN_CLEANUP, keymgmt_gen_cleanup, thin_gen_cleanup)                 \
		DISPATCH_END                                                                         \
	};
KEYMGMT(x25519)
KEYMGMT(ed25519)
KEYMGMT(rsa)
