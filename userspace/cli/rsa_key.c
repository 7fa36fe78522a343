/* SPDX-License-Identifier: BSD-2-Clause */
#include "rsa_key.h"

#include <openssl/core_names.h>
#include <openssl/param_build.h>

#include "failure.h"
#include "text.h"

bool rsa_is_pss_only(const EVP_PKEY *rsa)
{
	return EVP_PKEY_is_a(rsa, "RSA-PSS");
}

bool is_rsa(const EVP_PKEY *key)
{
	return EVP_PKEY_is_a(key, "RSA") || rsa_is_pss_only(key);
}

static int none_is_longer(const OSSL_PARAM *parameters, void *modulus_size)
{
	for (const OSSL_PARAM *each = parameters; each->key; each++)
		if (each->data_size > *(size_t *)modulus_size)
			return false;
	return true;
}

bool rsa_is_within_limits(const EVP_PKEY *rsa)
{
	int bits = EVP_PKEY_get_bits(rsa);
	size_t size = (size_t)EVP_PKEY_get_size(rsa);

	return bits >= MIN_RSA_BITS && bits <= MAX_RSA_BITS &&
	       EVP_PKEY_export(rsa, EVP_PKEY_KEYPAIR, none_is_longer, &size);
}

static void release(int exit_status, void *rsa)
{
	(void)exit_status;
	EVP_PKEY_free(rsa);
}

struct key rsa_key(EVP_PKEY *rsa)
{
	must(rsa);
	release_at_exit(release, rsa);
	return (struct key){
		.curve = eccp_curve_by_name(lasting_text("RSA-%d", EVP_PKEY_get_bits(rsa))),
		.rsa = rsa,
	};
}

EVP_PKEY *rsa_public_key_of(const struct eccp_key *wrapped)
{
	struct residue modulus;

	must_succeed(eccp_key_public(wrapped, modulus.bytes, residue_room(&modulus)));

	EVP_PKEY_CTX *context = must_have(EVP_PKEY_CTX_new_from_name(NULL, "RSA", NULL));
	OSSL_PARAM_BLD *builder = must_have(OSSL_PARAM_BLD_new());
	BIGNUM *n = must_have(BN_bin2bn(modulus.bytes, (int)modulus.size, NULL));
	EVP_PKEY *rsa = NULL;

	must(OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_N, n) &&
	     OSSL_PARAM_BLD_push_ulong(builder, OSSL_PKEY_PARAM_RSA_E, RSA_F4));

	OSSL_PARAM *parameters = must_have(OSSL_PARAM_BLD_to_param(builder));

	must(EVP_PKEY_fromdata_init(context) > 0 &&
	     EVP_PKEY_fromdata(context, &rsa, EVP_PKEY_PUBLIC_KEY, parameters) > 0);
	OSSL_PARAM_free(parameters);
	BN_free(n);
	OSSL_PARAM_BLD_free(builder);
	EVP_PKEY_CTX_free(context);
	return rsa_key(rsa).rsa;
}

/* At a fixed width, so that a secret's length steers nothing. Empty if it is absent or too wide. */
static struct eccp_bytes take_number(const EVP_PKEY *rsa, const char *name, uint8_t *bytes)
{
	int width = EVP_PKEY_get_size(rsa);
	BIGNUM *number = NULL;
	bool taken = EVP_PKEY_get_bn_param(rsa, name, &number) &&
		     BN_bn2binpad(number, bytes, width) >= 0;

	BN_clear_free(number);
	return (struct eccp_bytes){ bytes, taken ? (size_t)width : 0 };
}

int rsa_to_libeccp(const EVP_PKEY *rsa, struct eccp_key **converted)
{
	uint8_t room[sizeof(struct eccp_rsa_numbers) / sizeof(struct eccp_bytes)][ECCP_MAX_RSA_SIZE];

	if (rsa_is_pss_only(rsa) || EVP_PKEY_get_size(rsa) > ECCP_MAX_RSA_SIZE)
		return ECCP_ERR_RSA_SHAPE;

	struct eccp_rsa_numbers numbers = {
		.n = take_number(rsa, OSSL_PKEY_PARAM_RSA_N, room[0]),
		.e = take_number(rsa, OSSL_PKEY_PARAM_RSA_E, room[1]),
		.p = take_number(rsa, OSSL_PKEY_PARAM_RSA_FACTOR1, room[2]),
		.q = take_number(rsa, OSSL_PKEY_PARAM_RSA_FACTOR2, room[3]),
		.dp = take_number(rsa, OSSL_PKEY_PARAM_RSA_EXPONENT1, room[4]),
		.dq = take_number(rsa, OSSL_PKEY_PARAM_RSA_EXPONENT2, room[5]),
		.qinv = take_number(rsa, OSSL_PKEY_PARAM_RSA_COEFFICIENT1, room[6]),
	};
	int status = eccp_key_new_rsa(converted, &numbers);

	eccp_wipe(room, sizeof(room));
	return status;
}
