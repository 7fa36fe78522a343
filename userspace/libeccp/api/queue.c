/* SPDX-License-Identifier: BSD-2-Clause */
/* Where finished requests wait for their owner. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <time.h>

#include "dispatch/dispatch.h"
#include "dispatch/fallback.h"
#include "process/container.h"
#include "process/generation.h"
#include "process/wipe.h"
#include "request.h"

TAILQ_HEAD(request_list, eccp_request);

struct eccp_queue {
	unsigned int generation; /* of the process that owns it */

	pthread_mutex_t lock;
	pthread_cond_t filled;
	struct request_list finished;
	struct request_list unfinished;
	bool closed; /* its owner has freed it; the last request to return really does */
	struct descriptor event; /* not set until someone asks for it */
};

/* A thread that was cancelled in a system call here would leave a lock held. */
static int forbid_thread_cancellation(void)
{
	int previous;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &previous);
	return previous;
}

static int lock(struct eccp_queue *queue)
{
	int cancel_state = forbid_thread_cancellation();

	pthread_mutex_lock(&queue->lock);
	return cancel_state;
}

static void unlock(struct eccp_queue *queue, int cancel_state)
{
	pthread_mutex_unlock(&queue->lock);
	pthread_setcancelstate(cancel_state, NULL);
}

static void initialise(struct eccp_queue *queue)
{
	*queue = (struct eccp_queue){
		.generation = process_generation(),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.filled = PTHREAD_COND_INITIALIZER,
		.unfinished = TAILQ_HEAD_INITIALIZER(queue->unfinished),
		.finished = TAILQ_HEAD_INITIALIZER(queue->finished),
	};
}

static void destroy(struct eccp_queue *queue)
{
	pthread_cond_destroy(&queue->filled);
	pthread_mutex_destroy(&queue->lock);
}

static int check_owner(const struct eccp_queue *queue)
{
	if (!queue)
		return ECCP_ERR_INVALID;
	return queue->generation == process_generation() ? ECCP_OK : ECCP_ERR_FORKED;
}

static void add_finished(struct eccp_queue *queue, struct eccp_request *request)
{
	if (TAILQ_EMPTY(&queue->finished)) {
		pthread_cond_broadcast(&queue->filled);
		if (descriptor_is_ours(&queue->event))
			eventfd_write(queue->event.number, 1);
	}
	request->finished = true;
	TAILQ_INSERT_TAIL(&queue->finished, request, link);
}

static void remove_finished(struct eccp_queue *queue, struct eccp_request *request)
{
	TAILQ_REMOVE(&queue->finished, request, link);
	request->state = REQUEST_REAPED;
	request->queue = NULL;
	if (TAILQ_EMPTY(&queue->finished) && descriptor_is_ours(&queue->event))
		eventfd_read(queue->event.number, &(eventfd_t){ 0 });
}

struct eccp_queue *eccp_queue_new(void)
{
	struct eccp_queue *queue = malloc(sizeof(*queue));

	if (queue)
		initialise(queue);
	return queue;
}

void eccp_queue_free(struct eccp_queue *queue)
{
	if (!queue)
		return;
	/* The fork may have caught the lock held and the list half changed. */
	if (check_owner(queue) == ECCP_ERR_FORKED) {
		descriptor_release(&queue->event);
		free(queue);
		return;
	}

	int cancel_state = lock(queue);
	bool unused = TAILQ_EMPTY(&queue->unfinished);
	struct eccp_request *request;

	queue->closed = true;
	descriptor_release(&queue->event);
	TAILQ_FOREACH(request, &queue->unfinished, link)
		request->task.transfer.abandoned = true;
	while ((request = TAILQ_FIRST(&queue->finished))) {
		TAILQ_REMOVE(&queue->finished, request, link);
		eccp_request_free(request);
	}
	unlock(queue, cancel_state);
	if (unused) {
		destroy(queue);
		free(queue);
	}
}

int eccp_queue_fd(struct eccp_queue *queue)
{
	int status = check_owner(queue);

	if (status != ECCP_OK)
		return status;

	int cancel_state = lock(queue);
	unsigned int ready = !TAILQ_EMPTY(&queue->finished);

	if (descriptor_is_ours(&queue->event) ||
	    descriptor_adopt(&queue->event, eventfd(ready, EFD_CLOEXEC | EFD_NONBLOCK)) == 0)
		status = queue->event.number;
	else
		status = ECCP_ERR_NO_DESCRIPTOR;
	unlock(queue, cancel_state);
	return status;
}

