/* SPDX-License-Identifier: BSD-2-Clause */
/* RFC 8017's schemes. The card does the private operation, and OpenSSL all the rest. */
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/rsa.h>

#include "base/card.h"
#include "base/crypto.h"
#include "hash.h"
#include "objects/key.h"
#include "objects/rsa.h"
#include "scheme.h"

/* Gives the size of a digest, or 0 if either hash is unknown. */
static size_t read_hashes(CK_MECHANISM_TYPE type, CK_ULONG mgf1, struct padding *padding)
{
	const struct hash *hash = hash_find(type), *mgf1_hash = hash_of_mgf1(mgf1);

	if (!hash || !mgf1_hash)
		return 0;
	padding->hash = hash->name;
	padding->mgf1_hash = mgf1_hash->name;
	return hash->size;
}

static size_t modulus_size(const struct attributes *key)
{
	return attributes_bytes(key, CKA_MODULUS).size;
}

static bool prepare_verifying(EVP_PKEY_CTX *context, int mode, const struct padding *padding)
{
	EVP_MD *hash = padding->hash ? EVP_MD_fetch(crypto_context(), padding->hash, NULL) : NULL;
	bool prepared = EVP_PKEY_verify_init(context) > 0 &&
			EVP_PKEY_CTX_set_rsa_padding(context, mode) > 0 &&
			(!padding->hash || (hash && EVP_PKEY_CTX_set_signature_md(context, hash) > 0));

	EVP_MD_free(hash);
	if (!prepared || mode != RSA_PKCS1_PSS_PADDING)
		return prepared;
	return EVP_PKEY_CTX_set_rsa_mgf1_md_name(context, padding->mgf1_hash, NULL) > 0 &&
	       EVP_PKEY_CTX_set_rsa_pss_saltlen(context, padding->salt_size) > 0;
}

static bool prepare_encrypting(EVP_PKEY_CTX *context, const struct padding *padding)
{
	const OSSL_PARAM parameters[] = {
		OSSL_PARAM_construct_utf8_string(OSSL_ASYM_CIPHER_PARAM_PAD_MODE,
						 OSSL_PKEY_RSA_PAD_MODE_OAEP, 0),
		OSSL_PARAM_construct_utf8_string(OSSL_ASYM_CIPHER_PARAM_OAEP_DIGEST,
						 (char *)padding->hash, 0),
		OSSL_PARAM_construct_utf8_string(OSSL_ASYM_CIPHER_PARAM_MGF1_DIGEST,
						 (char *)padding->mgf1_hash, 0),
		OSSL_PARAM_octet_string(OSSL_ASYM_CIPHER_PARAM_OAEP_LABEL, padding->label.data,
					padding->label.size),
		OSSL_PARAM_END,
	};

	return EVP_PKEY_encrypt_init_ex(context, parameters) > 0;
}

/* `mode` is OpenSSL's number for the padding. */
static CK_RV open_key(struct operation *operation, const struct attributes *key, int mode)
{
	EVP_PKEY *public_key = NULL;

	operation->output_size = modulus_size(key);
	if (is_private_key(key))
		return key_open(key, &operation->key);

	CK_RV rv = rsa_open_public(key, &public_key);

	if (rv != CKR_OK)
		return rv;

	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(crypto_context(), public_key, NULL);
	bool prepared = context && (operation->direction == VERIFYING ?
					    prepare_verifying(context, mode, &operation->padding) :
					    prepare_encrypting(context, &operation->padding));

	EVP_PKEY_free(public_key);
	operation->public_rsa = context;
	return prepared ? CKR_OK : CKR_FUNCTION_FAILED;
}

static CK_RV start_pkcs1(struct operation *operation, const struct attributes *key,
			 const void *parameter)
{
	const struct hash *hash = hash_find(operation->mechanism->hash);

	(void)parameter;
	operation->padding.hash = hash ? hash->name : NULL;
	operation->min_input_size = 1;
	operation->max_input_size = modulus_size(key) - RSA_PKCS1_PADDING_SIZE;
	return open_key(operation, key, RSA_PKCS1_PADDING);
}

