/* SPDX-License-Identifier: BSD-2-Clause */
#include <openssl/rand.h>

#include "failure.h"
#include "op_test.h"

static void sign_draw(struct test_case *test)
{
	struct value *digest = &test->inputs[SIGN_DIGEST];

	test->input_count = 1;
	digest->size = eccp_private_key_size(test->key.curve);
	must(RAND_bytes(digest->bytes, (int)digest->size) > 0);
}

static void sign_start(struct reference *reference)
{
	must(EVP_PKEY_sign_init(reference->context) > 0);
}

static bool sign_run(struct reference *reference)
{
	const struct value *digest = &reference->test->inputs[SIGN_DIGEST];
	struct value *der = &reference->value;

	return EVP_PKEY_sign(reference->context, der->bytes, value_room(der), digest->bytes,
			     digest->size) > 0;
}

static void verify_draw(struct test_case *test)
{
	struct test_case signing = { .op = ECCP_OP_SIGN, .key = test->key };
	struct value der;

	sign_draw(&signing);
	must(openssl_answer(&signing, &der));
	must(signature_from_der(test->key.curve, value_bytes(&der),
				&test->inputs[VERIFY_SIGNATURE]));
	test->input_count = 2;
	test->inputs[VERIFY_DIGEST] = signing.inputs[SIGN_DIGEST];
	test->inputs[VERIFY_DIGEST].bytes[0] ^= test->invalid;
}

static void verify_start(struct reference *reference)
{
	signature_to_der(&reference->test->inputs[VERIFY_SIGNATURE], &reference->value);
	must(EVP_PKEY_verify_init(reference->context) > 0);
}

static bool verify_run(struct reference *reference)
{
	const struct value *digest = &reference->test->inputs[VERIFY_DIGEST];

	return EVP_PKEY_verify(reference->context, reference->value.bytes, reference->value.size,
			       digest->bytes, digest->size) == 1;
}

const struct op_test ecdsa_sign_test = {
	.draw_inputs = sign_draw,
	.passed = signature_is_valid,
	.openssl_start = sign_start,
	.openssl_run = sign_run,
};

const struct op_test ecdsa_verify_test = {
	.draw_inputs = verify_draw,
	.passed = verdict_is_right,
	.openssl_start = verify_start,
	.openssl_run = verify_run,
};
