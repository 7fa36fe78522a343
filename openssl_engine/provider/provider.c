/* SPDX-License-Identifier: BSD-2-Clause */
/* The provider's entry point, its configuration, and its algorithms. */
#include "provider.h"

#include <string.h>
#include <syslog.h>

#include "core/error.h"
#include "core/settings.h"
#include "x25519.h"

/*
 * OpenSSL drops a provider that fails to load without a word, and a server would then run
 * in software for good. So we load despite a bad value, and refuse to work, naming it.
 */
static char bad_setting[256];

bool provider_is_usable(void)
{
	if (bad_setting[0])
		RAISE(REASON_BAD_SETTING, "%s", bad_setting);
	return !bad_setting[0];
}

static void apply_setting(const OSSL_CORE_HANDLE *core, OSSL_FUNC_core_get_params_fn *get_params,
			  const char *key, bool (*set)(const char *value))
{
	char *value = NULL;
	OSSL_PARAM request[] = { OSSL_PARAM_utf8_ptr(key, &value, 0), OSSL_PARAM_END };
	const char *cause;

	if (!get_params(core, request) || !value)
		return;
	ERR_set_mark();
	if (!set(value)) {
		ERR_peek_last_error_data(&cause, NULL);
		snprintf(bad_setting, sizeof(bad_setting), "%s", cause);
		syslog(LOG_ERR, "eccp: bad setting in openssl.cnf: %s", bad_setting);
	}
	ERR_pop_to_mark();
}

static void configure(const OSSL_CORE_HANDLE *core, const OSSL_DISPATCH *offered)
{
	while (offered->function_id && offered->function_id != OSSL_FUNC_CORE_GET_PARAMS)
		offered++;
	if (!offered->function_id)
		return;
#define APPLY(key, meaning) \
	apply_setting(core, OSSL_FUNC_core_get_params(offered), #key, settings_set_##key);
	FOR_EACH_SETTING(APPLY)
	settings_take_effect();
}

static int provider_get_params(void *provider, OSSL_PARAM params[])
{
	return provider_describe(params, "eccp elliptic-curve card", !bad_setting[0]);
}

static const OSSL_ALGORITHM *provider_query_operation(void *provider, int operation, int *no_cache)
{
	static const OSSL_ALGORITHM keymgmt[] = {
		{ KEYMGMT_NAMES, PROPERTIES, keymgmt_functions, "eccp EC keys" },
		X25519_KEYMGMT_ALGORITHM,
		{ 0 }
	};
	static const OSSL_ALGORITHM signature[] = {
		{ SIGNATURE_NAMES, PROPERTIES, signature_functions, "eccp ECDSA" }, { 0 }
	};
	static const OSSL_ALGORITHM keyexch[] = {
		{ KEYEXCH_NAMES, PROPERTIES, keyexch_functions, "eccp ECDH" },
		X25519_KEYEXCH_ALGORITHM,
		{ 0 }
	};

	*no_cache = 0;
	switch (operation) {
	case OSSL_OP_KEYMGMT:
		return keymgmt;
	case OSSL_OP_SIGNATURE:
		return signature;
	case OSSL_OP_KEYEXCH:
		return keyexch;
	default:
		return NULL;
	}
}

int OSSL_provider_init(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in,
		       const OSSL_DISPATCH **out, void **provctx)
{
	static const OSSL_DISPATCH functions[] = {
		DISPATCH_BY_NAME(PROVIDER_GETTABLE_PARAMS, provider_gettable_params)
		DISPATCH_BY_NAME(PROVIDER_GET_PARAMS, provider_get_params)
		DISPATCH_BY_NAME(PROVIDER_QUERY_OPERATION, provider_query_operation)
		DISPATCH_BY_NAME(PROVIDER_GET_CAPABILITIES, provider_get_capabilities)
		DISPATCH_END
	};

	if (!stock_load())
		return 0;
	configure(handle, in);
	*out = functions;
	*provctx = &stock;
	return 1;
}
