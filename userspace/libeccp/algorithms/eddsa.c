/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Two signatures with one nonce and different challenges give the key away. Ed25519 repeats its
 * nonce by design, so one flipped bit would do, in the key, the message, a hash or a point.
 */
#include "eddsa.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

/* Unlike EVP, the plain hash functions lock, allocate and load nothing. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/crypto.h>
#include <openssl/sha.h>

#include "eccp_checksum.h"
#include "eddsa_software.h"
#include "job.h"
#include "scalar.h"

struct eddsa {
	struct procedure procedure;
	struct eddsa_key keys[EDDSA_COPIES]; /* the first goes into the request */
	struct eccp_bytes message;
	size_t copy_size;
	uint8_t copy[]; /* of the message, if the caller's will not do */
};

static struct eddsa *state_of(struct procedure *procedure)
{
	return (struct eddsa *)procedure;
}

static void hash(uint8_t digest[SHA512_DIGEST_LENGTH], const uint8_t *head, size_t head_size,
		 struct eccp_bytes message)
{
	SHA512_CTX context;

	SHA512_Init(&context);
	SHA512_Update(&context, head, head_size);
	SHA512_Update(&context, message.data, message.size);
	SHA512_Final(digest, &context);
	explicit_bzero(&context, sizeof(context));
}

void eddsa_expand(struct eddsa_key *key, const uint8_t seed[ED25519_BYTES])
{
	uint8_t digest[SHA512_DIGEST_LENGTH];

	memcpy(key->seed, seed, ED25519_BYTES);
	hash(digest, seed, ED25519_BYTES, (struct eccp_bytes){ NULL, 0 });
	memcpy(key->scalar, digest, ED25519_BYTES);
	memcpy(key->prefix, digest + ED25519_BYTES, ED25519_BYTES);
	key->scalar[0] &= 0xf8;
	key->scalar[ED25519_BYTES - 1] = (key->scalar[ED25519_BYTES - 1] & 0x3f) | 0x40;
	explicit_bzero(digest, sizeof(digest));
}

/* RFC 8032's k. The points are as a record holds them. */
static void hash_challenge(uint8_t k[ED25519_WIDE_BYTES], const uint8_t *r, const uint8_t *public_key,
			   struct eccp_bytes message)
{
	uint8_t points[2 * ED25519_BYTES];

	copy_reversed(points, r, ED25519_BYTES);
	copy_reversed(points + ED25519_BYTES, public_key, ED25519_BYTES);
	hash(k, points, sizeof(points), message);
}

static void hash_nonce(uint8_t nonce[ED25519_WIDE_BYTES], const struct eddsa_key *key,
		       struct eccp_bytes message)
{
	hash(nonce, key->prefix, ED25519_BYTES, message);
}

static void load_key(const struct operation *operation, const struct eddsa_key *key)
{
	copy_reversed(operation_operand(operation, ECCP_OPERAND_KEY) + ED25519_BYTES, key->scalar,
		      ED25519_BYTES);
}

static void free_state(struct procedure *procedure)
{
	struct eddsa *state = state_of(procedure);

	explicit_bzero(state, sizeof(*state) + state->copy_size);
	free(state);
}

/* ---- Public keys ---- */

static void take_seed(struct procedure *procedure, struct operation *operation, const uint8_t *key)
{
	struct eddsa_key *expanded = state_of(procedure)->keys;
	uint8_t seed[ED25519_BYTES];

	operation->algorithm->family->encode_number(seed, key, sizeof(seed));
	eddsa_expand(expanded, seed);
	load_key(operation, expanded);
	explicit_bzero(seed, sizeof(seed));
}

static int derive_in_software(struct procedure *procedure, struct operation *operation,
			      uint8_t *signature __attribute__((unused)))
{
	uint8_t public_key[ED25519_BYTES];
	int status = eddsa_software_public_key(state_of(procedure)->keys->seed, public_key);

	if (status == ECCP_OK)
		copy_reversed(operation_result(operation, ECCP_OPERAND_POINT), public_key, ED25519_BYTES);
	return status;
}

static const struct procedure_methods DERIVING = {
	.take_key = take_seed,
	.fall_back = derive_in_software,
	.free = free_state,
};

/* ---- Signing ---- */

struct response {
	uint8_t nonce[ED25519_WIDE_BYTES], k[ED25519_WIDE_BYTES], key[ED25519_WIDE_BYTES];
	uint8_t s[ED25519_BYTES];
};

static void hash_points(struct response *response, const struct eddsa *state,
			const struct operation *signing)
{
	hash_challenge(response->k, operation_result(signing, ECCP_OPERAND_R),
		       operation_result(signing, ECCP_OPERAND_POINT), state->message);
}

