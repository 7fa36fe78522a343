/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * ECDH. The card computes. OpenSSL's context keeps and checks the settings, but most exchanges have
 * none, so it is made only when it has something to do.
 */
#include <string.h>

#include <openssl/kdf.h>

#include "key.h"
#include "wrapped.h"

struct exchange {
	void *stock; /* NULL while there are only keys, on one curve of the card's */
	struct key *key;
	struct key *peer;
};

/* NULL without memory. */
static void *inner(struct exchange *exchange)
{
	if (exchange->stock)
		return exchange->stock;

	void *theirs = stock.keyexch_newctx(stock.context);

	if (theirs && (!exchange->key || stock.keyexch_init(theirs, key_stock(exchange->key), NULL)) &&
	    (!exchange->peer || stock.keyexch_set_peer(theirs, key_stock(exchange->peer))))
		exchange->stock = theirs;
	else if (theirs)
		stock.keyexch_freectx(theirs);
	return exchange->stock;
}

static void *keyexch_newctx(void *provider)
{
	return OPENSSL_zalloc(sizeof(struct exchange));
}

static void keyexch_freectx(void *context)
{
	struct exchange *exchange = context;

	if (exchange->stock)
		stock.keyexch_freectx(exchange->stock);
	key_free(exchange->key);
	key_free(exchange->peer);
	OPENSSL_free(exchange);
}

static void *keyexch_dupctx(void *context)
{
	const struct exchange *original = context;
	struct exchange *exchange = keyexch_newctx(NULL);

	if (!exchange)
		return NULL;
	key_hold(&exchange->key, original->key);
	key_hold(&exchange->peer, original->peer);
	if (!original->stock)
		return exchange;
	exchange->stock = stock.keyexch_dupctx(original->stock);
	if (exchange->stock)
		return exchange;
	keyexch_freectx(exchange);
	return NULL;
}

static int keyexch_init(void *context, void *keydata, const OSSL_PARAM params[])
{
	struct exchange *exchange = context;
	struct key *key = keydata;

	if (!key)
		return 0;

	bool is_plain = !exchange->stock && key->curve && !(params && params->key);

	if (!is_plain && !stock.keyexch_init(inner(exchange), key_stock(key), params))
		return 0;
	key_hold(&exchange->key, key);
	return 1;
}

static int keyexch_set_peer(void *context, void *keydata)
{
	struct exchange *exchange = context;
	struct key *peer = keydata;

	if (!peer)
		return 0;

	bool is_plain = !exchange->stock && exchange->key && peer->curve == exchange->key->curve;

	if (!is_plain && !stock.keyexch_set_peer(inner(exchange), key_stock(peer)))
		return 0;
	key_hold(&exchange->peer, peer);
	return 1;
}

/* How the caller wants the secret post-processed. CMS asks for ANSI X9.63. */
struct derivation {
	char type[NAME_SIZE]; /* empty for the bare secret */
	char digest[NAME_SIZE];
	void *shared_info;
	size_t shared_info_size;
};

static bool read_derivation(const struct exchange *exchange, struct derivation *kdf)
{
	OSSL_PARAM request[] = {
		OSSL_PARAM_octet_ptr(OSSL_EXCHANGE_PARAM_KDF_UKM, &kdf->shared_info, 0),
		OSSL_PARAM_utf8_string(OSSL_EXCHANGE_PARAM_KDF_TYPE, kdf->type, NAME_SIZE),
		OSSL_PARAM_utf8_string(OSSL_EXCHANGE_PARAM_KDF_DIGEST, kdf->digest, NAME_SIZE),
		OSSL_PARAM_END,
	};

	if (!stock.keyexch_get_ctx_params(exchange->stock, request))
		return false;
	kdf->shared_info_size = kdf->shared_info ? request[0].return_size : 0;
	return true;
}

