/* SPDX-License-Identifier: BSD-2-Clause */
/* Several cards, and cards that go away. */
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "scenario.h"

#define BATCH 16

static void *sign_in_vain(void *unused)
{
	int status = try_sign(0);

	CHECK(status == ECCP_ERR_CARD_GONE || status == ECCP_ERR_NO_CARD);
	return unused;
}

void card_death(char **arguments)
{
	size_t count = card_depth() + BATCH;
	struct eccp_queue *queue = new_queue();
	pid_t simulator = stop_simulator(arguments[0]);
	pthread_t sleeper;
	char text[512];

	CHECK(pthread_create(&sleeper, NULL, sign_in_vain, NULL) == 0);
	for (size_t i = 0; i < count; i++)
		submit_sign(queue, i);
	CHECK(kill(simulator, SIGKILL) == 0);
	for (size_t i = 0; i < count; i++) {
		struct eccp_request *request = reap_one(queue);

		CHECK_STATUS(eccp_request_status(request), ECCP_ERR_CARD_GONE);
		eccp_request_free(request);
	}
	CHECK(pthread_join(sleeper, NULL) == 0);
	CHECK(strstr(eccp_explain(ECCP_ERR_CARD_GONE, text, sizeof(text)), eccp_card_path(0)));
	sign_in_vain(NULL);
	eccp_queue_free(queue);
}

/* One of two cards dies with its share of the batch. */
void failover(char **arguments)
{
	struct eccp_queue *queue = new_queue();
	pid_t simulator = stop_simulator(arguments[0]);

	for (size_t i = 0; i < BATCH; i++)
		submit_sign(queue, i);
	CHECK(kill(simulator, SIGKILL) == 0);
	finish_signs(queue, BATCH);
	sign(BATCH);
	eccp_queue_free(queue);
}

void shared_load(char **arguments)
{
	struct eccp_queue *queue = new_queue();

	for (size_t i = 0; i < BATCH; i++)
		submit_sign(queue, i);
	finish_signs(queue, BATCH);
	eccp_queue_free(queue);
}
