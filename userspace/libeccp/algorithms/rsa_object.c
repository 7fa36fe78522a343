/* SPDX-License-Identifier: BSD-2-Clause */
#include "rsa_object.h"

#include "builtin.h"
#include "key.h"

/*
 * RSA_new() would take its random numbers from the program's providers, which may be ours. The
 * built-in key manager's key is an RSA too, and has the library context of that provider.
 */
RSA *rsa_object_new(const struct openssl *openssl)
{
	static builtin_hint last;
	const OSSL_DISPATCH *keymgmt = builtin_find(openssl, OSSL_OP_KEYMGMT, "RSA", &last);
	void *provider = OSSL_PROVIDER_get0_provider_ctx(openssl->provider);
	RSA *rsa = keymgmt ? BUILTIN(keymgmt, keymgmt_new, KEYMGMT_NEW)(provider) : NULL;

	if (rsa) { /* a default engine has given it its method and flags */
		RSA_clear_flags(rsa, ~0);
		RSA_set_method(rsa, RSA_PKCS1_OpenSSL());
	}
	return rsa;
}

RSA *rsa_object_of_public_key(const struct openssl *openssl, const struct eccp_key *key)
{
	RSA *rsa = rsa_object_new(openssl);
	BIGNUM *n = BN_bin2bn(key->rsa->modulus, (int)key->algorithm->modulus_bytes, NULL);
	BIGNUM *e = BN_new();

	if (rsa && n && e && BN_set_word(e, ECCP_RSA_PUBLIC_EXPONENT) && RSA_set0_key(rsa, n, e, NULL))
		return rsa;
	BN_free(n);
	BN_free(e);
	RSA_free(rsa);
	return NULL;
}

/* A private key's own five, and those that follow from them. */
enum { RSA_N = RSA_NUMBERS, RSA_E, RSA_D, ALL_NUMBERS };

static BIGNUM *secret_temporary(BN_CTX *temporaries)
{
	BIGNUM *number = BN_CTX_get(temporaries);

	if (number)
		BN_set_flags(number, BN_FLG_CONSTTIME);
	return number;
}

/* Whether a b = 1 modulo m, with a below m. */
static int check_inverse(const BIGNUM *a, const BIGNUM *b, const BIGNUM *m, BN_CTX *temporaries)
{
	BIGNUM *product = secret_temporary(temporaries);

	if (!product || !BN_mod_mul(product, a, b, m, temporaries))
		return ECCP_ERR_SOFTWARE;
	return BN_is_one(product) && BN_ucmp(a, m) < 0 ? ECCP_OK : ECCP_ERR_BAD_KEY;
}

/* The arithmetic is that of OpenSSL's own key generation and check, with its constant-time flag. */
static int check_and_derive(BIGNUM *const *key, BN_CTX *temporaries)
{
	BIGNUM *p_1 = secret_temporary(temporaries);
	BIGNUM *q_1 = secret_temporary(temporaries);
	BIGNUM *phi = secret_temporary(temporaries);

	if (!BN_is_odd(key[RSA_P]) || !BN_is_odd(key[RSA_Q]))
		return ECCP_ERR_BAD_KEY;
	if (!phi || !BN_set_word(key[RSA_E], ECCP_RSA_PUBLIC_EXPONENT) ||
	    !BN_sub(p_1, key[RSA_P], BN_value_one()) || !BN_sub(q_1, key[RSA_Q], BN_value_one()))
		return ECCP_ERR_SOFTWARE;

	int status = check_inverse(key[RSA_DP], key[RSA_E], p_1, temporaries);

	if (status == ECCP_OK)
		status = check_inverse(key[RSA_DQ], key[RSA_E], q_1, temporaries);
	if (status == ECCP_OK)
		status = check_inverse(key[RSA_QINV], key[RSA_Q], key[RSA_P], temporaries);
	/* OpenSSL turns to d when it finds a result by the Chinese remainder theorem faulty. */
	if (status == ECCP_OK &&
	    !(BN_mul(key[RSA_N], key[RSA_P], key[RSA_Q], temporaries) && BN_mul(phi, p_1, q_1, temporaries) &&
	      BN_mod_inverse(key[RSA_D], key[RSA_E], phi, temporaries)))
		status = ECCP_ERR_SOFTWARE;
	return status;
}

static int compute_numbers(const struct openssl *openssl, BIGNUM **key, const uint8_t *private_key,
			   size_t half)
{
	for (size_t i = 0; i < ALL_NUMBERS; i++) {
		key[i] = i < RSA_NUMBERS ? BN_bin2bn(private_key + i * half, (int)half, NULL) : BN_new();
		if (!key[i])
			return ECCP_ERR_SOFTWARE;
		if (i != RSA_N && i != RSA_E)
			BN_set_flags(key[i], BN_FLG_CONSTTIME);
	}

	BN_CTX *temporaries = BN_CTX_new_ex(openssl->library); /* which wipes them when it is freed */

	if (!temporaries)
		return ECCP_ERR_SOFTWARE;
	BN_CTX_start(temporaries);

	int status = check_and_derive(key, temporaries);

	BN_CTX_end(temporaries);
	BN_CTX_free(temporaries);
	return status;
}

RSA *rsa_object_of_private_key(const struct openssl *openssl, const struct algorithm *algorithm,
			       const uint8_t *private_key, int *status)
{
	BIGNUM *key[ALL_NUMBERS] = { NULL };

	*status = compute_numbers(openssl, key, private_key, algorithm->modulus_bytes / 2);

	RSA *rsa = *status == ECCP_OK ? rsa_object_new(openssl) : NULL;

	if (rsa) { /* these fail only for a number that is NULL */
		RSA_set0_key(rsa, key[RSA_N], key[RSA_E], key[RSA_D]);
		RSA_set0_factors(rsa, key[RSA_P], key[RSA_Q]);
		RSA_set0_crt_params(rsa, key[RSA_DP], key[RSA_DQ], key[RSA_QINV]);
		return rsa;
	}
	for (size_t i = 0; i < ALL_NUMBERS; i++)
		BN_clear_free(key[i]);
	if (*status == ECCP_OK)
		*status = ECCP_ERR_SOFTWARE;
	return NULL;
}
