/* SPDX-License-Identifier: BSD-2-Clause */
#include "request.h"

#include <stdlib.h>
#include <string.h>

#include "hmac.h"
#include "scalar.h"
#include "wipe.h"

struct eccp_request *eccp_request_new(void)
{
	return calloc(1, sizeof(struct eccp_request));
}

void request_wipe(struct eccp_request *request)
{
	explicit_bzero(&request->values, sizeof(request->values));
	explicit_bzero(&request->record, sizeof(request->record));
}

void request_wipe_inputs(struct eccp_request *request)
{
	if (request->status != ECCP_OK) {
		request_wipe(request);
		return;
	}
	if (request->task != TASK_GENERATE_KEY)
		explicit_bzero(request->values.private_key, sizeof(request->values.private_key));
	if (request->task != TASK_QUERY)
		explicit_bzero(&request->record, sizeof(request->record));
}

void eccp_request_free(struct eccp_request *request)
{
	if (request)
		request_wipe(request);
	free(request);
}

static int begin(struct eccp_request *request, enum task task, uint8_t op, enum eccp_curve curve)
{
	if (!request || request->state == REQUEST_SUBMITTED)
		return ECCP_ERR_INVALID;
	request_wipe(request);
	request->state = REQUEST_EMPTY;
	request->task = task;
	request->op = op;
	request->curve = curve_find(curve);
	request->status = ECCP_ERR_PENDING;
	request->eligible_cards = UINT32_MAX;
	request->bound = false;
	request->redraws = 0;
	request->trip = TRIP_PUBLIC_KEY;
	if (task == TASK_QUERY)
		return ECCP_OK;
	if (!request->curve)
		return ECCP_ERR_UNKNOWN_CURVE;
	return eccp_curve_has_op(curve, task == TASK_SIGN_DETERMINISTIC ? ECCP_OP_SIGN : op) ?
		       ECCP_OK :
		       ECCP_ERR_UNSUPPORTED;
}

static int conclude(struct eccp_request *request, int status)
{
	if (status == ECCP_OK)
		request->state = REQUEST_PREPARED;
	else if (request && request->state == REQUEST_EMPTY)
		request_wipe(request);
	wipe_scratch();
	return status;
}

static int take_private_key(struct eccp_request *request, const uint8_t *key, size_t size)
{
	if (!key)
		return ECCP_ERR_INVALID;
	if (request->curve->montgomery && size != request->curve->order_bytes)
		return ECCP_ERR_BAD_KEY;
	if (!scalar_from_number(request->curve, request->values.private_key, key, size))
		return ECCP_ERR_BAD_KEY;
	return ECCP_OK;
}

static int take_public_key(struct eccp_request *request, const uint8_t *key, size_t size)
{
	if (size != eccp_public_key_size(request->curve->id))
		return ECCP_ERR_POINT_FORMAT;
	if (!key)
		return ECCP_ERR_INVALID;
	if (!request->curve->montgomery && key[0] != UNCOMPRESSED_POINT)
		return ECCP_ERR_POINT_FORMAT;
	memcpy(request->values.public_key, key, size);
	return ECCP_OK;
}

static int take_digest(struct eccp_request *request, const uint8_t *digest, size_t size)
{
	if (!digest && size)
		return ECCP_ERR_INVALID;
	scalar_from_bits(request->curve, request->values.digest, digest, size);
	return ECCP_OK;
}

static int take_signature(struct eccp_request *request, const uint8_t *signature, size_t size)
{
	if (size != eccp_signature_size(request->curve->id))
		return ECCP_ERR_BAD_SIGNATURE;
	if (!signature)
		return ECCP_ERR_INVALID;
	memcpy(request->values.signature, signature, size);
	return ECCP_OK;
}

static int take_hash(struct eccp_request *request, enum eccp_hash hash)
{
	request->hash = hash;
	return hmac_size(hash) ? ECCP_OK : ECCP_ERR_INVALID;
}

int eccp_prepare_sign(struct eccp_request *request, enum eccp_curve curve,
		      const uint8_t *private_key, size_t private_key_size, const uint8_t *digest,
		      size_t digest_size)
{
	int status = begin(request, TASK_SIGN, ECCP_OP_SIGN, curve);

	if (status == ECCP_OK)
		status = take_private_key(request, private_key, private_key_size);
	if (status == ECCP_OK)
		status = take_digest(request, digest, digest_size);
	return conclude(request, status);
}

