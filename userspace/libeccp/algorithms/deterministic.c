/* SPDX-License-Identifier: BSD-2-Clause */
#include "deterministic.h"

#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>

#include "rfc6979.h"
#include "scalar.h"

enum step { STEP_SIGNATURE, STEP_NONCE_POINT, STEP_PUBLIC_KEY, STEP_VERIFICATION };

struct deterministic {
	struct procedure procedure;
	enum eccp_hash hash;
	enum step step;
	unsigned int unsuitable_nonces; /* those that made r or s zero */
	struct operation confirmation;
};

static struct deterministic *state_of(struct procedure *procedure)
{
	return (struct deterministic *)procedure;
}

/* Each use derives it again, so that no one fault reaches two of them. */
static int derive_nonce(const struct deterministic *state, const struct operation *signing,
			uint8_t *nonce)
{
	return rfc6979_nonce(nonce, signing, state->hash, state->unsuitable_nonces);
}

static int set_nonce(const struct deterministic *state, struct operation *signing)
{
	signing->has_fixed_nonce = true;
	return derive_nonce(state, signing, operation_operand(signing, ECCP_OPERAND_NONCE));
}

static struct operation *next(struct procedure *procedure, struct operation *signing)
{
	struct deterministic *state = state_of(procedure);

	return state->step == STEP_SIGNATURE ? signing : &state->confirmation;
}

/* Neither record is too long for the operation's own storage, so this cannot fail. */
static uint8_t *start_multiplication(struct deterministic *state, const struct operation *signing)
{
	operation_start(&state->confirmation, ECCP_OP_KEYGEN, signing->algorithm, 0);
	return operation_operand(&state->confirmation, ECCP_OPERAND_KEY);
}

static bool nonce_point_matches(const struct deterministic *state, const struct operation *signing)
{
	const struct curve *curve = signing->algorithm->curve;
	uint8_t r[MAX_NUMBER_BYTES];

	scalar_reduce(curve, r, operation_result(&state->confirmation, ECCP_OPERAND_X));
	return memcmp(r, operation_result(signing, ECCP_OPERAND_R), curve->order_bytes) == 0;
}

static void start_verification(struct operation *check, const struct operation *signing)
{
	const struct curve *curve = signing->algorithm->curve;
	struct point key;

	operation_get_point(check, &key);
	operation_start(check, ECCP_OP_VERIFY, signing->algorithm, 0);
	memcpy(operation_operand(check, ECCP_OPERAND_X), key.x, curve->field_bytes);
	memcpy(operation_operand(check, ECCP_OPERAND_Y), key.y, curve->field_bytes);
	memcpy(operation_operand(check, ECCP_OPERAND_R), operation_result(signing, ECCP_OPERAND_R),
	       curve->order_bytes);
	memcpy(operation_operand(check, ECCP_OPERAND_S), operation_result(signing, ECCP_OPERAND_S),
	       curve->order_bytes);
	memcpy(operation_operand(check, ECCP_OPERAND_DIGEST),
	       operation_operand(signing, ECCP_OPERAND_DIGEST), curve->order_bytes);
}

static int advance(struct procedure *procedure, struct operation *signing, int status)
{
	struct deterministic *state = state_of(procedure);
	bool blames_operands = status == ECCP_ERR_BAD_SIGNATURE || status == ECCP_ERR_BAD_POINT ||
			       status == ECCP_ERR_BAD_KEY;

	if (state->step == STEP_SIGNATURE && status == ECCP_ERR_BAD_RANDOM) {
		state->unsuitable_nonces++;
		if (set_nonce(state, signing) != ECCP_OK)
			return ECCP_ERR_SOFTWARE;
	}
	/* Only the signature itself can show a mistake of the caller's. */
	if (state->step != STEP_SIGNATURE && blames_operands)
		return ECCP_ERR_FAULT;
	if (status != ECCP_OK)
		return status;
	switch (state->step) {
	case STEP_SIGNATURE:
		if (derive_nonce(state, signing, start_multiplication(state, signing)) != ECCP_OK)
			return ECCP_ERR_SOFTWARE;
		break;
	case STEP_NONCE_POINT:
		if (!nonce_point_matches(state, signing))
			return ECCP_ERR_FAULT;
		memcpy(start_multiplication(state, signing), operation_operand(signing, ECCP_OPERAND_KEY),
		       signing->algorithm->curve->order_bytes);
		break;
	case STEP_PUBLIC_KEY:
		start_verification(&state->confirmation, signing);
		break;
	case STEP_VERIFICATION:
		return ECCP_OK;
	}
	state->step++;
	return ECCP_ERR_PENDING;
}

static int sign_in_software(enum eccp_hash hash, struct operation *signing)
{
	const struct deterministic from_the_start = { .hash = hash };
	int status = set_nonce(&from_the_start, signing);

	return status == ECCP_OK ? signing->algorithm->family->fall_back(signing) : status;
}

/* Signs twice, and gives ECCP_OK if the two agree. */
static int fall_back(struct procedure *procedure, struct operation *signing,
		     uint8_t *signature __attribute__((unused)))
{
	const struct deterministic *state = state_of(procedure);
	uint8_t first[ECCP_MAX_FIXED_BYTES];
	int status = sign_in_software(state->hash, signing);

	memcpy(first, signing->completion, signing->completion_size);
	if (status == ECCP_OK)
		status = sign_in_software(state->hash, signing);
	if (status == ECCP_OK && CRYPTO_memcmp(first, signing->completion, signing->completion_size))
		status = ECCP_ERR_SOFTWARE;
	explicit_bzero(first, sizeof(first));
	return status;
}

static void free_state(struct procedure *procedure)
{
	operation_end(&state_of(procedure)->confirmation);
	free(procedure);
}

int deterministic_start(struct procedure **procedure, struct operation *signing, enum eccp_hash hash)
{
	static const struct procedure_methods methods = {
		.next = next,
		.advance = advance,
		.fall_back = fall_back,
		.free = free_state,
	};
	struct deterministic *state = calloc(1, sizeof(*state));

	if (!state)
		return ECCP_ERR_NO_MEMORY;
	state->procedure.methods = &methods;
	state->hash = hash;
	*procedure = &state->procedure;
	return set_nonce(state, signing);
}
