/* SPDX-License-Identifier: BSD-2-Clause */
/* Where finished requests wait for their owner. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

#include "dispatch/dispatch.h"
#include "dispatch/fallback.h"
#include "dispatch/lease.h"
#include "dispatch/service.h"
#include "process/clock.h"
#include "process/container.h"
#include "process/generation.h"
#include "process/wipe.h"
#include "readiness.h"
#include "request.h"

/* A reader sleeps on its channels alone, so it looks up this often for what others deliver. */
#define READ_SLICE_MS WATCHDOG_CHECK_MS
#define MIXED_READ_SLICE_MS 1

TAILQ_HEAD(request_list, eccp_request);

struct eccp_queue {
	unsigned int generation; /* of the process that owns it */

	pthread_mutex_t lock;
	pthread_cond_t changed; /* there is something to reap, or to read */
	struct request_list finished;
	struct request_list unfinished;
	bool closed; /* its owner has freed it; the last request to return really does */
	size_t unfinished_count;
	_Atomic size_t finished_count; /* it may be read without the lock */
	struct lease lease;
	bool has_reader; /* a thread is reading the lease's port, and reaps next */
	struct readiness readiness; /* not open until someone asks for it */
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
		.changed = PTHREAD_COND_INITIALIZER,
		.unfinished = TAILQ_HEAD_INITIALIZER(queue->unfinished),
		.finished = TAILQ_HEAD_INITIALIZER(queue->finished),
	};
}

static void destroy(struct eccp_queue *queue)
{
	pthread_cond_destroy(&queue->changed);
	pthread_mutex_destroy(&queue->lock);
}

static int check_owner(const struct eccp_queue *queue)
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

static void remove_finished(struct eccp_queue *queue, struct eccp_request *request)
{
	TAILQ_REMOVE(&queue->finished, request, link);
	add_to_finished_count(queue, -1);
	request->state = REQUEST_REAPED;
	request->queue = NULL;
}

static void update_readiness(struct eccp_queue *queue)
{
	readiness_set(&queue->readiness, queue->finished_count > 0);
}

static void release_idle_port(struct eccp_queue *queue)
{
	if (!queue->unfinished_count && !queue->has_reader && !queue->lease.wants_service)
		lease_end(&queue->lease);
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
		readiness_close(&queue->readiness);
		free(queue);
		return;
	}

	int cancel_state = lock(queue);
	bool unused = TAILQ_EMPTY(&queue->unfinished);
	struct eccp_request *request;

	queue->closed = true;
	TAILQ_FOREACH(request, &queue->unfinished, link)
		request->task.transfer.abandoned = true;
	lease_end(&queue->lease);
	readiness_close(&queue->readiness);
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

static bool open_descriptor(struct eccp_queue *queue)
{
	if (!readiness_open(&queue->readiness))
		return false;
	update_readiness(queue);
	if (queue->lease.is_held)
		port_set_poller(queue->lease.port, queue->readiness.poller);
	return true;
}

/* Only the service thread can tell which completions finish a request before it raises this. */
static void make_readiness_exact(struct eccp_queue *queue)
{
	queue->lease.wants_service = true;
	lease_delegate(&queue->lease);
	if (queue->lease.port)
		port_drop_poller(queue->lease.port, queue->readiness.poller);
}

static int get_descriptor(struct eccp_queue *queue, bool exact)
{
	int status = check_owner(queue);

	if (status != ECCP_OK)
		return status;

	int cancel_state = lock(queue);

	if (exact && !queue->lease.wants_service)
		make_readiness_exact(queue);
	if (descriptor_is_ours(&queue->readiness.poller) || open_descriptor(queue))
		status = queue->readiness.poller.number;
	else
		status = ECCP_ERR_NO_DESCRIPTOR;
	unlock(queue, cancel_state);
	return status;
}

int eccp_queue_fd(struct eccp_queue *queue)
{
	return get_descriptor(queue, true);
}

int eccp_queue_direct_fd(struct eccp_queue *queue)
{
	return get_descriptor(queue, false);
}

size_t eccp_queue_ready(struct eccp_queue *queue)
{
	return check_owner(queue) == ECCP_OK ? queue->finished_count : 0;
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

/* Passes a finished request to its owner, or frees it if it has none any more. */
static void deliver(struct task *task)
{
	struct eccp_request *request = CONTAINER_OF(task, struct eccp_request, task);
	struct eccp_queue *queue = request->queue;

	pthread_mutex_lock(&queue->lock);
	TAILQ_REMOVE(&queue->unfinished, request, link);
	queue->unfinished_count--;

	bool unused = queue->closed && TAILQ_EMPTY(&queue->unfinished);

	if (task->transfer.abandoned)
		eccp_request_free(request);
	else
		add_finished(queue, request);
	release_idle_port(queue);
	pthread_mutex_unlock(&queue->lock);
	if (unused) {
		destroy(queue);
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
	int status = check_owner(queue);

	if (status != ECCP_OK || !count)
		return status;
	if (!requests || !claim(requests, count))
		return ECCP_ERR_INVALID;

	int cancel_state = lock(queue);
	struct port *port = find_port(queue, count);

	if (!port) {
		unclaim(requests, count);
		unlock(queue, cancel_state);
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
		pthread_cond_signal(&queue->changed);
	pthread_mutex_unlock(&queue->lock);
	dispatch_start(port, &batch);
	wipe_scratch();
	pthread_setcancelstate(cancel_state, NULL);
	return ECCP_OK;
}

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
	release_idle_port(queue);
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
	int status = check_owner(queue);

	if (status != ECCP_OK)
		return status;
	if (!requests || !capacity)
		return ECCP_ERR_INVALID;

	int cancel_state = lock(queue);
	bool published = false;
	int count = 0;

	/* The port that it last held would keep it readable, if that one's card has gone since. */
	if (!queue->finished_count && !queue->lease.is_held && queue->lease.port)
		port_drop_poller(queue->lease.port, queue->readiness.poller);
	wait_until_filled(queue, timeout_ms);
	while ((size_t)count < capacity && count < INT_MAX && !TAILQ_EMPTY(&queue->finished)) {
		requests[count] = TAILQ_FIRST(&queue->finished);
		remove_finished(queue, requests[count++]);
	}
	update_readiness(queue);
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
		update_readiness(queue);
		eccp_request_free(request);
	} else {
		request->task.transfer.abandoned = true;
		lease_delegate(&queue->lease);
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
