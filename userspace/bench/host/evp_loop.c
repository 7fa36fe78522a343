/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Signs or verifies in a loop through EVP, and prints the CPU seconds that the process took.
 * Usage: evp-loop KEY sign|verify COUNT JOBS. One job means blocking calls.
 */
#include <string.h>
#include <time.h>

#include <openssl/rand.h>
#include <valgrind/callgrind.h>

#include "client.h"

struct loop {
	EVP_PKEY *key;
	bool verifies;
	size_t left;
	unsigned char digest[32];
	unsigned char signature[256];
	size_t size;
};

static void run_loop(struct job *job)
{
	struct loop *loop = job->data;
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(loop->key, NULL);
	unsigned char signature[sizeof(loop->signature)];

	CHECK((loop->verifies ? EVP_PKEY_verify_init : EVP_PKEY_sign_init)(context) == 1);
	while (loop->left) {
		size_t size = sizeof(signature);

		loop->left--;
		if (loop->verifies) {
			CHECK(EVP_PKEY_verify(context, loop->signature, loop->size, loop->digest,
					      sizeof(loop->digest)) == 1);
		} else {
			CHECK(EVP_PKEY_sign(context, signature, &size, loop->digest,
					    sizeof(loop->digest)) == 1);
			memcpy(loop->signature, signature, size);
			loop->size = size;
		}
	}
	EVP_PKEY_CTX_free(context);
}

static void run(struct loop *loop, struct job *jobs, size_t job_count, size_t count)
{
	loop->left = count;
	if (job_count == 1) {
		run_loop(jobs);
		return;
	}
	for (size_t i = 0; i < job_count; i++)
		step(&jobs[i]);
	finish_jobs(jobs, job_count);
}

int main(int argc, char **argv)
{
	CHECK(argc == 5);
	CHECK(OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CONFIG, NULL));

	struct loop loop = { .key = read_key(argv[1]) };
	size_t job_count = number(argv[4]);
	struct job *jobs = new_jobs(job_count, run_loop, &loop);

	CHECK(RAND_bytes(loop.digest, sizeof(loop.digest)) == 1);
	run(&loop, jobs, 1, 1);
	loop.verifies = strcmp(argv[2], "verify") == 0;
	run(&loop, jobs, job_count, job_count);

	clock_t start = clock();

	CALLGRIND_ZERO_STATS;
	run(&loop, jobs, job_count, number(argv[3]));
	CALLGRIND_DUMP_STATS;
	printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
	free_jobs(jobs, job_count);
	EVP_PKEY_free(loop.key);
}
