/* SPDX-License-Identifier: BSD-2-Clause */
/* The calls that have a card make a blob. */
#include <string.h>

#include "algorithms/rsa_software.h"
#include "dispatch/refusals.h"
#include "request.h"

/* Cards may have different wrapping keys, so their load must not choose among them. */
static int run_on_first_able_card(struct eccp_request *request, uint8_t op, const struct eccp_key *key,
				  uint8_t uses)
{
	int refusal = ECCP_OK;

	for (size_t card = 0; card < eccp_card_count(); card++) {
		if (!(key->placement.cards >> card & 1))
			continue;

		int status = request_prepare(request, op, key, &(struct eccp_bytes){ &uses, 1 },
					     op == ECCP_RECORD_OP_REWRAP ? 0 : 1);

		if (status == ECCP_OK)
			status = request_run_on_card(request, card);
		if (!refusal_is_by_one_card(status))
			return status;
		refusal = refusal_most_telling(refusal, status);
	}
	return refusal == ECCP_OK ? ECCP_ERR_NO_CARD : refusal;
}

static bool is_same_blob(const struct eccp_key *a, const struct eccp_key *b)
{
	size_t size = blob_encrypted_key_size(a->algorithm);

	return memcmp(&a->blob, &b->blob, offsetof(struct blob, encrypted_key)) == 0 &&
	       memcmp(blob_encrypted_key(a), blob_encrypted_key(b), size) == 0;
}

/* The card derives a curve's public key as it wraps, but it takes RSA's numbers on trust. */
static int try_rsa_key(const struct eccp_key *wrapped)
{
	size_t size = wrapped->algorithm->modulus_bytes;
	uint8_t block[ECCP_MAX_RSA_SIZE] = { 0 };
	uint8_t result[ECCP_MAX_RSA_SIZE];

	memset(block + 1, 0xec, size - 1); /* below any modulus, and no padding's output */

	int status = eccp_key_sign(wrapped, block, size, result, &size);

	if (status == ECCP_OK)
		status = rsa_software_public(wrapped, result);
	return status == ECCP_OK && memcmp(block, result, size) != 0 ? ECCP_ERR_FAULT : status;
}

/* The blob may be all that is left of a key, so it must be seen to open. */
static int write_checked(uint8_t op, const struct eccp_key *made, uint8_t *blob, size_t *blob_size)
{
	struct eccp_key *opened = NULL;
	int status = eccp_key_blob(made, blob, blob_size);

	if (status == ECCP_OK)
		status = eccp_key_new_wrapped(&opened, blob, *blob_size);
	if (status == ECCP_OK && !is_same_blob(opened, made))
		status = ECCP_ERR_BAD_BLOB;
	if (status == ECCP_OK && made->rsa && op == ECCP_RECORD_OP_WRAP)
		status = try_rsa_key(opened);
	eccp_key_free(opened);
	return status;
}

/* Its public half is the old key's, unless the card gives one. */
static int write_results(uint8_t op, const struct eccp_key *old, const struct operation *operation,
			 unsigned int uses, uint8_t *blob, size_t *blob_size)
{
	struct eccp_key made = { .algorithm = old->algorithm, .has_public = true, .is_wrapped = true };
	struct rsa_key rsa = { 0 };

	if (old->rsa) {
		memcpy(rsa.modulus, old->rsa->modulus, sizeof(rsa.modulus));
		made.rsa = &rsa;
	} else if (!operation_get_point(operation, &made.point)) {
		made.point = old->point;
	}
	if (!blob_from_results(&made, operation, uses))
		return ECCP_ERR_PROTOCOL;
	return write_checked(op, &made, blob, blob_size);
}

static int make_blob(uint8_t op, const struct eccp_key *key, unsigned int uses, uint8_t *blob,
		     size_t *blob_size)
{
	unsigned int possible = blob_possible_uses(key->algorithm);
	struct eccp_request request = { 0 };

	if (!blob_size || uses & ~(ECCP_USE_SIGN | ECCP_USE_DERIVE))
		return ECCP_ERR_INVALID;
	if (uses & ~possible)
		return ECCP_ERR_UNSUPPORTED;
	if (!uses)
		uses = possible;

	int status = run_on_first_able_card(&request, op, key, (uint8_t)uses);

	if (status == ECCP_OK)
		status = write_results(op, key, &request.task.job.operation, uses, blob, blob_size);
	request_clear(&request);
	return status;
}

static int generate_and_wrap(const struct algorithm *size, unsigned int uses, uint8_t *blob,
			     size_t *blob_size)
{
	uint8_t private_key[RSA_MAX_KEY_BYTES];
	int status = rsa_software_generate(size, private_key);

	if (status == ECCP_OK)
		status = eccp_wrap_key(size->id, uses, private_key, rsa_key_bytes(size), blob, blob_size);
	eccp_wipe(private_key, sizeof(private_key));
	return status;
}

int eccp_generate_wrapped_key(enum eccp_curve curve, unsigned int uses, uint8_t *blob, size_t *blob_size)
{
	struct eccp_key *empty = NULL;
	int status = eccp_key_new(&empty, curve, NULL, 0, NULL, 0);

	if (status == ECCP_OK && empty->rsa)
		status = generate_and_wrap(empty->algorithm, uses, blob, blob_size);
	else if (status == ECCP_OK)
		status = make_blob(ECCP_RECORD_OP_GENERATE, empty, uses, blob, blob_size);
	eccp_key_free(empty);
	return status;
}

int eccp_key_wrap(const struct eccp_key *key, unsigned int uses, uint8_t *blob, size_t *blob_size)
{
	if (!key || !key->has_private)
		return ECCP_ERR_INVALID;
	return make_blob(ECCP_RECORD_OP_WRAP, key, uses, blob, blob_size);
}

int eccp_wrap_key(enum eccp_curve curve, unsigned int uses, const uint8_t *private_key,
		  size_t private_key_size, uint8_t *blob, size_t *blob_size)
{
	struct eccp_key *plain = NULL;
	int status = private_key ? eccp_key_new(&plain, curve, private_key, private_key_size, NULL, 0) :
				   ECCP_ERR_INVALID;

	if (status == ECCP_OK)
		status = eccp_key_wrap(plain, uses, blob, blob_size);
	eccp_key_free(plain);
	return status;
}

int eccp_rewrap_key(const uint8_t *blob, size_t blob_size, uint8_t *new_blob, size_t *new_blob_size)
{
	struct eccp_key *old = NULL;
	int status = eccp_key_new_wrapped(&old, blob, blob_size);

	if (status == ECCP_OK)
		status = make_blob(ECCP_RECORD_OP_REWRAP, old, blob_uses(&old->blob), new_blob,
				   new_blob_size);
	eccp_key_free(old);
	return status;
}
