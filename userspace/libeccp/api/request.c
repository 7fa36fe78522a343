/* SPDX-License-Identifier: BSD-2-Clause */
#include "request.h"

#include <stdlib.h>

#include "algorithms/values.h"
#include "process/sized.h"
#include "process/wipe.h"

struct eccp_request *eccp_request_new(void)
{
	return calloc(1, sizeof(struct eccp_request));
}

void request_clear(struct eccp_request *request)
{
	job_end(&request->task.job);
	request->state = REQUEST_EMPTY;
}

void eccp_request_free(struct eccp_request *request)
{
	if (request)
		request_clear(request);
	free(request);
}

static bool may_prepare(const struct eccp_request *request)
{
	return request && request->state != REQUEST_SUBMITTED;
}

/* Ends every preparation, whose `status` it returns. */
static int conclude(struct eccp_request *request, int status, struct placement placement)
{
	request->task.placement = placement;
	request->permitted_cards = placement.cards;
	request->state = REQUEST_PREPARED;
	if (status != ECCP_OK)
		request_clear(request);
	return status;
}

int request_prepare(struct eccp_request *request, uint8_t op, const struct eccp_key *key,
		    const struct eccp_bytes *inputs, size_t count)
{
	if (!may_prepare(request))
		return ECCP_ERR_INVALID;
	request_clear(request);
	if (!key || (!inputs && count))
		return ECCP_ERR_INVALID;

	struct job *job = &request->task.job;
	int status = job_prepare(job, op, key, inputs, count);

	if (key->has_private)
		wipe_scratch();
	return conclude(request, status,
			status == ECCP_OK ? key_placement(key, &job->operation) : key->placement);
}

int request_prepare_blank(struct eccp_request *request, uint8_t op, const struct algorithm *algorithm,
			  size_t data_length, struct placement placement)
{
	int status = operation_start(&request->task.job.operation, op, algorithm, data_length);

	return conclude(request, status, placement);
}

int request_prepare_query(struct eccp_request *request, uint8_t op, size_t request_size,
			  size_t completion_size)
{
	int status = operation_start_query(&request->task.job.operation, op, request_size, completion_size);

	return conclude(request, status, PLACEMENT_ANYWHERE);
}

int eccp_prepare(struct eccp_request *request, enum eccp_op op, const struct eccp_key *key,
		 const struct eccp_bytes *inputs, size_t count)
{
	return request_prepare(request, (uint8_t)op, eccp_op_name(op) ? key : NULL, inputs, count);
}

int eccp_request_make_deterministic(struct eccp_request *request, enum eccp_hash hash)
{
	if (!request || request->state != REQUEST_PREPARED)
		return ECCP_ERR_INVALID;

	int status = job_make_deterministic(&request->task.job, hash);

	if (status != ECCP_OK)
		request_clear(request);
	return status;
}

static int bind_to_card(struct placement *placement, size_t card)
{
	if (card >= eccp_card_count())
		return ECCP_ERR_NO_CARD;
	placement->cards = UINT32_C(1) << card;
	placement->software = placement->skips_cards = false;
	return ECCP_OK;
}

int eccp_key_set_card(struct eccp_key *key, size_t card)
{
	return key ? bind_to_card(&key->placement, card) : ECCP_ERR_INVALID;
}

int eccp_request_set_card(struct eccp_request *request, size_t card)
{
	if (!request || request->state != REQUEST_PREPARED)
		return ECCP_ERR_INVALID;
	if (card < eccp_card_count() && !(request->permitted_cards >> card & 1))
		return ECCP_ERR_INVALID;
	return bind_to_card(&request->task.placement, card);
}

void eccp_request_set_context(struct eccp_request *request, void *context)
{
	request->context = context;
}

void *eccp_request_context(const struct eccp_request *request)
{
	return request->context;
}

int eccp_request_status(const struct eccp_request *request)
{
	if (!request || request->state == REQUEST_EMPTY)
		return ECCP_ERR_INVALID;
	return request->state == REQUEST_REAPED ? request->task.status : ECCP_ERR_PENDING;
}

int eccp_request_result(const struct eccp_request *request, uint8_t *result, size_t *result_size)
{
	int status = eccp_request_status(request);

	if (status != ECCP_OK)
		return status;

	const struct job *job = &request->task.job;

	status = check_room(result, result_size, job_result_size(job));
	if (status == ECCP_OK)
		job_encode_result(job, result);
	if (values_result_is_secret(&job->operation))
		wipe_scratch();
	return status;
}

int eccp_request_private_key(const struct eccp_request *request, uint8_t *private_key,
			     size_t *private_key_size)
{
	int status = eccp_request_status(request);

	if (status != ECCP_OK)
		return status;

	const struct job *job = &request->task.job;
	const struct algorithm *algorithm = job->operation.algorithm;

	if (!job->generates_key)
		return ECCP_ERR_INVALID;
	status = check_room(private_key, private_key_size, algorithm->curve->order_bytes);
	if (status == ECCP_OK)
		algorithm->family->encode_number(private_key, job->generated_key, *private_key_size);
	wipe_scratch();
	return status;
}
