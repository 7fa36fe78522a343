// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/channel.h"
#include "core/query.h"

struct eccp_channel {
	struct eccp_device *dev;
	struct eccp_client client;
	struct eccp_quota_share share;
	/* Accepted requests whose completions are unread. It is lowered only under the lock. */
	atomic_t held;

	spinlock_t lock; /* guards the rest, and the choice of client.queue */
	void *owner; /* NULL once the channel is closed; it then lasts until nothing is queued */
	unsigned int queued; /* requests that the quota or the queue has */
	struct list_head unread;
};

/* One call of eccp_channel_write(). */
struct eccp_write {
	struct iov_iter *from;
	bool privileged;
	struct list_head rsa; /* the requests for the card that need quota */
	struct list_head batch; /* those that need none */
	unsigned int count; /* of both */
	struct list_head answered; /* the rest */
	struct eccp_query_cache cache;
};

static void eccp_request_free(struct eccp_request *request)
{
	eccp_request_wipe(request);
	eccp_os_free_request(request);
}

static void eccp_requests_free(struct list_head *requests)
{
	struct eccp_request *request;

	while ((request = eccp_requests_pop(requests)))
		eccp_request_free(request);
}

struct eccp_channel *eccp_channel_open(struct eccp_device *dev, void *owner)
{
	struct eccp_channel *channel = eccp_os_alloc(sizeof(*channel));

	if (!channel)
		return NULL;
	channel->dev = dev;
	eccp_client_init(&channel->client, eccp_device_quietest_queue(dev));
	eccp_quota_share_init(&channel->share, &channel->client);
	spin_lock_init(&channel->lock);
	channel->owner = owner;
	INIT_LIST_HEAD(&channel->unread);
	return channel;
}

void eccp_channel_close(struct eccp_channel *channel)
{
	LIST_HEAD(unread);
	bool unused;
	unsigned long flags;

	eccp_quota_cancel(&channel->dev->quota, &channel->share);
	eccp_client_cancel(&channel->client);
	spin_lock_irqsave(&channel->lock, flags);
	channel->owner = NULL;
	unused = !channel->queued;
	list_splice_tail_init(&channel->unread, &unread);
	spin_unlock_irqrestore(&channel->lock, flags);
	eccp_requests_free(&unread);
	if (unused)
		eccp_os_free(channel);
}

unsigned int eccp_channel_poll(struct eccp_channel *channel)
{
	unsigned int events = 0;
	int held;
	unsigned long flags;

	spin_lock_irqsave(&channel->lock, flags);
	held = atomic_read(&channel->held);
	if (!list_empty(&channel->unread))
		events |= ECCP_CHANNEL_READABLE;
	spin_unlock_irqrestore(&channel->lock, flags);
	if (held < ECCP_CHANNEL_DEPTH)
		events |= ECCP_CHANNEL_WRITABLE;
	if (!held)
		events |= ECCP_CHANNEL_EMPTY;
	return events;
}

/* Makes completions readable, with one wake-up. @dequeued of them come from the queue. */
static void eccp_channel_deliver(struct eccp_channel *channel, struct list_head *requests,
				 unsigned int dequeued)
{
	bool unused;
	unsigned long flags;

	spin_lock_irqsave(&channel->lock, flags);
	channel->queued -= dequeued;
	unused = !channel->owner && !channel->queued;
	if (channel->owner) {
		list_splice_tail_init(requests, &channel->unread);
		eccp_os_wake(channel->owner, ECCP_CHANNEL_READABLE);
	}
	spin_unlock_irqrestore(&channel->lock, flags);
	eccp_requests_free(requests);
	if (unused)
		eccp_os_free(channel);
}

static void eccp_channel_done(struct list_head *requests)
{
	struct eccp_channel *channel = eccp_requests_first(requests)->context;
	unsigned int count = 0, with_quota = 0;
	struct eccp_request *request;

	list_for_each_entry(request, requests, node) {
		count++;
		with_quota += request->has_quota;
	}
	if (with_quota)
		eccp_quota_release(&channel->dev->quota, with_quota);
	eccp_channel_deliver(channel, requests, count);
}

/* Gives back @count of the channel's places. */
static void eccp_channel_release(struct eccp_channel *channel, int count)
{
	int held;
	unsigned long flags;

	spin_lock_irqsave(&channel->lock, flags);
	held = atomic_sub_return(count, &channel->held);
	if (held + count == ECCP_CHANNEL_DEPTH)
		eccp_os_wake(channel->owner, ECCP_CHANNEL_WRITABLE);
	if (!held)
		eccp_os_wake(channel->owner, ECCP_CHANNEL_EMPTY);
	spin_unlock_irqrestore(&channel->lock, flags);
}

/* Takes one of the channel's places, and a blank request to fill it. */
static int eccp_channel_reserve(struct eccp_channel *channel, struct eccp_request **request)
{
	if (!atomic_add_unless(&channel->held, 1, ECCP_CHANNEL_DEPTH))
		return -EAGAIN;
	*request = eccp_os_alloc_request();
	if (!*request) {
		eccp_channel_release(channel, 1);
		return -ENOMEM;
	}
	eccp_request_init(*request, eccp_channel_done, channel);
	return 0;
}

