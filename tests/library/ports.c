/* SPDX-License-Identifier: BSD-2-Clause */
/* Who reads a completion: its caller if it can, and else the library's thread. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "scenario.h"

#define ROUNDS 12
#define FEW_FILES 47 /* enough for three ports */
#define MANY_FILES 256
#define POLLERS 16
#define MANY_QUEUES 600 /* more than Linux lets one file wake through nested epoll sets */

static long others_sleeps(void)
{
	struct rusage all;
	struct rusage own;

	CHECK(getrusage(RUSAGE_SELF, &all) == 0 && getrusage(RUSAGE_THREAD, &own) == 0);
	return all.ru_nvcsw - own.ru_nvcsw;
}

static void await_readable(int fd)
{
	CHECK(fd >= 0 && poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, -1) == 1);
}

static void derive_public_key(const char *manner, struct eccp_queue *queue)
{
	struct eccp_request *request = eccp_request_new();

	CHECK_OK(eccp_prepare_public_key(request, CURVE, private_key, WIDTH));
	if (strcmp(manner, "blocking") == 0) {
		eccp_run(request);
	} else {
		CHECK_OK(eccp_submit(queue, &request, 1));
		if (strcmp(manner, "direct") == 0)
			await_readable(eccp_queue_direct_fd(queue));
		if (strcmp(manner, "exact") == 0)
			await_readable(eccp_queue_fd(queue));
		CHECK(reap_one(queue) == request);
	}
	CHECK_OK(eccp_request_status(request));
	eccp_request_free(request);
}

/* MANNER COUNT: prints how often the library's thread has slept, beyond its check each second. */
void thread_sleeps(char **arguments)
{
	struct eccp_queue *queue = new_queue();

	card_depth();

	long before = others_sleeps() - time(NULL);

	for (long left = strtol(arguments[1], NULL, 10); left > 0; left--)
		derive_public_key(arguments[0], queue);
	fprintf(stderr, "%ld", others_sleeps() - time(NULL) - before);
	eccp_queue_free(queue);
}

/* Its owner neither reaps nor polls. */
void left_unread(char **arguments)
{
	struct eccp_queue *queue = new_queue();
	int fd = eccp_queue_direct_fd(queue);

	submit_sign(queue, 0);
	while (!eccp_queue_ready(queue))
		usleep(10000);
	await_readable(fd);
	finish_signs(queue, 1);
	CHECK(poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, 0) == 0);
	submit_sign(queue, 1);
	await_readable(fd);
	finish_signs(queue, 1);
	eccp_queue_free(queue);
}

/* Makes ROUNDS queues with a request in each. Returns how many descriptors that has taken. */
static size_t fill_queues(struct eccp_queue **queues, rlim_t file_limit)
{
	CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ file_limit, file_limit }) == 0);

	size_t descriptors = count_descriptors();

	for (size_t i = 0; i < ROUNDS; i++) {
		queues[i] = new_queue();
		submit_sign(queues[i], i);
	}
	return count_descriptors() - descriptors;
}

/* SIMULATOR: an event loop has more queues waiting than the process may have ports. */
void ports_run_out(char **arguments)
{
	struct eccp_queue *queues[ROUNDS];
	pid_t simulator = stop_simulator(arguments[0]);

	/* Three channels, and the thread's epoll set. */
	CHECK(fill_queues(queues, FEW_FILES) == 4);
	CHECK(kill(simulator, SIGCONT) == 0);
	for (size_t i = 0; i < ROUNDS; i++) {
		await_readable(eccp_queue_direct_fd(queues[i]));
		finish_signs(queues[i], 1);
		eccp_queue_free(queues[i]);
	}
}

/* SIMULATOR: the program itself holds more than half of the files that it may. */
void descriptors_run_short(char **arguments)
{
	struct eccp_queue *queues[ROUNDS];
	pid_t simulator = stop_simulator(arguments[0]);

	CHECK(fill_queues(queues, MANY_FILES) == ROUNDS);
	for (size_t i = 0; i < MANY_FILES / 2; i++)
		CHECK(dup(STDIN_FILENO) >= 0);

	size_t descriptors = count_descriptors();

	CHECK(kill(simulator, SIGCONT) == 0);
	for (size_t i = 0; i < ROUNDS; i++) {
		CHECK(eccp_queue_direct_fd(queues[i]) >= 0);
		finish_signs(queues[i], 1);
		eccp_queue_free(queues[i]);
	}
	/* Only the first channel stays. There may now be a beacon, and the thread's epoll set. */
	CHECK(count_descriptors() <= descriptors - (ROUNDS - 1) + 2);
}

/* The card under an idle queue goes away. One eccp_reap() must quieten its descriptor. */
void idle_queue_loses_its_card(char **arguments)
{
	struct eccp_queue *queue = new_queue();
	struct eccp_request *request;
	struct pollfd watch = { eccp_queue_direct_fd(queue), POLLIN, 0 };

	submit_sign(queue, 0);
	finish_signs(queue, 1);
	CHECK(kill(stop_simulator(arguments[0]), SIGKILL) == 0);
	poll(&watch, 1, 500);
	CHECK(eccp_reap(queue, &request, 1, 0) == 0);
	CHECK(poll(&watch, 1, 0) == 0);
	eccp_queue_free(queue);
}

/* Without a card, each request is finished at once. Each of a server's threads has a poller. */
void many_readable_queues(char **arguments)
{
	static struct eccp_queue *queues[MANY_QUEUES];
	static struct epoll_event events[MANY_QUEUES];
	size_t descriptors = count_descriptors();
	int pollers[POLLERS];

	for (size_t i = 0; i < POLLERS; i++)
		pollers[i] = epoll_create1(0);
	for (size_t i = 0; i < MANY_QUEUES; i++) {
		queues[i] = new_queue();
		for (size_t poller = 0; poller < POLLERS; poller++)
			CHECK(epoll_ctl(pollers[poller], EPOLL_CTL_ADD, eccp_queue_fd(queues[i]),
					&(struct epoll_event){ .events = EPOLLIN }) == 0);
		submit_sign(queues[i], i);
	}
	for (size_t i = 0; i < POLLERS; i++) {
		CHECK(epoll_wait(pollers[i], events, MANY_QUEUES, 0) == MANY_QUEUES);
		close(pollers[i]);
	}
	for (size_t i = 0; i < MANY_QUEUES; i++)
		eccp_queue_free(queues[i]);
	CHECK(count_descriptors() == descriptors + 2); /* a beacon, and the thread's epoll set */
}
