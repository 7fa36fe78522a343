/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Keys as a handshake makes them, put to uses that no handshake has. What this prints must be the
 * same with and without eccp.
 */
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/x509.h>

#include "client.h"

#define CURVE "prime192v1"
#define POINT_BYTES 49
#define ENCODED OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY

static EVP_PKEY *generate(EVP_PKEY_CTX *context)
{
	EVP_PKEY *key = NULL;

	CHECK(EVP_PKEY_generate(context, &key) == 1);
	return key;
}

static EVP_PKEY *new_parameters(const char *curve)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "EC", NULL);

	CHECK(EVP_PKEY_paramgen_init(context) == 1 && EVP_PKEY_CTX_set_group_name(context, curve) == 1);

	EVP_PKEY *key = generate(context);

	EVP_PKEY_CTX_free(context);
	return key;
}

static EVP_PKEY *new_pair(EVP_PKEY *model)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(model, NULL);

	CHECK(EVP_PKEY_keygen_init(context) == 1);

	EVP_PKEY *key = generate(context);

	EVP_PKEY_CTX_free(context);
	return key;
}

/* Frees the key. The simplest questions come first, so that they meet it untouched. */
static void show_shape(EVP_PKEY *key)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);
	unsigned char point[200];
	char name[64] = "";
	size_t size = 0;
	bool has_point;

	printf("%d %d %d\n", EVP_PKEY_get_bits(key), EVP_PKEY_get_security_bits(key), EVP_PKEY_get_size(key));
	SHOW(EVP_PKEY_missing_parameters(key));
	SHOW(EVP_PKEY_get_group_name(key, name, sizeof(name), &size));
	printf("%s %zu\n", name, size);
	SHOW(has_point = EVP_PKEY_get_octet_string_param(key, ENCODED, point, sizeof(point), &size));
	SHOW(size);
	SHOW(EVP_PKEY_public_check(context));
	SHOW(EVP_PKEY_get_octet_string_param(key, ENCODED, point, 8, &size));
	SHOW(EVP_PKEY_get_group_name(key, name, 4, &size));
	SHOW(EVP_PKEY_check(context));
	SHOW(i2d_KeyParams(key, NULL));
	if (has_point) /* or OpenSSL leaks */
		SHOW(i2d_PUBKEY(key, NULL));
	EVP_PKEY_CTX_free(context);
	EVP_PKEY_free(key);
}

static void show_generators(void)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "EC", NULL);
	EVP_PKEY *key = NULL;

	CHECK(EVP_PKEY_paramgen_init(context) == 1);
	SHOW(EVP_PKEY_CTX_set_group_name(context, "P-384"));
	SHOW(EVP_PKEY_CTX_set_group_name(context, "P-521"));
	show_shape(generate(context));
	SHOW(EVP_PKEY_CTX_set_group_name(context, "secp256k1"));
	show_shape(generate(context));

	CHECK(EVP_PKEY_paramgen_init(context) == 1);
	SHOW(EVP_PKEY_CTX_set_group_name(context, "P-256"));
	SHOW(EVP_PKEY_CTX_set_ec_param_enc(context, OPENSSL_EC_EXPLICIT_CURVE));
	show_shape(generate(context));

	CHECK(EVP_PKEY_keygen_init(context) == 1);
	SHOW(EVP_PKEY_generate(context, &key));
	SHOW(EVP_PKEY_CTX_set_group_name(context, "X25519"));
	SHOW(EVP_PKEY_generate(context, &key));
	EVP_PKEY_CTX_free(context);
}

static EVP_PKEY *show_point_set(const unsigned char *point, size_t size)
{
	EVP_PKEY *key = new_parameters(CURVE);

	SHOW(EVP_PKEY_set1_encoded_public_key(key, point, size));
	return key;
}

static void show_points(const unsigned char *valid)
{
	unsigned char point[POINT_BYTES];
	EVP_PKEY *key = show_point_set(valid, POINT_BYTES);

	memcpy(point, valid, POINT_BYTES);
	point[POINT_BYTES - 1] ^= 1;
	SHOW(EVP_PKEY_set1_encoded_public_key(key, point, POINT_BYTES));
	show_shape(key);
	show_shape(show_point_set(point, POINT_BYTES));
	show_shape(show_point_set(valid, POINT_BYTES));
	show_shape(show_point_set(valid, POINT_BYTES - 1));
	show_shape(show_point_set((const unsigned char *)"", 1));
	point[0] = POINT_CONVERSION_COMPRESSED;
	show_shape(show_point_set(point, 1 + POINT_BYTES / 2));
}

