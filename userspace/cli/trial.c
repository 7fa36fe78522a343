/* SPDX-License-Identifier: BSD-2-Clause */
#include "trial.h"

#include <stdlib.h>
#include <string.h>

#include <openssl/ec.h>
#include <openssl/rand.h>

#include "failure.h"
#include "progress.h"

#define RATE_ROUNDS 4
#define ROUND_SECONDS 0.05
#define REAP_MILLISECONDS 500

static EVP_PKEY *random_key(enum eccp_curve curve)
{
	const char *name = eccp_curve_openssl_name(curve);
	EVP_PKEY *key = is_ec(curve) ? EVP_EC_gen(name) : EVP_PKEY_Q_keygen(NULL, NULL, name);

	must(key);
	return key;
}

static EVP_PKEY *peer_of(const struct trial *trial)
{
	return key_to_openssl(
		&(struct key){ .curve = trial->key.curve, .public_key = trial->peer_point });
}

/* A context that is ready to do `op` with the trial's keys. */
static EVP_PKEY_CTX *openssl_context(const struct trial *trial, enum eccp_op op)
{
	EVP_PKEY *key = key_to_openssl(&trial->key);
	EVP_PKEY *peer = op == ECCP_OP_ECDH ? peer_of(trial) : NULL;
	EVP_PKEY_CTX *context = must_have(EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL));

	switch (op) {
	case ECCP_OP_SIGN:
		must(EVP_PKEY_sign_init(context) > 0);
		break;
	case ECCP_OP_VERIFY:
		must(EVP_PKEY_verify_init(context) > 0);
		break;
	case ECCP_OP_KEYGEN:
		must(EVP_PKEY_keygen_init(context) > 0);
		break;
	case ECCP_OP_ECDH:
		must(EVP_PKEY_derive_init(context) > 0 &&
		     EVP_PKEY_derive_set_peer_ex(context, peer, 0) > 0);
		break;
	}
	EVP_PKEY_free(peer);
	EVP_PKEY_free(key);
	return context;
}

/* `value` is the DER signature to write or to verify, or the secret. False if not verified. */
static bool openssl_step(EVP_PKEY_CTX *context, enum eccp_op op, const struct value *digest,
			 struct value *value)
{
	EVP_PKEY *generated = NULL;

	switch (op) {
	case ECCP_OP_SIGN:
		must(EVP_PKEY_sign(context, value->bytes, value_room(value), digest->bytes,
				   digest->size) > 0);
		break;
	case ECCP_OP_VERIFY:
		return EVP_PKEY_verify(context, value->bytes, value->size, digest->bytes,
				       digest->size) == 1;
	case ECCP_OP_KEYGEN:
		must(EVP_PKEY_keygen(context, &generated) > 0);
		EVP_PKEY_free(generated);
		break;
	case ECCP_OP_ECDH:
		must(EVP_PKEY_derive(context, value->bytes, value_room(value)) > 0);
		break;
	}
	return true;
}

static bool openssl_do(const struct trial *trial, enum eccp_op op, struct value *value)
{
	EVP_PKEY_CTX *context = openssl_context(trial, op);
	bool succeeded = openssl_step(context, op, &trial->digest, value);

	EVP_PKEY_CTX_free(context);
	return succeeded;
}

static bool openssl_verifies(const struct trial *trial, const struct value *signature)
{
	struct value der;

	signature_to_der(signature, &der);
	return openssl_do(trial, ECCP_OP_VERIFY, &der);
}

static void draw_key(struct key *key, enum eccp_curve curve)
{
	EVP_PKEY *drawn = random_key(curve);

	key->curve = curve;
	must(key_take_private(key, drawn) && key_take_public(key, drawn));
	EVP_PKEY_free(drawn);
}

void trial_draw(struct trial *trial, enum eccp_curve curve, enum eccp_op op, bool spoiled)
{
	*trial = (struct trial){ .op = op, .spoiled = spoiled, .status = ECCP_ERR_PENDING };
	draw_key(&trial->key, curve);
	trial->digest.size = eccp_private_key_size(curve);
	must(RAND_bytes(trial->digest.bytes, (int)trial->digest.size) > 0);
	if (op == ECCP_OP_VERIFY) {
		struct value der;

		openssl_do(trial, ECCP_OP_SIGN, &der);
		must(signature_from_der(curve, &der, &trial->signature));
		trial->digest.bytes[0] ^= spoiled;
	} else if (op == ECCP_OP_ECDH) {
		struct key peer;

		draw_key(&peer, curve);
		trial->peer_point = peer.public_key;
		trial->peer_point.bytes[peer.public_key.size - 1] ^= spoiled;
		if (spoiled && !is_ec(curve)) /* every string is a point, but 0 has a small order */
			memset(trial->peer_point.bytes, 0, trial->peer_point.size);
	}
}

