/* SPDX-License-Identifier: BSD-2-Clause */
#include "mechanism.h"

#include "scheme.h"

#define SIGNATURES (CKF_SIGN | CKF_VERIFY)

#define GENERATION(key_type) CKF_GENERATE_KEY_PAIR, { &(key_type) }, 0, NULL, NO_HASH
#define AGREEMENT(...) CKF_DERIVE, { __VA_ARGS__ }, sizeof(CK_ECDH1_DERIVE_PARAMS), NULL, NO_HASH
#define DIGEST(hash) hash, CKF_DIGEST, { NULL }, 0, &SCHEME_DIGEST, hash
#define ECDSA(hash) SIGNATURES, { &KEY_TYPE_EC }, 0, &SCHEME_ECDSA, hash
#define PKCS1(hash) SIGNATURES, { &KEY_TYPE_RSA }, 0, &SCHEME_RSA_PKCS1, hash
#define PSS(hash) SIGNATURES, { &KEY_TYPE_RSA }, sizeof(CK_RSA_PKCS_PSS_PARAMS), &SCHEME_RSA_PSS, hash

const struct mechanism MECHANISMS[] = {
	{ CKM_EC_KEY_PAIR_GEN, GENERATION(KEY_TYPE_EC) },
	{ CKM_EC_EDWARDS_KEY_PAIR_GEN, GENERATION(KEY_TYPE_EDWARDS) },
	{ CKM_EC_MONTGOMERY_KEY_PAIR_GEN, GENERATION(KEY_TYPE_MONTGOMERY) },
	{ CKM_RSA_PKCS_KEY_PAIR_GEN, GENERATION(KEY_TYPE_RSA) },

	{ CKM_ECDSA, ECDSA(NO_HASH) },
	{ CKM_ECDSA_SHA1, ECDSA(CKM_SHA_1) },
	{ CKM_ECDSA_SHA224, ECDSA(CKM_SHA224) },
	{ CKM_ECDSA_SHA256, ECDSA(CKM_SHA256) },
	{ CKM_ECDSA_SHA384, ECDSA(CKM_SHA384) },
	{ CKM_ECDSA_SHA512, ECDSA(CKM_SHA512) },
	{ CKM_ECDSA_SHA3_224, ECDSA(CKM_SHA3_224) },
	{ CKM_ECDSA_SHA3_256, ECDSA(CKM_SHA3_256) },
	{ CKM_ECDSA_SHA3_384, ECDSA(CKM_SHA3_384) },
	{ CKM_ECDSA_SHA3_512, ECDSA(CKM_SHA3_512) },

	/* With a parameter it would be Ed25519ctx or Ed25519ph, which the card lacks. */
	{ CKM_EDDSA, SIGNATURES, { &KEY_TYPE_EDWARDS }, 0, &SCHEME_EDDSA, NO_HASH },

	{ CKM_ECDH1_DERIVE, AGREEMENT(&KEY_TYPE_EC, &KEY_TYPE_MONTGOMERY) },
	/* The same, since each Weierstrass curve of the card's has the cofactor 1. */
	{ CKM_ECDH1_COFACTOR_DERIVE, AGREEMENT(&KEY_TYPE_EC) },

	{ CKM_RSA_PKCS, PKCS1(NO_HASH) },
	{ CKM_SHA1_RSA_PKCS, PKCS1(CKM_SHA_1) },
	{ CKM_SHA224_RSA_PKCS, PKCS1(CKM_SHA224) },
	{ CKM_SHA256_RSA_PKCS, PKCS1(CKM_SHA256) },
	{ CKM_SHA384_RSA_PKCS, PKCS1(CKM_SHA384) },
	{ CKM_SHA512_RSA_PKCS, PKCS1(CKM_SHA512) },
	{ CKM_SHA3_224_RSA_PKCS, PKCS1(CKM_SHA3_224) },
	{ CKM_SHA3_256_RSA_PKCS, PKCS1(CKM_SHA3_256) },
	{ CKM_SHA3_384_RSA_PKCS, PKCS1(CKM_SHA3_384) },
	{ CKM_SHA3_512_RSA_PKCS, PKCS1(CKM_SHA3_512) },

	{ CKM_RSA_PKCS_PSS, PSS(NO_HASH) },
	{ CKM_SHA1_RSA_PKCS_PSS, PSS(CKM_SHA_1) },
	{ CKM_SHA224_RSA_PKCS_PSS, PSS(CKM_SHA224) },
	{ CKM_SHA256_RSA_PKCS_PSS, PSS(CKM_SHA256) },
	{ CKM_SHA384_RSA_PKCS_PSS, PSS(CKM_SHA384) },
	{ CKM_SHA512_RSA_PKCS_PSS, PSS(CKM_SHA512) },
	{ CKM_SHA3_224_RSA_PKCS_PSS, PSS(CKM_SHA3_224) },
	{ CKM_SHA3_256_RSA_PKCS_PSS, PSS(CKM_SHA3_256) },
	{ CKM_SHA3_384_RSA_PKCS_PSS, PSS(CKM_SHA3_384) },
	{ CKM_SHA3_512_RSA_PKCS_PSS, PSS(CKM_SHA3_512) },

	{ CKM_RSA_PKCS_OAEP, CKF_ENCRYPT | CKF_DECRYPT, { &KEY_TYPE_RSA },
	  sizeof(CK_RSA_PKCS_OAEP_PARAMS), &SCHEME_RSA_OAEP, NO_HASH },

	{ DIGEST(CKM_SHA_1) },
	{ DIGEST(CKM_SHA224) },
	{ DIGEST(CKM_SHA256) },
	{ DIGEST(CKM_SHA384) },
	{ DIGEST(CKM_SHA512) },
	{ DIGEST(CKM_SHA3_224) },
	{ DIGEST(CKM_SHA3_256) },
	{ DIGEST(CKM_SHA3_384) },
	{ DIGEST(CKM_SHA3_512) },
};

