/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Signs on P-256 through libeccp, with IN_FLIGHT requests in a queue, or with 0 by blocking calls.
 *
 * guest-load COUNT IN_FLIGHT
 *     Warms up, prints a line and waits for one. Then signs COUNT times, and does the same again.
 * guest-load COUNT IN_FLIGHT WORKERS
 *     That many processes sign. Prints how many each made of COUNT signatures in a row.
 */
#undef _FORTIFY_SOURCE /* it would define poll() */

#include <dlfcn.h>
#include <err.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <eccp.h>

#define MAX_IN_FLIGHT 256
#define SECONDS_IN_A_DAY 86400
#define MS_IN_A_SECOND 1000
#define NS_IN_A_MS 1000000L

static const uint8_t key[32] = {1}, digest[32] = {2};

/* The workers share it. Shares are counted only while all of them are at full speed. */
struct race {
	atomic_size_t started, finished;
	size_t shares[];
};

static struct race *race;
static size_t count, in_flight, workers, worker, unsent;

/*
 * libeccp wakes to check a card that has not answered for a second, as often happens to a simulated
 * one and never to a board. These two put that off: its thread sleeps until a time on this clock,
 * and a caller in poll().
 */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
int clock_gettime(clockid_t clock, struct timespec *now)
{
	static int (*real)(clockid_t, struct timespec *);

	if (!real)
		real = dlsym(RTLD_NEXT, "clock_gettime");

	int result = real(clock, now);

	now->tv_sec += SECONDS_IN_A_DAY;
	return result;
}

int poll(struct pollfd *watches, nfds_t watched, int timeout_ms)
{
	struct timespec timeout = { .tv_nsec = timeout_ms * NS_IN_A_MS };
	bool is_short = timeout_ms >= 0 && timeout_ms < MS_IN_A_SECOND;

	return ppoll(watches, watched, is_short ? &timeout : NULL, NULL);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void check(int status)
{
	if (status < 0)
		errx(EXIT_FAILURE, "%s", eccp_strerror(status));
}

static bool wants_more(void)
{
	if (race)
		return race->finished < workers * (in_flight + 1) + count;
	if (!unsent)
		return false;
	unsent--;
	return true;
}

static void note_signature(void)
{
	if (!race || race->started < workers)
		return;

	size_t place = race->finished++, warm_up = workers * (in_flight + 1);

	race->shares[worker] += place >= warm_up && place < warm_up + count;
}

static void sign_blocking(void)
{
	while (wants_more()) {
		uint8_t signature[ECCP_MAX_VALUE_SIZE];
		size_t size = sizeof(signature);

		check(eccp_sign(ECCP_CURVE_P256, key, sizeof(key), digest, sizeof(digest),
				signature, &size));
		note_signature();
	}
}

/* Sends the first `idle` requests again, as far as more are wanted. Returns how many it sent. */
static size_t refill(struct eccp_queue *queue, struct eccp_request **requests, size_t idle)
{
	size_t sent = 0;

	for (; sent < idle && wants_more(); sent++)
		check(eccp_prepare_sign(requests[sent], ECCP_CURVE_P256, key, sizeof(key), digest,
					sizeof(digest)));
	if (sent)
		check(eccp_submit(queue, requests, sent));
	for (size_t i = sent; i < idle; i++)
		eccp_request_free(requests[i]);
	return sent;
}

static void sign_batched(struct eccp_queue *queue)
{
	struct eccp_request *requests[MAX_IN_FLIGHT];

	for (size_t i = 0; i < in_flight; i++)
		requests[i] = eccp_request_new();
	for (size_t out = refill(queue, requests, in_flight); out;) {
		int reaped = eccp_reap(queue, requests, in_flight, -1);

		check(reaped);
		for (int i = 0; i < reaped; i++) {
			check(eccp_request_status(requests[i]));
			note_signature();
		}
		out = out - (size_t)reaped + refill(queue, requests, (size_t)reaped);
	}
}

static void sign(struct eccp_queue *queue, size_t times)
{
	unsent = times;
	if (in_flight)
		sign_batched(queue);
	else
		sign_blocking();
}

static void meet_observer(void)
{
	char line;

	if (write(STDOUT_FILENO, "\n", 1) != 1 || read(STDIN_FILENO, &line, 1) != 1)
		errx(EXIT_FAILURE, "the observer has gone");
}

static void work(struct race *shared)
{
	struct eccp_queue *queue = eccp_queue_new();

	sign(queue, 1);
	if (shared) {
		race = shared;
		for (race->started++; race->started < workers;)
			sleep(1);
		sign(queue, 0);
	} else {
		meet_observer();
		sign(queue, count);
		meet_observer();
	}
	eccp_queue_free(queue);
}

static void run_workers(void)
{
	struct race *shared = mmap(NULL, sizeof(*shared) + workers * sizeof(size_t),
				   PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	for (worker = 0; worker < workers; worker++) {
		pid_t child = fork();

		if (child < 0)
			err(EXIT_FAILURE, "fork");
		if (!child) {
			work(shared);
			_exit(EXIT_SUCCESS);
		}
	}
	for (int status; wait(&status) > 0;)
		if (status)
			errx(EXIT_FAILURE, "a worker failed");
	for (size_t i = 0; i < workers; i++)
		printf("%zu\n", shared->shares[i]);
}

int main(int argc, char **argv)
{
	if (argc != 3 && argc != 4)
		errx(EXIT_FAILURE, "usage: guest-load COUNT IN_FLIGHT [WORKERS]");
	count = strtoul(argv[1], NULL, 10);
	in_flight = strtoul(argv[2], NULL, 10);
	workers = argc == 4 ? strtoul(argv[3], NULL, 10) : 0;
	if (in_flight > MAX_IN_FLIGHT)
		errx(EXIT_FAILURE, "at most %d in flight", MAX_IN_FLIGHT);
	if (workers)
		run_workers();
	else
		work(NULL);
	return EXIT_SUCCESS;
}
