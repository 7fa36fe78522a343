/* SPDX-License-Identifier: BSD-2-Clause */
#include "operation.h"

#include <stdlib.h>
#include <string.h>

#include "base/crypto.h"
#include "hash.h"
#include "scheme.h"

struct input {
	struct eccp_bytes value;
	uint8_t digest[EVP_MAX_MD_SIZE];
};

static CK_RV start_hash(struct operation *operation, const char *name)
{
	EVP_MD *hash = EVP_MD_fetch(crypto_context(), name, NULL);

	operation->hash = EVP_MD_CTX_new();

	bool started = hash && operation->hash && EVP_DigestInit_ex2(operation->hash, hash, NULL);

	EVP_MD_free(hash);
	return started ? CKR_OK : CKR_HOST_MEMORY;
}

CK_RV operation_new(const struct mechanism *mechanism, enum direction direction, const void *parameter,
		    const struct attributes *key, struct operation **made)
{
	struct operation *operation = malloc(sizeof(*operation));

	if (!operation)
		return CKR_HOST_MEMORY;
	*operation = (struct operation){
		.mechanism = mechanism,
		.direction = direction,
		.needs_login = key && attributes_bool(key, CKA_PRIVATE),
	};

	CK_RV rv = mechanism->scheme->start(operation, key, parameter);

	if (rv == CKR_OK && mechanism->hash != NO_HASH)
		rv = start_hash(operation, hash_find(mechanism->hash)->name);
	if (rv == CKR_OK)
		*made = operation;
	else
		operation_free(operation);
	return rv;
}

void operation_free(struct operation *operation)
{
	if (!operation)
		return;
	eccp_key_free(operation->key);
	EVP_PKEY_CTX_free(operation->public_rsa);
	buffer_free(&operation->padding.label);
	EVP_MD_CTX_free(operation->hash);
	BUF_MEM_free(operation->message);
	buffer_free(&operation->ciphertext);
	buffer_free(&operation->plaintext);
	free(operation);
}

static CK_RV check_data(struct eccp_bytes data)
{
	if (data.size && !data.data)
		return CKR_ARGUMENTS_BAD;
	return data.size > PTRDIFF_MAX ? CKR_DATA_LEN_RANGE : CKR_OK;
}

static CK_RV check_input_size(const struct operation *operation, size_t size)
{
	if (size >= operation->min_input_size && size <= operation->max_input_size)
		return CKR_OK;
	return FAIL(CKR_DATA_LEN_RANGE, "this key and mechanism take %zu to %zu bytes, not %zu",
		    operation->min_input_size, operation->max_input_size, size);
}

static CK_RV keep_part(struct operation *operation, struct eccp_bytes part)
{
	size_t kept = operation->message->length;
	CK_RV rv = check_input_size(operation, kept + part.size);

	if (rv != CKR_OK || !part.size)
		return rv;
	if (!BUF_MEM_grow_clean(operation->message, kept + part.size))
		return CKR_HOST_MEMORY;
	memcpy(operation->message->data + kept, part.data, part.size);
	return CKR_OK;
}

CK_RV operation_add_part(struct operation *operation, struct eccp_bytes part)
{
	CK_RV rv = check_data(part);

	if (rv != CKR_OK)
		return rv;
	operation->has_parts = true;
	if (operation->message)
		return keep_part(operation, part);
	if (!operation->hash)
		return CKR_FUNCTION_NOT_SUPPORTED;
	return EVP_DigestUpdate(operation->hash, part.data, part.size) ? CKR_OK : CKR_FUNCTION_FAILED;
}

static CK_RV join_parts(struct operation *operation, struct input *input)
{
	const BUF_MEM *message = operation->message;
	unsigned int size;

	if (message) {
		input->value = (struct eccp_bytes){ (const uint8_t *)message->data, message->length };
		return CKR_OK;
	}
	if (!operation->hash)
		return CKR_FUNCTION_NOT_SUPPORTED;
	if (!EVP_DigestFinal_ex(operation->hash, input->digest, &size))
		return CKR_FUNCTION_FAILED;
	input->value = (struct eccp_bytes){ input->digest, size };
	return CKR_OK;
}

static CK_RV finish_input(struct operation *operation, const struct eccp_bytes *message,
			  struct input *input)
{
	if (!message)
		return join_parts(operation, input);
	if (operation->has_parts)
		return CKR_OPERATION_ACTIVE;

	CK_RV rv = operation->hash ? operation_add_part(operation, *message) : check_data(*message);

	if (rv != CKR_OK)
		return rv;
	input->value = *message;
	return operation->hash ? join_parts(operation, input) : check_input_size(operation, message->size);
}

CK_RV operation_produce(struct operation *operation, const struct eccp_bytes *message, uint8_t *output)
{
	const struct scheme *scheme = operation->mechanism->scheme;
	struct input input;
	CK_RV rv = finish_input(operation, message, &input);

	return rv == CKR_OK ? scheme->produce(operation, input.value, output) : rv;
}

CK_RV operation_verify(struct operation *operation, const struct eccp_bytes *message,
		       struct eccp_bytes signature)
{
	struct input input;

	if (signature.size && !signature.data)
		return CKR_ARGUMENTS_BAD;
	if (signature.size != operation->output_size)
		return CKR_SIGNATURE_LEN_RANGE;

	CK_RV rv = finish_input(operation, message, &input);

	return rv == CKR_OK ? operation->mechanism->scheme->verify(operation, input.value, signature) : rv;
}

CK_RV operation_decrypt(struct operation *operation, struct eccp_bytes ciphertext)
{
	uint8_t plaintext[ECCP_MAX_RSA_SIZE];
	size_t size = sizeof(plaintext);

	if (ciphertext.size && !ciphertext.data)
		return CKR_ARGUMENTS_BAD;
	if (!ciphertext.size || ciphertext.size != operation->output_size)
		return CKR_ENCRYPTED_DATA_LEN_RANGE;
	if (operation->ciphertext.data && !memcmp(operation->ciphertext.data, ciphertext.data, ciphertext.size))
		return CKR_OK;

	CK_RV rv = operation->mechanism->scheme->decrypt(operation, ciphertext, plaintext, &size);

	if (rv == CKR_OK)
		rv = buffer_set(&operation->plaintext, (struct eccp_bytes){ plaintext, size });
	if (rv == CKR_OK)
		rv = buffer_set(&operation->ciphertext, ciphertext);
	eccp_wipe(plaintext, sizeof(plaintext));
	return rv;
}
