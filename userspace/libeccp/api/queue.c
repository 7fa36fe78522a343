/* SPDX-License-Identifier: BSD-2-Clause */
#include "queue.h"

#include <stdlib.h>

#include "dispatch/dispatch.h"
#include "process/container.h"
#include "process/generation.h"
#include "process/wipe.h"

int queue_lock(struct eccp_queue *queue)
{
	int cancel_state = forbid_thread_cancellation();

	pthread_mutex_lock(&queue->lock);
	return cancel_state;
}

void queue_unlock(struct eccp_queue *queue, int cancel_state)
{
	pthread_mutex_unlock(&queue->lock);
	pthread_setcancelstate(cancel_state, NULL);
}

void queue_init(struct eccp_queue *queue)
{
	*queue = (struct eccp_queue){
		.generation = process_generation(),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.unfinished = TAILQ_HEAD_INITIALIZER(queue->unfinished),
		.finished = TAILQ_HEAD_INITIALIZER(queue->finished),
	};
}

void queue_destroy(struct eccp_queue *queue)
{
	pthread_cond_destroy(&queue->changed);
	pthread_mutex_destroy(&queue->lock);
}

int queue_check_owner(const struct eccp_queue *queue)
{
	if (!queue)
		return ECCP_ERR_INVALID;
	return queue->generation == process_generation() ? ECCP_OK : ECCP_ERR_FORKED;
}

/* Under the lock, so it needs no atomic addition. */
static size_t add_to_finished_count(struct eccp_queue *queue, int change)
{
	size_t count = queue->finished_count + (size_t)change;

	atomic_store_explicit(&queue->finished_count, count, memory_order_relaxed);
	return count;
}

static void add_finished(struct eccp_queue *queue, struct eccp_request *request)
{
	request->finished = true;
	TAILQ_INSERT_TAIL(&queue->finished, request, link);
	if (add_to_finished_count(queue, 1) == 1)
		pthread_cond_broadcast(&queue->changed);
	if (!queue->has_reader)
		readiness_set(&queue->readiness, true);
}

void queue_remove_finished(struct eccp_queue *queue, struct eccp_request *request)
{
	TAILQ_REMOVE(&queue->finished, request, link);
	add_to_finished_count(queue, -1);
	request->state = REQUEST_REAPED;
	request->queue = NULL;
}

void queue_update_readiness(struct eccp_queue *queue)
{
	readiness_set(&queue->readiness, queue->finished_count > 0);
}

void queue_release_idle_port(struct eccp_queue *queue)
{
	if (!queue->unfinished_count && !queue->has_reader && !queue->lease.wants_service)
		lease_end(&queue->lease);
}

void queue_drop_poller(struct eccp_queue *queue)
{
	if (queue->lease.port)
		port_drop_poller(queue->lease.port, queue->readiness.poller);
}

/* A child may have a copy of it, which would keep it in the program's own epoll set. */
static void close_descriptor(struct eccp_queue *queue)
{
	queue_drop_poller(queue);
	readiness_set(&queue->readiness, false);
	readiness_close(&queue->readiness);
}

struct eccp_queue *eccp_queue_new(void)
{
	struct eccp_queue *queue = malloc(sizeof(*queue));

	if (queue)
		queue_init(queue);
	return queue;
}

void eccp_queue_free(struct eccp_queue *queue)
{
	if (!queue)
		return;
	/* The fork may have caught the lock held and the list half changed. */
	if (queue_check_owner(queue) == ECCP_ERR_FORKED) {
		readiness_close(&queue->readiness);
		free(queue);
		return;
	}

	int cancel_state = queue_lock(queue);
	bool unused = TAILQ_EMPTY(&queue->unfinished);
	struct eccp_request *request;

	queue->closed = true;
	TAILQ_FOREACH(request, &queue->unfinished, link)
		request->task.transfer.abandoned = true;
	lease_end(&queue->lease);
	close_descriptor(queue);
	while ((request = TAILQ_FIRST(&queue->finished))) {
		TAILQ_REMOVE(&queue->finished, request, link);
		eccp_request_free(request);
	}
	queue_unlock(queue, cancel_state);
	if (unused) {
		queue_destroy(queue);
		free(queue);
	}
}

