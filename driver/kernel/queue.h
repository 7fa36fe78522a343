/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Shares one of the card's queue pairs among any number of clients, who take turns. */
#ifndef ECCP_QUEUE_H
#define ECCP_QUEUE_H

#include <linux/list.h>
#include <linux/spinlock.h>
#include <linux/wait.h>

#include "core/record.h"
#include "core/ring.h"

struct eccp_request {
	struct list_head node;
	/* Called once, with softirqs off and no lock held. */
	void (*done)(struct eccp_request *request);
	void *context;
	struct eccp_queue *queue;
	union eccp_record record; /* the request, and later its completion */
};

enum eccp_queue_state {
	ECCP_QUEUE_CLOSED, /* refuses requests */
	ECCP_QUEUE_PAUSED, /* keeps them until it opens */
	ECCP_QUEUE_OPEN,
};

struct eccp_queue {
	spinlock_t lock; /* guards the queue, its ring, and its clients' lists */
	enum eccp_queue_state state;
	int broken; /* what reaping failed with; the ring then waits for a reset */
	u32 waiting; /* requests in the clients' lists */
	struct list_head clients;
	struct list_head turns; /* the clients that have requests waiting */
	struct eccp_ring ring;
	struct list_head finished; /* empty whenever the lock is free */
};

struct eccp_client {
	struct eccp_queue *queue;
	struct list_head node;
	struct list_head turn;
	struct list_head waiting;
	wait_queue_head_t wait; /* woken when the queue closes */
};

static inline enum eccp_queue_state eccp_queue_state(const struct eccp_queue *queue)
{
	return READ_ONCE(queue->state);
}

/* Turns a request into a completion that has only a status. */
void eccp_record_refuse(union eccp_record *record, u16 status);
/* Ends a list of requests as ABORTED. */
void eccp_requests_abort(struct list_head *requests);

void eccp_client_attach(struct eccp_client *client, struct eccp_queue *queue);
/* Aborts the requests that still wait. Those in flight end in their own time. */
void eccp_client_detach(struct eccp_client *client);
/* Takes all of a list of well-framed requests, or none of them and returns -ENODEV. */
int eccp_client_submit(struct eccp_client *client, struct list_head *requests);

void eccp_queue_init(struct eccp_queue *queue);
/* Closing a queue aborts the requests that wait. */
void eccp_queue_set_state(struct eccp_queue *queue, enum eccp_queue_state state);
/* Sends a request through a paused queue whose ring has room. */
void eccp_queue_inject(struct eccp_queue *queue, struct eccp_request *request);
/* Ends what the card has finished, and refills the ring. Returns queue->broken. */
int eccp_queue_reap(struct eccp_queue *queue);
/* Aborts the requests in flight. The card must have been reset, or be gone. */
void eccp_queue_abort(struct eccp_queue *queue);
/* As eccp_ring_oldest(). */
u64 eccp_queue_oldest(struct eccp_queue *queue);
/* How many requests wait or are in flight. */
u32 eccp_queue_pending(struct eccp_queue *queue);

#endif
