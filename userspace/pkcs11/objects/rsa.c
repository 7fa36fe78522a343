/* SPDX-License-Identifier: BSD-2-Clause */
#include "rsa.h"

#include <openssl/core_names.h>
#include <openssl/param_build.h>
#include <openssl/rsa.h>
#include <openssl/x509.h>

#include "base/card.h"
#include "base/crypto.h"
#include "key_type.h"

static const uint8_t CARDS_EXPONENT[] = { 1, 0, 1 };

static CK_ULONG bits_of(enum eccp_curve algorithm)
{
	return key_type_for(algorithm) == &KEY_TYPE_RSA ? CHAR_BIT * eccp_public_key_size(algorithm) : 0;
}

static void add_sizes(CK_MECHANISM_INFO *info)
{
	enum eccp_curve algorithm;

	for (size_t i = 0; (algorithm = eccp_algorithm_at(i)); i++)
		if (bits_of(algorithm))
			key_sizes_include(info, bits_of(algorithm));
}

static BIGNUM *read_number(const struct attributes *object, CK_ATTRIBUTE_TYPE type)
{
	struct eccp_bytes value = attributes_bytes(object, type);

	return BN_bin2bn(value.data, (int)value.size, NULL);
}

static CK_RV refuse_key(int status)
{
	return FAIL(CKR_ATTRIBUTE_VALUE_INVALID, "%s", eccp_strerror(status));
}

/* An empty exponent is the attribute's default. */
static CK_RV check_exponent(const struct attributes *template)
{
	BIGNUM *e = read_number(template, CKA_PUBLIC_EXPONENT);
	CK_RV rv = e ? CKR_OK : CKR_HOST_MEMORY;

	if (e && attributes_bytes(template, CKA_PUBLIC_EXPONENT).size && !BN_is_word(e, RSA_F4))
		rv = refuse_key(ECCP_ERR_RSA_SHAPE);
	BN_free(e);
	return rv;
}

static CK_RV generate(const struct attributes *template, unsigned int uses, struct blob *blob)
{
	CK_ULONG bits = attributes_number(template, CKA_MODULUS_BITS);
	enum eccp_curve algorithm;

	if (!attributes_find(template, CKA_MODULUS_BITS))
		return CKR_TEMPLATE_INCOMPLETE;
	for (size_t i = 0; (algorithm = eccp_algorithm_at(i)); i++)
		if (bits && bits_of(algorithm) == bits)
			break;

	CK_RV rv = algorithm ? check_exponent(template) : refuse_key(ECCP_ERR_RSA_SHAPE);

	if (rv != CKR_OK)
		return rv;
	return card_result(eccp_generate_wrapped_key(algorithm, uses, blob->bytes, &blob->size));
}

static CK_RV wrap(const struct attributes *template, unsigned int uses, struct blob *blob)
{
	const struct eccp_rsa_numbers numbers = {
		.n = attributes_bytes(template, CKA_MODULUS),
		.e = attributes_bytes(template, CKA_PUBLIC_EXPONENT),
		.p = attributes_bytes(template, CKA_PRIME_1),
		.q = attributes_bytes(template, CKA_PRIME_2),
		.dp = attributes_bytes(template, CKA_EXPONENT_1),
		.dq = attributes_bytes(template, CKA_EXPONENT_2),
		.qinv = attributes_bytes(template, CKA_COEFFICIENT),
	};
	struct eccp_key *key = NULL;
	int status = eccp_key_new_rsa(&key, &numbers);

	if (status == ECCP_OK)
		status = eccp_key_wrap(key, uses, blob->bytes, &blob->size);
	eccp_key_free(key);
	if (status == ECCP_ERR_RSA_SHAPE || status == ECCP_ERR_BAD_KEY)
		return refuse_key(status);
	return card_result(status);
}

static CK_RV check_public(const BIGNUM *n, const BIGNUM *e)
{
	CK_MECHANISM_INFO sizes = { 0 };
	CK_ULONG bits = (CK_ULONG)BN_num_bits(n);

	add_sizes(&sizes);
	if (bits < sizes.ulMinKeySize || bits > sizes.ulMaxKeySize)
		return FAIL(CKR_ATTRIBUTE_VALUE_INVALID,
			    "an RSA public key must have %lu to %lu bits, and this one has %lu",
			    sizes.ulMinKeySize, sizes.ulMaxKeySize, bits);
	if (!BN_is_odd(n) || !BN_is_odd(e) || BN_is_one(e) ||
	    BN_num_bits(e) > OPENSSL_RSA_MAX_PUBEXP_BITS)
		return FAIL(CKR_ATTRIBUTE_VALUE_INVALID,
			    "an RSA public key needs an odd modulus, and an odd exponent of 2 to %d bits",
			    OPENSSL_RSA_MAX_PUBEXP_BITS);
	return CKR_OK;
}

