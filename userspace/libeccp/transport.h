/* SPDX-License-Identifier: BSD-2-Clause */
/* All that differs between a device node and a socket. Failures are negative errno values. */
#ifndef TRANSPORT_H
#define TRANSPORT_H

#include <stdbool.h>
#include <sys/types.h>
#include <sys/uio.h>

/*
 * The descriptor that was opened by path. Every process of a family inherits it and gets
 * its channel from it. It carries no requests, so no process's backlog stands in the way.
 */
struct transport {
	const char *path;
	uid_t owner; /* who, besides root, may serve a socket that appears at the path later */
	int fd; /* -1 while the path could not be opened */
	bool is_socket;
	dev_t device;
	ino_t inode;
};

/* A program that started with a standard stream closed would print into our descriptor. */
int above_standard_streams(int fd);

int transport_open(struct transport *transport, const char *path);

/*
 * The descriptor of a new channel, without waiting. It tries the path again if that could not be
 * opened, or if the simulator has gone. A device's descriptor outlives its card's removal.
 */
int transport_new_channel(struct transport *transport);

/* Whether the other side has hung up. */
bool transport_has_ended(int channel);

/* Returns the bytes that the channel took. Never waits, within ECCP_CHANNEL_DEPTH. */
ssize_t transport_write(const struct transport *transport, int channel, struct iovec *records,
			size_t count);

#endif
