/* SPDX-License-Identifier: BSD-2-Clause */
/* Calls at the edges of the API. What this prints must be the same with and without eccp. */
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/x509.h>

#include "client.h"

static void show_encodings(EVP_PKEY *key)
{
	int (*const encoders[])(const EVP_PKEY *, unsigned char **) = { i2d_PrivateKey, i2d_PUBKEY,
									i2d_KeyParams };

	for (size_t i = 0; i < sizeof(encoders) / sizeof(encoders[0]); i++) {
		unsigned char *der = NULL;
		int size = encoders[i](key, &der);

		print_hex(der, size > 0 ? (size_t)size : 0);
		OPENSSL_free(der);
	}
}

/* Unlike a key from a file, this one belongs to the preferred provider. */
static EVP_PKEY *rebuild(const EVP_PKEY *key, int selection)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "EC", NULL);
	OSSL_PARAM *params = NULL;
	EVP_PKEY *rebuilt = NULL;

	CHECK(EVP_PKEY_todata(key, selection, &params) == 1 && EVP_PKEY_fromdata_init(context) == 1);
	CHECK(EVP_PKEY_fromdata(context, &rebuilt, selection, params) == 1);
	OSSL_PARAM_free(params);
	EVP_PKEY_CTX_free(context);
	return rebuilt;
}

static void show_keys(EVP_PKEY *key)
{
	EVP_PKEY *rebuilt = rebuild(key, EVP_PKEY_KEYPAIR);
	EVP_PKEY *copy = EVP_PKEY_dup(rebuilt);
	EC_KEY *legacy = EVP_PKEY_get1_EC_KEY(copy);

	SHOW(EVP_PKEY_eq(key, copy));
	SHOW(EVP_PKEY_get_size(copy));
	SHOW(EC_GROUP_get_curve_name(EC_KEY_get0_group(legacy)));
	show_encodings(copy);
	SHOW(EVP_PKEY_set_utf8_string_param(rebuilt, OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT,
					    "compressed"));
	SHOW(EVP_PKEY_set_int_param(rebuilt, OSSL_PKEY_PARAM_EC_INCLUDE_PUBLIC, 0));
	show_encodings(rebuilt);
	EC_KEY_free(legacy);
	EVP_PKEY_free(copy);
	EVP_PKEY_free(rebuilt);
}

static void show_signatures(EVP_PKEY *key)
{
	static const unsigned char zeros[] = { 0x30, 6, 2, 1, 0, 2, 1, 0 };
	static const unsigned char negative[] = { 0x30, 6, 2, 1, 0xff, 2, 1, 1 };
	static const unsigned char past_order[] = { 0x30, 30, 2, 1, 1, 2, 25, 0, [8 ... 31] = 0xff };
	EVP_PKEY *public = rebuild(key, EVP_PKEY_PUBLIC_KEY);
	EVP_PKEY_CTX *signer = EVP_PKEY_CTX_new(key, NULL);
	EVP_PKEY_CTX *verifier = EVP_PKEY_CTX_new(public, NULL);
	unsigned char digest[32] = { 1 };
	unsigned char der[256] = { 0 };
	unsigned char long_form[256] = { 0x30, 0x81 };
	size_t size = 8;

	SHOW(EVP_PKEY_sign_init(signer));
	SHOW(EVP_PKEY_CTX_set_signature_md(signer, EVP_sha256()));
	SHOW(EVP_PKEY_sign(signer, der, &size, digest, 32));
	size = sizeof(der);
	SHOW(EVP_PKEY_sign(signer, der, &size, digest, 20));
	SHOW(EVP_PKEY_sign(signer, der, &size, digest, 32));
	SHOW(EVP_PKEY_verify_init(verifier));
	SHOW(EVP_PKEY_verify(verifier, der, size, digest, 32));
	SHOW(EVP_PKEY_verify(verifier, der, size, digest, 0));
	SHOW(EVP_PKEY_verify(verifier, der, size + 1, digest, 32));
	SHOW(EVP_PKEY_verify(verifier, der, size - 1, digest, 32));
	memcpy(long_form + 2, der + 1, size - 1);
	SHOW(EVP_PKEY_verify(verifier, long_form, size + 1, digest, 32));
	SHOW(EVP_PKEY_verify(verifier, zeros, sizeof(zeros), digest, 32));
	SHOW(EVP_PKEY_verify(verifier, past_order, sizeof(past_order), digest, 32));
	SHOW(EVP_PKEY_verify(verifier, negative, sizeof(negative), digest, 32));
	size = sizeof(der);
	SHOW(EVP_PKEY_sign_init(verifier) == 1 && EVP_PKEY_sign(verifier, der, &size, digest, 32) == 1);
	EVP_PKEY_CTX_free(verifier);
	EVP_PKEY_CTX_free(signer);
	EVP_PKEY_free(public);
}

static void show_secret(EVP_PKEY_CTX *context, size_t size)
{
	unsigned char secret[100];
	int result = EVP_PKEY_derive(context, secret, &size);

	SHOW(result);
	print_hex(secret, result == 1 ? size : 0);
}

static void show_secrets(EVP_PKEY *key, EVP_PKEY *stranger)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);

	SHOW(EVP_PKEY_derive_init(context));
	show_secret(context, 100);
	SHOW(EVP_PKEY_derive_set_peer(context, stranger));
	SHOW(EVP_PKEY_derive_set_peer(context, key));
	show_secret(context, 5);
	SHOW(EVP_PKEY_CTX_set_ecdh_kdf_type(context, EVP_PKEY_ECDH_KDF_X9_63));
	SHOW(EVP_PKEY_CTX_set_ecdh_kdf_md(context, EVP_sha256()));
	SHOW(EVP_PKEY_CTX_set_ecdh_kdf_outlen(context, 70));
	show_secret(context, 69);

	EVP_PKEY_CTX *copy = EVP_PKEY_CTX_dup(context);

	EVP_PKEY_CTX_free(context);
	show_secret(copy, 100);
	EVP_PKEY_CTX_free(copy);
}

/* KEY KEY_ON_ANOTHER_CURVE */
void odd_calls(char **arguments)
{
	EVP_PKEY *key = read_key(arguments[0]);
	EVP_PKEY *stranger = read_key(arguments[1]);

	show_keys(key);
	show_signatures(key);
	show_secrets(key, stranger);
	EVP_PKEY_free(stranger);
	EVP_PKEY_free(key);
}
