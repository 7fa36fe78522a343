/* SPDX-License-Identifier: BSD-2-Clause */
/* A queue's hold on a port, which lasts while the queue has requests out. */
#ifndef LEASE_H
#define LEASE_H

#include "port.h"

/* All zero at first. The queue's lock guards it. */
struct lease {
	struct port *port; /* the one that is held, or was last */
	bool is_held;
	bool wants_service; /* the queue never reads for itself, so it needs no port of its own */
};

/* Lets the old tasks finish there, so that `count` new ones can go to a port that is read directly. */
void lease_leave_served_port(struct lease *lease, size_t count);

/*
 * Adds `count` tasks to the load of the port that it returns. `poller` is the queue's epoll set, if
 * it has one. NULL without memory.
 */
struct port *lease_add_tasks(struct lease *lease, size_t count, struct descriptor poller);

/* NULL unless completions are due that the queue must read itself. */
struct port *lease_direct_port(const struct lease *lease);

/* Leaves the reading of what is out to the service thread. */
void lease_delegate(struct lease *lease);

/* The port keeps the queue's poller until another needs it, which spares the next lease two system calls. */
void lease_end(struct lease *lease);

#endif