int eccp_prepare_sign_deterministic(struct eccp_request *request, enum eccp_curve curve,
				    enum eccp_hash hash, const uint8_t *private_key,
				    size_t private_key_size, const uint8_t *digest,
				    size_t digest_size)
{
	int status = begin(request, TASK_SIGN_DETERMINISTIC, ECCP_OP_KEYGEN, curve);

	if (status == ECCP_OK)
		status = take_hash(request, hash);
	if (status == ECCP_OK)
		status = take_private_key(request, private_key, private_key_size);
	if (status == ECCP_OK)
		status = take_digest(request, digest, digest_size);
	return conclude(request, status);
}

int eccp_prepare_verify(struct eccp_request *request, enum eccp_curve curve,
			const uint8_t *public_key, size_t public_key_size, const uint8_t *digest,
			size_t digest_size, const uint8_t *signature, size_t signature_size)
{
	int status = begin(request, TASK_VERIFY, ECCP_OP_VERIFY, curve);

	if (status == ECCP_OK)
		status = take_public_key(request, public_key, public_key_size);
	if (status == ECCP_OK)
		status = take_digest(request, digest, digest_size);
	if (status == ECCP_OK)
		status = take_signature(request, signature, signature_size);
	return conclude(request, status);
}

int eccp_prepare_public_key(struct eccp_request *request, enum eccp_curve curve,
			    const uint8_t *private_key, size_t private_key_size)
{
	int status = begin(request, TASK_PUBLIC_KEY, ECCP_OP_KEYGEN, curve);

	if (status == ECCP_OK)
		status = take_private_key(request, private_key, private_key_size);
	return conclude(request, status);
}

int eccp_prepare_generate_key(struct eccp_request *request, enum eccp_curve curve)
{
	return conclude(request, begin(request, TASK_GENERATE_KEY, ECCP_OP_KEYGEN, curve));
}

int eccp_prepare_ecdh(struct eccp_request *request, enum eccp_curve curve,
		      const uint8_t *private_key, size_t private_key_size, const uint8_t *peer_key,
		      size_t peer_key_size)
{
	int status = begin(request, TASK_ECDH, ECCP_OP_ECDH, curve);

	if (status == ECCP_OK)
		status = take_private_key(request, private_key, private_key_size);
	if (status == ECCP_OK)
		status = take_public_key(request, peer_key, peer_key_size);
	return conclude(request, status);
}

int request_prepare_query(struct eccp_request *request, enum eccp_channel_op op, size_t card)
{
	conclude(request, begin(request, TASK_QUERY, (uint8_t)op, ECCP_CURVE_NONE));
	return eccp_request_set_card(request, card);
}

int eccp_request_set_card(struct eccp_request *request, size_t card)
{
	if (!request || request->state != REQUEST_PREPARED)
		return ECCP_ERR_INVALID;
	if (card >= eccp_card_count())
		return ECCP_ERR_NO_CARD;
	request->eligible_cards = UINT32_C(1) << card;
	request->bound = true;
	return ECCP_OK;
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
	return request->state == REQUEST_REAPED ? request->status : ECCP_ERR_PENDING;
}

static int copy_out(uint8_t *buffer, size_t *capacity, const uint8_t *value, size_t size)
{
	if (!capacity)
		return ECCP_ERR_INVALID;

	bool fits = buffer && *capacity >= size;

	*capacity = size;
	if (!fits)
		return ECCP_ERR_BUFFER;
	memcpy(buffer, value, size);
	wipe_scratch();
	return ECCP_OK;
}

int eccp_request_result(const struct eccp_request *request, uint8_t *result, size_t *result_size)
{
	int status = eccp_request_status(request);

	if (status != ECCP_OK)
		return status;

	const struct values *values = &request->values;
	enum eccp_curve curve = request->curve->id;

	switch (request->task) {
	case TASK_SIGN:
	case TASK_SIGN_DETERMINISTIC:
		return copy_out(result, result_size, values->signature, eccp_signature_size(curve));
	case TASK_PUBLIC_KEY:
	case TASK_GENERATE_KEY:
		return copy_out(result, result_size, values->public_key,
				eccp_public_key_size(curve));
	case TASK_ECDH:
		return copy_out(result, result_size, values->secret, eccp_secret_size(curve));
	default:
		return copy_out(result, result_size, values->secret, 0);
	}
}

int eccp_request_private_key(const struct eccp_request *request, uint8_t *private_key,
			     size_t *private_key_size)
{
	int status = eccp_request_status(request);

	if (status != ECCP_OK)
		return status;
	if (request->task != TASK_GENERATE_KEY)
		return ECCP_ERR_INVALID;
	return copy_out(private_key, private_key_size, request->values.private_key,
			request->curve->order_bytes);
}
