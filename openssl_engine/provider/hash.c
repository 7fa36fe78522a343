/* SPDX-License-Identifier: BSD-2-Clause */
#include "hash.h"

#include <stdatomic.h>
#include <string.h>

#include "provider.h"

static struct {
	const char *name, *short_name;
	EVP_MD *_Atomic fetched;
} hashes[] = {
	{ "SHA2-256", "SHA256", NULL },
	{ "SHA2-384", "SHA384", NULL },
	{ "SHA2-512", "SHA512", NULL },
};

static const EVP_MD *fetch_once(EVP_MD *_Atomic *fetched, const char *name)
{
	EVP_MD *first = *fetched;

	if (first)
		return first;

	EVP_MD *ours = EVP_MD_fetch(stock.library, name, NULL);

	if (atomic_compare_exchange_strong(fetched, &first, ours))
		return ours;
	EVP_MD_free(ours);
	return first;
}

const EVP_MD *hash_if_common(const char *name)
{
	for (size_t i = 0; name && i < sizeof(hashes) / sizeof(hashes[0]); i++)
		if (strcmp(name, hashes[i].name) == 0 || strcmp(name, hashes[i].short_name) == 0)
			return fetch_once(&hashes[i].fetched, name);
	return NULL;
}

bool hash_start(EVP_MD_CTX **hash, const EVP_MD *algorithm, const OSSL_PARAM params[])
{
	if (!*hash)
		*hash = EVP_MD_CTX_new();
	return algorithm && *hash && EVP_DigestInit_ex2(*hash, algorithm, params);
}

bool hash_start_as_chosen(EVP_MD_CTX **hash, OSSL_FUNC_signature_get_ctx_params_fn *get_params,
			  void *stock_context, const OSSL_PARAM params[])
{
	char name[NAME_SIZE] = "";
	OSSL_PARAM request[] = {
		OSSL_PARAM_utf8_string(OSSL_SIGNATURE_PARAM_DIGEST, name, sizeof(name)),
		OSSL_PARAM_END,
	};

	if (!get_params(stock_context, request))
		return false;

	EVP_MD *algorithm = EVP_MD_fetch(stock.library, name, NULL);
	bool done = hash_start(hash, algorithm, params);

	EVP_MD_free(algorithm);
	return done;
}

bool hash_end_in_stock(OSSL_FUNC_signature_digest_sign_final_fn *finish, void *stock_context)
{
	size_t unused;

	return finish(stock_context, NULL, &unused, 0);
}

bool hash_copy(EVP_MD_CTX **copy, const EVP_MD_CTX *original)
{
	*copy = original ? EVP_MD_CTX_new() : NULL;
	return !original || (*copy && EVP_MD_CTX_copy_ex(*copy, original));
}

int hash_finish_and_sign(EVP_MD_CTX *hash, OSSL_FUNC_signature_sign_fn *sign, void *signer,
			 unsigned char *signature, size_t *size, size_t capacity)
{
	unsigned char digest[EVP_MAX_MD_SIZE];
	unsigned int digest_size = 0;

	/* Without a buffer, the caller only asks for the size, and may go on hashing. */
	return hash && (!signature || EVP_DigestFinal_ex(hash, digest, &digest_size)) &&
	       sign(signer, signature, size, capacity, digest, digest_size);
}

int hash_finish_and_verify(EVP_MD_CTX *hash, OSSL_FUNC_signature_verify_fn *verify, void *signer,
			   const unsigned char *signature, size_t size)
{
	unsigned char digest[EVP_MAX_MD_SIZE];
	unsigned int digest_size;

	if (!hash || !EVP_DigestFinal_ex(hash, digest, &digest_size))
		return 0;
	return verify(signer, signature, size, digest, digest_size);
}
