/* SPDX-License-Identifier: BSD-2-Clause */
#include "job.h"

#include <stdlib.h>
#include <string.h>

#include "rfc6979.h"

int job_make_deterministic(struct job *job, enum eccp_hash hash)
{
	if (!rfc6979_knows(hash))
		return ECCP_ERR_INVALID;
	job->deterministic = calloc(1, sizeof(*job->deterministic));
	if (!job->deterministic)
		return ECCP_ERR_NO_MEMORY;
	return deterministic_start(job->deterministic, &job->operation, hash);
}

int job_begin(struct job *job)
{
	const struct algorithm *algorithm = job->operation.algorithm;

	if (!job->generates_key)
		return ECCP_OK;
	if (!algorithm->family->draw_private_key(algorithm->curve, job->generated_key))
		return ECCP_ERR_NO_RANDOMNESS;
	memcpy(operation_operand(&job->operation, ECCP_OPERAND_KEY), job->generated_key,
	       algorithm->curve->order_bytes);
	return ECCP_OK;
}

struct operation *job_next(struct job *job)
{
	return job->deterministic ? deterministic_next(job->deterministic, &job->operation) :
				    &job->operation;
}

int job_advance(struct job *job, int status)
{
	return job->deterministic ? deterministic_advance(job->deterministic, &job->operation, status) :
				    status;
}

int job_fall_back(struct job *job)
{
	struct operation *operation = &job->operation;

	return job->deterministic ? deterministic_fall_back(job->deterministic, operation) :
				    operation->algorithm->family->fall_back(operation);
}

void job_wipe_inputs(struct job *job)
{
	operation_wipe_operands(&job->operation);
	if (job->deterministic)
		operation_end(&job->deterministic->confirmation);
	free(job->deterministic);
	job->deterministic = NULL;
}

void job_end(struct job *job)
{
	job_wipe_inputs(job);
	operation_end(&job->operation);
	explicit_bzero(job->generated_key, sizeof(job->generated_key));
	job->generates_key = false;
}