static int prepare_request(struct eccp_request *request, const struct trial *trial)
{
	enum eccp_curve curve = trial->key.curve;
	const struct value *scalar = &trial->key.private_key;
	const struct value *point = &trial->key.public_key;
	const struct value *digest = &trial->digest;

	switch (trial->op) {
	case ECCP_OP_SIGN:
		return eccp_prepare_sign(request, curve, scalar->bytes, scalar->size, digest->bytes,
					 digest->size);
	case ECCP_OP_VERIFY:
		return eccp_prepare_verify(request, curve, point->bytes, point->size, digest->bytes,
					   digest->size, trial->signature.bytes,
					   trial->signature.size);
	case ECCP_OP_KEYGEN:
		return eccp_prepare_public_key(request, curve, scalar->bytes, scalar->size);
	case ECCP_OP_ECDH:
		return eccp_prepare_ecdh(request, curve, scalar->bytes, scalar->size,
					 trial->peer_point.bytes, trial->peer_point.size);
	}
	return ECCP_ERR_INVALID;
}

static struct eccp_request *request_for(const struct card *card, struct trial *trial)
{
	struct eccp_request *request = must_have(eccp_request_new());

	must_succeed(prepare_request(request, trial));
	must_succeed(eccp_request_set_card(request, card->number));
	eccp_request_set_context(request, trial);
	return request;
}

static void take_answer(struct eccp_request *request)
{
	struct trial *trial = eccp_request_context(request);
	struct value *result = &trial->result;

	trial->status = eccp_request_result(request, result->bytes, value_room(result));
	eccp_request_free(request);
	if (trial->status == ECCP_ERR_NO_CARD || trial->status == ECCP_ERR_CARD_GONE)
		must_succeed(trial->status);
}

void trials_run(const struct card *card, struct trial *trials, size_t count, const char *activity)
{
	trials_run_at_depth(card, card->description.depth, trials, count, activity);
}

void trials_run_at_depth(const struct card *card, size_t depth, struct trial *trials, size_t count,
			 const char *activity)
{
	struct eccp_request **batch = must_have(calloc(depth, sizeof(struct eccp_request *)));
	struct eccp_queue *queue = must_have(eccp_queue_new());
	size_t sent = 0;
	size_t answered = 0;

	progress_begin(activity, count, "answered");
	while (answered < count) {
		size_t fresh = 0;

		while (sent < count && sent - answered < depth)
			batch[fresh++] = request_for(card, &trials[sent++]);
		must_succeed(eccp_submit(queue, batch, fresh));

		int reaped = eccp_reap(queue, batch, depth, REAP_MILLISECONDS);

		must_succeed(reaped < 0 ? reaped : ECCP_OK);
		for (int i = 0; i < reaped; i++, answered++)
			take_answer(batch[i]);
		progress_update(answered);
	}
	progress_end();
	eccp_queue_free(queue);
	free(batch);
}

static bool result_is(const struct trial *trial, const struct value *expected)
{
	return trial->status == ECCP_OK && trial->result.size == expected->size &&
	       memcmp(trial->result.bytes, expected->bytes, expected->size) == 0;
}

bool trial_is_right(const struct trial *trial)
{
	struct value secret;

	switch (trial->op) {
	case ECCP_OP_SIGN:
		return trial->status == ECCP_OK && openssl_verifies(trial, &trial->result);
	case ECCP_OP_VERIFY:
		if (openssl_verifies(trial, &trial->signature))
			return trial->status == ECCP_OK;
		return trial->status == ECCP_ERR_BAD_SIGNATURE;
	case ECCP_OP_KEYGEN:
		return result_is(trial, &trial->key.public_key);
	case ECCP_OP_ECDH:
		if (trial->spoiled)
			return trial->status == ECCP_ERR_BAD_POINT;
		return openssl_do(trial, ECCP_OP_ECDH, &secret) && result_is(trial, &secret);
	}
	return false;
}

static double round_rate(EVP_PKEY_CTX *context, const struct trial *trial, struct value *value)
{
	const unsigned int steps_between_clock_reads = 16;
	double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
	double elapsed = 0;
	unsigned int steps = 0;

	while (elapsed < ROUND_SECONDS) {
		must(openssl_step(context, trial->op, &trial->digest, value));
		if (++steps % steps_between_clock_reads == 0)
			elapsed = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
	}
	return steps / elapsed;
}

/* The best round, by CPU time, so that other work on the machine does not flatter the card. */
double openssl_rate(enum eccp_curve curve, enum eccp_op op)
{
	struct trial trial;
	struct value value = { 0 };
	double best = 0;

	trial_draw(&trial, curve, op, false);
	if (op == ECCP_OP_VERIFY)
		signature_to_der(&trial.signature, &value);

	EVP_PKEY_CTX *context = openssl_context(&trial, op);

	for (int round = 0; round < RATE_ROUNDS; round++) {
		double rate = round_rate(context, &trial, &value);

		best = rate > best ? rate : best;
	}
	EVP_PKEY_CTX_free(context);
	return best;
}
