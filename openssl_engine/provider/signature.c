/* SPDX-License-Identifier: BSD-2-Clause */
/* ECDSA. OpenSSL's context keeps and checks the settings; we hash, and the card computes. */
#include <limits.h>
#include <string.h>

#include <openssl/evp.h>

#include "key.h"

/* From OpenSSL 3.2 on, a value other than 0 asks for plain RFC 6979. */
#define NONCE_TYPE_PARAM "nonce-type"

struct signer {
	void *stock;
	struct key *key;
	EVP_MD_CTX *hash; /* NULL until a message is to be hashed */
};

static void signature_freectx(void *context)
{
	struct signer *signer = context;

	if (signer->stock)
		stock.signature_freectx(signer->stock);
	EVP_MD_CTX_free(signer->hash);
	key_free(signer->key);
	OPENSSL_free(signer);
}

static struct signer *wrap(void *stock_signer)
{
	struct signer *signer = stock_signer ? OPENSSL_zalloc(sizeof(*signer)) : NULL;

	if (signer)
		signer->stock = stock_signer;
	else if (stock_signer)
		stock.signature_freectx(stock_signer);
	return signer;
}

/* The properties are the program's way to pick us, and mean nothing in our own library. */
static void *signature_newctx(void *provider, const char *properties)
{
	return wrap(stock.signature_newctx(stock.context, NULL));
}

static void *signature_dupctx(void *context)
{
	const struct signer *original = context;
	struct signer *signer = wrap(stock.signature_dupctx(original->stock));

	if (!signer)
		return NULL;
	key_hold(&signer->key, original->key);
	if (!original->hash)
		return signer;
	signer->hash = EVP_MD_CTX_new();
	if (signer->hash && EVP_MD_CTX_copy_ex(signer->hash, original->hash))
		return signer;
	signature_freectx(signer);
	return NULL;
}

/* Returns the key for OpenSSL's context. NULL means, to both, that the last key stays. */
static void *take_key(struct signer *signer, struct key *key)
{
	if (!key)
		return NULL;
	key_hold(&signer->key, key);
	return key->stock;
}

static int signature_sign_init(void *context, void *key, const OSSL_PARAM params[])
{
	struct signer *signer = context;

	return stock.signature_sign_init(signer->stock, take_key(signer, key), params);
}

static int signature_verify_init(void *context, void *key, const OSSL_PARAM params[])
{
	struct signer *signer = context;

	return stock.signature_verify_init(signer->stock, take_key(signer, key), params);
}

/* False for a digest of another size than was announced, and for a repeatable nonce. */
static bool is_ordinary(const struct signer *signer, size_t digest_size)
{
	size_t announced_size = 0;
	unsigned int nonce_type = 0;
	OSSL_PARAM request[] = {
		OSSL_PARAM_size_t(OSSL_SIGNATURE_PARAM_DIGEST_SIZE, &announced_size),
		OSSL_PARAM_uint(NONCE_TYPE_PARAM, &nonce_type),
		OSSL_PARAM_END,
	};

	return signer->key && stock.signature_get_ctx_params(signer->stock, request) &&
	       nonce_type == 0 && (announced_size == 0 || announced_size == digest_size);
}

static int signature_sign(void *context, unsigned char *der, size_t *der_size, size_t capacity,
			  const unsigned char *digest, size_t digest_size)
{
	const struct signer *signer = context;
	enum outcome outcome = OUTCOME_DECLINED;
	ECDSA_SIG *signature = NULL;
	size_t longest = 0;

	if (!provider_is_usable() || !stock.signature_sign(signer->stock, NULL, &longest, 0, NULL, 0))
		return 0;
	if (der && capacity >= longest && is_ordinary(signer, digest_size))
		outcome = offload_finish_signature(
			offload_sign(key_parsed(signer->key), digest, digest_size), &signature);
	if (outcome == OUTCOME_DECLINED)
		return stock.signature_sign(signer->stock, der, der_size, capacity, digest,
					    digest_size);

	int size = signature ? i2d_ECDSA_SIG(signature, &der) : 0;

	ECDSA_SIG_free(signature);
	if (size > 0)
		*der_size = (size_t)size;
	return size > 0;
}

/* NULL unless the bytes are the one DER encoding of a signature. */
static ECDSA_SIG *parse_strictly(const unsigned char *der, size_t size)
{
	const unsigned char *cursor = der;
	ECDSA_SIG *signature = der && size <= INT_MAX ? d2i_ECDSA_SIG(NULL, &cursor, (long)size) : NULL;
	unsigned char *again = NULL;

	if (signature &&
	    (i2d_ECDSA_SIG(signature, &again) != (int)size || memcmp(der, again, size) != 0)) {
		ECDSA_SIG_free(signature);
		signature = NULL;
	}
	OPENSSL_free(again);
	return signature;
}

