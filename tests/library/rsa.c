/* SPDX-License-Identifier: BSD-2-Clause */
/* Plain RSA keys on the CPU. Each scenario takes an RSA-2048 key, a block and the right result. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/evp.h>
#include <openssl/rsa.h>

#include "scenario.h"

#define SIZE ((size_t)256)
#define THREADS 4
#define ROUNDS 12 /* OpenSSL renews its blinding after 32 operations */
#define PATIENCE_SECONDS 300 /* only ends a child that hangs */

static struct eccp_key *key;
static uint8_t block[SIZE], expected[SIZE];

static void set_up(char **arguments)
{
	uint8_t numbers[5 * SIZE / 2];

	from_hex(numbers, sizeof(numbers), arguments[0]);
	from_hex(block, SIZE, arguments[1]);
	from_hex(expected, SIZE, arguments[2]);
	CHECK_OK(eccp_key_new(&key, ECCP_CURVE_RSA2048, numbers, sizeof(numbers), NULL, 0));
}

static struct eccp_request *prepared(void)
{
	struct eccp_request *request = eccp_request_new();

	CHECK_OK(eccp_prepare(request, ECCP_OP_SIGN, key, &(struct eccp_bytes){ block, SIZE }, 1));
	return request;
}

static void *run_and_free(void *request)
{
	uint8_t result[SIZE];

	CHECK_OK(eccp_run(request));
	CHECK_OK(eccp_request_result(request, result, &(size_t){ SIZE }));
	CHECK(memcmp(result, expected, SIZE) == 0);
	eccp_request_free(request);
	return NULL;
}

static void *sign_rounds(void *unused)
{
	for (size_t i = 0; i < ROUNDS; i++)
		run_and_free(prepared());
	return unused;
}

static void among_signers(void (*action)(void))
{
	pthread_t signers[THREADS];

	for (size_t i = 0; i < THREADS; i++)
		CHECK(pthread_create(&signers[i], NULL, sign_rounds, NULL) == 0);
	action();
	for (size_t i = 0; i < THREADS; i++)
		CHECK(pthread_join(signers[i], NULL) == 0);
	eccp_key_free(key);
}

static void sign_once(void)
{
	run_and_free(prepared());
}

void rsa_threads(char **arguments)
{
	set_up(arguments);
	among_signers(sign_once);
}

static void fork_signers(void)
{
	for (size_t i = 0; i < ROUNDS; i++) {
		pid_t child = fork();

		if (child == 0) {
			alarm(PATIENCE_SECONDS);
			sign_once();
			eccp_key_free(key);
			_exit(EXIT_SUCCESS);
		}
		await_child(child);
	}
}

void rsa_forks(char **arguments)
{
	set_up(arguments);
	among_signers(fork_signers);
}

/* The key is freed while some of its requests run, and before others do. */
void rsa_outlives_its_key(char **arguments)
{
	struct eccp_queue *queue = new_queue();
	pthread_t signers[THREADS];

	set_up(arguments);

	struct eccp_request *late = prepared();
	struct eccp_request *abandoned = prepared();

	CHECK_OK(eccp_submit(queue, &abandoned, 1));
	for (size_t i = 0; i < THREADS; i++)
		CHECK(pthread_create(&signers[i], NULL, run_and_free, prepared()) == 0);
	eccp_key_free(key);
	for (size_t i = 0; i < THREADS; i++)
		CHECK(pthread_join(signers[i], NULL) == 0);
	run_and_free(late);
	eccp_queue_free(queue);
}

/* The program's default method can do nothing, and its providers have no hash and no generator. */
void rsa_keeps_to_openssl(char **arguments)
{
	static const uint8_t digest[32];
	RSA_METHOD *method = RSA_meth_new("useless", RSA_FLAG_EXT_PKEY);
	uint8_t padded[SIZE];

	RSA_set_default_method(method);
	CHECK(EVP_set_default_properties(NULL, "provider=absent"));
	set_up(arguments);
	sign_once();
	CHECK_OK(eccp_rsa_pad_pss(key, "SHA256", NULL, ECCP_PSS_SALT_MAX,
				  (struct eccp_bytes){ digest, sizeof(digest) }, padded, &(size_t){ SIZE }));
	eccp_key_free(key);
	RSA_set_default_method(NULL);
	RSA_meth_free(method);
}
