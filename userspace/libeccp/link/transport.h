/* SPDX-License-Identifier: BSD-2-Clause */
/* All that differs between a device node and a socket. Failures are negative errno values. */
#ifndef TRANSPORT_H
#define TRANSPORT_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>
#include <sys/uio.h>

#include "process/descriptor.h"

/*
 * The descriptor that was opened by path. Every process of a family inherits it and gets
 * its channel from it. It carries no requests, so no process's backlog stands in the way.
 */
struct transport {
	char path[PATH_MAX];
	uid_t owner; /* who, besides root, may serve a socket that appears at the path later */
	struct descriptor descriptor; /* not set while the path could not be opened */
	bool is_socket;
};

/* Our end of a channel. It never blocks. */
struct endpoint {
	struct descriptor descriptor;
	bool is_socket;
};

int transport_open(struct transport *transport, const char *path);

/*
 * Makes a new channel, without waiting. It tries the path again if that could not be opened, if
 * the simulator has gone, or if the program has closed the descriptor. A device's descriptor
 * outlives its card's removal.
 */
int transport_new_channel(struct transport *transport, struct endpoint *endpoint);

/* These give -EBADF if the program has closed the channel, and -EAGAIN where they would wait. */

/* Returns the bytes that the channel took. */
ssize_t transport_write(const struct endpoint *endpoint, struct iovec *records, size_t count);

/* Returns the bytes read. */
ssize_t transport_read(const struct endpoint *endpoint, void *bytes, size_t size);

#endif
