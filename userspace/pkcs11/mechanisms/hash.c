/* SPDX-License-Identifier: BSD-2-Clause */
#include "hash.h"

#include <string.h>

#include <openssl/sha.h>

#include "scheme.h"

static const struct hash HASHES[] = {
	{ CKM_SHA_1, CKG_MGF1_SHA1, "SHA1", SHA_DIGEST_LENGTH },
	{ CKM_SHA224, CKG_MGF1_SHA224, "SHA224", SHA224_DIGEST_LENGTH },
	{ CKM_SHA256, CKG_MGF1_SHA256, "SHA256", SHA256_DIGEST_LENGTH },
	{ CKM_SHA384, CKG_MGF1_SHA384, "SHA384", SHA384_DIGEST_LENGTH },
	{ CKM_SHA512, CKG_MGF1_SHA512, "SHA512", SHA512_DIGEST_LENGTH },
	{ CKM_SHA3_224, CKG_MGF1_SHA3_224, "SHA3-224", SHA224_DIGEST_LENGTH },
	{ CKM_SHA3_256, CKG_MGF1_SHA3_256, "SHA3-256", SHA256_DIGEST_LENGTH },
	{ CKM_SHA3_384, CKG_MGF1_SHA3_384, "SHA3-384", SHA384_DIGEST_LENGTH },
	{ CKM_SHA3_512, CKG_MGF1_SHA3_512, "SHA3-512", SHA512_DIGEST_LENGTH },
};

const struct hash *hash_find(CK_MECHANISM_TYPE type)
{
	for (size_t i = 0; i < ARRAY_SIZE(HASHES); i++)
		if (HASHES[i].type == type)
			return &HASHES[i];
	return NULL;
}

const struct hash *hash_of_mgf1(CK_ULONG mgf1)
{
	for (size_t i = 0; i < ARRAY_SIZE(HASHES); i++)
		if (HASHES[i].mgf1 == mgf1)
			return &HASHES[i];
	return NULL;
}

static CK_RV start(struct operation *operation, const struct attributes *key, const void *parameter)
{
	(void)key, (void)parameter;
	operation->output_size = hash_find(operation->mechanism->hash)->size;
	return CKR_OK;
}

static CK_RV copy_digest(const struct operation *operation, struct eccp_bytes digest, uint8_t *output)
{
	memcpy(output, digest.data, operation->output_size);
	return CKR_OK;
}

const struct scheme SCHEME_DIGEST = { .start = start, .produce = copy_digest };
