/* SPDX-License-Identifier: BSD-2-Clause */
/* An RSA key from its numbers, as a key file has them. */
#include "process/big_endian.h"
#include "rsa_key.h"
#include "scalar.h"

static bool is_public_exponent(struct eccp_bytes e)
{
	e = without_leading_zeros(e);
	return e.size <= sizeof(uint64_t) && load_big_endian(e.data, e.size) == ECCP_RSA_PUBLIC_EXPONENT;
}

static int join_numbers(uint8_t *private_key, size_t half, const struct eccp_rsa_numbers *numbers)
{
	const struct eccp_bytes parts[RSA_NUMBERS] = { numbers->p, numbers->q, numbers->dp, numbers->dq,
						       numbers->qinv };

	for (size_t i = 0; i < RSA_NUMBERS; i++) {
		if (!parts[i].data && parts[i].size)
			return ECCP_ERR_INVALID;
		if (!copy_at_width(private_key + i * half, half, parts[i].data, parts[i].size))
			return i <= RSA_Q ? ECCP_ERR_RSA_SHAPE : ECCP_ERR_BAD_KEY;
	}
	return ECCP_OK;
}

int eccp_key_new_rsa(struct eccp_key **key, const struct eccp_rsa_numbers *numbers)
{
	if (!key)
		return ECCP_ERR_INVALID;
	*key = NULL;
	if (!numbers || !numbers->n.data || !numbers->e.data)
		return ECCP_ERR_INVALID;

	const struct algorithm *algorithm = rsa_size_of(numbers->n);
	uint8_t private_key[RSA_MAX_KEY_BYTES];

	if (!algorithm || !is_public_exponent(numbers->e))
		return ECCP_ERR_RSA_SHAPE;

	int status = join_numbers(private_key, algorithm->modulus_bytes / 2, numbers);

	if (status == ECCP_OK)
		status = eccp_key_new(key, algorithm->id, private_key, rsa_key_bytes(algorithm),
				      numbers->n.data, numbers->n.size);
	eccp_wipe(private_key, sizeof(private_key));
	return status;
}
