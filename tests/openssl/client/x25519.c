/* SPDX-License-Identifier: BSD-2-Clause */
/* X25519 through the calls that no command makes. The output must be stock OpenSSL's. */
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/params.h>

#include "client.h"

#define SIZE 32

static EVP_PKEY *from_data(unsigned char *public_key)
{
	OSSL_PARAM data[] = { OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, public_key, SIZE),
			      OSSL_PARAM_END };
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "X25519", NULL);
	EVP_PKEY *key = NULL;

	CHECK(EVP_PKEY_fromdata_init(context) == 1);
	CHECK(EVP_PKEY_fromdata(context, &key, EVP_PKEY_PUBLIC_KEY, data) == 1);
	EVP_PKEY_CTX_free(context);
	return key;
}

/* Through a copy of the context. */
static void print_secret(EVP_PKEY *key, EVP_PKEY *peer, size_t capacity)
{
	EVP_PKEY_CTX *original = EVP_PKEY_CTX_new(key, NULL);
	unsigned char secret[2 * SIZE];
	size_t size = 0;

	CHECK(EVP_PKEY_derive_init(original) == 1);
	CHECK(!peer || EVP_PKEY_derive_set_peer(original, peer) == 1);

	EVP_PKEY_CTX *context = EVP_PKEY_CTX_dup(original);

	EVP_PKEY_CTX_free(original);
	if (EVP_PKEY_derive(context, NULL, &size) == 1)
		printf("needs %zu: ", size);
	if (EVP_PKEY_derive(context, secret, &capacity) == 1)
		print_hex(secret, capacity);
	else
		puts("refused");
	EVP_PKEY_CTX_free(context);
}

void x25519(char **arguments)
{
	unsigned char bytes[SIZE];
	size_t size = SIZE;

	memset(bytes, 0xff, SIZE); /* neither clamped as a private key, nor reduced as a public one */

	EVP_PKEY *key = EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, NULL, bytes, SIZE);
	EVP_PKEY *peer = from_data(bytes);
	EVP_PKEY *copy = EVP_PKEY_dup(key);

	CHECK(EVP_PKEY_get_id(key) == EVP_PKEY_X25519 && EVP_PKEY_eq(key, copy) == 1);
	CHECK(EVP_PKEY_get_raw_private_key(copy, bytes, &size) == 1);
	print_hex(bytes, size);
	CHECK(EVP_PKEY_get_raw_public_key(copy, bytes, &size) == 1);
	print_hex(bytes, size);
	show_texts(key);
	show_texts(peer);
	print_secret(copy, peer, SIZE + 1);
	print_secret(key, peer, SIZE - 1);
	print_secret(key, NULL, SIZE);
	print_secret(peer, key, SIZE);
	EVP_PKEY_free(copy);
	EVP_PKEY_free(peer);
	EVP_PKEY_free(key);
}