static CK_RV new_public_key(const BIGNUM *n, const BIGNUM *e, EVP_PKEY **key)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(crypto_context(), "RSA", NULL);
	OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
	bool pushed = builder && OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_N, n) &&
		      OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_E, e);
	OSSL_PARAM *numbers = pushed ? OSSL_PARAM_BLD_to_param(builder) : NULL;
	bool made = context && numbers && EVP_PKEY_fromdata_init(context) > 0 &&
		    EVP_PKEY_fromdata(context, key, EVP_PKEY_PUBLIC_KEY, numbers) > 0;

	OSSL_PARAM_free(numbers);
	OSSL_PARAM_BLD_free(builder);
	EVP_PKEY_CTX_free(context);
	return made ? CKR_OK : CKR_HOST_MEMORY;
}

CK_RV rsa_open_public(const struct attributes *object, EVP_PKEY **key)
{
	BIGNUM *n = read_number(object, CKA_MODULUS), *e = read_number(object, CKA_PUBLIC_EXPONENT);
	CK_RV rv = n && e ? check_public(n, e) : CKR_HOST_MEMORY;

	if (rv == CKR_OK)
		rv = new_public_key(n, e, key);
	BN_free(n);
	BN_free(e);
	return rv;
}

/* Programs take a number's length for its size. */
static void drop_leading_zeros(struct attributes *object, CK_ATTRIBUTE_TYPE type)
{
	struct eccp_bytes value = attributes_bytes(object, type);

	while (value.size && !*value.data)
		value = (struct eccp_bytes){ value.data + 1, value.size - 1 };
	attributes_set(object, type, value.data, value.size);
}

static CK_RV set_key_info(struct attributes *object, const EVP_PKEY *key)
{
	uint8_t *der = NULL;
	int size = i2d_PUBKEY(key, &der);

	if (size <= 0)
		return CKR_HOST_MEMORY;
	attributes_set(object, CKA_PUBLIC_KEY_INFO, der, (size_t)size);
	OPENSSL_free(der);
	return attributes_result(object);
}

static CK_RV describe_from_numbers(struct attributes *object)
{
	EVP_PKEY *key = NULL;
	CK_RV rv = rsa_open_public(object, &key);

	if (rv != CKR_OK)
		return rv;
	drop_leading_zeros(object, CKA_MODULUS);
	drop_leading_zeros(object, CKA_PUBLIC_EXPONENT);
	if (is_private_key(object) ||
	    attributes_agree_number(object, CKA_MODULUS_BITS, (CK_ULONG)EVP_PKEY_get_bits(key)))
		rv = set_key_info(object, key);
	else
		rv = CKR_TEMPLATE_INCONSISTENT;
	EVP_PKEY_free(key);
	return rv;
}

static CK_RV describe(const struct eccp_key *key, struct attributes *object)
{
	uint8_t modulus[ECCP_MAX_RSA_SIZE];
	size_t size = sizeof(modulus);

	if (eccp_key_public(key, modulus, &size) != ECCP_OK)
		return CKR_GENERAL_ERROR;
	attributes_set(object, CKA_MODULUS, modulus, size);
	attributes_set(object, CKA_PUBLIC_EXPONENT, CARDS_EXPONENT, sizeof(CARDS_EXPONENT));
	return object->out_of_memory ? CKR_HOST_MEMORY : describe_from_numbers(object);
}

static const struct rule RULES[] = {
	{ CKA_MODULUS, PUBLIC_KEY | PRIVATE_KEY, REQUIRED | MATERIAL, 0 },
	{ CKA_MODULUS_BITS, PUBLIC_KEY, OPTIONAL, 0 },
	{ CKA_PUBLIC_EXPONENT, PUBLIC_KEY | PRIVATE_KEY, REQUIRED, 0 },
	{ CKA_PRIVATE_EXPONENT, PRIVATE_KEY, OPTIONAL | MATERIAL | CONCEALED, 0 },
	{ CKA_PRIME_1, PRIVATE_KEY, REQUIRED | MATERIAL | CONCEALED, 0 },
	{ CKA_PRIME_2, PRIVATE_KEY, REQUIRED | MATERIAL | CONCEALED, 0 },
	{ CKA_EXPONENT_1, PRIVATE_KEY, REQUIRED | MATERIAL | CONCEALED, 0 },
	{ CKA_EXPONENT_2, PRIVATE_KEY, REQUIRED | MATERIAL | CONCEALED, 0 },
	{ CKA_COEFFICIENT, PRIVATE_KEY, REQUIRED | MATERIAL | CONCEALED, 0 },

	/* The blob has one use for both, so only these rules keep a key from gaining the other. */
	{ CKA_SIGN, PRIVATE_KEY, CHANGEABLE | STAYS_FALSE, false },
	{ CKA_DECRYPT, PRIVATE_KEY, CHANGEABLE | STAYS_FALSE, false },
	{ 0 },
};

const struct key_type KEY_TYPE_RSA = {
	.type = CKK_RSA,
	.rules = RULES,
	.parameters = CKA_PUBLIC_EXPONENT,
	.uses = CKF_SIGN | CKF_DECRYPT,
	.default_uses = CKF_SIGN | CKF_DECRYPT,
	.made_on_host = true,
	.add_to_info = add_sizes,
	.generate = generate,
	.wrap = wrap,
	.describe = describe,
	.describe_public = describe_from_numbers,
};