static CK_RV start_pss(struct operation *operation, const struct attributes *key, const void *parameter)
{
	CK_MECHANISM_TYPE own_hash = operation->mechanism->hash;
	CK_RSA_PKCS_PSS_PARAMS given;

	memcpy(&given, parameter, sizeof(given));

	size_t digest_size = read_hashes(given.hashAlg, given.mgf, &operation->padding);

	if (!digest_size || (own_hash != NO_HASH && own_hash != given.hashAlg) ||
	    given.sLen > modulus_size(key) - digest_size - 2)
		return CKR_MECHANISM_PARAM_INVALID;
	operation->padding.salt_size = (int)given.sLen;
	operation->min_input_size = operation->max_input_size = digest_size;
	return open_key(operation, key, RSA_PKCS1_PSS_PADDING);
}

static CK_RV start_oaep(struct operation *operation, const struct attributes *key, const void *parameter)
{
	CK_RSA_PKCS_OAEP_PARAMS given;

	memcpy(&given, parameter, sizeof(given));

	struct eccp_bytes label = { given.pSourceData, given.ulSourceDataLen };
	size_t digest_size = read_hashes(given.hashAlg, given.mgf, &operation->padding);

	/* Programs give the source 0 for no label. */
	if (!digest_size || (given.source != CKZ_DATA_SPECIFIED && (given.source || label.size)) ||
	    (label.size && !label.data) || label.size > MAX_ATTRIBUTE_SIZE)
		return CKR_MECHANISM_PARAM_INVALID;
	operation->max_input_size = modulus_size(key) - 2 * digest_size - 2;

	CK_RV rv = buffer_set(&operation->padding.label, label);

	return rv == CKR_OK ? open_key(operation, key, RSA_PKCS1_OAEP_PADDING) : rv;
}

static CK_RV sign(const struct operation *operation, struct eccp_bytes digest, uint8_t *signature)
{
	const struct padding *padding = &operation->padding;
	uint8_t block[ECCP_MAX_RSA_SIZE];
	size_t block_size = sizeof(block), size = operation->output_size;
	int status;

	if (operation->mechanism->scheme == &SCHEME_RSA_PSS)
		status = eccp_rsa_pad_pss(operation->key, padding->hash, padding->mgf1_hash,
					  padding->salt_size, digest, block, &block_size);
	else
		status = eccp_rsa_pad_pkcs1(operation->key, padding->hash, digest, block, &block_size);
	if (status == ECCP_OK)
		status = eccp_key_sign(operation->key, block, block_size, signature, &size);
	return card_result(status);
}

static CK_RV verify(const struct operation *operation, struct eccp_bytes digest,
		    struct eccp_bytes signature)
{
	int verdict = EVP_PKEY_verify(operation->public_rsa, signature.data, signature.size,
				      digest.data, digest.size);

	return verdict > 0 ? CKR_OK : CKR_SIGNATURE_INVALID;
}

static CK_RV encrypt(const struct operation *operation, struct eccp_bytes plaintext, uint8_t *ciphertext)
{
	size_t size = operation->output_size;
	int done = EVP_PKEY_encrypt(operation->public_rsa, ciphertext, &size, plaintext.data,
				    plaintext.size);

	return done > 0 ? CKR_OK : CKR_FUNCTION_FAILED;
}

static CK_RV decrypt(const struct operation *operation, struct eccp_bytes ciphertext,
		     uint8_t *plaintext, size_t *size)
{
	const struct padding *padding = &operation->padding;
	struct eccp_bytes label = { padding->label.data, padding->label.size };
	uint8_t block[ECCP_MAX_RSA_SIZE];
	size_t block_size = sizeof(block);
	int status = eccp_key_sign(operation->key, ciphertext.data, ciphertext.size, block, &block_size);

	if (status == ECCP_OK)
		status = eccp_rsa_unpad_oaep(padding->hash, padding->mgf1_hash, label,
					     (struct eccp_bytes){ block, block_size }, plaintext, size);
	eccp_wipe(block, sizeof(block));
	if (status == ECCP_ERR_RSA_INPUT || status == ECCP_ERR_PADDING)
		return CKR_ENCRYPTED_DATA_INVALID;
	return card_result(status);
}

const struct scheme SCHEME_RSA_PKCS1 = { .start = start_pkcs1, .produce = sign, .verify = verify };
const struct scheme SCHEME_RSA_PSS = { .start = start_pss, .produce = sign, .verify = verify };
const struct scheme SCHEME_RSA_OAEP = { .start = start_oaep, .produce = encrypt, .decrypt = decrypt };
