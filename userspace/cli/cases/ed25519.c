/* SPDX-License-Identifier: BSD-2-Clause */
#include <openssl/rand.h>

#include "failure.h"
#include "op_test.h"

#define MESSAGE_BYTES 130 /* what a TLS 1.3 server signs, with SHA-256 */

static void sign_draw(struct test_case *test)
{
	struct value *message = &test->inputs[SIGN_DIGEST];

	_Static_assert(MESSAGE_BYTES <= sizeof(message->bytes), "a value holds the message");
	test->input_count = 1;
	message->size = MESSAGE_BYTES;
	must(RAND_bytes(message->bytes, MESSAGE_BYTES) > 0);
}

/* Only one signature is right, but it takes the private key to know which. */
static bool sign_passed(const struct test_case *test)
{
	struct value expected;

	if (!test->key.private_key.size)
		return signature_is_valid(test);
	return openssl_answer(test, &expected) && result_is(test, &expected);
}

static void sign_start(struct reference *reference)
{
	reference->message_context = must_have(EVP_MD_CTX_new());
	must(EVP_DigestSignInit(reference->message_context, NULL, NULL, NULL,
				EVP_PKEY_CTX_get0_pkey(reference->context)) > 0);
}

/* With no key, OpenSSL starts again with the one that it has. */
static bool sign_run(struct reference *reference)
{
	const struct value *message = &reference->test->inputs[SIGN_DIGEST];
	struct value *signature = &reference->value;

	return EVP_DigestSignInit(reference->message_context, NULL, NULL, NULL, NULL) > 0 &&
	       EVP_DigestSign(reference->message_context, signature->bytes, value_room(signature),
			      message->bytes, message->size) > 0;
}

static void verify_draw(struct test_case *test)
{
	struct test_case signing = { .op = ECCP_OP_SIGN, .key = test->key };

	sign_draw(&signing);
	must(openssl_answer(&signing, &test->inputs[VERIFY_SIGNATURE]));
	test->input_count = 2;
	test->inputs[VERIFY_DIGEST] = signing.inputs[SIGN_DIGEST];
	test->inputs[VERIFY_DIGEST].bytes[0] ^= test->invalid;
}

static void verify_start(struct reference *reference)
{
	reference->message_context = must_have(EVP_MD_CTX_new());
	must(EVP_DigestVerifyInit(reference->message_context, NULL, NULL, NULL,
				  EVP_PKEY_CTX_get0_pkey(reference->context)) > 0);
}

static bool verify_run(struct reference *reference)
{
	const struct value *signature = &reference->test->inputs[VERIFY_SIGNATURE];
	const struct value *message = &reference->test->inputs[VERIFY_DIGEST];

	return EVP_DigestVerifyInit(reference->message_context, NULL, NULL, NULL, NULL) > 0 &&
	       EVP_DigestVerify(reference->message_context, signature->bytes, signature->size,
				message->bytes, message->size) == 1;
}

const struct op_test ed25519_sign_test = {
	.draw_inputs = sign_draw,
	.passed = sign_passed,
	.openssl_start = sign_start,
	.openssl_run = sign_run,
};

const struct op_test ed25519_verify_test = {
	.draw_inputs = verify_draw,
	.passed = verdict_is_right,
	.openssl_start = verify_start,
	.openssl_run = verify_run,
};
