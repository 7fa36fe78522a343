/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * X25519 has no interface but EVP, and a default engine captures that in every library
 * context. So this file calls the provider's functions itself.
 */
#include <string.h>

#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/params.h>

#include "families.h"
#include "openssl.h"
#include "operation.h"
#include "scalar.h"

struct methods {
	void *provider_context;
	const OSSL_DISPATCH *keymgmt;
	const OSSL_DISPATCH *keyexch;
};

static bool is_called(const OSSL_ALGORITHM *entry, const char *name)
{
	size_t size = strlen(name);

	return strncmp(entry->algorithm_names, name, size) == 0 &&
	       (entry->algorithm_names[size] == ':' || !entry->algorithm_names[size]);
}

/* `last` spares the search when the name is the same as before. */
static const OSSL_DISPATCH *implementation(const OSSL_PROVIDER *provider, int operation,
					   const char *name, const OSSL_ALGORITHM *_Atomic *last)
{
	const OSSL_ALGORITHM *entry = *last;
	int no_cache = 0;

	if (entry && is_called(entry, name))
		return entry->implementation;
	entry = OSSL_PROVIDER_query_operation(provider, operation, &no_cache);
	for (; entry && entry->algorithm_names; entry++) {
		if (is_called(entry, name)) {
			*last = entry;
			return entry->implementation;
		}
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
#define CALL(methods, table, name, ID) \
	OSSL_FUNC_##table##_##name(function((methods)->table, OSSL_FUNC_##ID))

/* The key holds our private key and the peer's point, so it serves as both sides. */
static int agree(const struct methods *xdh, void *key, uint8_t *secret, size_t size)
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

/* OpenSSL takes and gives RFC 7748's strings. */
static int compute_with_key(const struct methods *xdh, void *key, const struct operation *operation)
{
	size_t size = operation->algorithm->curve->field_bytes;
	const uint8_t *peer = operation_operand(operation, ECCP_OPERAND_X);
	struct {
		uint8_t private_key[MAX_NUMBER_BYTES], public_key[MAX_NUMBER_BYTES];
		uint8_t result[MAX_NUMBER_BYTES];
	} strings = { 0 };
	OSSL_PARAM halves[] = {
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, strings.private_key, size),
		OSSL_PARAM_END,
		OSSL_PARAM_END,
	};
	OSSL_PARAM public_half[] = {
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, strings.result, size),
		OSSL_PARAM_END,
	};
	int status = ECCP_ERR_SOFTWARE;

	copy_reversed(strings.private_key, operation_operand(operation, ECCP_OPERAND_KEY), size);
	if (peer) {
		copy_reversed(strings.public_key, peer, size);
		halves[1] = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY,
							      strings.public_key, size);
	}
	if (CALL(xdh, keymgmt, import, KEYMGMT_IMPORT)(key, OSSL_KEYMGMT_SELECT_KEYPAIR, halves)) {
		if (operation->op == ECCP_OP_ECDH)
			status = agree(xdh, key, strings.result, size);
		else if (operation->op != ECCP_OP_KEYGEN)
			status = ECCP_ERR_UNSUPPORTED;
		else if (CALL(xdh, keymgmt, get_params, KEYMGMT_GET_PARAMS)(key, public_half))
			status = ECCP_OK;
	}
	if (status == ECCP_OK)
		copy_reversed(operation_result(operation, ECCP_OPERAND_X), strings.result, size);
	explicit_bzero(&strings, sizeof(strings));
	return status;
}

static int compute(const struct openssl *openssl, void *argument)
{
	static const OSSL_ALGORITHM *_Atomic last_keymgmt;
	static const OSSL_ALGORITHM *_Atomic last_keyexch;
	const struct operation *operation = argument;
	const char *name = operation->algorithm->openssl_name;
	const struct methods xdh = {
		.provider_context = OSSL_PROVIDER_get0_provider_ctx(openssl->provider),
		.keymgmt = implementation(openssl->provider, OSSL_OP_KEYMGMT, name, &last_keymgmt),
		.keyexch = implementation(openssl->provider, OSSL_OP_KEYEXCH, name, &last_keyexch),
	};

	if (!xdh.keymgmt || !xdh.keyexch)
		return ECCP_ERR_SOFTWARE;

	void *key = CALL(&xdh, keymgmt, new, KEYMGMT_NEW)(xdh.provider_context);

	if (!key)
		return ECCP_ERR_SOFTWARE;

	int status = compute_with_key(&xdh, key, operation);

	CALL(&xdh, keymgmt, free, KEYMGMT_FREE)(key);
	return status;
}

int montgomery_fall_back(struct operation *operation)
{
	return openssl_run(compute, operation);
}
