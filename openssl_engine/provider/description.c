/* SPDX-License-Identifier: BSD-2-Clause */
/* What a provider of ours says of itself. */
#include <string.h>

#include <eccp.h>

#include "provider.h"

static const OSSL_PARAM *provider_gettable_params(void *provider)
{
	static const OSSL_PARAM gettable[] = {
		OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, NULL, 0),
		OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, NULL, 0),
		OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, NULL, 0),
		OSSL_PARAM_int(OSSL_PROV_PARAM_STATUS, NULL),
		OSSL_PARAM_END,
	};

	return gettable;
}

static bool answer(OSSL_PARAM params[], const char *key, const char *text)
{
	OSSL_PARAM *param = OSSL_PARAM_locate(params, key);

	return !param || OSSL_PARAM_set_utf8_ptr(param, text);
}

bool provider_describe(OSSL_PARAM params[], const char *name, bool running)
{
	OSSL_PARAM *status = OSSL_PARAM_locate(params, OSSL_PROV_PARAM_STATUS);

	return answer(params, OSSL_PROV_PARAM_NAME, name) &&
	       answer(params, OSSL_PROV_PARAM_VERSION, eccp_version()) &&
	       answer(params, OSSL_PROV_PARAM_BUILDINFO, "for OpenSSL " OPENSSL_VERSION_STR) &&
	       (!status || OSSL_PARAM_set_int(status, running));
}

/*
 * libssl keeps a group only if the provider that names it also manages its keys. It drops
 * the others, so we name all of OpenSSL's. A server asks this as it starts.
 */
static int provider_get_capabilities(void *provider, const char *capability,
				     OSSL_CALLBACK *callback, void *argument)
{
	if (strcmp(capability, "TLS-GROUP") != 0)
		return 1;
	return provider_is_usable() &&
	       OSSL_PROVIDER_get_capabilities(stock.provider, capability, callback, argument);
}

const OSSL_DISPATCH provider_functions[] = {
	DISPATCH_BY_NAME(PROVIDER_GETTABLE_PARAMS, provider_gettable_params)
	DISPATCH_BY_NAME(PROVIDER_GET_PARAMS, provider_get_params)
	DISPATCH_BY_NAME(PROVIDER_QUERY_OPERATION, provider_query_operation)
	DISPATCH_BY_NAME(PROVIDER_GET_CAPABILITIES, provider_get_capabilities)
	DISPATCH_END
};