/* From the very numbers that the card has multiplied. */
static void respond_from_request(struct response *response, const struct eddsa *state,
				 const struct operation *signing)
{
	copy_reversed(response->nonce, operation_operand(signing, ECCP_OPERAND_NONCE), ED25519_WIDE_BYTES);
	copy_reversed(response->key, operation_operand(signing, ECCP_OPERAND_KEY), ED25519_WIDE_BYTES);
	hash_points(response, state, signing);
	ed25519_multiply_add(signing->algorithm->curve, response->s, response->nonce, response->k,
			     response->key);
}

/* The nonce comes last, so that both challenges saw the message that both nonces did. */
static void respond_from_second_key(struct response *response, const struct eddsa *state,
				    const struct operation *signing)
{
	memcpy(response->key, state->keys[1].scalar, ED25519_BYTES);
	hash_points(response, state, signing);
	hash_nonce(response->nonce, &state->keys[1], state->message);
	ed25519_multiply_add(signing->algorithm->curve, response->s, response->nonce, response->k,
			     response->key);
}

/* There is one copy of the card's points, so its checksum stands in for a second. */
static bool points_are_intact(const struct operation *signing)
{
	return le16toh(signing->completion->length) == signing->completion_size &&
	       eccp_completion_is_intact(signing->completion, signing->request);
}

static int conclude_signature(struct procedure *procedure, struct operation *signing,
			      uint8_t *signature)
{
	struct response first = { 0 };
	struct response second = { 0 };

	respond_from_request(&first, state_of(procedure), signing);
	respond_from_second_key(&second, state_of(procedure), signing);
	copy_reversed(signature, operation_result(signing, ECCP_OPERAND_R), ED25519_BYTES);
	memcpy(signature + ED25519_BYTES, first.s, ED25519_BYTES);

	bool is_confirmed = CRYPTO_memcmp(signature + ED25519_BYTES, second.s, ED25519_BYTES) == 0 &&
			    points_are_intact(signing);

	explicit_bzero(&first, sizeof(first));
	explicit_bzero(&second, sizeof(second));
	return is_confirmed ? ECCP_OK : ECCP_ERR_FAULT;
}

/* A request may have waited long for a card, with one copy of its message. */
static bool message_is_intact(const struct eddsa *state, const struct operation *signing)
{
	uint8_t nonces[2][ED25519_WIDE_BYTES];

	copy_reversed(nonces[0], operation_operand(signing, ECCP_OPERAND_NONCE), ED25519_WIDE_BYTES);
	hash_nonce(nonces[1], &state->keys[1], state->message);

	bool is_intact = CRYPTO_memcmp(nonces[0], nonces[1], ED25519_WIDE_BYTES) == 0;

	explicit_bzero(nonces, sizeof(nonces));
	return is_intact;
}

/*
 * Deriving a public key costs software as much as signing. So a thread remembers its last one, under
 * a hash of the seed, and apart for each copy of the key.
 */
static _Thread_local struct derived_key {
	uint8_t tag[SHA512_DIGEST_LENGTH];
	uint8_t public_key[ED25519_BYTES];
} last_derived[EDDSA_COPIES];

static int sign_with_copy(const struct eddsa *state, size_t copy, uint8_t *signature)
{
	static const uint8_t label[] = "eccp derived key";
	const uint8_t *seed = state->keys[copy].seed;
	struct derived_key *last = &last_derived[copy];
	uint8_t tag[sizeof(last->tag)];
	int status = ECCP_OK;

	hash(tag, label, sizeof(label), (struct eccp_bytes){ seed, ED25519_BYTES });
	if (CRYPTO_memcmp(tag, last->tag, sizeof(tag)) != 0) {
		memcpy(last->tag, tag, sizeof(tag));
		status = eddsa_software_public_key(seed, last->public_key);
	}
	if (status != ECCP_OK)
		return status;
	return eddsa_software_sign(seed, last->public_key, state->message, signature);
}

static int sign_in_software(struct procedure *procedure, struct operation *signing, uint8_t *signature)
{
	const struct eddsa *state = state_of(procedure);
	uint8_t second[EDDSA_SIGNATURE_BYTES];
	int status = sign_with_copy(state, 0, signature);

	if (status == ECCP_OK)
		status = sign_with_copy(state, 1, second);
	if (status == ECCP_OK &&
	    (CRYPTO_memcmp(signature, second, sizeof(second)) || !message_is_intact(state, signing)))
		status = ECCP_ERR_FAULT;
	if (status != ECCP_OK)
		memset(last_derived, 0, sizeof(last_derived));
	explicit_bzero(second, sizeof(second));
	return status;
}

static const struct procedure_methods SIGNING = {
	.conclude = conclude_signature,
	.fall_back = sign_in_software,
	.free = free_state,
};

/* ---- Verifying ---- */