static void unclaim(struct eccp_request *const *requests, size_t count)
{
	for (size_t i = 0; i < count; i++)
		requests[i]->state = REQUEST_PREPARED;
}

/* Marks all as submitted, or none. One that is listed twice fails the second time. */
static bool claim(struct eccp_request *const *requests, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!requests[i] || requests[i]->state != REQUEST_PREPARED) {
			unclaim(requests, i);
			return false;
		}
		requests[i]->state = REQUEST_SUBMITTED;
	}
	return true;
}

/* In a child, where the queue's lock and lists may be half changed. Frees what nobody else can. */
static void drop_inherited(struct eccp_queue *queue, struct eccp_request *request)
{
	if (request->task.transfer.abandoned)
		eccp_request_free(request);
	if (queue->closed && --queue->unfinished_count == 0)
		free(queue);
}

/* Passes a finished request to its owner, or frees it if it has none any more. */
static void deliver(struct task *task)
{
	struct eccp_request *request = CONTAINER_OF(task, struct eccp_request, task);
	struct eccp_queue *queue = request->queue;

	if (task->status == ECCP_ERR_FORKED) {
		drop_inherited(queue, request);
		return;
	}
	pthread_mutex_lock(&queue->lock);
	TAILQ_REMOVE(&queue->unfinished, request, link);
	queue->unfinished_count--;

	bool unused = queue->closed && TAILQ_EMPTY(&queue->unfinished);

	if (task->transfer.abandoned)
		eccp_request_free(request);
	else
		add_finished(queue, request);
	queue_release_idle_port(queue);
	pthread_mutex_unlock(&queue->lock);
	if (unused) {
		queue_destroy(queue);
		free(queue);
	}
}

static struct port *find_port(struct eccp_queue *queue, size_t count)
{
	if (!queue->has_reader)
		lease_leave_served_port(&queue->lease, count);
	return lease_add_tasks(&queue->lease, count, queue->readiness.poller);
}

int eccp_submit(struct eccp_queue *queue, struct eccp_request *const *requests, size_t count)
{
	struct transfer_list batch = TAILQ_HEAD_INITIALIZER(batch);
	int status = queue_check_owner(queue);

	if (status != ECCP_OK || !count)
		return status;
	if (!requests || !claim(requests, count))
		return ECCP_ERR_INVALID;

	int cancel_state = queue_lock(queue);
	struct port *port = find_port(queue, count);

	if (!port) {
		unclaim(requests, count);
		queue_unlock(queue, cancel_state);
		return ECCP_ERR_NO_MEMORY;
	}
	for (size_t i = 0; i < count; i++) {
		struct eccp_request *request = requests[i];

		request->queue = queue;
		request->finished = false;
		request->task.on_finished = deliver;
		TAILQ_INSERT_TAIL(&queue->unfinished, request, link);
		TAILQ_INSERT_TAIL(&batch, &request->task.transfer, link);
	}
	queue->unfinished_count += count;
	if (!queue->has_reader && !port->served)
		pthread_cond_broadcast(&queue->changed); /* the first to wake may be timing out */
	pthread_mutex_unlock(&queue->lock);
	dispatch_start(port, &batch);
	wipe_scratch();
	pthread_setcancelstate(cancel_state, NULL);
	return ECCP_OK;
}

int eccp_cancel(struct eccp_queue *queue, struct eccp_request *request)
{
	int status = queue_check_owner(queue);

	if (status != ECCP_OK)
		return status;

	int cancel_state = queue_lock(queue);

	if (!request || request->queue != queue) {
		status = ECCP_ERR_INVALID;
	} else if (request->finished) {
		queue_remove_finished(queue, request);
		queue_update_readiness(queue);
		eccp_request_free(request);
	} else {
		request->task.transfer.abandoned = true;
		lease_delegate(&queue->lease);
	}
	queue_unlock(queue, cancel_state);
	return status;
}
