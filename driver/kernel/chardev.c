// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* /dev/eccpN. Every open file is a channel, as uapi/eccp_channel.h describes. */

#include <linux/anon_inodes.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uio.h>

#include "kernel/device.h"

struct eccp_channel {
	struct kref kref; /* the file, and each request that the queue has */
	struct eccp_device *edev; /* valid while the file is open */
	struct eccp_client client;
	atomic_t held; /* requests that were accepted, and whose completions are unread */
	spinlock_t lock; /* guards unread */
	struct list_head unread;
};

static const struct file_operations eccp_fops;
static struct kmem_cache *eccp_request_cache;

static void eccp_request_free(struct eccp_request *request)
{
	memzero_explicit(&request->record, sizeof(request->record));
	kmem_cache_free(eccp_request_cache, request);
}

static struct eccp_channel *eccp_channel_create(struct eccp_device *edev)
{
	u32 user_queues = edev->queue_count - ECCP_FIRST_USER_QUEUE;
	u32 turn = atomic_inc_return(&edev->channels_opened);
	struct eccp_channel *channel;

	channel = kzalloc(sizeof(*channel), GFP_KERNEL_ACCOUNT);
	if (!channel)
		return NULL;
	kref_init(&channel->kref);
	spin_lock_init(&channel->lock);
	INIT_LIST_HEAD(&channel->unread);
	kref_get(&edev->kref);
	channel->edev = edev;
	eccp_client_attach(&channel->client,
			   &edev->queues[ECCP_FIRST_USER_QUEUE + turn % user_queues]);
	return channel;
}

static void eccp_channel_free(struct kref *kref)
{
	struct eccp_channel *channel = container_of(kref, struct eccp_channel, kref);
	struct eccp_request *request, *next;

	list_for_each_entry_safe(request, next, &channel->unread, node)
		eccp_request_free(request);
	kfree(channel);
}

static void eccp_channel_close(struct eccp_channel *channel)
{
	eccp_client_detach(&channel->client);
	eccp_device_put(channel->edev);
	kref_put(&channel->kref, eccp_channel_free);
}

static bool eccp_channel_has_card(struct eccp_channel *channel)
{
	return eccp_queue_state(channel->client.queue) != ECCP_QUEUE_CLOSED;
}

static __poll_t eccp_channel_events(struct eccp_channel *channel)
{
	int held = atomic_read(&channel->held);
	__poll_t events = 0;

	if (!list_empty_careful(&channel->unread))
		events |= EPOLLIN | EPOLLRDNORM;
	if (!eccp_channel_has_card(channel))
		return held ? events : EPOLLHUP | EPOLLERR;
	if (held < ECCP_CHANNEL_DEPTH)
		events |= EPOLLOUT | EPOLLWRNORM;
	return events;
}

static bool eccp_may_block(const struct kiocb *iocb)
{
	return !(iocb->ki_filp->f_flags & O_NONBLOCK) && !(iocb->ki_flags & IOCB_NOWAIT);
}

static void eccp_channel_deliver(struct eccp_channel *channel, struct eccp_request *request)
{
	spin_lock_bh(&channel->lock);
	list_add_tail(&request->node, &channel->unread);
	spin_unlock_bh(&channel->lock);
	wake_up_interruptible_poll(&channel->client.wait, EPOLLIN | EPOLLRDNORM);
}

static void eccp_channel_done(struct eccp_request *request)
{
	struct eccp_channel *channel = request->context;

	eccp_channel_deliver(channel, request);
	kref_put(&channel->kref, eccp_channel_free);
}

static void eccp_channel_make_room(struct eccp_channel *channel)
{
	if (atomic_fetch_dec(&channel->held) == ECCP_CHANNEL_DEPTH ||
	    !eccp_channel_has_card(channel))
		wake_up_interruptible(&channel->client.wait);
}

/* Judges a request that the driver answers itself, as the card would. */
static u16 eccp_check_query(const union eccp_record *record)
{
	const size_t reserved = offsetof(struct eccp_header, flags);

	if (record->header.op == ECCP_CHANNEL_OP_ATTACH)
		return ECCP_RECORD_STATUS_BAD_RECORD;
	if (record->header.version != ECCP_CONTRACT_VERSION)
		return ECCP_RECORD_STATUS_UNSUPPORTED;
	if (eccp_record_length(record) != ECCP_RECORD_ALIGN || record->header.curve ||
	    record->header.status ||
	    memchr_inv(record->bytes + reserved, 0, ECCP_RECORD_ALIGN - reserved))
		return ECCP_RECORD_STATUS_BAD_RECORD;
	return ECCP_RECORD_STATUS_OK;
}

