/* SPDX-License-Identifier: BSD-2-Clause */
#include "job.h"

#include <string.h>

#include "deterministic.h"
#include "rfc6979.h"
#include "values.h"

static int answer_with_public_key(struct job *job, const struct eccp_key *key)
{
	struct operation *operation = &job->operation;
	int status = operation_start(operation, ECCP_RECORD_OP_KEYGEN, key->algorithm, 0);

	if (status == ECCP_OK) {
		operation_set_point(operation, &key->point);
		job->is_answered = true;
	}
	return status;
}

static int prepare_use(struct job *job, uint8_t op, unsigned int use, const struct eccp_key *key,
		       const struct eccp_bytes *inputs, size_t count)
{
	int status = values_load(&job->operation, op, key, inputs, count);

	if (status == ECCP_ERR_TOO_LONG)
		return ECCP_ERR_MESSAGE_TOO_LONG;
	return status == ECCP_OK && !(blob_uses(&key->blob) & use) ? ECCP_ERR_WRONG_USE : status;
}

int job_prepare(struct job *job, uint8_t op, const struct eccp_key *key,
		const struct eccp_bytes *inputs, size_t count)
{
	if (key->is_wrapped && op == ECCP_RECORD_OP_SIGN)
		return prepare_use(job, ECCP_RECORD_OP_SIGN_WRAPPED, ECCP_USE_SIGN, key, inputs, count);
	if (key->is_wrapped && op == ECCP_RECORD_OP_ECDH)
		return prepare_use(job, ECCP_RECORD_OP_ECDH_WRAPPED, ECCP_USE_DERIVE, key, inputs, count);
	if (key->is_wrapped && op == ECCP_RECORD_OP_KEYGEN)
		return count ? ECCP_ERR_INVALID : answer_with_public_key(job, key);
	if (eccp_op_name(op) && key->algorithm->family->prepare)
		return key->algorithm->family->prepare(job, op, key, inputs, count);
	return values_load(&job->operation, op, key, inputs, count);
}

int job_make_deterministic(struct job *job, enum eccp_hash hash)
{
	const struct eccp_format *format = job->operation.format;

	if (!format || format->counts_as != ECCP_RECORD_OP_SIGN)
		return ECCP_ERR_INVALID;
	if (format->family != ECCP_FAMILY_WEIERSTRASS) /* it has no other way to sign */
		return ECCP_OK;
	if (format->needs_key_unit)
		return ECCP_ERR_DETERMINISTIC;
	if (job->procedure || !rfc6979_knows(hash))
		return ECCP_ERR_INVALID;
	return deterministic_start(&job->procedure, &job->operation, hash);
}

static const struct procedure_methods *methods_of(const struct job *job)
{
	static const struct procedure_methods none;

	return job->procedure ? job->procedure->methods : &none;
}

int job_begin(struct job *job)
{
	const struct algorithm *algorithm = job->operation.algorithm;

	if (!job->generates_key)
		return ECCP_OK;
	if (!algorithm->family->draw_private_key(algorithm->curve, job->generated_key))
		return ECCP_ERR_NO_RANDOMNESS;
	if (methods_of(job)->take_key)
		methods_of(job)->take_key(job->procedure, &job->operation, job->generated_key);
	else
		memcpy(operation_operand(&job->operation, ECCP_OPERAND_KEY), job->generated_key,
		       algorithm->curve->order_bytes);
	return ECCP_OK;
}

struct operation *job_next(struct job *job)
{
	return methods_of(job)->next ? methods_of(job)->next(job->procedure, &job->operation) :
				       &job->operation;
}

int job_advance(struct job *job, int status)
{
	return methods_of(job)->advance ? methods_of(job)->advance(job->procedure, &job->operation, status) :
					  status;
}

bool job_needs_conclusion(const struct job *job)
{
	return methods_of(job)->conclude != NULL;
}

int job_conclude(struct job *job)
{
	job->has_signature = true;
	return methods_of(job)->conclude(job->procedure, &job->operation, job->signature);
}

int job_fall_back(struct job *job)
{
	struct operation *operation = &job->operation;

	if (!job->procedure)
		return operation->algorithm->family->fall_back(operation);
	job->has_signature = job_needs_conclusion(job);
	return methods_of(job)->fall_back(job->procedure, operation, job->signature);
}

size_t job_result_size(const struct job *job)
{
	return job->has_signature ? sizeof(job->signature) : values_result_size(&job->operation);
}

void job_encode_result(const struct job *job, uint8_t *result)
{
	if (job->has_signature)
		memcpy(result, job->signature, sizeof(job->signature));
	else
		values_encode_result(&job->operation, result);
}

void job_wipe_inputs(struct job *job)
{
	operation_wipe_operands(&job->operation);
	if (job->procedure)
		job->procedure->methods->free(job->procedure);
	job->procedure = NULL;
}

void job_end(struct job *job)
{
	_Static_assert(sizeof(job->generated_key) >= sizeof(job->signature), "one wipe covers both");
	job_wipe_inputs(job);
	operation_end(&job->operation);
	explicit_bzero(job->generated_key, sizeof(job->generated_key));
	job->generates_key = job->is_answered = job->has_signature = false;
}
