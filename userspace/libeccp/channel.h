/* SPDX-License-Identifier: BSD-2-Clause */
/* This process's one channel to a card, and the thread that reads it and watches the card. */
#ifndef CHANNEL_H
#define CHANNEL_H

#include <pthread.h>

#include "request.h"
#include "transport.h"
#include "watchdog.h"

/* One place stays free for the watchdog's probe. */
#define CHANNEL_SLOTS (ECCP_CHANNEL_DEPTH - 1)

enum thread_state {
	THREAD_ABSENT,
	THREAD_WATCHING, /* it may be polling the descriptor, so nobody else closes that */
	THREAD_DOZING, /* it has had nothing to do, and sleeps until a sender wakes it */
};

struct channel {
	/* The thread calls this, without the lock, with the requests that have come back. */
	void (*on_return)(struct request_list *requests);
	atomic_int trouble; /* errno of the last failure; 0 once the card answers again */
	_Atomic int64_t trouble_ms; /* when that was, on the monotonic clock */
	atomic_int unreported_outage; /* errno that began the last outage, until it is taken */

	pthread_mutex_t lock; /* guards the rest; never held while waiting */
	pthread_cond_t needed;
	enum thread_state thread;
	struct transport transport;
	struct descriptor descriptor; /* not set before the first request, or after a failure */
	bool in_outage; /* from a failure until the card itself finishes a request */
	bool silent; /* the watchdog gave up, so only probes go to the card */
	struct watchdog watchdog;
	uint64_t probe_tag; /* 0 unless a probe is out */
	struct request_list backlog; /* what the card has no room for yet */
	struct eccp_request *slots[ECCP_CHANNEL_DEPTH]; /* what it has taken, by tag */
	size_t free_slots[CHANNEL_SLOTS];
	size_t free_count;
	uint64_t serial; /* makes each tag unique */
};

void channel_open(struct channel *channel, const char *path,
		  void (*on_return)(struct request_list *requests));

/* Starts the thread even if the card is out of reach. It lasts as long as the process. */
void channel_start(struct channel *channel);

/* Whether the channel failed so lately that another card should be preferred. */
bool channel_is_suspect(const struct channel *channel);

/*
 * Takes encoded requests. Those that come back at once are left in the list, with a status.
 * Here and in on_return(), ECCP_ERR_PENDING asks for a request to be sent again.
 */
void channel_send(struct channel *channel, struct request_list *requests);

void channel_before_fork(struct channel *channel);
void channel_after_fork_in_parent(struct channel *channel);
void channel_after_fork_in_child(struct channel *channel);

#endif
