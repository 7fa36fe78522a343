/* SPDX-License-Identifier: BSD-2-Clause */
/* X25519 has no interface but EVP, so this calls the built-in provider itself. */
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/params.h>

#include "builtin.h"
#include "families.h"
#include "operation.h"
#include "scalar.h"

struct methods {
	void *provider_context;
	const OSSL_DISPATCH *keymgmt;
	const OSSL_DISPATCH *keyexch;
};

#define CALL(methods, table, name, ID) BUILTIN((methods)->table, table##_##name, ID)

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
	static builtin_hint last_keymgmt;
	static builtin_hint last_keyexch;
	const struct operation *operation = argument;
	const char *name = operation->algorithm->openssl_name;
	const struct methods xdh = {
		.provider_context = OSSL_PROVIDER_get0_provider_ctx(openssl->provider),
		.keymgmt = builtin_find(openssl, OSSL_OP_KEYMGMT, name, &last_keymgmt),
		.keyexch = builtin_find(openssl, OSSL_OP_KEYEXCH, name, &last_keyexch),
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
