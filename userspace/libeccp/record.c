/* SPDX-License-Identifier: BSD-2-Clause */
#include "record.h"

#include <endian.h>
#include <string.h>
#include <unistd.h>

#include "nonce.h"
#include "scalar.h"

static size_t round_up(size_t size, size_t unit)
{
	return (size + unit - 1) / unit * unit;
}

static size_t operand_offset(const struct curve *curve, size_t index)
{
	return ECCP_HEADER_BYTES + index * round_up(curve->field_bytes, ECCP_CHUNK_BYTES);
}

/* The last `size` bytes of an operand, which is padded on the left. */
static uint8_t *operand(struct eccp_request *request, size_t index, size_t size)
{
	return request->record.bytes + operand_offset(request->curve, index + 1) - size;
}

/* The card's numbers are big-endian on every curve. */
static void copy_number(const struct curve *curve, uint8_t *to, const uint8_t *from, size_t size)
{
	if (!curve->montgomery) {
		memcpy(to, from, size);
		return;
	}
	for (size_t i = 0; i < size; i++)
		to[i] = from[size - 1 - i];
}

static void put_scalar(struct eccp_request *request, size_t index, const uint8_t *scalar)
{
	size_t size = request->curve->order_bytes;

	copy_number(request->curve, operand(request, index, size), scalar, size);
}

static void put_point(struct eccp_request *request, size_t x_index, size_t y_index)
{
	const struct curve *curve = request->curve;
	const uint8_t *point = request->values.public_key;
	size_t size = curve->field_bytes;

	if (curve->montgomery) {
		copy_number(curve, operand(request, x_index, size), point, size);
		return;
	}
	memcpy(operand(request, x_index, size), point + 1, size);
	memcpy(operand(request, y_index, size), point + 1 + size, size);
}

/* Returns where the record's operands end, since the blinding value comes last. */
static size_t put_blind(struct eccp_request *request, size_t index, const uint8_t *blind)
{
	size_t offset = operand_offset(request->curve, index);

	memcpy(request->record.bytes + offset, blind, ECCP_CHUNK_BYTES);
	return offset + ECCP_CHUNK_BYTES;
}

/* One system call fills this. Nothing is kept for later, so a fork has nothing to repeat. */
struct randomness {
	uint8_t blind[ECCP_CHUNK_BYTES];
	uint8_t nonce_entropy[NONCE_ENTROPY_BYTES];
};

static size_t encode_sign(struct eccp_request *request, const struct randomness *fresh)
{
	const struct curve *curve = request->curve;
	const struct values *values = &request->values;
	uint8_t *nonce = operand(request, ECCP_SIGN_IN_NONCE, curve->order_bytes);

	if (request->task == TASK_SIGN_DETERMINISTIC)
		nonce_deterministic(curve, nonce, values->private_key, values->digest,
				    request->hash, request->redraws);
	else
		nonce_hedged(curve, nonce, values->private_key, values->digest,
			     fresh->nonce_entropy);
	put_scalar(request, ECCP_SIGN_IN_KEY, values->private_key);
	put_scalar(request, ECCP_SIGN_IN_DIGEST, values->digest);
	return put_blind(request, ECCP_SIGN_IN_BLIND, fresh->blind);
}

static size_t encode_verify(struct eccp_request *request)
{
	const struct values *values = &request->values;

	put_point(request, ECCP_VERIFY_IN_X, ECCP_VERIFY_IN_Y);
	put_scalar(request, ECCP_VERIFY_IN_R, values->signature);
	put_scalar(request, ECCP_VERIFY_IN_S, values->signature + request->curve->order_bytes);
	put_scalar(request, ECCP_VERIFY_IN_DIGEST, values->digest);
	return operand_offset(request->curve, ECCP_VERIFY_IN_COUNT);
}

static size_t encode_keygen(struct eccp_request *request, const struct randomness *fresh)
{
	const struct curve *curve = request->curve;
	const struct values *values = &request->values;

	if (request->trip == TRIP_NONCE_POINT)
		nonce_deterministic(curve, operand(request, ECCP_KEYGEN_IN_KEY, curve->order_bytes),
				    values->private_key, values->digest, request->hash,
				    request->unsuitable_nonces);
	else
		put_scalar(request, ECCP_KEYGEN_IN_KEY, values->private_key);
	return put_blind(request, ECCP_KEYGEN_IN_BLIND, fresh->blind);
}

static size_t encode_ecdh(struct eccp_request *request, const struct randomness *fresh)
{
	put_scalar(request, ECCP_ECDH_IN_KEY, request->values.private_key);
	put_point(request, ECCP_ECDH_IN_X, ECCP_ECDH_IN_Y);
	return put_blind(request, ECCP_ECDH_IN_BLIND, fresh->blind);
}

/* Returns the bytes used. */
static size_t encode_operands(struct eccp_request *request, const struct randomness *fresh)
{
	switch (request->op) {
	case ECCP_OP_SIGN:
		return encode_sign(request, fresh);
	case ECCP_OP_VERIFY:
		return encode_verify(request);
	case ECCP_OP_KEYGEN:
		return encode_keygen(request, fresh);
	case ECCP_OP_ECDH:
		return encode_ecdh(request, fresh);
	default:
		return ECCP_HEADER_BYTES;
	}
}