static int verify_in_software(struct procedure *procedure, struct operation *operation,
			      uint8_t *unused __attribute__((unused)))
{
	uint8_t public_key[ED25519_BYTES];
	uint8_t signature[EDDSA_SIGNATURE_BYTES];

	copy_reversed(public_key, operation_operand(operation, ECCP_OPERAND_POINT), ED25519_BYTES);
	copy_reversed(signature, operation_operand(operation, ECCP_OPERAND_R), ED25519_BYTES);
	copy_reversed(signature + ED25519_BYTES, operation_operand(operation, ECCP_OPERAND_S),
		      ED25519_BYTES);
	return eddsa_software_verify(public_key, state_of(procedure)->message, signature);
}

static const struct procedure_methods VERIFYING = {
	.fall_back = verify_in_software,
	.free = free_state,
};

/* ---- Preparing ---- */

/* NULL without memory. */
static struct eddsa *add_state(struct job *job, const struct procedure_methods *methods,
			       struct eccp_bytes message, bool copies)
{
	size_t copy_size = copies ? message.size : 0;
	struct eddsa *state = copy_size <= PTRDIFF_MAX ? malloc(sizeof(*state) + copy_size) : NULL;

	if (!state)
		return NULL;
	state->procedure.methods = methods;
	state->message = (struct eccp_bytes){ copy_size || !message.size ? state->copy : message.data,
					      message.size };
	state->copy_size = copy_size;
	if (copy_size)
		memcpy(state->copy, message.data, copy_size);
	job->procedure = &state->procedure;
	return state;
}

static int prepare_derivation(struct job *job, const struct eccp_key *key)
{
	struct eddsa *state = add_state(job, &DERIVING, (struct eccp_bytes){ NULL, 0 }, false);

	if (!state)
		return ECCP_ERR_NO_MEMORY;
	state->keys[0] = key->eddsa[0];
	load_key(&job->operation, &state->keys[0]);
	return ECCP_OK;
}

/* Always from a copy: the caller's message might change between the hashes, as a mapped file can. */
static int prepare_signature(struct job *job, const struct eccp_key *key, struct eccp_bytes message)
{
	struct eddsa *state = add_state(job, &SIGNING, message, true);
	uint8_t nonce[ED25519_WIDE_BYTES];

	if (!state)
		return ECCP_ERR_NO_MEMORY;
	memcpy(state->keys, key->eddsa, sizeof(state->keys));
	load_key(&job->operation, &state->keys[0]);
	hash_nonce(nonce, &state->keys[0], state->message);
	copy_reversed(operation_operand(&job->operation, ECCP_OPERAND_NONCE), nonce, sizeof(nonce));
	explicit_bzero(nonce, sizeof(nonce));
	job->operation.has_fixed_nonce = true;
	return ECCP_OK;
}

static int prepare_verification(struct job *job, const struct eccp_key *key,
				struct eccp_bytes signature, struct eccp_bytes message)
{
	const struct operation *operation = &job->operation;
	uint8_t *r = operation_operand(operation, ECCP_OPERAND_R);
	uint8_t k[ED25519_WIDE_BYTES];

	if (signature.size != EDDSA_SIGNATURE_BYTES)
		return ECCP_ERR_BAD_SIGNATURE;
	/* Only software needs the message again. */
	if (key->placement.software && !add_state(job, &VERIFYING, message, !job->inputs_outlive_it))
		return ECCP_ERR_NO_MEMORY;
	memcpy(operation_operand(operation, ECCP_OPERAND_POINT), key->point.x, ED25519_BYTES);
	copy_reversed(r, signature.data, ED25519_BYTES);
	copy_reversed(operation_operand(operation, ECCP_OPERAND_S), signature.data + ED25519_BYTES,
		      ED25519_BYTES);
	hash_challenge(k, r, key->point.x, message);
	copy_reversed(operation_operand(operation, ECCP_OPERAND_DIGEST), k, sizeof(k));
	return ECCP_OK;
}

int eddsa_prepare(struct job *job, uint8_t op, const struct eccp_key *key,
		  const struct eccp_bytes *inputs, size_t count)
{
	int status = operation_start(&job->operation, op, key->algorithm, 0);

	if (status != ECCP_OK)
		return status;
	for (size_t i = 0; i < count; i++)
		if (!inputs[i].data && inputs[i].size)
			return ECCP_ERR_INVALID;
	if (op == ECCP_RECORD_OP_KEYGEN && key->has_private && count == 0)
		return prepare_derivation(job, key);
	if (op == ECCP_RECORD_OP_SIGN && key->has_private && count == 1)
		return prepare_signature(job, key, inputs[0]);
	if (op == ECCP_RECORD_OP_VERIFY && key->has_public && count == 2)
		return prepare_verification(job, key, inputs[0], inputs[1]);
	return ECCP_ERR_INVALID;
}