/* Returns the record's length. Only the copy is checked, which its owner cannot change. */
static ssize_t eccp_copy_request(struct eccp_request *request, struct iov_iter *from)
{
	size_t available = iov_iter_count(from);
	size_t length;

	if (available < ECCP_RECORD_ALIGN)
		return -EINVAL;
	if (!copy_from_iter_full(&request->fixed, ECCP_HEADER_BYTES, from))
		return -EFAULT;
	length = eccp_request_length(&request->fixed, available);
	if (!length)
		return -EINVAL;
	if (eccp_request_make_room(request))
		return -ENOMEM;
	if (!copy_from_iter_full((u8 *)request->record + ECCP_HEADER_BYTES,
				 length - ECCP_HEADER_BYTES, from))
		return -EFAULT;
	return (ssize_t)length;
}

/* Takes the next record of a write, and answers it or adds it to the batch. */
static ssize_t eccp_channel_accept(struct eccp_channel *channel, struct eccp_write *write)
{
	struct eccp_request *request;
	ssize_t length;
	int err;

	err = eccp_channel_reserve(channel, &request);
	if (err)
		return err;
	request->privileged = write->privileged;
	length = eccp_copy_request(request, write->from);
	if (length < 0) {
		eccp_request_free(request);
		eccp_channel_release(channel, 1);
	} else if (eccp_answer_locally(channel->dev, request, &write->cache)) {
		list_add_tail(&request->node, &write->answered);
	} else {
		list_add_tail(&request->node,
			      eccp_needs_quota(request->record) ? &write->rsa : &write->batch);
		write->count++;
	}
	return length;
}

/* A busy channel stays on one queue, so that it cannot crowd the others. */
static void eccp_channel_submit(struct eccp_channel *channel, struct eccp_write *write)
{
	unsigned long flags;

	spin_lock_irqsave(&channel->lock, flags);
	if (!channel->queued)
		channel->client.queue = eccp_device_quietest_queue(channel->dev);
	channel->queued += write->count;
	spin_unlock_irqrestore(&channel->lock, flags);
	if (eccp_client_submit(&channel->client, &write->batch))
		eccp_requests_abort(&write->batch);
	if (!list_empty(&write->rsa))
		eccp_quota_submit(&channel->dev->quota, &channel->share, &write->rsa);
}

ssize_t eccp_channel_write(struct eccp_channel *channel, struct iov_iter *from, bool privileged)
{
	struct eccp_write write = { .from = from, .privileged = privileged };
	ssize_t length = 0, written = 0;

	INIT_LIST_HEAD(&write.rsa);
	INIT_LIST_HEAD(&write.batch);
	INIT_LIST_HEAD(&write.answered);
	while (iov_iter_count(from)) {
		length = eccp_channel_accept(channel, &write);
		if (length < 0)
			break;
		written += length;
	}
	if (!list_empty(&write.answered))
		eccp_channel_deliver(channel, &write.answered, 0);
	if (write.count)
		eccp_channel_submit(channel, &write);
	return written ?: length;
}

int eccp_channel_reject(struct eccp_channel *channel, const void *bytes, size_t size)
{
	struct eccp_request *request;
	LIST_HEAD(answered);
	int err;

	err = eccp_channel_reserve(channel, &request);
	if (err)
		return err;
	if (size)
		memcpy(&request->fixed, bytes, size < ECCP_HEADER_BYTES ? size : ECCP_HEADER_BYTES);
	eccp_request_refuse(request, ECCP_RECORD_STATUS_BAD_RECORD);
	list_add_tail(&request->node, &answered);
	eccp_channel_deliver(channel, &answered, 0);
	return 0;
}

/* Takes the oldest completions, as far as they fit in @room bytes. Fails if that is none. */
static int eccp_channel_take(struct eccp_channel *channel, size_t room, struct list_head *taken)
{
	struct eccp_request *request;
	unsigned long flags;

	spin_lock_irqsave(&channel->lock, flags);
	while ((request = eccp_requests_first(&channel->unread)) &&
	       eccp_record_length(request->record) <= room) {
		room -= eccp_record_length(request->record);
		list_move_tail(&request->node, taken);
	}
	spin_unlock_irqrestore(&channel->lock, flags);
	if (!list_empty(taken))
		return 0;
	return request ? -EINVAL : -EAGAIN;
}

ssize_t eccp_channel_read(struct eccp_channel *channel, struct iov_iter *to)
{
	struct eccp_request *request;
	ssize_t copied = 0;
	LIST_HEAD(taken);
	int count = 0, err;

	if (!iov_iter_count(to))
		return 0;
	err = eccp_channel_take(channel, iov_iter_count(to), &taken);
	if (err)
		return err;
	while ((request = eccp_requests_first(&taken))) {
		size_t length = eccp_record_length(request->record);

		if (copy_to_iter(request->record, length, to) != length) {
			eccp_channel_deliver(channel, &taken, 0);
			break;
		}
		list_del(&request->node);
		eccp_request_free(request);
		copied += (ssize_t)length;
		count++;
	}
	if (!count)
		return -EFAULT;
	eccp_channel_release(channel, count);
	return copied;
}
