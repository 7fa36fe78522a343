/* SPDX-License-Identifier: BSD-2-Clause */
#include <string.h>

#include "failure.h"
#include "op_test.h"

static void ecdh_draw(struct test_case *test)
{
	struct value *point = &test->inputs[ECDH_PEER_KEY];
	struct key peer = draw_key(test->key.curve);

	test->input_count = 1;
	test->peer_private_key = peer.private_key;
	*point = peer.public_key;
	point->bytes[point->size - 1] ^= test->invalid;
	/* On X25519 every string is a point, but 0 has small order. */
	if (test->invalid && family_of(peer.curve) == FAMILY_X25519)
		memset(point->bytes, 0, point->size);
}

/* OpenSSL takes the peer's side, which needs no more of our key than a wrapped one shows. */
static bool ecdh_passed(const struct test_case *test)
{
	struct test_case mirrored = {
		.op = ECCP_OP_ECDH,
		.key.curve = test->key.curve,
		.key.private_key = test->peer_private_key,
		.key.public_key = test->inputs[ECDH_PEER_KEY],
		.inputs[ECDH_PEER_KEY] = test->key.public_key,
	};
	struct value secret;

	if (test->invalid)
		return test->status == ECCP_ERR_BAD_POINT;
	return openssl_answer(&mirrored, &secret) && result_is(test, &secret);
}

static void ecdh_start(struct reference *reference)
{
	const struct test_case *test = reference->test;
	struct key key = { .curve = test->key.curve, .public_key = test->inputs[ECDH_PEER_KEY] };
	EVP_PKEY *peer = key_to_openssl(&key);

	must(EVP_PKEY_derive_init(reference->context) > 0 &&
	     EVP_PKEY_derive_set_peer_ex(reference->context, peer, 0) > 0);
	EVP_PKEY_free(peer);
}

static bool ecdh_run(struct reference *reference)
{
	struct value *secret = &reference->value;

	return EVP_PKEY_derive(reference->context, secret->bytes, value_room(secret)) > 0;
}

const struct op_test ecdh_test = {
	.draw_inputs = ecdh_draw,
	.passed = ecdh_passed,
	.openssl_start = ecdh_start,
	.openssl_run = ecdh_run,
};
