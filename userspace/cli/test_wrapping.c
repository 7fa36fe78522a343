/* SPDX-License-Identifier: BSD-2-Clause */
#include "test_wrapping.h"

#include <pthread.h>
#include <stdatomic.h>

#include "keys/wrapped_key.h"

/* eccp_key_wrap() blocks, and a card does dozens of requests in the time of one. */
#define THREADS 64

struct wrapping {
	struct test_case *tests;
	size_t count;
	atomic_size_t next;
	atomic_int status;
};

bool op_takes_wrapped_key(enum eccp_op op)
{
	return op == ECCP_OP_SIGN || op == ECCP_OP_ECDH;
}

static int wrap_key(struct key *key)
{
	struct blob blob;
	struct eccp_key *wrapped = NULL;
	int status = key_wrap(key, 0, &blob);

	if (status == ECCP_OK)
		status = eccp_key_new_wrapped(&wrapped, blob.bytes, blob.size);
	key->wrapped = wrapped;
	return status;
}

/* Cases share their RSA keys, and may share one key on each curve. The first to need it wraps it. */
static const struct test_case *owner_of_key(const struct test_case *tests,
					    const struct test_case *test)
{
	if (!op_takes_wrapped_key(test->op) || !(test->key.rsa || test->shares_key))
		return test;
	while (!op_takes_wrapped_key(tests->op) || tests->key.curve != test->key.curve ||
	       tests->key.rsa != test->key.rsa)
		tests++;
	return tests;
}

static void *wrap_until_done(void *argument)
{
	struct wrapping *work = argument;

	for (size_t i; work->status == ECCP_OK && (i = work->next++) < work->count;) {
		struct test_case *test = &work->tests[i];
		bool wraps = op_takes_wrapped_key(test->op) && owner_of_key(work->tests, test) == test;
		int status = wraps ? wrap_key(&test->key) : ECCP_OK;

		if (status != ECCP_OK)
			work->status = status;
	}
	return NULL;
}

int wrap_test_cases(struct test_case *tests, size_t count)
{
	struct wrapping work = { .tests = tests, .count = count };
	pthread_t threads[THREADS];
	size_t started = 0;

	while (started < THREADS && started + 1 < count &&
	       pthread_create(&threads[started], NULL, wrap_until_done, &work) == 0)
		started++;
	wrap_until_done(&work);
	while (started)
		pthread_join(threads[--started], NULL);
	for (struct test_case *test = tests; test < tests + count; test++)
		test->key.wrapped = owner_of_key(tests, test)->key.wrapped;
	return work.status;
}

void free_wrapped_keys(struct test_case *tests, size_t count)
{
	for (const struct test_case *test = tests; test < tests + count; test++)
		if (owner_of_key(tests, test) == test)
			eccp_key_free((struct eccp_key *)test->key.wrapped);
}
