// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include <linux/bottom_half.h>
#include <linux/sched.h>

#include "kernel/queue.h"

void eccp_record_refuse(union eccp_record *record, u16 status)
{
	const struct eccp_header header = {
		.version = ECCP_CONTRACT_VERSION,
		.op = record->header.op,
		.curve = record->header.curve,
		.length = cpu_to_le16(ECCP_RECORD_ALIGN),
		.status = cpu_to_le16(status),
		.tag = record->header.tag,
	};

	memzero_explicit(record, sizeof(*record));
	record->header = header;
}

static void eccp_requests_end(struct list_head *requests)
{
	struct eccp_request *request, *next;

	list_for_each_entry_safe(request, next, requests, node) {
		list_del(&request->node);
		local_bh_disable();
		request->done(request);
		local_bh_enable();
	}
}

void eccp_requests_abort(struct list_head *requests)
{
	struct eccp_request *request;

	list_for_each_entry(request, requests, node)
		eccp_record_refuse(&request->record, ECCP_CHANNEL_STATUS_ABORTED);
	eccp_requests_end(requests);
}

/* Moves a request to the ring, which then has the only copy of its secrets. */
static int eccp_queue_place(struct eccp_queue *queue, struct eccp_request *request)
{
	size_t length = eccp_record_length(&request->record);
	int err;

	err = eccp_ring_submit(&queue->ring, &request->record, length, request);
	if (err)
		return err;
	memzero_explicit(&request->record, length);
	request->queue = queue;
	list_del(&request->node);
	return 0;
}

/* Takes one request from each client in turn, until the ring is full. */
static void eccp_queue_feed(struct eccp_queue *queue)
{
	struct eccp_client *client;

	if (queue->state != ECCP_QUEUE_OPEN || queue->broken)
		return;
	while ((client = list_first_entry_or_null(&queue->turns, struct eccp_client, turn))) {
		if (eccp_queue_place(queue, list_first_entry(&client->waiting,
							     struct eccp_request, node)))
			break;
		queue->waiting--;
		if (list_empty(&client->waiting))
			list_del_init(&client->turn);
		else
			list_move_tail(&client->turn, &queue->turns);
	}
	eccp_ring_kick(&queue->ring);
}

static void eccp_queue_complete(void *owner, const struct eccp_header *completion)
{
	struct eccp_request *request = owner;

	memcpy(request->record.bytes, completion, le16_to_cpu(completion->length));
	list_add_tail(&request->node, &request->queue->finished);
}

/* A callback may submit again, so it runs after the lock is dropped. */
static void eccp_queue_unlock_and_end(struct eccp_queue *queue) __releases(&queue->lock)
{
	LIST_HEAD(finished);

	list_splice_init(&queue->finished, &finished);
	spin_unlock_bh(&queue->lock);
	eccp_requests_end(&finished);
}

static u32 eccp_requests_count(const struct list_head *requests)
{
	const struct list_head *node;
	u32 count = 0;

	list_for_each(node, requests)
		count++;
	return count;
}

static void eccp_client_withdraw(struct eccp_client *client, struct list_head *requests)
{
	client->queue->waiting -= eccp_requests_count(&client->waiting);
	list_splice_tail_init(&client->waiting, requests);
	list_del_init(&client->turn);
}

void eccp_client_attach(struct eccp_client *client, struct eccp_queue *queue)
{
	client->queue = queue;
	INIT_LIST_HEAD(&client->turn);
	INIT_LIST_HEAD(&client->waiting);
	init_waitqueue_head(&client->wait);

	spin_lock_bh(&queue->lock);
	list_add(&client->node, &queue->clients);
	spin_unlock_bh(&queue->lock);
}

void eccp_client_detach(struct eccp_client *client)
{
	struct eccp_queue *queue = client->queue;
	LIST_HEAD(waiting);

	spin_lock_bh(&queue->lock);
	eccp_client_withdraw(client, &waiting);
	list_del(&client->node);
	spin_unlock_bh(&queue->lock);
	eccp_requests_abort(&waiting);
}

int eccp_client_submit(struct eccp_client *client, struct list_head *requests)
{
	struct eccp_queue *queue = client->queue;
	int err = 0;

	spin_lock_bh(&queue->lock);
	if (queue->state == ECCP_QUEUE_CLOSED) {
		err = -ENODEV;
	} else if (!list_empty(requests)) {
		queue->waiting += eccp_requests_count(requests);
		list_splice_tail_init(requests, &client->waiting);
		if (list_empty(&client->turn))
			list_add_tail(&client->turn, &queue->turns);
		eccp_queue_feed(queue);
	}
	spin_unlock_bh(&queue->lock);
	return err;
}

void eccp_queue_init(struct eccp_queue *queue)
{
	spin_lock_init(&queue->lock);
	queue->state = ECCP_QUEUE_CLOSED;
	INIT_LIST_HEAD(&queue->clients);
	INIT_LIST_HEAD(&queue->turns);
	INIT_LIST_HEAD(&queue->finished);
}

void eccp_queue_set_state(struct eccp_queue *queue, enum eccp_queue_state state)
{
	struct eccp_client *client;
	LIST_HEAD(waiting);

	spin_lock_bh(&queue->lock);
	WRITE_ONCE(queue->state, state);
	if (state == ECCP_QUEUE_CLOSED) {
		list_for_each_entry(client, &queue->clients, node) {
			eccp_client_withdraw(client, &waiting);
			wake_up_interruptible_all(&client->wait);
		}
	}
	eccp_queue_feed(queue);
	spin_unlock_bh(&queue->lock);
	eccp_requests_abort(&waiting);
}

void eccp_queue_inject(struct eccp_queue *queue, struct eccp_request *request)
{
	INIT_LIST_HEAD(&request->node);
	spin_lock_bh(&queue->lock);
	WARN_ON_ONCE(eccp_queue_place(queue, request));
	eccp_ring_kick(&queue->ring);
	spin_unlock_bh(&queue->lock);
}

int eccp_queue_reap(struct eccp_queue *queue)
{
	int reaped, err;

	spin_lock_bh(&queue->lock);
	reaped = queue->broken ?: eccp_ring_reap(&queue->ring, eccp_queue_complete);
	err = min(reaped, 0);
	queue->broken = err;
	eccp_queue_feed(queue);
	eccp_queue_unlock_and_end(queue);
	return err;
}

void eccp_queue_abort(struct eccp_queue *queue)
{
	spin_lock_bh(&queue->lock);
	eccp_ring_abort(&queue->ring, eccp_queue_complete);
	queue->broken = 0;
	eccp_queue_unlock_and_end(queue);
}

u64 eccp_queue_oldest(struct eccp_queue *queue)
{
	u64 oldest;

	spin_lock_bh(&queue->lock);
	oldest = eccp_ring_oldest(&queue->ring);
	spin_unlock_bh(&queue->lock);
	return oldest;
}

u32 eccp_queue_pending(struct eccp_queue *queue)
{
	u32 pending;

	spin_lock_bh(&queue->lock);
	pending = queue->waiting + queue->ring.in_flight;
	spin_unlock_bh(&queue->lock);
	return pending;
}