static void eccp_answer_query(struct eccp_device *edev, union eccp_record *record)
{
	const struct eccp_header query = record->header;
	u16 status = eccp_check_query(record);
	size_t length;

	if (status != ECCP_RECORD_STATUS_OK) {
		eccp_record_refuse(record, status);
		return;
	}
	if (query.op == ECCP_CHANNEL_OP_DESCRIBE) {
		eccp_device_describe(edev, &record->description);
		length = sizeof(record->description);
	} else if (!eccp_device_read_counters(edev, &record->counters)) {
		length = sizeof(record->counters);
	} else {
		record->header = query;
		eccp_record_refuse(record, ECCP_CHANNEL_STATUS_ABORTED);
		return;
	}
	record->header = query;
	record->header.length = cpu_to_le16(length);
}

static bool eccp_is_query(const union eccp_record *record)
{
	return record->header.op == ECCP_CHANNEL_OP_DESCRIBE ||
	       record->header.op == ECCP_CHANNEL_OP_COUNTERS ||
	       record->header.op == ECCP_CHANNEL_OP_ATTACH;
}

/* Returns the record's length. Only the copy is checked, which its owner cannot change. */
static ssize_t eccp_copy_record(union eccp_record *record, struct iov_iter *from)
{
	size_t available = iov_iter_count(from);
	size_t length;

	if (available < ECCP_RECORD_ALIGN)
		return -EINVAL;
	if (!copy_from_iter_full(record->bytes, ECCP_HEADER_BYTES, from))
		return -EFAULT;
	length = eccp_request_length(record, available);
	if (!length)
		return -EINVAL;
	if (!copy_from_iter_full(record->bytes + ECCP_HEADER_BYTES, length - ECCP_HEADER_BYTES,
				 from))
		return -EFAULT;
	return length;
}

/* Takes the next record of a write, and adds it to @batch if it is for the card. */
static ssize_t eccp_channel_accept(struct eccp_channel *channel, struct iov_iter *from,
				   struct list_head *batch)
{
	struct eccp_request *request;
	ssize_t length;

	if (!eccp_channel_has_card(channel))
		return -ENODEV;
	if (!atomic_add_unless(&channel->held, 1, ECCP_CHANNEL_DEPTH))
		return -EAGAIN;
	request = kmem_cache_zalloc(eccp_request_cache, GFP_KERNEL);
	if (!request) {
		length = -ENOMEM;
		goto err_make_room;
	}
	length = eccp_copy_record(&request->record, from);
	if (length < 0)
		goto err_free;

	if (eccp_is_query(&request->record)) {
		eccp_answer_query(channel->edev, &request->record);
		eccp_channel_deliver(channel, request);
	} else {
		kref_get(&channel->kref);
		request->context = channel;
		request->done = eccp_channel_done;
		list_add_tail(&request->node, batch);
	}
	return length;

err_free:
	eccp_request_free(request);
err_make_room:
	eccp_channel_make_room(channel);
	return length;
}

static ssize_t eccp_channel_write(struct eccp_channel *channel, struct iov_iter *from)
{
	ssize_t length = 0, written = 0;
	LIST_HEAD(batch);

	while (iov_iter_count(from)) {
		length = eccp_channel_accept(channel, from, &batch);
		if (length < 0)
			break;
		written += length;
	}
	if (eccp_client_submit(&channel->client, &batch))
		eccp_requests_abort(&batch);
	return written ?: length;
}

/* Takes the oldest completion, if it fits in @room bytes. */
static struct eccp_request *eccp_channel_take(struct eccp_channel *channel, size_t room)
{
	struct eccp_request *request;

	spin_lock_bh(&channel->lock);
	request = list_first_entry_or_null(&channel->unread, struct eccp_request, node);
	if (!request)
		request = ERR_PTR(-EAGAIN);
	else if (eccp_record_length(&request->record) > room)
		request = ERR_PTR(-EINVAL);
	else
		list_del(&request->node);
	spin_unlock_bh(&channel->lock);
	return request;
}

