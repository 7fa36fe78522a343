/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * X25519 has no interface but EVP, and a default engine captures that in every library
 * context. So this file calls the provider's functions itself.
 */
#include "software_xdh.h"

#include <string.h>

#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/params.h>

struct algorithm {
	void *provider_context;
	const OSSL_DISPATCH *keymgmt;
	const OSSL_DISPATCH *keyexch;
};

static const OSSL_DISPATCH *implementation(const OSSL_PROVIDER *provider, int operation,
					   const char *name)
{
	int no_cache = 0;
	const OSSL_ALGORITHM *entry = OSSL_PROVIDER_query_operation(provider, operation, &no_cache);

	for (; entry && entry->algorithm_names; entry++) {
		size_t first_name = strcspn(entry->algorithm_names, ":");

		if (first_name == strlen(name) && !memcmp(entry->algorithm_names, name, first_name))
			return entry->implementation;
	}
	return NULL;
}

static const OSSL_DISPATCH *function(const OSSL_DISPATCH *table, int id)
{
	while (table->function_id && table->function_id != id)
		table++;
	return table;
}

/* Only for functions that every key manager and key exchange must have. */
#define CALL(algorithm, table, name, ID) \
	OSSL_FUNC_##table##_##name(function((algorithm)->table, OSSL_FUNC_##ID))

/* The key holds our private key and the peer's point, so it serves as both sides. */
static int agree(const struct algorithm *xdh, void *key, uint8_t *secret, size_t size)
{
	void *exchange = CALL(xdh, keyexch, newctx, KEYEXCH_NEWCTX)(xdh->provider_context);
	int status = ECCP_ERR_SOFTWARE;

	if (!exchange)
		return status;
	if (CALL(xdh, keyexch, init, KEYEXCH_INIT)(exchange, key, NULL) &&
	    CALL(xdh, keyexch, set_peer, KEYEXCH_SET_PEER)(exchange, key))
		status = CALL(xdh, keyexch, derive, KEYEXCH_DERIVE)(exchange, secret, &size, size) ?
				 ECCP_OK :
				 ECCP_ERR_BAD_POINT;
	CALL(xdh, keyexch, freectx, KEYEXCH_FREECTX)(exchange);
	return status;
}

static int compute(const struct algorithm *xdh, void *key, struct eccp_request *request)
{
	struct values *values = &request->values;
	size_t size = request->curve->field_bytes;
	bool agreeing = request->op == ECCP_OP_ECDH;
	OSSL_PARAM parts[] = {
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, values->private_key, size),
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, values->public_key, size),
		OSSL_PARAM_END,
	};
	const OSSL_PARAM private_alone[] = { parts[0], OSSL_PARAM_END };

	if (!CALL(xdh, keymgmt, import, KEYMGMT_IMPORT)(key, OSSL_KEYMGMT_SELECT_KEYPAIR,
							agreeing ? parts : private_alone))
		return ECCP_ERR_SOFTWARE;
	if (agreeing)
		return agree(xdh, key, values->secret, size);
	return CALL(xdh, keymgmt, get_params, KEYMGMT_GET_PARAMS)(key, &parts[1]) ?
		       ECCP_OK :
		       ECCP_ERR_SOFTWARE;
}

int software_xdh_run(const OSSL_PROVIDER *provider, struct eccp_request *request)
{
	const char *name = request->curve->openssl_name;
	const struct algorithm xdh = {
		.provider_context = OSSL_PROVIDER_get0_provider_ctx(provider),
		.keymgmt = implementation(provider, OSSL_OP_KEYMGMT, name),
		.keyexch = implementation(provider, OSSL_OP_KEYEXCH, name),
	};

	if (!xdh.keymgmt || !xdh.keyexch)
		return ECCP_ERR_SOFTWARE;

	void *key = CALL(&xdh, keymgmt, new, KEYMGMT_NEW)(xdh.provider_context);

	if (!key)
		return ECCP_ERR_SOFTWARE;

	int status = compute(&xdh, key, request);

	CALL(&xdh, keymgmt, free, KEYMGMT_FREE)(key);
	return status;
}
