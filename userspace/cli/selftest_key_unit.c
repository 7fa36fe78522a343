/* SPDX-License-Identifier: BSD-2-Clause */
/* eccp selftest's checks of the key unit. They leave its wrapping keys as they are. */
#include <string.h>

#include <openssl/rand.h>

#include "eccp_records.h"
#include "failure.h"
#include "key_status.h"
#include "names.h"
#include "selftest.h"
#include "test_run.h"
#include "test_wrapping.h"

#define MESSAGE_BYTES 300 /* more than a block of any hash */
#define SHAKE_BYTES 200 /* likewise */
#define RANDOM_BYTES 32

#define OPENSSL_NAME(symbol, id, name, openssl_name, ...) openssl_name,

static void openssl_digest(const char *name, const uint8_t *message, uint8_t *digest, bool extendable)
{
	EVP_MD_CTX *context = must_have(EVP_MD_CTX_new());

	must(EVP_DigestInit(context, EVP_get_digestbyname(name)) &&
	     EVP_DigestUpdate(context, message, MESSAGE_BYTES) &&
	     (extendable ? EVP_DigestFinalXOF(context, digest, SHAKE_BYTES) :
			   EVP_DigestFinal(context, digest, NULL)));
	EVP_MD_CTX_free(context);
}

static void test_hash(struct selftest *selftest, const char *name)
{
	enum eccp_hash hash = eccp_hash_by_name(name);
	size_t size = eccp_digest_size(hash) ? eccp_digest_size(hash) : SHAKE_BYTES;
	uint8_t message[MESSAGE_BYTES];
	uint8_t expected[SHAKE_BYTES];
	uint8_t digest[SHAKE_BYTES];
	struct eccp_hashing *hashing;

	must(RAND_bytes(message, sizeof(message)) > 0);
	openssl_digest(name, message, expected, !eccp_digest_size(hash));
	must_succeed(eccp_hashing_new(&hashing, hash));

	int status = eccp_hashing_update(hashing, message, sizeof(message));

	if (status == ECCP_OK)
		status = eccp_hashing_finish(hashing, digest, size);
	eccp_hashing_free(hashing);
	require_card(status);
	selftest_check(selftest, status == ECCP_OK && memcmp(digest, expected, size) == 0,
		       "%s: wrong answer in hashing; its status was: %s", name, eccp_strerror(status));
}

static void test_generator(struct selftest *selftest)
{
	uint8_t first[RANDOM_BYTES];
	uint8_t second[RANDOM_BYTES];
	int status = eccp_random(first, sizeof(first));

	if (status == ECCP_OK)
		status = eccp_random(second, sizeof(second));
	require_card(status);
	selftest_check(selftest, status == ECCP_OK && memcmp(first, second, sizeof(first)) != 0,
		       "the random generator failed: %s",
		       status == ECCP_OK ? "it repeats itself" : eccp_strerror(status));
}

static void test_wrapped_keys(struct selftest *selftest)
{
	const enum eccp_curve *curves = selftest->only ? &selftest->only : sample_curves;
	size_t curve_count = selftest->only ? 1 : SAMPLE_CURVES;
	struct test_case tests[SAMPLE_CURVES * ECCP_OP_LIMIT];
	size_t count = 0;

	for (size_t i = 0; i < curve_count; i++)
		FOR_EACH_OP(op)
			if (op_takes_wrapped_key(op) && selftest_covers(selftest, curves[i], op))
				test_case_draw(&tests[count++], curves[i], op, false);
	if (!count)
		return;

	int status = wrap_test_cases(tests, count);

	require_card(status);
	selftest_check(selftest, status == ECCP_OK, "it cannot wrap a key: %s", eccp_strerror(status));
	if (status == ECCP_OK)
		selftest_run(selftest, tests, count);
	free_wrapped_keys(tests, count);
}

void selftest_key_unit(struct selftest *selftest)
{
	static const char *const hashes[] = { ECCP_FOR_EACH_HASH(OPENSSL_NAME) };
	struct eccp_key_status status = { .size = sizeof(status) };

	for (size_t i = 0; i < sizeof(hashes) / sizeof(hashes[0]); i++)
		test_hash(selftest, hashes[i]);
	test_generator(selftest);
	must_succeed(eccp_card_key_status(selftest->card.number, &status));

	const char *failure = key_status_source_failure(&status);

	selftest_check(selftest, !failure, "the entropy source is %s", failure ? failure : "healthy");
	if (key_status_loaded(&status))
		test_wrapped_keys(selftest);
}