/* Marks all as submitted, or none. One that is listed twice fails the second time. */
static bool claim(struct eccp_request *const *requests, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!requests[i] || requests[i]->state != REQUEST_PREPARED) {
			while (i-- > 0)
				requests[i]->state = REQUEST_PREPARED;
			return false;
		}
		requests[i]->state = REQUEST_SUBMITTED;
	}
	return true;
}

/* Passes a finished request to its owner, or frees it if it has none any more. */
static void deliver(struct task *task)
{
	struct eccp_request *request = CONTAINER_OF(task, struct eccp_request, task);
	struct eccp_queue *queue = request->queue;

	pthread_mutex_lock(&queue->lock);
	TAILQ_REMOVE(&queue->unfinished, request, link);

	bool unused = queue->closed && TAILQ_EMPTY(&queue->unfinished);

	if (task->transfer.abandoned)
		eccp_request_free(request);
	else
		add_finished(queue, request);
	pthread_mutex_unlock(&queue->lock);
	if (unused) {
		destroy(queue);
		free(queue);
	}
}

int eccp_submit(struct eccp_queue *queue, struct eccp_request *const *requests, size_t count)
{
	struct transfer_list batch = TAILQ_HEAD_INITIALIZER(batch);
	int status = check_owner(queue);

	if (status != ECCP_OK)
		return status;
	if ((!requests && count) || !claim(requests, count))
		return ECCP_ERR_INVALID;

	int cancel_state = lock(queue);

	for (size_t i = 0; i < count; i++) {
		struct eccp_request *request = requests[i];

		request->queue = queue;
		request->finished = false;
		request->task.on_finished = deliver;
		TAILQ_INSERT_TAIL(&queue->unfinished, request, link);
		TAILQ_INSERT_TAIL(&batch, &request->task.transfer, link);
	}
	pthread_mutex_unlock(&queue->lock);
	dispatch_start(&batch);
	wipe_scratch();
	pthread_setcancelstate(cancel_state, NULL);
	return ECCP_OK;
}

static struct timespec monotonic_deadline(int timeout_ms)
{
	const long long billion = 1000000000;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);

	long long nanoseconds = now.tv_nsec + timeout_ms * 1000000LL;

	return (struct timespec){ now.tv_sec + nanoseconds / billion, nanoseconds % billion };
}

static void wait_until_filled(struct eccp_queue *queue, int timeout_ms)
{
	if (timeout_ms < 0) {
		while (TAILQ_EMPTY(&queue->finished))
			pthread_cond_wait(&queue->filled, &queue->lock);
	} else if (timeout_ms > 0) {
		struct timespec deadline = monotonic_deadline(timeout_ms);
		int expired = 0;

		while (TAILQ_EMPTY(&queue->finished) && !expired)
			expired = pthread_cond_clockwait(&queue->filled, &queue->lock,
							 CLOCK_MONOTONIC, &deadline);
	}
}

int eccp_reap(struct eccp_queue *queue, struct eccp_request **requests, size_t capacity,
	      int timeout_ms)
{
	int status = check_owner(queue);

	if (status != ECCP_OK)
		return status;
	if (!requests || !capacity)
		return ECCP_ERR_INVALID;

	int cancel_state = lock(queue);
	bool published = false;
	int count = 0;

	wait_until_filled(queue, timeout_ms);
	while ((size_t)count < capacity && count < INT_MAX && !TAILQ_EMPTY(&queue->finished)) {
		requests[count] = TAILQ_FIRST(&queue->finished);
		remove_finished(queue, requests[count++]);
	}
	pthread_mutex_unlock(&queue->lock);
	for (int i = 0; i < count; i++)
		fallback_settle(&requests[i]->task, &published);
	pthread_setcancelstate(cancel_state, NULL);
	return count;
}

int eccp_cancel(struct eccp_queue *queue, struct eccp_request *request)
{
	int status = check_owner(queue);

	if (status != ECCP_OK)
		return status;

	int cancel_state = lock(queue);

	if (!request || request->queue != queue) {
		status = ECCP_ERR_INVALID;
	} else if (request->finished) {
		remove_finished(queue, request);
		eccp_request_free(request);
	} else {
		request->task.transfer.abandoned = true;
	}
	unlock(queue, cancel_state);
	return status;
}

int eccp_run(struct eccp_request *request)
{
	int cancel_state = forbid_thread_cancellation();
	struct eccp_queue queue;

	initialise(&queue);

	int status = eccp_submit(&queue, &request, 1);

	if (status == ECCP_OK)
		eccp_reap(&queue, &request, 1, -1);
	destroy(&queue);
	pthread_setcancelstate(cancel_state, NULL);
	return status == ECCP_OK ? eccp_request_status(request) : status;
}
