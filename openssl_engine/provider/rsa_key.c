/* SPDX-License-Identifier: BSD-2-Clause */
/* RSA keys' numbers, between OpenSSL and libeccp. */
#include <openssl/err.h>
#include <openssl/rsa.h>

#include "byte_order.h"
#include "thin_key.h"

enum { N, E, P, Q, DP, DQ, QINV, NUMBERS };

static const char *const names[NUMBERS] = {
	[N] = OSSL_PKEY_PARAM_RSA_N,
	[E] = OSSL_PKEY_PARAM_RSA_E,
	[P] = OSSL_PKEY_PARAM_RSA_FACTOR1,
	[Q] = OSSL_PKEY_PARAM_RSA_FACTOR2,
	[DP] = OSSL_PKEY_PARAM_RSA_EXPONENT1,
	[DQ] = OSSL_PKEY_PARAM_RSA_EXPONENT2,
	[QINV] = OSSL_PKEY_PARAM_RSA_COEFFICIENT1,
};

/* False if a number is missing or too wide, which is no error: the key is then OpenSSL's. */
static bool read_numbers(void *stock_key, uint8_t numbers[NUMBERS][ECCP_MAX_RSA_SIZE])
{
	OSSL_PARAM request[NUMBERS + 1] = { [NUMBERS] = OSSL_PARAM_END };

	for (size_t i = 0; i < NUMBERS; i++)
		request[i] = OSSL_PARAM_construct_BN(names[i], numbers[i], ECCP_MAX_RSA_SIZE);
	ERR_set_mark();

	bool done = stock.rsa.keymgmt_get_params(stock_key, request);

	ERR_pop_to_mark();
	for (size_t i = 0; i < NUMBERS; i++) {
		done = done && OSSL_PARAM_modified(&request[i]);
		convert_byte_order(numbers[i], ECCP_MAX_RSA_SIZE);
	}
	return done;
}

static struct eccp_key *parse(void *stock_key)
{
	if (!eccp_plain_rsa_on_card() ||
	    !stock.rsa.keymgmt_has(stock_key, OSSL_KEYMGMT_SELECT_PRIVATE_KEY))
		return NULL;

	uint8_t numbers[NUMBERS][ECCP_MAX_RSA_SIZE] = { 0 };
	struct eccp_key *key = NULL;

#define NUMBER(index) { numbers[index], ECCP_MAX_RSA_SIZE }
	if (read_numbers(stock_key, numbers))
		eccp_key_new_rsa(&key, &(struct eccp_rsa_numbers){ NUMBER(N), NUMBER(E), NUMBER(P),
								   NUMBER(Q), NUMBER(DP), NUMBER(DQ),
								   NUMBER(QINV) });
	eccp_wipe(numbers, sizeof(numbers));
	return key;
}

static bool import_public_half(const struct key_type *type, void *stock_key,
			       const struct eccp_key *wrapped)
{
	uint8_t modulus[ECCP_MAX_RSA_SIZE];
	size_t size = sizeof(modulus);
	unsigned long exponent = RSA_F4;

	if (eccp_key_public(wrapped, modulus, &size) != ECCP_OK)
		return false;
	convert_byte_order(modulus, size);

	const OSSL_PARAM half[] = {
		OSSL_PARAM_BN(names[N], modulus, size),
		OSSL_PARAM_ulong(names[E], &exponent),
		OSSL_PARAM_END,
	};

	return stock.rsa.keymgmt_import(stock_key, OSSL_KEYMGMT_SELECT_PUBLIC_KEY, half);
}

const struct key_type rsa_type = {
	.name = "RSA",
	.stock = &stock.rsa,
	.parse = parse,
	.import_public_half = import_public_half,
};
