/* SPDX-License-Identifier: BSD-2-Clause */
#include "rsa_key.h"

#include <stdlib.h>
#include <string.h>

#include "catalogue.h"
#include "key.h"
#include "rsa_software.h"
#include "scalar.h"

#define TOP_BIT 0x80

const struct algorithm *rsa_size_of(struct eccp_bytes modulus)
{
	const struct algorithm *algorithm;

	modulus = without_leading_zeros(modulus);
	if (!modulus.size || !(*modulus.data & TOP_BIT))
		return NULL;
	for (size_t i = 0; (algorithm = algorithm_find(eccp_algorithm_at(i))); i++)
		if (algorithm->modulus_bytes == modulus.size)
			return algorithm;
	return NULL;
}

static int parse_private_key(struct rsa_key *rsa, const struct algorithm *algorithm,
			     struct eccp_bytes private_key)
{
	size_t half = algorithm->modulus_bytes / 2;

	if (private_key.size != rsa_key_bytes(algorithm))
		return ECCP_ERR_BAD_KEY;
	memcpy(rsa->private_key, private_key.data, private_key.size);
	if (!(rsa->private_key[RSA_P * half] & rsa->private_key[RSA_Q * half] & TOP_BIT))
		return ECCP_ERR_RSA_SHAPE;

	int status = rsa_context_new(&rsa->context, algorithm, rsa->private_key, rsa->modulus);

	return status == ECCP_OK && !(*rsa->modulus & TOP_BIT) ? ECCP_ERR_RSA_SHAPE : status;
}

int rsa_parse(struct eccp_key *key, struct eccp_bytes private_key, struct eccp_bytes modulus)
{
	size_t size = key->algorithm->modulus_bytes;

	if (modulus.data && rsa_size_of(modulus) != key->algorithm)
		return ECCP_ERR_RSA_SHAPE;
	key->rsa = calloc(1, sizeof(*key->rsa));
	if (!key->rsa)
		return ECCP_ERR_NO_MEMORY;
	modulus = modulus.data ? without_leading_zeros(modulus) : modulus;
	if (!private_key.data) {
		if (modulus.data)
			memcpy(key->rsa->modulus, modulus.data, size);
		return ECCP_OK;
	}

	int status = parse_private_key(key->rsa, key->algorithm, private_key);

	key->has_public = true;
	if (status == ECCP_OK && modulus.data && memcmp(modulus.data, key->rsa->modulus, size) != 0)
		return ECCP_ERR_BAD_KEY;
	return status;
}

void rsa_key_free(struct rsa_key *rsa)
{
	if (!rsa)
		return;
	rsa_context_close(rsa->context);
	explicit_bzero(rsa, sizeof(*rsa));
	free(rsa);
}