static bool derive_key(struct derivation *kdf, uint8_t *secret, size_t secret_size, uint8_t *output,
		       size_t output_size)
{
	OSSL_PARAM params[] = {
		OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_DIGEST, kdf->digest, strlen(kdf->digest)),
		OSSL_PARAM_octet_string(OSSL_KDF_PARAM_KEY, secret, secret_size),
		OSSL_PARAM_octet_string(OSSL_KDF_PARAM_INFO, kdf->shared_info, kdf->shared_info_size),
		OSSL_PARAM_END,
	};
	EVP_KDF *algorithm = EVP_KDF_fetch(stock.library, kdf->type, NULL);
	EVP_KDF_CTX *context = EVP_KDF_CTX_new(algorithm);
	bool done = context && EVP_KDF_derive(context, output, output_size, params) > 0;

	EVP_KDF_CTX_free(context);
	EVP_KDF_free(algorithm);
	return done;
}

/* How long the result is, and how it is made. */
static bool plan(struct exchange *exchange, size_t *size, struct derivation *kdf)
{
	if (!exchange->stock && exchange->peer && exchange->key->curve) {
		*size = eccp_secret_size(exchange->key->curve);
		return true;
	}
	return inner(exchange) && stock.keyexch_derive(exchange->stock, NULL, size, 0) &&
	       read_derivation(exchange, kdf);
}

/* Gives `size` bytes: a key that is derived from the secret, or else as much of the secret. */
static enum outcome agree(const struct exchange *exchange, struct derivation *kdf, uint8_t *output,
			  size_t size)
{
	struct offload offload = key_agree(exchange->key, exchange->peer);
	struct value secret;

	if (!kdf->type[0] && size == eccp_secret_size(exchange->key->curve))
		return offload_finish_into(offload, output, &size);

	enum outcome outcome = offload_finish(offload, &secret);

	if (outcome == OUTCOME_DONE && !kdf->type[0])
		memcpy(output, secret.bytes, size);
	else if (outcome == OUTCOME_DONE && !derive_key(kdf, secret.bytes, secret.size, output, size))
		outcome = OUTCOME_FAILED;
	eccp_wipe(&secret, sizeof(secret));
	return outcome;
}

static int keyexch_derive(void *context, unsigned char *output, size_t *output_size, size_t capacity)
{
	struct exchange *exchange = context;
	enum outcome outcome = OUTCOME_DECLINED;
	struct derivation kdf = { 0 };
	size_t size;

	if (!provider_is_usable() || !plan(exchange, &size, &kdf))
		return 0;
	if (!output) {
		*output_size = size;
		return 1;
	}
	/* A short buffer cuts a bare secret short, but is an error for a derived key. */
	if (!kdf.type[0] && capacity < size)
		size = capacity;
	if (exchange->key && exchange->peer && capacity >= size)
		outcome = agree(exchange, &kdf, output, size);
	if (outcome == OUTCOME_DECLINED && key_wrapped(exchange->key))
		return wrapped_refuse_agreement();
	if (outcome == OUTCOME_DECLINED)
		return inner(exchange) && stock.keyexch_derive(exchange->stock, output, output_size, capacity);
	*output_size = size;
	return outcome == OUTCOME_DONE;
}

static void *inner_if_made(const struct exchange *exchange)
{
	return exchange ? exchange->stock : NULL;
}

static int keyexch_get_ctx_params(void *context, OSSL_PARAM params[])
{
	return inner(context) && stock.keyexch_get_ctx_params(inner(context), params);
}

static const OSSL_PARAM *keyexch_gettable_ctx_params(void *context, void *provider)
{
	return stock.keyexch_gettable_ctx_params(inner_if_made(context), stock.context);
}

static int keyexch_set_ctx_params(void *context, const OSSL_PARAM params[])
{
	return inner(context) && stock.keyexch_set_ctx_params(inner(context), params);
}

static const OSSL_PARAM *keyexch_settable_ctx_params(void *context, void *provider)
{
	return stock.keyexch_settable_ctx_params(inner_if_made(context), stock.context);
}

const OSSL_DISPATCH keyexch_functions[] = { ECDH_KEYEXCH(DISPATCH_BY_NAME) DISPATCH_END };
