/* SPDX-License-Identifier: BSD-2-Clause */
/* The private operation, on a random block with no padding. */
#include <openssl/rand.h>
#include <openssl/rsa.h>

#include "failure.h"
#include "op_test.h"

static void sign_draw(struct test_case *test)
{
	struct residue *input = &test->rsa.input;

	input->size = eccp_public_key_size(test->key.curve);
	must(RAND_bytes(input->bytes, (int)input->size) > 0);
	input->bytes[0] >>= 1; /* below the modulus, whose top bit is set */
}

/* By the public operation, which needs no more of the key than a wrapped one shows. */
static bool sign_passed(const struct test_case *test)
{
	EVP_PKEY_CTX *context = must_have(EVP_PKEY_CTX_new_from_pkey(NULL, test->key.rsa, NULL));
	const struct residue *input = &test->rsa.input;
	const struct residue *result = &test->rsa.result;

	must(EVP_PKEY_verify_init(context) > 0 &&
	     EVP_PKEY_CTX_set_rsa_padding(context, RSA_NO_PADDING) > 0);

	bool passed = test->status == ECCP_OK && result->size == input->size &&
		      EVP_PKEY_verify(context, result->bytes, result->size, input->bytes,
				      input->size) == 1;

	EVP_PKEY_CTX_free(context);
	return passed;
}

static void sign_start(struct reference *reference)
{
	must(EVP_PKEY_sign_init(reference->context) > 0 &&
	     EVP_PKEY_CTX_set_rsa_padding(reference->context, RSA_NO_PADDING) > 0);
}

static bool sign_run(struct reference *reference)
{
	const struct residue *input = &reference->test->rsa.input;
	struct residue result;

	return EVP_PKEY_sign(reference->context, result.bytes, residue_room(&result), input->bytes,
			     input->size) > 0;
}

const struct op_test rsa_sign_test = {
	.draw_inputs = sign_draw,
	.passed = sign_passed,
	.openssl_start = sign_start,
	.openssl_run = sign_run,
};
