/* SPDX-License-Identifier: BSD-2-Clause */
/* How a request waits. The card is frozen until the test has read "waiting". */
#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "client.h"

static void tell_test_to_thaw_the_card(void)
{
	puts("waiting");
}

/* Every sixteenth job takes the second key. */
static void sign_with_either_key(struct job *job)
{
	EVP_PKEY **keys = job->data;

	sign_and_print(keys[job->index % 16 == 1], job->index);
}

/* KEY KEY COUNT: one thread has all jobs in flight, and resumes each too early, twice. */
void crowd(char **arguments)
{
	EVP_PKEY *keys[] = { read_key(arguments[0]), read_key(arguments[1]) };
	size_t count = number(arguments[2]);
	struct job *jobs = new_jobs(count, sign_with_either_key, keys);

	for (int round = 0; round < 3; round++) {
		for (size_t i = 0; i < count; i++) {
			CHECK(step(&jobs[i]));
			CHECK(i == 0 || wait_descriptor(&jobs[i]) > wait_descriptor(&jobs[i - 1]));
			CHECK(poll(&(struct pollfd){ wait_descriptor(&jobs[i]), POLLIN, 0 }, 1, 0) == 0);
		}
	}
	tell_test_to_thaw_the_card();
	finish_jobs(jobs, count);

	size_t descriptors = count_descriptors();

	free_jobs(jobs, count);
	CHECK(count_descriptors() <= descriptors - count);
	EVP_PKEY_free(keys[0]);
	EVP_PKEY_free(keys[1]);
}

static void sign_index(struct job *job)
{
	sign_and_print(job->data, job->index);
}

/* KEY COUNT: one thread has all jobs in flight. */
void batch(char **arguments)
{
	EVP_PKEY *key = read_key(arguments[0]);
	size_t count = number(arguments[1]);
	struct job *jobs = new_jobs(count, sign_index, key);

	for (size_t i = 0; i < count; i++)
		step(&jobs[i]);
	finish_jobs(jobs, count);
	free_jobs(jobs, count);
	EVP_PKEY_free(key);
}

/* KEY COUNT: frees the wait contexts of paused jobs, as SSL_free() does, and carries on. */
void abandon(char **arguments)
{
	EVP_PKEY *key = read_key(arguments[0]);
	size_t count = number(arguments[1]);

	struct job *gone = new_jobs(count, sign_index, key);
	struct job *heirs = new_jobs(count, sign_index, key);

	for (size_t i = 0; i < count; i++)
		CHECK(step(&gone[i]));

	int first_descriptor = wait_descriptor(&gone[0]);

	free_jobs(gone, count);
	for (size_t i = 0; i < count; i++) {
		heirs[i].index += count;
		CHECK(step(&heirs[i]));
	}
	CHECK(wait_descriptor(&heirs[0]) == first_descriptor);
	tell_test_to_thaw_the_card();
	finish_jobs(heirs, count);
	free_jobs(heirs, count);
	EVP_PKEY_free(key);
}

static void run_as(struct job *job, size_t index)
{
	job->index = index;
	step(job);
	finish_jobs(job, 1);
}

/* KEY: one wait context serves a parent, then its child, then the parent again. */
void inherited_context(char **arguments)
{
	EVP_PKEY *key = read_key(arguments[0]);
	struct job *job = new_jobs(1, sign_index, key);
	int status = 0;

	run_as(job, 0);

	pid_t child = fork();

	CHECK(child >= 0 && (child == 0 || waitpid(child, &status, 0) == child) && status == 0);
	run_as(job, child == 0 ? 1 : 2);
	free_jobs(job, 1);
	EVP_PKEY_free(key);
}

static void sign_with_pausing_blocked(struct job *job)
{
	ASYNC_block_pause();
	sign_index(job);
	ASYNC_unblock_pause();
}

static double seconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* KEY HOW: signs where pausing is impossible, and checks that the thread slept. */
void unpausable(char **arguments)
{
	EVP_PKEY *key = read_key(arguments[0]);
	bool blocked = strcmp(arguments[1], "blocked") == 0;
	struct job *job = new_jobs(1, blocked ? sign_with_pausing_blocked : sign_index, key);
	double wall = seconds(CLOCK_MONOTONIC);
	double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);

	if (strcmp(arguments[1], "no_context") == 0) {
		ASYNC_WAIT_CTX_free(job->wait);
		job->wait = NULL;
	}
	if (strcmp(arguments[1], "no_descriptor") == 0)
		CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, 0 }) == 0);
	tell_test_to_thaw_the_card();
	if (strcmp(arguments[1], "no_job") == 0)
		sign_index(job);
	else
		CHECK(!step(job));
	CHECK(seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu < (seconds(CLOCK_MONOTONIC) - wall) / 10);
	free_jobs(job, 1);
	EVP_PKEY_free(key);
}
