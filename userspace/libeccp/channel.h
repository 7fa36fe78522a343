/* SPDX-License-Identifier: BSD-2-Clause */
/* This process's one channel to a card, and the thread that reads its completions. */
#ifndef CHANNEL_H
#define CHANNEL_H

#include <pthread.h>

#include "request.h"
#include "transport.h"

struct channel {
	struct transport transport;
	/* The thread calls this, without the lock, with the requests that have come back. */
	void (*on_return)(struct request_list *requests);
	atomic_int trouble; /* errno of the last failure; 0 once the card answers again */
	atomic_long trouble_second; /* when that was, on the monotonic clock */

	pthread_mutex_t lock; /* guards the rest; never held while waiting for an answer */
	int fd; /* -1 before the first request, and after a failure */
	struct request_list backlog; /* what the card has no room for yet */
	struct eccp_request *slots[ECCP_CHANNEL_DEPTH]; /* what it has taken */
	size_t free_slots[ECCP_CHANNEL_DEPTH];
	size_t free_count;
	uint64_t serial; /* makes each tag unique */
};

void channel_open(struct channel *channel, const char *path,
		  void (*on_return)(struct request_list *requests));

/* Whether the channel failed so lately that another card should be preferred. */
bool channel_is_suspect(const struct channel *channel);

/* Takes encoded requests. Those that come back at once are left in the list, with a status. */
void channel_send(struct channel *channel, struct request_list *requests);

void channel_before_fork(struct channel *channel);
void channel_after_fork_in_parent(struct channel *channel);
void channel_after_fork_in_child(struct channel *channel);

#endif
