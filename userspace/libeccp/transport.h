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
	int fd;
	bool is_socket;
	dev_t device;
	ino_t inode;
};

/* A program that started with a standard stream closed would print into our descriptor. */
int above_standard_streams(int fd);

int transport_open(struct transport *transport, const char *path);

/* The descriptor of a new channel. */
int transport_new_channel(const struct transport *transport);

/* Returns the bytes that the channel took. Never waits, within ECCP_CHANNEL_DEPTH. */
ssize_t transport_write(const struct transport *transport, int channel, struct iovec *records,
			size_t count);

#endif
