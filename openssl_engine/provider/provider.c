/* SPDX-License-Identifier: BSD-2-Clause */
/* The provider's entry point, and its algorithms. */
#include "provider.h"

#include "configuration.h"
#include "x25519.h"

int provider_get_params(void *provider, OSSL_PARAM params[])
{
	return provider_describe(params, "eccp elliptic-curve card", configuration_is_good());
}

const OSSL_ALGORITHM *provider_query_operation(void *provider, int operation, int *no_cache)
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
	if (!stock_load())
		return 0;
	configuration_apply(handle, in);
	*out = provider_functions;
	*provctx = &stock;
	return 1;
}
