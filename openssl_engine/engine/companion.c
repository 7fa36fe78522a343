/* SPDX-License-Identifier: BSD-2-Clause */
#include "companion.h"

#include <pthread.h>
#include <string.h>

#include <openssl/evp.h>

#include <eccp.h>

#include "provider/algorithms.h"
#include "provider/encoder.h"
#include "provider/host.h"

#define NAME "eccp-engine"

static OSSL_PROVIDER *companion;

const bool provider_has_wrapped_keys = false;

/* With a bad setting, the engine does not start at all. */
bool provider_is_usable(void)
{
	return true;
}

const OSSL_ALGORITHM *provider_query_operation(void *provider, int operation, int *no_cache)
{
	/* RSA comes first in each table, to be left out unless the setting asks for it. */
	static const OSSL_ALGORITHM keymgmt[] = {
		RSA_KEYMGMT_ALGORITHM, X25519_KEYMGMT_ALGORITHM, ED25519_KEYMGMT_ALGORITHM, { 0 }
	};
	static const OSSL_ALGORITHM signature[] = {
		RSA_SIGNATURE_ALGORITHM(PROPERTIES), ED25519_SIGNATURE_ALGORITHM, { 0 }
	};
	static const OSSL_ALGORITHM cipher[] = { RSA_CIPHER_ALGORITHM(PROPERTIES), { 0 } };
	static const OSSL_ALGORITHM keyexch[] = { X25519_KEYEXCH_ALGORITHM, { 0 } };
	size_t first = eccp_plain_rsa_on_card() ? 0 : 1;

	*no_cache = 0;
	switch (operation) {
	case OSSL_OP_KEYMGMT:
		return &keymgmt[first];
	case OSSL_OP_SIGNATURE:
		return &signature[first];
	case OSSL_OP_ASYM_CIPHER:
		return &cipher[first];
	case OSSL_OP_KEYEXCH:
		return keyexch;
	case OSSL_OP_ENCODER:
		return encoder_algorithms();
	default:
		return NULL;
	}
}

int provider_get_params(void *provider, OSSL_PARAM params[])
{
	return provider_describe(params, "X25519, Ed25519 and RSA for the eccp engine", true);
}

static int initialise(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in,
		      const OSSL_DISPATCH **out, void **context)
{
	if (!stock_load() || !host_meet(in))
		return 0;
	*out = provider_functions;
	*context = (void *)handle;
	host_prefer(handle);
	return 1;
}

static void load(void)
{
	const int keep_default_provider = 1;

	if (OSSL_PROVIDER_add_builtin(NULL, NAME, initialise))
		companion = OSSL_PROVIDER_try_load(NULL, NAME, keep_default_provider);
}

bool companion_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return companion != NULL;
}

bool companion_is_preferred(void)
{
	EVP_KEYEXCH *x25519 = EVP_KEYEXCH_fetch(NULL, "X25519", NULL);
	bool is_ours = x25519 && strncmp(OSSL_PROVIDER_get0_name(EVP_KEYEXCH_get0_provider(x25519)),
					 "eccp", strlen("eccp")) == 0;

	EVP_KEYEXCH_free(x25519);
	return is_ours;
}
