/* SPDX-License-Identifier: BSD-2-Clause */
#include "rsa.h"

#include <stdlib.h>
#include <string.h>

#include "catalogue.h"
#include "families.h"
#include "job.h"
#include "process/big_endian.h"
#include "rsa_software.h"
#include "scalar.h"
#include "values.h"

#define TOP_BIT 0x80

/* ---- Keys ---- */

/* Only for public numbers. */
static struct eccp_bytes without_leading_zeros(struct eccp_bytes number)
{
	while (number.size && !*number.data)
		number = (struct eccp_bytes){ number.data + 1, number.size - 1 };
	return number;
}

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

/* ---- Jobs ---- */

int rsa_load_input(uint8_t *operand, const struct eccp_key *key, struct eccp_bytes input)
{
	size_t size = key->algorithm->modulus_bytes;

	if (input.size != size)
		return ECCP_ERR_RSA_INPUT;
	memcpy(operand, input.data, size);
	return is_below(operand, key->rsa->modulus, size) ? ECCP_OK : ECCP_ERR_RSA_INPUT;
}

struct rsa_job {
	struct procedure procedure;
	struct rsa_context *context;
};

static int run_in_software(struct procedure *procedure, struct operation *operation,
			   uint8_t *signature __attribute__((unused)))
{
	return rsa_software_private(((struct rsa_job *)procedure)->context, operation);
}

static void free_job(struct procedure *procedure)
{
	rsa_context_release(((struct rsa_job *)procedure)->context);
	free(procedure);
}

static int prepare(struct job *job, uint8_t op, const struct eccp_key *key,
		   const struct eccp_bytes *inputs, size_t count)
{
	static const struct procedure_methods methods = { .fall_back = run_in_software, .free = free_job };
	int status = values_load(&job->operation, op, key, inputs, count);

	if (status != ECCP_OK)
		return status;

	struct rsa_job *state = malloc(sizeof(*state));

	if (!state)
		return ECCP_ERR_NO_MEMORY;
	*state = (struct rsa_job){ { &methods }, rsa_context_hold(key->rsa->context) };
	job->procedure = &state->procedure;
	return ECCP_OK;
}

const struct family FAMILY_RSA = {
	.id = ECCP_FAMILY_RSA,
	.encode_number = copy_number,
	.prepare = prepare,
};
