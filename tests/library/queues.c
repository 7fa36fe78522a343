/* SPDX-License-Identifier: BSD-2-Clause */
/* Submitting, reaping, polling and cancelling. */
#include <poll.h>
#include <pthread.h>
#include <signal.h>

#include "scenario.h"

#define BEYOND_DEPTH 40
#define SUBMITTERS 4
#define EACH_SUBMITS 12

/* The card is frozen while they are submitted, so a submit that waited for room would hang. */
void back_pressure(char **arguments)
{
	size_t count = card_depth() + BEYOND_DEPTH;
	struct eccp_queue *queue = new_queue();
	pid_t simulator = stop_simulator(arguments[0]);

	for (size_t i = 0; i < count; i++)
		submit_sign(queue, i);
	CHECK(kill(simulator, SIGCONT) == 0);
	finish_signs(queue, count);
	eccp_queue_free(queue);
}

static bool readable(struct eccp_queue *queue, int timeout_ms)
{
	struct pollfd watch = { eccp_queue_fd(queue), POLLIN, 0 };

	CHECK(watch.fd >= 0);
	return poll(&watch, 1, timeout_ms) == 1;
}

void polling(char **arguments)
{
	struct eccp_queue *busy = new_queue();
	struct eccp_queue *idle = new_queue();
	struct eccp_request *request = NULL;

	CHECK(eccp_queue_fd(busy) != eccp_queue_fd(idle));
	CHECK(!readable(busy, 0));
	for (size_t i = 0; i < 3; i++)
		submit_sign(busy, i);
	for (size_t i = 0; i < 3; i++) {
		CHECK(readable(busy, -1));
		CHECK(eccp_reap(busy, &request, 1, 0) == 1);
		print_signature(request);
		eccp_request_free(request);
	}
	CHECK(!readable(busy, 0) && !readable(idle, 0));
	CHECK(eccp_reap(busy, &request, 1, 0) == 0);
	CHECK(eccp_reap(busy, &request, 1, 20) == 0);
	eccp_queue_free(busy);
	eccp_queue_free(idle);
}

static void *submit_some(void *queue)
{
	for (size_t i = 0; i < EACH_SUBMITS; i++)
		submit_sign(queue, i);
	return NULL;
}

static void *reap_half(void *queue)
{
	finish_signs(queue, SUBMITTERS * EACH_SUBMITS / 2);
	return NULL;
}

/* The shape of a runtime with light threads: many submit, and a few sleep in eccp_reap(). */
void shared_queue(char **arguments)
{
	struct eccp_queue *queue = new_queue();
	pthread_t workers[2 + SUBMITTERS];

	for (size_t i = 0; i < 2 + SUBMITTERS; i++)
		CHECK(pthread_create(&workers[i], NULL, i < 2 ? reap_half : submit_some,
				     queue) == 0);
	for (size_t i = 0; i < 2 + SUBMITTERS; i++)
		CHECK(pthread_join(workers[i], NULL) == 0);
	eccp_queue_free(queue);
}

/* Gives requests up on the card, in the backlog, and when finished. The sanitizers see the rest. */
void cancellation(char **arguments)
{
	size_t count = card_depth() + BEYOND_DEPTH;
	size_t descriptors = count_descriptors();
	struct eccp_queue *kept = new_queue();
	struct eccp_queue *dropped = new_queue();
	pid_t simulator = stop_simulator(arguments[0]);

	CHECK(!readable(kept, 0) && !readable(dropped, 0));

	struct eccp_request *on_the_card = submit_sign(kept, 1);

	for (size_t i = 0; i < count; i++)
		submit_sign(dropped, 2);
	CHECK_OK(eccp_cancel(kept, submit_sign(kept, 3)));
	CHECK_STATUS(eccp_cancel(dropped, on_the_card), ECCP_ERR_INVALID);
	CHECK_OK(eccp_cancel(kept, on_the_card));
	eccp_queue_free(dropped);
	CHECK(kill(simulator, SIGCONT) == 0);

	submit_sign(kept, 0);
	finish_signs(kept, 1);

	struct eccp_request *finished = submit_sign(kept, 4);

	CHECK(readable(kept, -1));
	CHECK_OK(eccp_cancel(kept, finished));
	CHECK(!readable(kept, 0));
	eccp_queue_free(kept);
	CHECK(count_descriptors() == descriptors + 2); /* the beacon, and the thread's epoll set */
}
