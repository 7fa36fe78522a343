/* SPDX-License-Identifier: BSD-2-Clause */
#include "operation.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "entropy.h"
#include "nonce.h"

/* An older driver does not know every query. */
#define QUERY_STATUSES \
	(1U << ECCP_RECORD_STATUS_OK | 1U << ECCP_RECORD_STATUS_UNSUPPORTED | 1U << ECCP_RECORD_STATUS_FORBIDDEN)

static int start(struct operation *operation, uint8_t op, const struct algorithm *algorithm,
		 size_t request_size, size_t completion_size)
{
	size_t size = request_size + completion_size;

	operation_end(operation);

	/* The storage is zero whenever it is not in use. */
	uint8_t *records = size <= sizeof(operation->storage) ? operation->storage : calloc(1, size);

	if (!records)
		return ECCP_ERR_NO_MEMORY;
	operation->op = op;
	operation->algorithm = algorithm;
	operation->format = NULL;
	operation->has_fixed_nonce = false;
	operation->request = (struct eccp_header *)records;
	operation->request_size = request_size;
	operation->completion = (struct eccp_header *)(records + request_size);
	operation->completion_size = completion_size;
	operation->request->version = ECCP_CONTRACT_VERSION;
	operation->request->op = op;
	operation->request->curve = htole16(algorithm ? (uint16_t)algorithm->id : 0);
	operation->request->length = htole16((uint16_t)request_size);
	return ECCP_OK;
}

int operation_start(struct operation *operation, uint8_t op, const struct algorithm *algorithm,
		    size_t data_length)
{
	const struct eccp_format *format = eccp_format_of(op, algorithm ? (uint16_t)algorithm->id : 0);

	if (!format)
		return ECCP_ERR_UNSUPPORTED;
	if (data_length > format->max_data_length)
		return ECCP_ERR_TOO_LONG;

	int status = start(operation, op, algorithm, eccp_layout_length(&format->operands, data_length),
			   eccp_layout_length(&format->results, data_length));

	if (status == ECCP_OK) {
		operation->format = format;
		operation->request->data_length = htole16((uint16_t)data_length);
	}
	return status;
}

int operation_start_query(struct operation *operation, uint8_t op, size_t request_size,
			  size_t completion_size)
{
	return start(operation, op, NULL, request_size, completion_size);
}

static uint8_t *value_of(struct eccp_header *record, const struct eccp_field *field)
{
	return (uint8_t *)record + field->offset + field->size - field->value_bytes;
}

static uint8_t *find(struct eccp_header *record, const struct eccp_layout *layout,
		     enum eccp_operand id)
{
	for (const struct eccp_field *field = layout->fields; field < layout->fields + layout->count;
	     field++)
		if (field->id == id)
			return value_of(record, field);
	return NULL;
}

uint8_t *operation_operand(const struct operation *operation, enum eccp_operand id)
{
	return operation->format ? find(operation->request, &operation->format->operands, id) : NULL;
}

uint8_t *operation_result(const struct operation *operation, enum eccp_operand id)
{
	return operation->format ? find(operation->completion, &operation->format->results, id) : NULL;
}

/* NULL if the results have no point. A shared secret is an x alone. */
static uint8_t *x_of(const struct operation *operation, const uint8_t *y)
{
	return operation_result(operation, y ? ECCP_OPERAND_X : ECCP_OPERAND_POINT);
}

bool operation_get_point(const struct operation *operation, struct point *point)
{
	const uint8_t *y = operation_result(operation, ECCP_OPERAND_Y);
	const uint8_t *x = x_of(operation, y);

	if (x)
		memcpy(point->x, x, operation->algorithm->curve->field_bytes);
	if (y)
		memcpy(point->y, y, operation->algorithm->curve->field_bytes);
	return x != NULL;
}

void operation_set_point(const struct operation *operation, const struct point *point)
{
	uint8_t *y = operation_result(operation, ECCP_OPERAND_Y);

	memcpy(x_of(operation, y), point->x, operation->algorithm->curve->field_bytes);
	if (y)
		memcpy(y, point->y, operation->algorithm->curve->field_bytes);
}

/* The key unit hashes these with its own. Entropy may end up in a key, so no pool serves it. */
static int randomise_for_key_unit(const struct operation *operation)
{
	const struct eccp_layout *operands = &operation->format->operands;
	bool drawn = true;

	for (size_t i = 0; drawn && i < operands->count; i++) {
		const struct eccp_field *field = &operands->fields[i];
		uint8_t *value = value_of(operation->request, field);

		if (field->id == ECCP_OPERAND_FRESH || field->id == ECCP_OPERAND_BLIND)
			drawn = entropy_take(value, field->value_bytes);
		else if (field->id == ECCP_OPERAND_ENTROPY)
			drawn = getentropy(value, field->value_bytes) == 0;
	}
	return drawn ? ECCP_OK : ECCP_ERR_NO_RANDOMNESS;
}

static int randomise_for_processor(const struct operation *operation)
{
	uint8_t *blind = operation_operand(operation, ECCP_OPERAND_BLIND);
	uint8_t *nonce = operation_operand(operation, ECCP_OPERAND_NONCE);
	bool needs_nonce = nonce && !operation->has_fixed_nonce;
	uint8_t fresh[ECCP_CHUNK_BYTES + NONCE_ENTROPY_BYTES];

	if (!blind && !needs_nonce)
		return ECCP_OK;
	if (!entropy_take(fresh, needs_nonce ? sizeof(fresh) : ECCP_CHUNK_BYTES))
		return ECCP_ERR_NO_RANDOMNESS;
	if (blind)
		memcpy(blind, fresh, ECCP_CHUNK_BYTES);
	if (needs_nonce)
		nonce_hedged(operation->algorithm, nonce, operation_operand(operation, ECCP_OPERAND_KEY),
			     operation_operand(operation, ECCP_OPERAND_DIGEST), fresh + ECCP_CHUNK_BYTES);
	explicit_bzero(fresh, sizeof(fresh));
	return ECCP_OK;
}

int operation_randomise(struct operation *operation)
{
	if (operation->format && operation->format->needs_key_unit)
		return randomise_for_key_unit(operation);
	return randomise_for_processor(operation);
}

int operation_status(const struct operation *operation)
{
	const struct eccp_header *completion = operation->completion;
	uint16_t status = le16toh(completion->status);
	uint32_t possible = operation->format ? operation->format->statuses : QUERY_STATUSES;

	if (completion->version != ECCP_CONTRACT_VERSION || status >= 32 || !(possible >> status & 1))
		return ECCP_ERR_PROTOCOL;
	if (status == ECCP_RECORD_STATUS_OK && le16toh(completion->length) < operation->completion_size)
		return ECCP_ERR_PROTOCOL;
	return -status;
}

void operation_wipe_operands(struct operation *operation)
{
	if (operation->request)
		explicit_bzero(operation->request, operation->request_size);
}

void operation_end(struct operation *operation)
{
	if (!operation->request)
		return;
	explicit_bzero(operation->request, operation->request_size + operation->completion_size);
	if ((uint8_t *)operation->request != operation->storage)
		free(operation->request);
	operation->request = operation->completion = NULL;
}
