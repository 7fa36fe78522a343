/* SPDX-License-Identifier: BSD-2-Clause */
#include "kdf_cost.h"

#include <openssl/evp.h>

#define TOO_COSTLY (MAX_KDF_ITERATIONS + 1)

#define PARAMETERS(type, algorithm) \
	((type *)ASN1_TYPE_unpack_sequence(ASN1_ITEM_rptr(type), (algorithm)->parameter))

static uint64_t count_of(const ASN1_INTEGER *number)
{
	uint64_t count = 0;

	return ASN1_INTEGER_get_uint64(&count, number) && count < TOO_COSTLY ? count : TOO_COSTLY;
}

static uint64_t scrypt_cost(const X509_ALGOR *function)
{
	SCRYPT_PARAMS *parameters = PARAMETERS(SCRYPT_PARAMS, function);

	if (!parameters)
		return 0;

	uint64_t n = count_of(parameters->costParameter);
	uint64_t r = count_of(parameters->blockSize);
	uint64_t p = count_of(parameters->parallelizationParameter);

	SCRYPT_PARAMS_free(parameters);
	if (n * r >= TOO_COSTLY || n * r * p >= TOO_COSTLY)
		return TOO_COSTLY;
	/* With no room for a key, this only checks the parameters against the limit on memory. */
	return EVP_PBE_scrypt(NULL, 0, NULL, 0, n, r, p, 0, NULL, 0) ? n * r * p : TOO_COSTLY;
}

static uint64_t pbkdf2_cost(const X509_ALGOR *function)
{
	PBKDF2PARAM *parameters = PARAMETERS(PBKDF2PARAM, function);
	uint64_t cost = parameters ? count_of(parameters->iter) : 0;

	PBKDF2PARAM_free(parameters);
	return cost;
}

/* By the parameters' shape: PBES2 and PBMAC1 name a function; older schemes have a count. */
uint64_t kdf_cost(const X509_ALGOR *scheme)
{
	PBE2PARAM *pbes2 = PARAMETERS(PBE2PARAM, scheme);
	PBEPARAM *pbes1 = PARAMETERS(PBEPARAM, scheme);
	uint64_t cost = 0;

	if (OBJ_obj2nid(scheme->algorithm) == NID_id_pbkdf2)
		cost = pbkdf2_cost(scheme);
	else if (pbes2 && OBJ_obj2nid(pbes2->keyfunc->algorithm) == NID_id_scrypt)
		cost = scrypt_cost(pbes2->keyfunc);
	else if (pbes2)
		cost = pbkdf2_cost(pbes2->keyfunc);
	else if (pbes1)
		cost = count_of(pbes1->iter);
	PBE2PARAM_free(pbes2);
	PBEPARAM_free(pbes1);
	return cost;
}

uint64_t kdf_cost_of_mac(const PKCS12 *store)
{
	const X509_ALGOR *scheme = NULL;
	const ASN1_INTEGER *iterations = NULL;

	PKCS12_get0_mac(NULL, &scheme, NULL, &iterations, store);
	return (iterations ? count_of(iterations) : 0) + (scheme ? kdf_cost(scheme) : 0);
}
