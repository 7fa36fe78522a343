/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A port is a channel to each card. A queue that holds one alone reads it directly, so that no
 * other thread wakes for a completion. Otherwise the port is served: the service thread reads it.
 */
#ifndef PORT_H
#define PORT_H

#include "link/channel.h"

struct port {
	atomic_size_t load; /* tasks that are not finished */
	atomic_bool served; /* it changes under the lock */

	/* The pool's, under its lock. */
	size_t index;
	unsigned int holders;
	bool was_used; /* since the last trim */
	bool is_connected;

	pthread_mutex_t lock; /* guards the next two */
	bool reading; /* its holder may be asleep on it, and would miss what another thread read */
	struct descriptor poller;

	size_t last_batch; /* the reader's: how many completions it last got */
	struct channel channels[];
};

#define FOR_EACH_CHANNEL(channel, port)                    \
	for (struct channel *(channel) = (port)->channels; \
	     (channel) < (port)->channels + eccp_card_count(); (channel)++)

/* NULL without memory. It is never freed. */
struct port *port_new(size_t index);

/* False if the process may not have more channels. A card that is away is no reason. */
bool port_connect(struct port *port);

/* Gives up the descriptors of a port without work. */
void port_close(struct port *port);

/* For the holder of a port that is not served: completions make this epoll set readable. */
void port_set_poller(struct port *port, struct descriptor poller);

/* Undoes that, unless the port has another poller by now. */
void port_drop_poller(struct port *port, struct descriptor poller);

/* Reads for the holder, after up to `timeout_ms` of waiting. */
void port_read(struct port *port, int timeout_ms);

/* Marks it as served. Unless its holder is reading, it also gets the service thread's poller. */
void port_serve(struct port *port, struct descriptor poller);

/* Whether it has tasks, or a channel that probes its card. */
bool port_has_work(struct port *port);

/* Ends the serving of a port without holders. False while it has work. */
bool port_retire(struct port *port);

void port_after_fork_in_child(struct port *port);

#endif
