/* SPDX-License-Identifier: BSD-2-Clause */
/* Ed25519 through the calls that no command makes. The output must be stock OpenSSL's. */
#include <string.h>

#include "client.h"

#define KEY_SIZE 32
#define SIGNATURE_SIZE 64

static const unsigned char message[] = "a message";

static EVP_PKEY *public_half(const EVP_PKEY *key)
{
	unsigned char bytes[KEY_SIZE];
	size_t size = sizeof(bytes);

	CHECK(EVP_PKEY_get_raw_public_key(key, bytes, &size) == 1);
	return EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, bytes, size);
}

/* An empty message, by a copy of a context that was started a second time. */
static void sign_nothing(EVP_PKEY *key, unsigned char signature[SIGNATURE_SIZE])
{
	EVP_MD_CTX *original = EVP_MD_CTX_new();
	EVP_MD_CTX *context = EVP_MD_CTX_new();
	size_t size = 0;

	CHECK(EVP_DigestSignInit(original, NULL, NULL, NULL, key) == 1);
	CHECK(EVP_DigestSignInit(original, NULL, NULL, NULL, NULL) == 1);
	CHECK(EVP_MD_CTX_copy_ex(context, original) == 1);
	EVP_MD_CTX_free(original);
	CHECK(EVP_DigestSign(context, NULL, &size, NULL, 0) == 1 && size == SIGNATURE_SIZE);
	SHOW(EVP_DigestSignUpdate(context, message, sizeof(message)));
	SHOW(EVP_DigestSign(context, signature, &size, NULL, 0));
	EVP_MD_CTX_free(context);
}

static void try_to_sign(EVP_PKEY *key, const EVP_MD *hash, size_t capacity)
{
	EVP_MD_CTX *context = EVP_MD_CTX_new();
	unsigned char signature[SIGNATURE_SIZE];

	SHOW(EVP_DigestSignInit(context, NULL, hash, NULL, key) == 1 &&
	     EVP_DigestSign(context, signature, &capacity, message, sizeof(message)));
	EVP_MD_CTX_free(context);
}

static void verify(EVP_PKEY *key, const unsigned char *signature, size_t size, size_t message_size)
{
	EVP_MD_CTX *context = EVP_MD_CTX_new();

	CHECK(EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1);
	SHOW(EVP_DigestVerify(context, signature, size, message_size ? message : NULL, message_size));
	EVP_MD_CTX_free(context);
}

static void use_key_context(EVP_PKEY *key)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);
	unsigned char signature[SIGNATURE_SIZE] = { 0 };
	size_t size = sizeof(signature);

	SHOW(EVP_PKEY_sign_init(context));
	SHOW(EVP_PKEY_sign(context, signature, &size, message, sizeof(message)));
#if OPENSSL_VERSION_PREREQ(3, 4)
	EVP_SIGNATURE *algorithm = EVP_SIGNATURE_fetch(NULL, "ED25519", NULL);

	size = sizeof(signature);
	CHECK(EVP_PKEY_sign_message_init(context, algorithm, NULL) == 1);
	CHECK(EVP_PKEY_sign(context, signature, &size, message, sizeof(message)) == 1);
	CHECK(EVP_PKEY_verify_message_init(context, algorithm, NULL) == 1);
	CHECK(EVP_PKEY_verify(context, signature, size, message, sizeof(message)) == 1);
	print_hex(signature, size);
	EVP_SIGNATURE_free(algorithm);
#endif
	EVP_PKEY_CTX_free(context);
}

void ed25519(char **arguments)
{
	const unsigned char seed[KEY_SIZE] = { 1 };
	const unsigned char no_point[KEY_SIZE] = { 2 };
	unsigned char signature[SIGNATURE_SIZE];
	EVP_PKEY *original = EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, seed, KEY_SIZE);
	EVP_PKEY *key = EVP_PKEY_dup(original);
	EVP_PKEY *public_key = public_half(key);
	EVP_PKEY *bad_key = EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, no_point, KEY_SIZE);

	EVP_PKEY_free(original);
	CHECK(EVP_PKEY_get_id(key) == EVP_PKEY_ED25519 && EVP_PKEY_eq(key, public_key) == 1);
	show_texts(key);
	show_texts(public_key);
	sign_nothing(key, signature);
	print_hex(signature, sizeof(signature));
	try_to_sign(key, NULL, SIGNATURE_SIZE - 1);
	try_to_sign(key, EVP_sha512(), SIGNATURE_SIZE);
	try_to_sign(public_key, NULL, SIGNATURE_SIZE);
	verify(public_key, signature, SIGNATURE_SIZE, 0);
	verify(public_key, signature, SIGNATURE_SIZE, 1);
	verify(public_key, signature, SIGNATURE_SIZE - 1, 0);
	verify(bad_key, signature, SIGNATURE_SIZE, 0);
	memset(signature + KEY_SIZE, 0xff, KEY_SIZE); /* S, past the order */
	verify(public_key, signature, SIGNATURE_SIZE, 0);
	use_key_context(key);
	EVP_PKEY_free(bad_key);
	EVP_PKEY_free(public_key);
	EVP_PKEY_free(key);
}