/* By rejection, so it is uniform. Only a generator that is stuck uses up the tries. */
static bool draw_private_key(const struct curve *curve, uint8_t *key)
{
	for (int tries = 0; tries < 128; tries++) {
		if (getentropy(key, curve->order_bytes) != 0)
			return false;
		if (curve->montgomery)
			return true;
		scalar_from_bits(curve, key, key, curve->order_bytes);
		if (scalar_in_range(curve, key))
			return true;
	}
	return false;
}

int record_draw_key(struct eccp_request *request)
{
	if (request->task != TASK_GENERATE_KEY ||
	    draw_private_key(request->curve, request->values.private_key))
		return ECCP_OK;
	return ECCP_ERR_NO_RANDOMNESS;
}

static uint16_t curve_id(const struct eccp_request *request)
{
	return request->curve ? (uint16_t)request->curve->id : 0;
}

int record_encode(struct eccp_request *request)
{
	struct eccp_header *header = &request->record.header;
	bool has_secret = request->task != TASK_QUERY && request->op != ECCP_OP_VERIFY;
	struct randomness fresh = { 0 };

	if (record_draw_key(request) != ECCP_OK)
		return ECCP_ERR_NO_RANDOMNESS;
	if (has_secret && getentropy(&fresh, sizeof(fresh)) != 0)
		return ECCP_ERR_NO_RANDOMNESS;

	memset(&request->record, 0, sizeof(request->record));
	header->version = ECCP_CONTRACT_VERSION;
	header->op = request->op;
	header->curve = htole16(curve_id(request));
	header->length =
		htole16((uint16_t)round_up(encode_operands(request, &fresh), ECCP_RECORD_ALIGN));
	explicit_bzero(&fresh, sizeof(fresh));
	return ECCP_OK;
}

/* Copies the first `count` operands, `size` bytes of each, end to end. */
static int take_results(struct eccp_request *request, uint8_t *results, size_t count, size_t size)
{
	if (le16toh(request->record.header.length) < operand_offset(request->curve, count))
		return ECCP_ERR_PROTOCOL;
	for (size_t i = 0; i < count; i++)
		copy_number(request->curve, results + i * size, operand(request, i, size), size);
	return ECCP_OK;
}

static int has_length(const struct eccp_request *request, size_t length)
{
	return le16toh(request->record.header.length) >= length ? ECCP_OK : ECCP_ERR_PROTOCOL;
}

static int check_nonce_point(struct eccp_request *request)
{
	size_t size = request->curve->order_bytes;
	uint8_t x[MAX_NUMBER_BYTES];
	uint8_t r[MAX_NUMBER_BYTES];
	int status = take_results(request, x, 1, size);

	if (status != ECCP_OK)
		return status;
	scalar_reduce(request->curve, r, x);
	return memcmp(r, request->values.signature, size) == 0 ? ECCP_OK : ECCP_ERR_FAULT;
}

int record_decode(struct eccp_request *request)
{
	const struct curve *curve = request->curve;
	struct values *values = &request->values;

	switch (request->op) {
	case ECCP_OP_SIGN:
		return take_results(request, values->signature, ECCP_SIGN_OUT_COUNT,
				    curve->order_bytes);
	case ECCP_OP_KEYGEN:
		if (request->trip == TRIP_NONCE_POINT)
			return check_nonce_point(request);
		if (curve->montgomery)
			return take_results(request, values->public_key, 1, curve->field_bytes);
		values->public_key[0] = UNCOMPRESSED_POINT;
		return take_results(request, values->public_key + 1, ECCP_KEYGEN_OUT_COUNT,
				    curve->field_bytes);
	case ECCP_OP_ECDH:
		return take_results(request, values->secret, ECCP_ECDH_OUT_COUNT,
				    curve->field_bytes);
	case ECCP_CHANNEL_OP_DESCRIBE:
		return has_length(request, sizeof(request->record.description));
	case ECCP_CHANNEL_OP_COUNTERS:
		return has_length(request, sizeof(request->record.counters));
	default:
		return ECCP_OK;
	}
}

/* Whether the operation can end so. A caller would take any of these for the truth. */
static bool is_possible(uint8_t op, int status)
{
	bool has_key = op == ECCP_OP_SIGN || op == ECCP_OP_KEYGEN || op == ECCP_OP_ECDH;

	switch (status) {
	case ECCP_RECORD_STATUS_BAD_SIGNATURE:
		return op == ECCP_OP_VERIFY;
	case ECCP_RECORD_STATUS_BAD_POINT:
		return op == ECCP_OP_VERIFY || op == ECCP_OP_ECDH;
	case ECCP_RECORD_STATUS_BAD_KEY:
	case ECCP_RECORD_STATUS_BAD_RANDOM:
		return has_key;
	default:
		return true;
	}
}

#define STATUS_CASE(symbol, meaning) case ECCP_RECORD_STATUS_##symbol:

int record_status(const struct eccp_request *request)
{
	const struct eccp_header *completion = &request->record.header;
	int status = le16toh(completion->status);

	if (status == ECCP_CHANNEL_STATUS_ABORTED)
		return ECCP_ERR_CARD_GONE;
	if (completion->version != ECCP_CONTRACT_VERSION || completion->op != request->op ||
	    le16toh(completion->curve) != curve_id(request) || !is_possible(request->op, status))
		return ECCP_ERR_PROTOCOL;
	switch (status) {
	ECCP_FOR_EACH_STATUS(STATUS_CASE)
		return -status;
	default:
		return ECCP_ERR_PROTOCOL;
	}
}