static int signature_verify(void *context, const unsigned char *der, size_t der_size,
			    const unsigned char *digest, size_t digest_size)
{
	const struct signer *signer = context;
	enum outcome outcome = OUTCOME_DECLINED;

	if (!provider_is_usable())
		return -1;

	ECDSA_SIG *signature = parse_strictly(der, der_size);

	if (signature && is_ordinary(signer, digest_size))
		outcome = offload_finish(
			offload_verify(key_parsed(signer->key), digest, digest_size, signature), NULL);
	ECDSA_SIG_free(signature);
	if (outcome == OUTCOME_DECLINED)
		return stock.signature_verify(signer->stock, der, der_size, digest, digest_size);
	return outcome == OUTCOME_FAILED ? -1 : outcome == OUTCOME_DONE;
}

/* Starts the hash that OpenSSL's context has settled on. */
static bool start_hash(struct signer *signer, const OSSL_PARAM params[])
{
	char name[NAME_SIZE] = "";
	OSSL_PARAM request[] = {
		OSSL_PARAM_utf8_string(OSSL_SIGNATURE_PARAM_DIGEST, name, sizeof(name)),
		OSSL_PARAM_END,
	};

	if (!stock.signature_get_ctx_params(signer->stock, request))
		return false;
	if (!signer->hash)
		signer->hash = EVP_MD_CTX_new();

	EVP_MD *algorithm = EVP_MD_fetch(stock.library, name, NULL);
	bool done = algorithm && signer->hash && EVP_DigestInit_ex2(signer->hash, algorithm, params);

	EVP_MD_free(algorithm);
	return done;
}

/*
 * OpenSSL's context first checks and fixes the hash. It is then started again for a bare digest,
 * which is what we will hand it if the card declines; OpenSSL 4 would otherwise hash that again.
 */
static int signature_digest_sign_init(void *context, const char *hash, void *key,
				      const OSSL_PARAM params[])
{
	struct signer *signer = context;

	return stock.signature_digest_sign_init(signer->stock, hash, take_key(signer, key), params) &&
	       stock.signature_sign_init(signer->stock, NULL, NULL) && start_hash(signer, params);
}

static int signature_digest_verify_init(void *context, const char *hash, void *key,
					const OSSL_PARAM params[])
{
	struct signer *signer = context;

	return stock.signature_digest_verify_init(signer->stock, hash, take_key(signer, key),
						  params) &&
	       stock.signature_verify_init(signer->stock, NULL, NULL) && start_hash(signer, params);
}

static int update_hash(void *context, const unsigned char *data, size_t size)
{
	const struct signer *signer = context;

	return signer->hash && EVP_DigestUpdate(signer->hash, data, size);
}

static int finish_and_sign(void *context, unsigned char *der, size_t *der_size, size_t capacity)
{
	struct signer *signer = context;
	unsigned char digest[EVP_MAX_MD_SIZE];
	unsigned int size = 0;

	/* Without a buffer, the caller only asks for the size, and may go on hashing. */
	return signer->hash && (!der || EVP_DigestFinal_ex(signer->hash, digest, &size)) &&
	       signature_sign(signer, der, der_size, capacity, digest, size);
}

static int finish_and_verify(void *context, const unsigned char *der, size_t der_size)
{
	struct signer *signer = context;
	unsigned char digest[EVP_MAX_MD_SIZE];
	unsigned int size;

	if (!signer->hash || !EVP_DigestFinal_ex(signer->hash, digest, &size))
		return 0;
	return signature_verify(signer, der, der_size, digest, size);
}

static void *inner(const void *context)
{
	const struct signer *signer = context;

	return signer ? signer->stock : NULL;
}

static int signature_get_ctx_params(void *context, OSSL_PARAM params[])
{
	return stock.signature_get_ctx_params(inner(context), params);
}

static const OSSL_PARAM *signature_gettable_ctx_params(void *context, void *provider)
{
	return stock.signature_gettable_ctx_params(inner(context), stock.context);
}

static int signature_set_ctx_params(void *context, const OSSL_PARAM params[])
{
	return stock.signature_set_ctx_params(inner(context), params);
}

static const OSSL_PARAM *signature_settable_ctx_params(void *context, void *provider)
{
	return stock.signature_settable_ctx_params(inner(context), stock.context);
}

const OSSL_DISPATCH signature_functions[] = {
	STOCK_SIGNATURE(DISPATCH_BY_NAME)
	DISPATCH(SIGNATURE_DIGEST_SIGN_UPDATE, signature_digest_sign_update, update_hash)
	DISPATCH(SIGNATURE_DIGEST_SIGN_FINAL, signature_digest_sign_final, finish_and_sign)
	DISPATCH(SIGNATURE_DIGEST_VERIFY_UPDATE, signature_digest_verify_update, update_hash)
	DISPATCH(SIGNATURE_DIGEST_VERIFY_FINAL, signature_digest_verify_final, finish_and_verify)
	DISPATCH_END
};