static ssize_t eccp_channel_read_one(struct eccp_channel *channel, struct iov_iter *to)
{
	struct eccp_request *request = eccp_channel_take(channel, iov_iter_count(to));
	size_t length;

	if (IS_ERR(request))
		return eccp_channel_events(channel) & EPOLLHUP ? -ENODEV : PTR_ERR(request);
	length = eccp_record_length(&request->record);
	if (copy_to_iter(request->record.bytes, length, to) != length) {
		eccp_channel_deliver(channel, request);
		return -EFAULT;
	}
	eccp_request_free(request);
	eccp_channel_make_room(channel);
	return length;
}

static ssize_t eccp_channel_read(struct eccp_channel *channel, struct iov_iter *to)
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

static ssize_t eccp_write_iter(struct kiocb *iocb, struct iov_iter *from)
{
	struct eccp_channel *channel = iocb->ki_filp->private_data;
	ssize_t ret;

	if (iov_iter_count(from) > ECCP_MAX_BATCH_BYTES)
		return -EMSGSIZE;
	while ((ret = eccp_channel_write(channel, from)) == -EAGAIN && eccp_may_block(iocb))
		if (wait_event_interruptible(channel->client.wait,
					     eccp_channel_events(channel) & EPOLLOUT ||
					     !eccp_channel_has_card(channel)))
			return -ERESTARTSYS;
	return ret;
}

static ssize_t eccp_read_iter(struct kiocb *iocb, struct iov_iter *to)
{
	struct eccp_channel *channel = iocb->ki_filp->private_data;
	ssize_t ret;

	while ((ret = eccp_channel_read(channel, to)) == -EAGAIN && eccp_may_block(iocb))
		if (wait_event_interruptible(channel->client.wait,
					     eccp_channel_events(channel) & (EPOLLIN | EPOLLHUP)))
			return -ERESTARTSYS;
	return ret;
}

static __poll_t eccp_poll(struct file *file, poll_table *wait)
{
	struct eccp_channel *channel = file->private_data;

	poll_wait(file, &channel->client.wait, wait);
	return eccp_channel_events(channel);
}

static long eccp_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	const fmode_t access = FMODE_READ | FMODE_WRITE;
	struct eccp_channel *parent = file->private_data;
	struct eccp_channel *channel;
	int fd;

	if (command != ECCP_IOC_NEW_CHANNEL)
		return -ENOTTY;
	/* The new file must not grant more than the one that it comes from. */
	if ((file->f_mode & access) != access)
		return -EBADF;
	if (!eccp_channel_has_card(parent))
		return -ENODEV;
	channel = eccp_channel_create(parent->edev);
	if (!channel)
		return -ENOMEM;
	fd = anon_inode_getfd("[eccp]", &eccp_fops, channel, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		eccp_channel_close(channel);
	return fd;
}

/* misc_deregister() waits for this, so the card is still bound. */
static int eccp_open(struct inode *inode, struct file *file)
{
	struct miscdevice *misc = file->private_data;

	file->private_data = eccp_channel_create(container_of(misc, struct eccp_device, misc));
	return file->private_data ? stream_open(inode, file) : -ENOMEM;
}

static int eccp_release(struct inode *inode, struct file *file)
{
	eccp_channel_close(file->private_data);
	return 0;
}

static const struct file_operations eccp_fops = {
	.owner = THIS_MODULE,
	.open = eccp_open,
	.release = eccp_release,
	.read_iter = eccp_read_iter,
	.write_iter = eccp_write_iter,
	.poll = eccp_poll,
	.unlocked_ioctl = eccp_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

int eccp_chardev_add(struct eccp_device *edev)
{
	edev->misc = (struct miscdevice){
		.minor = MISC_DYNAMIC_MINOR,
		.name = edev->name,
		.fops = &eccp_fops,
		.parent = &edev->pdev->dev,
		.groups = eccp_sysfs_groups,
		.mode = 0660,
	};
	return misc_register(&edev->misc);
}

void eccp_chardev_remove(struct eccp_device *edev)
{
	misc_deregister(&edev->misc);
}

int __init eccp_chardev_init(void)
{
	eccp_request_cache = kmem_cache_create_usercopy("eccp_request", sizeof(struct eccp_request),
							0, SLAB_ACCOUNT,
							offsetof(struct eccp_request, record),
							sizeof(union eccp_record), NULL);
	return eccp_request_cache ? 0 : -ENOMEM;
}

void eccp_chardev_exit(void)
{
	kmem_cache_destroy(eccp_request_cache);
}