const size_t MECHANISM_COUNT = ARRAY_SIZE(MECHANISMS);

const struct mechanism *mechanism_find(CK_MECHANISM_TYPE type, CK_FLAGS functions)
{
	for (size_t i = 0; i < MECHANISM_COUNT; i++)
		if (MECHANISMS[i].type == type && MECHANISMS[i].functions & functions)
			return &MECHANISMS[i];
	return NULL;
}

CK_RV mechanism_read(const CK_MECHANISM *given, CK_FLAGS function, const struct mechanism **mechanism)
{
	if (!given)
		return CKR_ARGUMENTS_BAD;
	if (given->mechanism == CKM_RSA_PKCS && function == CKF_DECRYPT)
		return FAIL(CKR_MECHANISM_INVALID, "a wrapped key does not decrypt PKCS#1 v1.5, which "
						   "is open to Bleichenbacher's attack; use OAEP");
	*mechanism = mechanism_find(given->mechanism, function);
	if (!*mechanism)
		return CKR_MECHANISM_INVALID;

	size_t size = (*mechanism)->parameter_size;

	if (given->ulParameterLen != size || (size && !given->pParameter))
		return CKR_MECHANISM_PARAM_INVALID;
	return CKR_OK;
}

static bool is_allowed(const struct mechanism *mechanism, const struct attributes *key)
{
	struct eccp_bytes list = attributes_bytes(key, CKA_ALLOWED_MECHANISMS);
	const CK_MECHANISM_TYPE *allowed = (const void *)list.data;

	for (size_t i = 0; i < list.size / sizeof(*allowed); i++)
		if (allowed[i] == mechanism->type)
			return true;
	return list.size == 0;
}

CK_RV mechanism_check_key(const struct mechanism *mechanism, const struct attributes *key,
			  CK_ATTRIBUTE_TYPE use)
{
	const struct key_type *type = key_type_of(key);
	bool is_public = use == CKA_VERIFY || use == CKA_ENCRYPT;

	if (!attributes_find(key, CKA_KEY_TYPE))
		return CKR_KEY_HANDLE_INVALID;
	if (!type || (type != mechanism->key_types[0] && type != mechanism->key_types[1]) ||
	    is_private_key(key) == is_public)
		return CKR_KEY_TYPE_INCONSISTENT;
	if (!attributes_bool(key, use))
		return CKR_KEY_FUNCTION_NOT_PERMITTED;
	return is_allowed(mechanism, key) ? CKR_OK : CKR_MECHANISM_INVALID;
}
