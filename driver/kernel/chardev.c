// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* /dev/eccpN. Every open file is a channel, as uapi/eccp_channel.h describes. */

#include <linux/anon_inodes.h>
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uio.h>
#include <linux/user_namespace.h>

#include "core/channel.h"
#include "kernel/adapter.h"

struct eccp_file {
	struct eccp_adapter *adapter;
	struct list_head node;
	struct eccp_channel *channel;
	wait_queue_head_t wait;
	bool privileged; /* an administrator made it, and every file that it comes from */
};

static const struct file_operations eccp_fops;
static struct kmem_cache *eccp_request_cache;

struct eccp_request *eccp_os_alloc_request(void)
{
	return kmem_cache_alloc(eccp_request_cache, GFP_KERNEL);
}

void eccp_os_free_request(struct eccp_request *request)
{
	kmem_cache_free(eccp_request_cache, request);
}

static bool eccp_has_card(const struct eccp_file *efile)
{
	return eccp_device_in_service(&efile->adapter->dev);
}

/* This is asked of ordinary work too, so a refusal is not audited. */
static bool eccp_caller_is_administrator(void)
{
	return ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN);
}

/*
 * The file alone is not enough, since a server's workers inherit what root has opened. Nor is the
 * caller, since a user can have a set-uid program write to a file of the user's.
 */
static bool eccp_is_privileged(const struct eccp_file *efile)
{
	return efile->privileged && eccp_caller_is_administrator();
}

void eccp_os_wake(void *owner, enum eccp_channel_event event)
{
	struct eccp_file *efile = owner;

	if (event == ECCP_CHANNEL_READABLE)
		wake_up_interruptible_poll(&efile->wait, EPOLLIN | EPOLLRDNORM);
	else if (event == ECCP_CHANNEL_WRITABLE)
		wake_up_interruptible_poll(&efile->wait, EPOLLOUT | EPOLLWRNORM);
	else if (!eccp_has_card(efile))
		wake_up_interruptible_all(&efile->wait);
}

/* Tells every file that its card has gone. */
void eccp_chardev_wake_all(struct eccp_adapter *adapter)
{
	struct eccp_file *efile;

	mutex_lock(&adapter->files_lock);
	list_for_each_entry(efile, &adapter->files, node)
		wake_up_interruptible_all(&efile->wait);
	mutex_unlock(&adapter->files_lock);
}

static struct eccp_file *eccp_file_create(struct eccp_adapter *adapter, bool privileged)
{
	struct eccp_file *efile;

	efile = kzalloc(sizeof(*efile), GFP_KERNEL_ACCOUNT);
	if (!efile)
		return NULL;
	efile->channel = eccp_channel_open(&adapter->dev, efile);
	if (!efile->channel) {
		kfree(efile);
		return NULL;
	}
	init_waitqueue_head(&efile->wait);
	efile->privileged = privileged;
	kref_get(&adapter->kref);
	efile->adapter = adapter;

	mutex_lock(&adapter->files_lock);
	list_add(&efile->node, &adapter->files);
	mutex_unlock(&adapter->files_lock);
	return efile;
}

static void eccp_file_destroy(struct eccp_file *efile)
{
	struct eccp_adapter *adapter = efile->adapter;

	mutex_lock(&adapter->files_lock);
	list_del(&efile->node);
	mutex_unlock(&adapter->files_lock);

	eccp_channel_close(efile->channel);
	kfree(efile);
	eccp_adapter_put(adapter);
}

static __poll_t eccp_file_events(struct eccp_file *efile)
{
	unsigned int events = eccp_channel_poll(efile->channel);
	__poll_t mask = events & ECCP_CHANNEL_READABLE ? EPOLLIN | EPOLLRDNORM : 0;

	if (!eccp_has_card(efile))
		return events & ECCP_CHANNEL_EMPTY ? EPOLLHUP | EPOLLERR : mask;
	return events & ECCP_CHANNEL_WRITABLE ? mask | EPOLLOUT | EPOLLWRNORM : mask;
}

static bool eccp_may_block(const struct kiocb *iocb)
{
	return !(iocb->ki_filp->f_flags & O_NONBLOCK) && !(iocb->ki_flags & IOCB_NOWAIT);
}

