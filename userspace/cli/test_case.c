/* SPDX-License-Identifier: BSD-2-Clause */
#include "test_case.h"

#include <string.h>

#include "cases/op_test.h"
#include "failure.h"
#include "progress.h"
#include "rsa_key.h"

#define RATE_ROUNDS 4
#define ROUND_SECONDS 0.05
#define CURVE_LIMIT 64 /* a card describes its curves in a mask */

const enum eccp_curve sample_curves[SAMPLE_CURVES] = { ECCP_CURVE_P256, ECCP_CURVE_ED25519,
						       ECCP_CURVE_RSA2048 };

/* speed and selftest offer only the operations that are in both of these tables. */
static const struct {
	const char *title;
	const char *invalid_title; /* NULL if it has no invalid case */
	bool gives_verdict;
} ops[ECCP_OP_LIMIT] = {
	[ECCP_OP_SIGN] = { "signing", NULL, false },
	[ECCP_OP_VERIFY] = { "verifying a good signature", "refusing a bad signature", true },
	[ECCP_OP_KEYGEN] = { "deriving a public key", NULL, false },
	[ECCP_OP_ECDH] = { "agreeing on a secret", "refusing a bad point", false },
};

static const struct op_test *const op_tests[FAMILIES][ECCP_OP_LIMIT] = {
	[FAMILY_EC][ECCP_OP_SIGN] = &ecdsa_sign_test,
	[FAMILY_EC][ECCP_OP_VERIFY] = &ecdsa_verify_test,
	[FAMILY_EC][ECCP_OP_KEYGEN] = &keygen_test,
	[FAMILY_EC][ECCP_OP_ECDH] = &ecdh_test,
	[FAMILY_X25519][ECCP_OP_KEYGEN] = &keygen_test,
	[FAMILY_X25519][ECCP_OP_ECDH] = &ecdh_test,
	[FAMILY_ED25519][ECCP_OP_SIGN] = &ed25519_sign_test,
	[FAMILY_ED25519][ECCP_OP_VERIFY] = &ed25519_verify_test,
	[FAMILY_ED25519][ECCP_OP_KEYGEN] = &keygen_test,
	[FAMILY_RSA][ECCP_OP_SIGN] = &rsa_sign_test,
};

static const struct op_test *op_test_of(const struct test_case *test)
{
	return op_tests[family_of(test->key.curve)][test->op];
}

const char *test_case_title(enum eccp_op op, bool invalid)
{
	return invalid ? ops[op].invalid_title : ops[op].title;
}

bool op_gives_verdict(enum eccp_op op)
{
	return ops[op].gives_verdict;
}

/* ---- Drawing ---- */

static struct key next_rsa_key(enum eccp_curve curve)
{
	static EVP_PKEY *keys[CURVE_LIMIT][RSA_TEST_KEYS];
	static size_t turns[CURVE_LIMIT];
	EVP_PKEY **key = &keys[curve][turns[curve]++ % RSA_TEST_KEYS];

	if (!*key)
		*key = rsa_key(generate_with_openssl(curve)).rsa;
	return (struct key){ .curve = curve, .rsa = *key };
}

struct key draw_key(enum eccp_curve curve)
{
	if (family_of(curve) == FAMILY_RSA)
		return next_rsa_key(curve);

	EVP_PKEY *drawn = generate_with_openssl(curve);
	struct key key = { .curve = curve };

	must(drawn && key_take_private(&key, drawn) && key_take_public(&key, drawn));
	EVP_PKEY_free(drawn);
	return key;
}

void test_case_draw_with_key(struct test_case *test, const struct key *key, enum eccp_op op,
			     bool invalid)
{
	*test = (struct test_case){ .op = op, .invalid = invalid, .key = *key, .status = ECCP_ERR_PENDING };
	if (op_test_of(test)->draw_inputs)
		op_test_of(test)->draw_inputs(test);
}

void test_case_draw(struct test_case *test, enum eccp_curve curve, enum eccp_op op, bool invalid)
{
	struct key key = draw_key(curve);

	test_case_draw_with_key(test, &key, op, invalid);
}

/* ---- Running ---- */

