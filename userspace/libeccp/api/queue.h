/* SPDX-License-Identifier: BSD-2-Clause */
/* Where finished requests wait for their owner. */
#ifndef QUEUE_H
#define QUEUE_H

#include <pthread.h>

#include "dispatch/lease.h"
#include "readiness.h"
#include "request.h"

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
static inline int forbid_thread_cancellation(void)
{
	int previous;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &previous);
	return previous;
}

void queue_init(struct eccp_queue *queue);
void queue_destroy(struct eccp_queue *queue);

/* Returns a status. */
int queue_check_owner(const struct eccp_queue *queue);

/* Also forbids the thread's cancellation, and returns the state to restore. */
int queue_lock(struct eccp_queue *queue);
void queue_unlock(struct eccp_queue *queue, int cancel_state);

/* The rest are called under the lock. */

void queue_remove_finished(struct eccp_queue *queue, struct eccp_request *request);

/* Raises or lowers the descriptor, by whether there are finished requests. */
void queue_update_readiness(struct eccp_queue *queue);

void queue_release_idle_port(struct eccp_queue *queue);

/* Takes the channels that it has, or last had, out of its descriptor. */
void queue_drop_poller(struct eccp_queue *queue);

#endif
