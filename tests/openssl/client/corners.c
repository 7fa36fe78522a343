/* SPDX-License-Identifier: BSD-2-Clause */
/* Two things that OpenSSL's own tests do, and few programs. */
#include <openssl/ec.h>
#include <openssl/provider.h>

#include "client.h"

/* CONFIGURATION CURVE. Generates a key in a library context that has loaded that file. */
void own_library(char **arguments)
{
	OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();

	CHECK(library && OSSL_LIB_CTX_load_config(library, arguments[0]));

	EVP_PKEY *key = EVP_PKEY_Q_keygen(library, NULL, "EC", arguments[1]);

	CHECK(key);
	puts(OSSL_PROVIDER_get0_name(EVP_PKEY_get0_provider(key)));
	EVP_PKEY_free(key);
	OSSL_LIB_CTX_free(library);
}

static void print_checks(EVP_PKEY *key)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);

	printf("%d %d\n", EVP_PKEY_check(context), EVP_PKEY_private_check(context));
	EVP_PKEY_CTX_free(context);
	EVP_PKEY_free(key);
}

/* KEY. Prints the verdicts on it as it was read, and then as made from an EC_KEY. */
void key_checks(char **arguments)
{
	EVP_PKEY *key = read_key(arguments[0]);
	EVP_PKEY *remade = EVP_PKEY_new();

	CHECK(remade && EVP_PKEY_assign_EC_KEY(remade, EVP_PKEY_get1_EC_KEY(key)));
	print_checks(key);
	print_checks(remade);
}