static size_t list_inputs(const struct test_case *test, struct eccp_bytes *inputs)
{
	if (test->key.rsa) {
		inputs[0] = (struct eccp_bytes){ test->rsa.input.bytes, test->rsa.input.size };
		return 1;
	}
	for (size_t i = 0; i < test->input_count; i++)
		inputs[i] = value_bytes(&test->inputs[i]);
	return test->input_count;
}

struct eccp_request *test_case_request(struct test_case *test)
{
	struct eccp_request *request = must_have(eccp_request_new());
	struct eccp_bytes inputs[MAX_INPUTS];
	size_t count = list_inputs(test, inputs);
	struct eccp_key *plain = NULL;

	if (!test->key.wrapped)
		must_succeed(key_to_libeccp(&test->key, &plain));
	must_succeed(eccp_prepare(request, test->op, plain ? plain : test->key.wrapped, inputs, count));
	eccp_key_free(plain);
	eccp_request_set_context(request, test);
	return request;
}

int test_case_take_answer(struct eccp_request *request)
{
	struct test_case *test = eccp_request_context(request);

	if (test->key.rsa)
		test->status = eccp_request_result(request, test->rsa.result.bytes,
						   residue_room(&test->rsa.result));
	else
		test->status = eccp_request_result(request, test->result.bytes,
						   value_room(&test->result));
	eccp_request_free(request);
	return test->status;
}

void test_case_run(struct test_case *test)
{
	struct eccp_request *request = test_case_request(test);

	eccp_run(request);
	test_case_take_answer(request);
}

/* ---- Checking ---- */

static struct reference reference_for(const struct test_case *test)
{
	EVP_PKEY *key = key_to_openssl(&test->key);
	struct reference reference = {
		.test = test,
		.context = must_have(EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL)),
	};

	EVP_PKEY_free(key);
	op_test_of(test)->openssl_start(&reference);
	return reference;
}

static void reference_end(const struct reference *reference)
{
	EVP_MD_CTX_free(reference->message_context);
	EVP_PKEY_CTX_free(reference->context);
}

bool openssl_answer(const struct test_case *test, struct value *answer)
{
	struct reference reference = reference_for(test);
	bool succeeded = op_test_of(test)->openssl_run(&reference);

	reference_end(&reference);
	if (answer)
		*answer = reference.value;
	return succeeded;
}

bool result_is(const struct test_case *test, const struct value *expected)
{
	return test->status == ECCP_OK && test->result.size == expected->size &&
	       memcmp(test->result.bytes, expected->bytes, expected->size) == 0;
}

bool signature_is_valid(const struct test_case *test)
{
	struct test_case verification = {
		.op = ECCP_OP_VERIFY,
		.key = test->key,
		.inputs[VERIFY_SIGNATURE] = test->result,
		.inputs[VERIFY_DIGEST] = test->inputs[SIGN_DIGEST],
	};

	return test->status == ECCP_OK && openssl_answer(&verification, NULL);
}

bool verdict_is_right(const struct test_case *test)
{
	return test->status == (openssl_answer(test, NULL) ? ECCP_OK : ECCP_ERR_BAD_SIGNATURE);
}

bool test_case_passed(const struct test_case *test)
{
	return op_test_of(test)->passed(test);
}

/* ---- Timing OpenSSL ---- */

static double round_rate(struct reference *reference)
{
	const struct op_test *op_test = op_test_of(reference->test);
	const unsigned int runs_between_clock_reads = 16;
	double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
	double elapsed = 0;
	unsigned int runs = 0;

	while (elapsed < ROUND_SECONDS) {
		must(op_test->openssl_run(reference));
		if (++runs % runs_between_clock_reads == 0)
			elapsed = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
	}
	return runs / elapsed;
}

/* The best round, by CPU time, so that other work on the machine does not flatter the card. */
double openssl_rate(enum eccp_curve curve, enum eccp_op op)
{
	struct test_case test;
	double best = 0;

	test_case_draw(&test, curve, op, false);

	struct reference reference = reference_for(&test);

	for (int round = 0; round < RATE_ROUNDS; round++) {
		double rate = round_rate(&reference);

		best = rate > best ? rate : best;
	}
	reference_end(&reference);
	return best;
}
