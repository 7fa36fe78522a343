/* SPDX-License-Identifier: BSD-2-Clause */
/* A wrapped key through the calls that no command makes. */
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "client.h"

/* The call must fail, and say that the key is wrapped. */
#define REFUSED(call) CHECK((call) <= 0 && blames_wrapping())

static bool blames_wrapping(void)
{
	const char *reason = ERR_reason_error_string(ERR_peek_error());
	bool does = reason && strcmp(reason, "the key is wrapped") == 0;

	if (does)
		ERR_clear_error();
	return does;
}

static void try_to_take_the_private_half(EVP_PKEY *key)
{
	unsigned char bytes[256];
	size_t size = sizeof(bytes);
	OSSL_PARAM *data = NULL;
	OSSL_PARAM request[] = { { OSSL_PKEY_PARAM_PRIV_KEY, OSSL_PARAM_OCTET_STRING, bytes, size,
				   OSSL_PARAM_UNMODIFIED },
				 OSSL_PARAM_END };

	REFUSED(EVP_PKEY_todata(key, EVP_PKEY_KEYPAIR, &data));
	REFUSED(EVP_PKEY_get_raw_private_key(key, bytes, &size));
	REFUSED(i2d_PrivateKey(key, NULL));
	REFUSED(EVP_PKEY2PKCS8(key) != NULL);
	if (EVP_PKEY_is_a(key, "EC"))
		REFUSED(EVP_PKEY_get0_EC_KEY(key) != NULL);
	if (EVP_PKEY_is_a(key, "RSA"))
		REFUSED(EVP_PKEY_get0_RSA(key) != NULL);
	CHECK(EVP_PKEY_get_params(key, request) == 1 && !OSSL_PARAM_modified(request));
	CHECK(EVP_PKEY_todata(key, EVP_PKEY_PUBLIC_KEY, &data) == 1);
	CHECK(!OSSL_PARAM_locate(data, OSSL_PKEY_PARAM_PRIV_KEY));
	OSSL_PARAM_free(data);
}

static void try_to_replace_the_public_half(EVP_PKEY *key, EVP_PKEY *other)
{
	unsigned char *point = NULL;
	size_t size = EVP_PKEY_get1_encoded_public_key(other, &point);

	REFUSED(EVP_PKEY_set1_encoded_public_key(key, point, size));
	CHECK(EVP_PKEY_eq(key, other) == 0);
	OPENSSL_free(point);
}

static void try_short_signature_buffer(EVP_PKEY *key)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);
	const unsigned char digest[32] = { 1 };
	unsigned char signature[8];
	size_t size = sizeof(signature);

	CHECK(EVP_PKEY_sign_init(context) == 1);
	REFUSED(EVP_PKEY_sign(context, signature, &size, digest, sizeof(digest)));
	EVP_PKEY_CTX_free(context);
}

/* Frees the key first, and uses a copy of the context. */
static void print_secret(EVP_PKEY *key, EVP_PKEY *peer)
{
	EVP_PKEY_CTX *original = EVP_PKEY_CTX_new(key, NULL);
	unsigned char secret[128];
	size_t size = sizeof(secret);

	EVP_PKEY_free(key);
	CHECK(EVP_PKEY_derive_init(original) == 1);
	CHECK(EVP_PKEY_derive(original, secret, &size) <= 0);
	ERR_clear_error();
	CHECK(EVP_PKEY_derive_set_peer(original, peer) == 1);

	EVP_PKEY_CTX *context = EVP_PKEY_CTX_dup(original);

	EVP_PKEY_CTX_free(original);
	size = sizeof(secret);
	CHECK(EVP_PKEY_derive(context, secret, &size) == 1);
	print_hex(secret, size);
	EVP_PKEY_CTX_free(context);
}

/* KEY PEER: prints their secret, after a signature if the curve has them. */
void wrapped(char **arguments)
{
	EVP_PKEY *original = read_key(arguments[0]);
	EVP_PKEY *peer = read_key(arguments[1]);
	EVP_PKEY *key = EVP_PKEY_dup(original);

	CHECK(key && EVP_PKEY_eq(key, original) == 1);
	EVP_PKEY_free(original);
	try_to_take_the_private_half(key);
	try_to_replace_the_public_half(key, peer);
	if (EVP_PKEY_is_a(key, "EC")) {
		try_short_signature_buffer(key);
		/* A plain key would now be OpenSSL's business. */
		CHECK(EVP_PKEY_set_utf8_string_param(key, OSSL_PKEY_PARAM_EC_ENCODING,
						     OSSL_PKEY_EC_ENCODING_EXPLICIT) == 1);
		sign_and_print(key, 0);
	}
	print_secret(key, peer);
	EVP_PKEY_free(peer);
}

/* KEY: for Ed25519 and RSA, what needs no card. Prints the public half of a copy. */
void wrapped_signer(char **arguments)
{
	EVP_PKEY *original = read_key(arguments[0]);
	EVP_PKEY *key = EVP_PKEY_dup(original);
	EVP_MD_CTX *context = EVP_MD_CTX_new();
	unsigned char signature[8];
	size_t size = 0;

	CHECK(key && EVP_PKEY_eq(key, original) == 1);
	EVP_PKEY_free(original);
	try_to_take_the_private_half(key);
	CHECK(EVP_DigestSignInit(context, NULL, NULL, NULL, key) == 1);
	CHECK(EVP_DigestSign(context, NULL, &size, NULL, 0) == 1 && (int)size == EVP_PKEY_get_size(key));
	size = sizeof(signature);
	REFUSED(EVP_DigestSign(context, signature, &size, NULL, 0));
	CHECK(PEM_write_PUBKEY(stdout, key));
	EVP_MD_CTX_free(context);
	EVP_PKEY_free(key);
}

/* KEY: prints its public half. */
void print_public_key(char **arguments)
{
	EVP_PKEY *key = read_key(arguments[0]);

	CHECK(PEM_write_PUBKEY(stdout, key));
	EVP_PKEY_free(key);
}
