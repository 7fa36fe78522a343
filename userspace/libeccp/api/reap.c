/* SPDX-License-Identifier: BSD-2-Clause */
/* Waiting for a queue's requests, as the reader of its port if that is possible. */
#include <limits.h>

#include "dispatch/fallback.h"
#include "dispatch/service.h"
#include "process/clock.h"
#include "queue.h"

/* A reader sleeps on its channels alone, so it looks up this often for what others deliver. */
#define READ_SLICE_MS WATCHDOG_CHECK_MS
#define MIXED_READ_SLICE_MS 1

/* Holds the lock, except while it reads. A negative timeout has no limit. */
static void read_port(struct eccp_queue *queue, struct port *port, int timeout_ms)
{
	int slice_ms = queue->unfinished_count > port->load ? MIXED_READ_SLICE_MS : READ_SLICE_MS;

	queue->has_reader = true;
	pthread_mutex_unlock(&queue->lock);
	port_read(port, timeout_ms < 0 || timeout_ms > slice_ms ? slice_ms : timeout_ms);
	pthread_mutex_lock(&queue->lock);
	queue->has_reader = false;
	if (port->served) /* it was taken meanwhile */
		service_take(port);
	queue_release_idle_port(queue);
	pthread_cond_broadcast(&queue->changed);
}

static void wait_until_filled(struct eccp_queue *queue, int timeout_ms)
{
	/* One more, for the part of a millisecond that the clock leaves out. */
	int64_t due_ms = timeout_ms > 0 ? monotonic_ms() + timeout_ms + 1 : 0;

	while (!queue->finished_count) {
		struct port *port = queue->has_reader ? NULL : lease_direct_port(&queue->lease);

		if (port)
			read_port(queue, port, timeout_ms);
		else if (timeout_ms > 0)
			cond_wait_until(&queue->changed, &queue->lock, due_ms);
		else if (timeout_ms < 0)
			pthread_cond_wait(&queue->changed, &queue->lock);
		if (timeout_ms < 0)
			continue;

		int64_t left_ms = timeout_ms ? due_ms - monotonic_ms() : 0;

		if (left_ms <= 0)
			break;
		timeout_ms = left_ms < timeout_ms ? (int)left_ms : timeout_ms;
	}
}

int eccp_reap(struct eccp_queue *queue, struct eccp_request **requests, size_t capacity,
	      int timeout_ms)
{
	int status = queue_check_owner(queue);

	if (status != ECCP_OK)
		return status;
	if (!requests || !capacity)
		return ECCP_ERR_INVALID;

	int cancel_state = queue_lock(queue);
	bool published = false;
	int count = 0;

	/* The port that it last held would keep it readable, if that one's card has gone since. */
	if (!queue->finished_count && !queue->lease.is_held)
		queue_drop_poller(queue);
	wait_until_filled(queue, timeout_ms);
	while ((size_t)count < capacity && count < INT_MAX && !TAILQ_EMPTY(&queue->finished)) {
		requests[count] = TAILQ_FIRST(&queue->finished);
		queue_remove_finished(queue, requests[count++]);
	}
	queue_update_readiness(queue);
	pthread_mutex_unlock(&queue->lock);
	for (int i = 0; i < count; i++)
		fallback_settle(&requests[i]->task, &published);
	pthread_setcancelstate(cancel_state, NULL);
	return count;
}

size_t eccp_queue_ready(struct eccp_queue *queue)
{
	return queue_check_owner(queue) == ECCP_OK ? queue->finished_count : 0;
}

int eccp_run(struct eccp_request *request)
{
	int cancel_state = forbid_thread_cancellation();
	struct eccp_queue queue;

	queue_init(&queue);

	int status = eccp_submit(&queue, &request, 1);

	if (status == ECCP_OK)
		eccp_reap(&queue, &request, 1, -1);
	queue_destroy(&queue);
	pthread_setcancelstate(cancel_state, NULL);
	return status == ECCP_OK ? eccp_request_status(request) : status;
}
