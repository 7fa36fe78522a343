/* SPDX-License-Identifier: BSD-2-Clause */
/* RSA encryption. The card decrypts for OAEP, and libeccp removes the padding. The rest is OpenSSL's. */
#include <string.h>

#include <openssl/rsa.h>

#include "algorithms.h"
#include "core/error.h"
#include "host.h"
#include "operation.h"
#include "wrapped.h"

struct padding {
	int mode;
	char hash[NAME_SIZE];
	char mgf1_hash[NAME_SIZE];
	struct eccp_bytes label; /* OpenSSL's context owns it */
};

static void *asym_cipher_newctx(void *provider)
{
	host_share_legacy_hashes(provider);
	return operation_new(sizeof(struct operation), stock.rsa.asym_cipher_newctx(stock.context),
			     stock.rsa.asym_cipher_freectx);
}

static void asym_cipher_freectx(void *context)
{
	operation_free(context);
}

static void *asym_cipher_dupctx(void *context)
{
	return operation_dup(context, sizeof(struct operation), stock.rsa.asym_cipher_dupctx);
}

static int asym_cipher_encrypt_init(void *context, void *key, const OSSL_PARAM params[])
{
	return operation_start(context, stock.rsa.asym_cipher_encrypt_init, key, params);
}

static int asym_cipher_encrypt(void *context, unsigned char *output, size_t *output_size,
			       size_t capacity, const unsigned char *input, size_t input_size)
{
	return stock.rsa.asym_cipher_encrypt(operation_stock(context), output, output_size, capacity,
					     input, input_size);
}

static int asym_cipher_decrypt_init(void *context, void *key, const OSSL_PARAM params[])
{
	return operation_start(context, stock.rsa.asym_cipher_decrypt_init, key, params);
}

static bool read_padding(const struct operation *operation, struct padding *padding)
{
	void *label = NULL;
	OSSL_PARAM request[] = {
		OSSL_PARAM_octet_ptr(OSSL_ASYM_CIPHER_PARAM_OAEP_LABEL, (void *)&label, 0),
		OSSL_PARAM_int(OSSL_ASYM_CIPHER_PARAM_PAD_MODE, &padding->mode),
		OSSL_PARAM_utf8_string(OSSL_ASYM_CIPHER_PARAM_OAEP_DIGEST, padding->hash, NAME_SIZE),
		OSSL_PARAM_utf8_string(OSSL_ASYM_CIPHER_PARAM_MGF1_DIGEST, padding->mgf1_hash, NAME_SIZE),
		OSSL_PARAM_END,
	};

	if (!stock.rsa.asym_cipher_get_ctx_params(operation->stock, request))
		return false;
	padding->label = (struct eccp_bytes){ label, label ? request->return_size : 0 };
	return true;
}

/* A plain key's refusal is left to OpenSSL, which has its own words, and may know more hashes. */
static enum outcome refuse(const struct thin_key *key, const char *cause)
{
	if (!key->wrapped)
		return OUTCOME_DECLINED;
	RAISE(REASON_WRAPPED_KEY, "%s", cause);
	return OUTCOME_FAILED;
}

static enum outcome refuse_padding(const struct thin_key *key)
{
	if (!key->wrapped)
		return OUTCOME_DECLINED;
	ERR_raise(ERR_LIB_RSA, RSA_R_OAEP_DECODING_ERROR);
	return OUTCOME_FAILED;
}

/* `size` is the buffer's on entry, and the message's on return. */
static enum outcome decrypt_on_card(const struct thin_key *key, const struct padding *padding,
				    struct eccp_bytes ciphertext, uint8_t *message, size_t *size)
{
	uint8_t block[ECCP_MAX_RSA_SIZE] = { 0 };
	size_t block_size = eccp_public_key_size(eccp_key_curve(thin_key_private(key)));

	if (padding->mode != RSA_PKCS1_OAEP_PADDING)
		return refuse(key, "it decrypts only OAEP; PKCS #1 v1.5, which TLS's RSA key exchange uses, "
				   "is open to Bleichenbacher's attack");
	if (*size < block_size)
		return refuse(key, "the buffer is shorter than the modulus");
	if (!ciphertext.size || ciphertext.size > block_size)
		return refuse(key, "the ciphertext is empty, or longer than the modulus");

	/* OpenSSL takes a ciphertext that has lost its leading zeros. */
	memcpy(block + block_size - ciphertext.size, ciphertext.data, ciphertext.size);

	enum outcome outcome =
		offload_finish_into(offload_sign(thin_key_private(key), block, block_size), block, &block_size);

	if (outcome == OUTCOME_DONE &&
	    eccp_rsa_unpad_oaep(padding->hash, padding->mgf1_hash, padding->label,
				(struct eccp_bytes){ block, block_size }, message, size) != ECCP_OK)
		outcome = refuse_padding(key);
	eccp_wipe(block, sizeof(block));
	return outcome;
}

static int asym_cipher_decrypt(void *context, unsigned char *output, size_t *output_size,
			       size_t capacity, const unsigned char *input, size_t input_size)
{
	const struct operation *operation = context;
	struct padding padding = { 0 };
	size_t size = capacity;
	enum outcome outcome = OUTCOME_DECLINED;

	if (!provider_is_usable())
		return 0;
	if (output && thin_key_private(operation->key))
		outcome = read_padding(operation, &padding) ?
				  decrypt_on_card(operation->key, &padding,
						  (struct eccp_bytes){ input, input_size }, output, &size) :
				  OUTCOME_FAILED;
	if (outcome == OUTCOME_DECLINED)
		return stock.rsa.asym_cipher_decrypt(operation->stock, output, output_size, capacity,
						     input, input_size);
	if (outcome == OUTCOME_DONE)
		*output_size = size;
	return outcome == OUTCOME_DONE;
}

static int asym_cipher_get_ctx_params(void *context, OSSL_PARAM params[])
{
	return stock.rsa.asym_cipher_get_ctx_params(operation_stock(context), params);
}

static const OSSL_PARAM *asym_cipher_gettable_ctx_params(void *context, void *provider)
{
	return stock.rsa.asym_cipher_gettable_ctx_params(operation_stock(context), stock.context);
}

static int asym_cipher_set_ctx_params(void *context, const OSSL_PARAM params[])
{
	return stock.rsa.asym_cipher_set_ctx_params(operation_stock(context), params);
}

static const OSSL_PARAM *asym_cipher_settable_ctx_params(void *context, void *provider)
{
	return stock.rsa.asym_cipher_settable_ctx_params(operation_stock(context), stock.context);
}

const OSSL_DISPATCH rsa_cipher_functions[] = { RSA_CIPHER(DISPATCH_BY_NAME) DISPATCH_END };
