/* SPDX-License-Identifier: BSD-2-Clause */
#include "blob.h"

#include <string.h>

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include "key.h"
#include "process/big_endian.h"

_Static_assert(ECCP_USE_SIGN == ECCP_RECORD_USE_SIGN && ECCP_USE_DERIVE == ECCP_RECORD_USE_DERIVE,
	       "callers' uses go into labels as they are");
_Static_assert(ECCP_WRAPPING_KEY_ID_SIZE == sizeof(((struct eccp_label *)NULL)->id), "so do ids");

size_t blob_encrypted_key_size(const struct algorithm *algorithm)
{
	const struct eccp_format *format = eccp_format_of(ECCP_RECORD_OP_REWRAP, (uint16_t)algorithm->id);

	return format->operands.fields[ECCP_REWRAP_IN_ENCRYPTED_KEY].size;
}

uint8_t *blob_encrypted_key(const struct eccp_key *key)
{
	return key->rsa ? key->rsa->private_key : (uint8_t *)key->blob.encrypted_key;
}

unsigned int blob_possible_uses(const struct algorithm *algorithm)
{
	uint16_t id = (uint16_t)algorithm->id;

	return (eccp_format_of(ECCP_RECORD_OP_SIGN_WRAPPED, id) ? ECCP_USE_SIGN : 0) |
	       (eccp_format_of(ECCP_RECORD_OP_ECDH_WRAPPED, id) ? ECCP_USE_DERIVE : 0);
}

static void hash_padded(SHA256_CTX *hash, const uint8_t *number, size_t size)
{
	static const uint8_t zeros[ECCP_CHUNK_BYTES];

	SHA256_Update(hash, zeros, PADDED(size) - size);
	SHA256_Update(hash, number, size);
}

/* As a record holds it. */
static void hash_public_key(const struct eccp_key *key, uint8_t digest[SHA256_DIGEST_LENGTH])
{
	const struct algorithm *algorithm = key->algorithm;
	SHA256_CTX hash;

	SHA256_Init(&hash);
	if (key->rsa) {
		hash_padded(&hash, key->rsa->modulus, algorithm->modulus_bytes);
	} else {
		hash_padded(&hash, key->point.x, algorithm->curve->field_bytes);
		if (algorithm->family->id != ECCP_FAMILY_EDWARDS)
			hash_padded(&hash, key->point.y, algorithm->curve->field_bytes);
	}
	SHA256_Final(digest, &hash);
}

void blob_set_label(struct eccp_key *key, unsigned int uses, const uint8_t id[ECCP_WRAPPING_KEY_ID_SIZE])
{
	struct eccp_label *label = &key->blob.label;
	uint8_t digest[SHA256_DIGEST_LENGTH];

	hash_public_key(key, digest);
	store_big_endian(label->version, sizeof(label->version), ECCP_BLOB_VERSION);
	store_big_endian(label->algorithm, sizeof(label->algorithm), key->algorithm->id);
	store_big_endian(label->uses, sizeof(label->uses), uses);
	memcpy(label->id, id, sizeof(label->id));
	memcpy(label->fingerprint, digest, sizeof(label->fingerprint));
}

unsigned int blob_uses(const struct blob *blob)
{
	return (unsigned int)load_big_endian(blob->label.uses, sizeof(blob->label.uses));
}

uint64_t blob_wrapping_key(const struct blob *blob)
{
	return load_big_endian(blob->label.id, sizeof(blob->label.id));
}

void blob_to_operands(const struct eccp_key *key, const struct operation *operation)
{
	const struct blob *blob = &key->blob;

	memcpy(operation_operand(operation, ECCP_OPERAND_LABEL), &blob->label, sizeof(blob->label));
	memcpy(operation_operand(operation, ECCP_OPERAND_SIV), blob->siv, sizeof(blob->siv));
	memcpy(operation_operand(operation, ECCP_OPERAND_ENCRYPTED_KEY), blob_encrypted_key(key),
	       blob_encrypted_key_size(operation->algorithm));
}

bool blob_from_results(struct eccp_key *key, const struct operation *operation, unsigned int uses)
{
	struct blob *blob = &key->blob;
	const struct eccp_label *label = (const void *)operation_result(operation, ECCP_OPERAND_LABEL);

	blob_set_label(key, uses, label->id);
	memcpy(blob->siv, operation_result(operation, ECCP_OPERAND_SIV), sizeof(blob->siv));
	memcpy(blob_encrypted_key(key), operation_result(operation, ECCP_OPERAND_ENCRYPTED_KEY),
	       blob_encrypted_key_size(operation->algorithm));
	return memcmp(&blob->label, label, sizeof(*label)) == 0;
}