static ssize_t eccp_try_write(struct eccp_file *efile, struct iov_iter *from)
{
	if (!eccp_has_card(efile))
		return -ENODEV;
	return eccp_channel_write(efile->channel, from, eccp_is_privileged(efile));
}

static ssize_t eccp_write_iter(struct kiocb *iocb, struct iov_iter *from)
{
	struct eccp_file *efile = iocb->ki_filp->private_data;
	ssize_t ret;

	if (iov_iter_count(from) > ECCP_MAX_BATCH_BYTES)
		return -EMSGSIZE;
	while ((ret = eccp_try_write(efile, from)) == -EAGAIN && eccp_may_block(iocb))
		if (wait_event_interruptible(efile->wait, eccp_file_events(efile) & EPOLLOUT ||
					     !eccp_has_card(efile)))
			return -ERESTARTSYS;
	return ret;
}

static ssize_t eccp_try_read(struct eccp_file *efile, struct iov_iter *to)
{
	ssize_t ret = eccp_channel_read(efile->channel, to);

	return ret == -EAGAIN && eccp_file_events(efile) & EPOLLHUP ? -ENODEV : ret;
}

static ssize_t eccp_read_iter(struct kiocb *iocb, struct iov_iter *to)
{
	struct eccp_file *efile = iocb->ki_filp->private_data;
	ssize_t ret;

	while ((ret = eccp_try_read(efile, to)) == -EAGAIN && eccp_may_block(iocb))
		if (wait_event_interruptible(efile->wait,
					     eccp_file_events(efile) & (EPOLLIN | EPOLLHUP)))
			return -ERESTARTSYS;
	return ret;
}

static __poll_t eccp_poll(struct file *file, poll_table *wait)
{
	struct eccp_file *efile = file->private_data;

	poll_wait(file, &efile->wait, wait);
	return eccp_file_events(efile);
}

static long eccp_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	const fmode_t access = FMODE_READ | FMODE_WRITE;
	struct eccp_file *parent = file->private_data;
	struct eccp_file *efile;
	int fd;

	if (command != ECCP_IOC_NEW_CHANNEL)
		return -ENOTTY;
	/* The new file must not grant more than the one that it comes from. */
	if ((file->f_mode & access) != access)
		return -EBADF;
	if (!eccp_has_card(parent))
		return -ENODEV;
	efile = eccp_file_create(parent->adapter, eccp_is_privileged(parent));
	if (!efile)
		return -ENOMEM;
	fd = anon_inode_getfd("[eccp]", &eccp_fops, efile, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		eccp_file_destroy(efile);
	return fd;
}

/* misc_deregister() waits for this, so the card is still bound. */
static int eccp_open(struct inode *inode, struct file *file)
{
	struct miscdevice *misc = file->private_data;

	file->private_data = eccp_file_create(container_of(misc, struct eccp_adapter, misc),
					      eccp_caller_is_administrator());
	return file->private_data ? stream_open(inode, file) : -ENOMEM;
}

static int eccp_release(struct inode *inode, struct file *file)
{
	eccp_file_destroy(file->private_data);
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

int eccp_chardev_add(struct eccp_adapter *adapter)
{
	adapter->misc = (struct miscdevice){
		.minor = MISC_DYNAMIC_MINOR,
		.name = adapter->name,
		.fops = &eccp_fops,
		.parent = &adapter->bus.pdev->dev,
		.groups = eccp_sysfs_groups,
		.mode = 0660,
	};
	return misc_register(&adapter->misc);
}

void eccp_chardev_remove(struct eccp_adapter *adapter)
{
	misc_deregister(&adapter->misc);
}

int __init eccp_chardev_init(void)
{
	eccp_request_cache = kmem_cache_create_usercopy("eccp_request", sizeof(struct eccp_request),
							0, SLAB_ACCOUNT,
							offsetof(struct eccp_request, fixed),
							sizeof(union eccp_record), NULL);
	return eccp_request_cache ? 0 : -ENOMEM;
}

void eccp_chardev_exit(void)
{
	kmem_cache_destroy(eccp_request_cache);
}
