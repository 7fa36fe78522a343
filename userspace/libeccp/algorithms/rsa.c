/* SPDX-License-Identifier: BSD-2-Clause */
/* RSA: big-endian blocks, and jobs that share their key's context for software. */
#include <stdlib.h>

#include "families.h"
#include "job.h"
#include "rsa_software.h"
#include "scalar.h"
#include "values.h"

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