static bool derive(EVP_PKEY *key, EVP_PKEY *peer, unsigned char *secret)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);
	bool done = EVP_PKEY_derive_init(context) == 1 && EVP_PKEY_derive_set_peer(context, peer) == 1 &&
		    EVP_PKEY_derive(context, secret, &(size_t){ POINT_BYTES }) == 1;

	EVP_PKEY_CTX_free(context);
	return done;
}

static void show_exchange(EVP_PKEY *ours, EVP_PKEY *known, const unsigned char *known_point)
{
	EVP_PKEY *stranger = new_parameters("P-224");
	EVP_PKEY *peer = EVP_PKEY_new();
	unsigned char secrets[2][POINT_BYTES] = { 0 };

	SHOW(EVP_PKEY_copy_parameters(peer, ours));
	SHOW(EVP_PKEY_set1_encoded_public_key(peer, known_point, POINT_BYTES));
	SHOW(derive(ours, peer, secrets[0]));
	SHOW(derive(known, ours, secrets[1]));
	SHOW(memcmp(secrets[0], secrets[1], POINT_BYTES) == 0);
	SHOW(derive(known, known, secrets[1]));
	SHOW(memcmp(secrets[0], secrets[1], POINT_BYTES) == 0);
	SHOW(derive(known, known, secrets[0]));
	SHOW(memcmp(secrets[0], secrets[1], POINT_BYTES) == 0);
	SHOW(derive(peer, ours, secrets[0]));
	SHOW(derive(stranger, ours, secrets[0]));
	SHOW(derive(ours, stranger, secrets[0]));
	SHOW(EVP_PKEY_eq(peer, known));
	EVP_PKEY_free(peer);
	EVP_PKEY_free(stranger);
}

static void show_signature(EVP_PKEY *key)
{
	EVP_MD_CTX *message = EVP_MD_CTX_new();
	EVP_PKEY_CTX *context = NULL;
	unsigned char der[100];
	unsigned char identifier[32];
	OSSL_PARAM request[] = {
		OSSL_PARAM_octet_string(OSSL_SIGNATURE_PARAM_ALGORITHM_ID, identifier, sizeof(identifier)),
		OSSL_PARAM_END,
	};
	size_t size = 0;

	SHOW(EVP_DigestSignInit(message, &context, EVP_sha384(), NULL, key));
	SHOW(EVP_DigestSign(message, NULL, &size, NULL, 0) == 1 ? size : 0);
	SHOW(EVP_DigestSign(message, der, &size, (const unsigned char *)"text", 4));
	CHECK(EVP_PKEY_CTX_get_params(context, request) == 1);
	print_hex(identifier, request->return_size);
	EVP_MD_CTX_reset(message);
	SHOW(EVP_DigestVerifyInit(message, &context, EVP_sha384(), NULL, key));
	SHOW(EVP_DigestVerifyUpdate(message, "text", 4));
	SHOW(EVP_PKEY_CTX_set_signature_md(context, EVP_sha256()));
	SHOW(EVP_DigestVerifyFinal(message, der, size));
	EVP_MD_CTX_free(message);
}

/* KEY, on P-192. */
void new_keys(char **arguments)
{
	EVP_PKEY *known = read_key(arguments[0]);
	EVP_PKEY *model = new_parameters(CURVE);
	unsigned char *point = NULL;

	CHECK(EVP_PKEY_get1_encoded_public_key(known, &point) == POINT_BYTES);
	show_generators();
	show_points(point);

	EVP_PKEY *key = new_pair(model);

	show_exchange(key, known, point);
	show_shape(key);
	key = new_pair(model);
	show_signature(key);
	show_shape(EVP_PKEY_dup(key));
	EVP_PKEY_free(key);
	show_shape(model);
	OPENSSL_free(point);
	EVP_PKEY_free(known);
}
