/* SPDX-License-Identifier: BSD-2-Clause */
/* RSA through the calls that no command makes. */
#include <openssl/provider.h>
#include <openssl/rsa.h>

#include "client.h"

static const unsigned char message[] = "a message";

/* Signs a message, and then a longer one that begins with it. */
static void sign_in_parts(EVP_PKEY *key)
{
	EVP_MD_CTX *context = EVP_MD_CTX_new();
	EVP_PKEY_CTX *settings;
	unsigned char signature[MAX_SIGNATURE_SIZE];
	size_t size = 1;

	CHECK(EVP_DigestSignInit(context, &settings, EVP_sha384(), NULL, key) == 1);
	SHOW(EVP_PKEY_CTX_set_signature_md(settings, EVP_sha256()));
	SHOW(EVP_PKEY_CTX_set_rsa_pss_saltlen(settings, 0));
	SHOW(EVP_DigestSignFinal(context, signature, &size));
	CHECK(EVP_DigestSignInit(context, NULL, NULL, NULL, NULL) == 1);
	for (int part = 0; part < 2; part++) {
		CHECK(EVP_DigestSignUpdate(context, message, sizeof(message)) == 1);
		CHECK(EVP_DigestSignFinal(context, NULL, &size) == 1);
		CHECK(EVP_DigestSignFinal(context, signature, &size) == 1);
		print_hex(signature, size);
		CHECK(EVP_PKEY_CTX_set_rsa_padding(settings, RSA_PKCS1_PSS_PADDING) == 1);
		CHECK(EVP_PKEY_CTX_set_rsa_pss_saltlen(settings, 0) == 1);
	}
	EVP_MD_CTX_free(context);
}

static EVP_PKEY_CTX *start_oaep(EVP_PKEY *key, int (*init)(EVP_PKEY_CTX *))
{
	EVP_PKEY_CTX *original = EVP_PKEY_CTX_new(key, NULL);

	CHECK(init(original) == 1 && EVP_PKEY_CTX_set_rsa_padding(original, RSA_PKCS1_OAEP_PADDING) == 1);

	EVP_PKEY_CTX *copy = EVP_PKEY_CTX_dup(original);

	EVP_PKEY_CTX_free(original);
	return copy;
}

static void decrypt_without_leading_zero(EVP_PKEY *key)
{
	EVP_PKEY_CTX *encryption = start_oaep(key, EVP_PKEY_encrypt_init);
	EVP_PKEY_CTX *decryption = start_oaep(key, EVP_PKEY_decrypt_init);
	unsigned char ciphertext[MAX_SIGNATURE_SIZE];
	unsigned char plaintext[MAX_SIGNATURE_SIZE];
	size_t size = sizeof(ciphertext);
	size_t capacity = sizeof(message);

	do
		CHECK(EVP_PKEY_encrypt(encryption, ciphertext, &size, message, sizeof(message)) == 1);
	while (ciphertext[0]);
	SHOW(EVP_PKEY_decrypt(decryption, plaintext, &capacity, ciphertext, size));
	capacity = sizeof(plaintext);
	CHECK(EVP_PKEY_decrypt(decryption, plaintext, &capacity, ciphertext + 1, size - 1) == 1);
	print_hex(plaintext, capacity);
	EVP_PKEY_CTX_free(encryption);
	EVP_PKEY_CTX_free(decryption);
}

/* KEY: the output must be stock OpenSSL's. */
void rsa(char **arguments)
{
	EVP_PKEY *key = read_key(arguments[0]);

	sign_in_parts(key);
	decrypt_without_leading_zero(key);
	EVP_PKEY_free(key);
}

static void print_provider(const EVP_PKEY_CTX *context)
{
	puts(OSSL_PROVIDER_get0_name(EVP_PKEY_CTX_get0_provider(context)));
}

/* KEY: prints who manages a new key, and who signs and decrypts with this one. */
void rsa_providers(char **arguments)
{
	EVP_PKEY *key = read_key(arguments[0]);
	EVP_PKEY_CTX *generation = EVP_PKEY_CTX_new_from_name(NULL, "RSA", NULL);
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);

	CHECK(EVP_PKEY_keygen_init(generation) == 1);
	print_provider(generation);
	CHECK(EVP_PKEY_sign_init(context) == 1);
	print_provider(context);
	CHECK(EVP_PKEY_decrypt_init(context) == 1);
	print_provider(context);
	EVP_PKEY_CTX_free(context);
	EVP_PKEY_CTX_free(generation);
	EVP_PKEY_free(key);
}
