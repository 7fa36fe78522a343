// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/channel.h"
#include "core/query.h"

struct eccp_channel {
	struct eccp_device *dev;
	struct eccp_client client;

	spinlock_t lock; /* guards the rest, and the choice of client.queue */
	void *owner; /* NULL once the channel is closed; it then lasts until nothing is queued */
	unsigned int held; /* requests that were accepted, and whose completions are unread */
	unsigned int queued; /* those of them that the queue has */
	struct list_head unread;
};

/* One call of eccp_channel_write(). */
struct eccp_write {
	struct iov_iter *from;
	bool privileged;
	struct list_head batch; /* the requests for the card */
	unsigned int count;
	struct eccp_query_cache cache;
};

static void eccp_request_free(struct eccp_request *request)
{
	eccp_request_wipe(request);
	eccp_os_free_request(request);
}

struct eccp_channel *eccp_channel_open(struct eccp_device *dev, void *owner)
{
	struct eccp_channel *channel = eccp_os_alloc(sizeof(*channel));

	if (!channel)
		return NULL;
	channel->dev = dev;
	eccp_client_init(&channel->client, eccp_device_quietest_queue(dev));
	spin_lock_init(&channel->lock);
	channel->owner = owner;
	INIT_LIST_HEAD(&channel->unread);
	return channel;
}

static void eccp_channel_unlock_or_free(struct eccp_channel *channel) __releases(&channel->lock)
{
	bool unused = !channel->owner && !channel->queued;
	struct eccp_request *request;

	spin_unlock_bh(&channel->lock);
	if (!unused)
		return;
	while ((request = list_first_entry_or_null(&channel->unread, struct eccp_request, node))) {
		list_del(&request->node);
		eccp_request_free(request);
	}
	eccp_os_free(channel);
}

void eccp_channel_close(struct eccp_channel *channel)
{
	eccp_client_cancel(&channel->client);
	spin_lock_bh(&channel->lock);
	channel->owner = NULL;
	eccp_channel_unlock_or_free(channel);
}

unsigned int eccp_channel_poll(struct eccp_channel *channel)
{
	unsigned int events = 0;

	spin_lock_bh(&channel->lock);
	if (!list_empty(&channel->unread))
		events |= ECCP_CHANNEL_READABLE;
	if (channel->held < ECCP_CHANNEL_DEPTH)
		events |= ECCP_CHANNEL_WRITABLE;
	if (!channel->held)
		events |= ECCP_CHANNEL_EMPTY;
	spin_unlock_bh(&channel->lock);
	return events;
}

/* The caller holds the lock. */
static void eccp_channel_add_unread(struct eccp_channel *channel, struct eccp_request *request)
{
	list_add_tail(&request->node, &channel->unread);
	if (channel->owner)
		eccp_os_wake(channel->owner, ECCP_CHANNEL_READABLE);
}

static void eccp_channel_deliver(struct eccp_channel *channel, struct eccp_request *request)
{
	spin_lock_bh(&channel->lock);
	eccp_channel_add_unread(channel, request);
	spin_unlock_bh(&channel->lock);
}

static void eccp_channel_done(struct eccp_request *request)
{
	struct eccp_channel *channel = request->context;

	spin_lock_bh(&channel->lock);
	channel->queued--;
	eccp_channel_add_unread(channel, request);
	eccp_channel_unlock_or_free(channel);
}

/* Takes one of the channel's places, and a blank request to fill it. */
static int eccp_channel_reserve(struct eccp_channel *channel, struct eccp_request **request)
{
	bool has_room;

	*request = eccp_os_alloc_request();
	if (!*request)
		return -ENOMEM;
	eccp_request_init(*request, eccp_channel_done, channel);
	spin_lock_bh(&channel->lock);
	has_room = channel->held < ECCP_CHANNEL_DEPTH;
	channel->held += has_room;
	spin_unlock_bh(&channel->lock);
	if (!has_room)
		eccp_os_free_request(*request);
	return has_room ? 0 : -EAGAIN;
}

static void eccp_channel_release(struct eccp_channel *channel, struct eccp_request *request)
{
	eccp_request_free(request);
	spin_lock_bh(&channel->lock);
	if (channel->held-- == ECCP_CHANNEL_DEPTH)
		eccp_os_wake(channel->owner, ECCP_CHANNEL_WRITABLE);
	if (!channel->held)
		eccp_os_wake(channel->owner, ECCP_CHANNEL_EMPTY);
	spin_unlock_bh(&channel->lock);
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
		eccp_channel_release(channel, request);
	} else if (eccp_answer_locally(channel->dev, request, &write->cache)) {
		eccp_channel_deliver(channel, request);
	} else {
		list_add_tail(&request->node, &write->batch);
		write->count++;
	}
	return length;
}

/* A busy channel stays on one queue, so that it cannot crowd the others. */
static void eccp_channel_submit(struct eccp_channel *channel, struct eccp_write *write)
{
	spin_lock_bh(&channel->lock);
	if (!channel->queued)
		channel->client.queue = eccp_device_quietest_queue(channel->dev);
	channel->queued += write->count;
	spin_unlock_bh(&channel->lock);
	if (eccp_client_submit(&channel->client, &write->batch))
		eccp_requests_abort(&write->batch);
}

ssize_t eccp_channel_write(struct eccp_channel *channel, struct iov_iter *from, bool privileged)
{
	struct eccp_write write = { .from = from, .privileged = privileged };
	ssize_t length = 0, written = 0;

	INIT_LIST_HEAD(&write.batch);
	while (iov_iter_count(from)) {
		length = eccp_channel_accept(channel, &write);
		if (length < 0)
			break;
		written += length;
	}
	if (write.count)
		eccp_channel_submit(channel, &write);
	return written ?: length;
}

int eccp_channel_reject(struct eccp_channel *channel, const void *bytes, size_t size)
{
	struct eccp_request *request;
	int err;

	err = eccp_channel_reserve(channel, &request);
	if (err)
		return err;
	if (size)
		memcpy(&request->fixed, bytes, size < ECCP_HEADER_BYTES ? size : ECCP_HEADER_BYTES);
	eccp_request_refuse(request, ECCP_RECORD_STATUS_BAD_RECORD);
	eccp_channel_deliver(channel, request);
	return 0;
}

/* Takes the oldest completion, if it fits in @room bytes. */
static int eccp_channel_take(struct eccp_channel *channel, size_t room,
			     struct eccp_request **request)
{
	int err = 0;

	spin_lock_bh(&channel->lock);
	*request = list_first_entry_or_null(&channel->unread, struct eccp_request, node);
	if (!*request)
		err = -EAGAIN;
	else if (eccp_record_length((*request)->record) > room)
		err = -EINVAL;
	else
		list_del(&(*request)->node);
	spin_unlock_bh(&channel->lock);
	return err;
}

static ssize_t eccp_channel_read_one(struct eccp_channel *channel, struct iov_iter *to)
{
	struct eccp_request *request;
	size_t length;
	int err;

	err = eccp_channel_take(channel, iov_iter_count(to), &request);
	if (err)
		return err;
	length = eccp_record_length(request->record);
	if (copy_to_iter(request->record, length, to) != length) {
		eccp_channel_deliver(channel, request);
		return -EFAULT;
	}
	eccp_channel_release(channel, request);
	return (ssize_t)length;
}

ssize_t eccp_channel_read(struct eccp_channel *channel, struct iov_iter *to)
{
	ssize_t length = 0, copied = 0;

	while (iov_iter_count(to)) {
		length = eccp_channel_read_one(channel, to);
		if (length < 0)
			break;
		copied += length;
	}
	return copied ?: length;
}
