/* SPDX-License-Identifier: BSD-2-Clause */
#include "failure.h"
#include "op_test.h"

static bool keygen_passed(const struct test_case *test)
{
	return result_is(test, &test->key.public_key);
}

static void keygen_start(struct reference *reference)
{
	must(EVP_PKEY_keygen_init(reference->context) > 0);
}

static bool keygen_run(struct reference *reference)
{
	EVP_PKEY *generated = NULL;
	bool succeeded = EVP_PKEY_keygen(reference->context, &generated) > 0;

	EVP_PKEY_free(generated);
	return succeeded;
}

const struct op_test keygen_test = {
	.passed = keygen_passed,
	.openssl_start = keygen_start,
	.openssl_run = keygen_run,
};
