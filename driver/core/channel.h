/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * One user's stream of requests and completions, as uapi/eccp_channel.h describes it.
 * No call blocks. Any number of threads may read and write at once.
 */
#ifndef ECCP_CORE_CHANNEL_H
#define ECCP_CORE_CHANNEL_H

#include "core/device.h"

enum eccp_channel_event {
	ECCP_CHANNEL_READABLE = 1 << 0, /* a completion waits */
	ECCP_CHANNEL_WRITABLE = 1 << 1, /* there is room for a request */
	ECCP_CHANNEL_EMPTY = 1 << 2, /* every request's completion has been read */
};

struct eccp_channel;

/* Returns NULL if memory is short. @owner is for eccp_os_wake(). */
struct eccp_channel *eccp_channel_open(struct eccp_device *dev, void *owner);
/* Drops the requests that wait, and every completion. The owner is never woken afterwards. */
void eccp_channel_close(struct eccp_channel *channel);

/* The events that hold now. */
unsigned int eccp_channel_poll(struct eccp_channel *channel);

/*
 * Takes whole requests up to the first that it cannot, and returns their bytes. If that is the
 * very first, returns why: -EAGAIN if the channel is full, -EINVAL, -EFAULT or -ENOMEM.
 * Unless the writer is @privileged, an administrative operation completes as FORBIDDEN.
 */
ssize_t eccp_channel_write(struct eccp_channel *channel, struct iov_iter *from, bool privileged);
/* Answers bytes that are no request with one BAD_RECORD. Returns 0, -EAGAIN or -ENOMEM. */
int eccp_channel_reject(struct eccp_channel *channel, const void *bytes, size_t size);

/*
 * Gives as many whole completions as fit, and returns their bytes. If that is none, returns
 * why: -EAGAIN if none waits, -EINVAL if the first does not fit, or -EFAULT.
 */
ssize_t eccp_channel_read(struct eccp_channel *channel, struct iov_iter *to);

/* The OS layer supplies the rest. */

/* Reports an event, from a hard interrupt too. It must not sleep or call the channel. */
void eccp_os_wake(void *owner, enum eccp_channel_event event);
/* Charged to the caller. NULL if memory is short. */
struct eccp_request *eccp_os_alloc_request(void);
void eccp_os_free_request(struct eccp_request *request);

#endif
