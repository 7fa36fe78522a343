/* SPDX-License-Identifier: BSD-2-Clause */
#include "values.h"

#include <endian.h>
#include <string.h>

#include "scalar.h"

struct loader {
	struct operation *operation;
	const struct eccp_key *key;
	const struct eccp_bytes *inputs;
	size_t inputs_left;
};

static int load_point(const struct operation *operation, const struct point *point)
{
	size_t size = operation->algorithm->curve->field_bytes;

	memcpy(operation_operand(operation, ECCP_OPERAND_X), point->x, size);
	memcpy(operation_operand(operation, ECCP_OPERAND_Y), point->y, size);
	return ECCP_OK;
}

static int load_peer_key(const struct operation *operation, struct eccp_bytes input)
{
	const struct algorithm *algorithm = operation->algorithm;
	struct point point;
	int status = algorithm->family->decode_public_key(algorithm->curve, &point, input);

	return status == ECCP_OK ? load_point(operation, &point) : status;
}

static int load_signature(const struct operation *operation, size_t half, struct eccp_bytes input)
{
	if (!input.data || input.size != 2 * half)
		return ECCP_ERR_BAD_SIGNATURE;
	memcpy(operation_operand(operation, ECCP_OPERAND_R), input.data, half);
	memcpy(operation_operand(operation, ECCP_OPERAND_S), input.data + half, half);
	return ECCP_OK;
}

static int load_rsa_block(uint8_t *value, size_t size, const struct eccp_key *key,
			  struct eccp_bytes input)
{
	if (!key->rsa || !input.data || input.size != size)
		return ECCP_ERR_RSA_INPUT;
	memcpy(value, input.data, size);
	return is_below(value, key->rsa->modulus, size) ? ECCP_OK : ECCP_ERR_RSA_INPUT;
}

static int load_input(struct loader *loader, const struct eccp_field *field, uint8_t *value)
{
	if (!loader->inputs_left)
		return ECCP_ERR_INVALID;
	loader->inputs_left--;

	struct eccp_bytes input = *loader->inputs++;

	if (!input.data && input.size)
		return ECCP_ERR_INVALID;
	switch (field->id) {
	case ECCP_OPERAND_X:
		return load_peer_key(loader->operation, input);
	case ECCP_OPERAND_R:
		return load_signature(loader->operation, field->value_bytes, input);
	case ECCP_OPERAND_INPUT:
		return load_rsa_block(value, field->value_bytes, loader->key, input);
	case ECCP_OPERAND_DIGEST:
		scalar_from_bits(loader->operation->algorithm->curve, value, input.data, input.size);
		return ECCP_OK;
	default:
		if (field->rule != ECCP_SIZE_VARIABLE && input.size != field->value_bytes)
			return ECCP_ERR_INVALID;
		if (input.size)
			memcpy(value, input.data, input.size);
		return ECCP_OK;
	}
}

static int load_private_key(const struct eccp_key *key, uint8_t *value, const uint8_t *secret,
			    const struct eccp_field *field)
{
	if (!key->has_private)
		return ECCP_ERR_INVALID;
	memcpy(value, secret, field->value_bytes);
	return ECCP_OK;
}

static int load_field(struct loader *loader, const struct eccp_field *field)
{
	const struct operation *operation = loader->operation;
	const struct eccp_key *key = loader->key;
	uint8_t *value = operation_operand(operation, field->id);

	switch (field->id) {
	case ECCP_OPERAND_KEY:
		return load_private_key(key, value, key->rsa ? key->rsa->private_key : key->scalar, field);
	case ECCP_OPERAND_SEED:
		return load_private_key(key, value, key->eddsa->seed, field);
	case ECCP_OPERAND_MODULUS:
		if (!key->rsa)
			return ECCP_ERR_INVALID;
		memcpy(value, key->rsa->modulus, field->value_bytes);
		return ECCP_OK;
	case ECCP_OPERAND_LABEL:
		blob_to_operands(key, operation);
		return ECCP_OK;
	case ECCP_OPERAND_X:
		/* Beside a private key, a point is the peer's. */
		if (operation_operand(operation, key->is_wrapped ? ECCP_OPERAND_LABEL : ECCP_OPERAND_KEY))
			return load_input(loader, field, value);
		return key->has_public ? load_point(operation, &key->point) : ECCP_ERR_INVALID;
	case ECCP_OPERAND_Y: /* it comes with x */
	case ECCP_OPERAND_S: /* with r */
	case ECCP_OPERAND_SIV: /* with the label */
	case ECCP_OPERAND_ENCRYPTED_KEY:
	case ECCP_OPERAND_NONCE: /* with each attempt */
	case ECCP_OPERAND_BLIND:
	case ECCP_OPERAND_FRESH:
	case ECCP_OPERAND_ENTROPY:
		return ECCP_OK;
	default:
		return load_input(loader, field, value);
	}
}

int values_load(struct operation *operation, uint8_t op, const struct eccp_key *key,
		const struct eccp_bytes *inputs, size_t count)
{
	struct loader loader = { operation, key, inputs, count };
	const struct algorithm *algorithm = key->algorithm;
	const struct eccp_format *format = eccp_format_of(op, algorithm ? (uint16_t)algorithm->id : 0);
	bool has_data = format && format->operands.variable && count;
	int status = operation_start(operation, op, algorithm, has_data ? inputs[count - 1].size : 0);

	for (size_t i = 0; format && status == ECCP_OK && i < format->operands.count; i++)
		status = load_field(&loader, &format->operands.fields[i]);
	return status == ECCP_OK && loader.inputs_left ? ECCP_ERR_INVALID : status;
}

bool values_result_is_secret(const struct operation *operation)
{
	const struct eccp_layout *results = &operation->format->results;

	for (size_t i = 0; i < results->count; i++)
		if (results->fields[i].secret)
			return true;
	return false;
}

static bool is_point(const struct operation *operation)
{
	return operation_result(operation, ECCP_OPERAND_Y) || operation_result(operation, ECCP_OPERAND_POINT);
}

static size_t size_of(const struct operation *operation, const struct eccp_field *field)
{
	if (field->rule != ECCP_SIZE_VARIABLE)
		return field->value_bytes;

	size_t room = operation->completion_size - field->offset;
	size_t size = le16toh(operation->completion->data_length);

	return size < room ? size : room;
}

size_t values_result_size(const struct operation *operation)
{
	const struct eccp_layout *results = &operation->format->results;
	size_t size = 0;

	if (is_point(operation))
		return operation->algorithm->family->public_key_size(operation->algorithm->curve);
	for (size_t i = 0; i < results->count; i++)
		size += size_of(operation, &results->fields[i]);
	return size;
}

void values_encode_result(const struct operation *operation, uint8_t *result)
{
	const struct algorithm *algorithm = operation->algorithm;
	const struct eccp_layout *results = &operation->format->results;
	struct point point;

	if (operation_get_point(operation, &point)) {
		algorithm->family->encode_public_key(algorithm->curve, result, point.x, point.y);
		return;
	}
	for (size_t i = 0; i < results->count; i++) {
		const struct eccp_field *field = &results->fields[i];
		const uint8_t *value = operation_result(operation, field->id);
		size_t size = size_of(operation, field);

		if (field->rule == ECCP_SIZE_VARIABLE)
			memcpy(result, value, size);
		else
			algorithm->family->encode_number(result, value, size);
		result += size;
	}
}
