/* SPDX-License-Identifier: BSD-2-Clause */
/* This process's one channel to a card, and the thread that reads it and watches the card. */
#ifndef CHANNEL_H
#define CHANNEL_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "transport.h"
#include "watchdog.h"

/* One place stays free for the watchdog's probe. */
#define CHANNEL_SLOTS (ECCP_CHANNEL_DEPTH - 1)

enum transfer_outcome {
	TRANSFER_COMPLETED, /* its completion is in place, and has the right checksum */
	TRANSFER_CORRUPTED, /* a checksum was wrong, on the way out or back */
	TRANSFER_INTERRUPTED, /* through no fault of its own or the card's, it must be sent again */
	TRANSFER_DROPPED, /* the card took it, and then failed */
	TRANSFER_UNSENT, /* the card is out of reach, or the transfer was abandoned */
	TRANSFER_SANDBOXED, /* the sender may not make the system calls that reach the card */
	TRANSFER_INHERITED, /* this is a forked child, and the transfer is its parent's */
};

/* One record's round trip. The channel sets its tag, sequence number and checksum. */
struct transfer {
	TAILQ_ENTRY(transfer) link;
	struct eccp_header *request;
	struct eccp_header *completion;
	size_t completion_size; /* a longer one is cut off */
	atomic_bool abandoned; /* nobody waits for it any more */
	enum transfer_outcome outcome;
	void (*on_return)(struct transfer *transfer); /* called with no lock of ours held */
};

TAILQ_HEAD(transfer_list, transfer);

/* NULL when the list is empty. */
static inline struct transfer *transfer_list_take(struct transfer_list *list)
{
	struct transfer *first = TAILQ_FIRST(list);

	if (first)
		TAILQ_REMOVE(list, first, link);
	return first;
}

enum thread_state {
	THREAD_ABSENT,
	THREAD_WATCHING, /* it may be polling the descriptor, so nobody else closes that */
	THREAD_IDLE, /* it has had nothing to do, and sleeps until a sender wakes it */
};

struct channel {
	atomic_int error; /* errno of the last failure; 0 once the card answers again */
	_Atomic int64_t error_ms; /* when that was, on the monotonic clock */
	atomic_int unreported_outage; /* errno that began the last outage, until it is taken */

	pthread_mutex_t lock; /* guards the rest; never held while waiting */
	pthread_cond_t needed;
	enum thread_state thread;
	struct transport transport;
	struct descriptor descriptor; /* not set before the first request, or after a failure */
	bool in_outage; /* from a failure until the card itself finishes a request */
	bool silent; /* the watchdog gave up, so only probes go to the card */
	struct watchdog watchdog;
	struct eccp_header probe; /* its tag is 0 unless one is out */
	struct transfer_list backlog; /* what the card has no room for yet */
	struct transfer *slots[ECCP_CHANNEL_DEPTH]; /* what it has taken, by tag */
	size_t free_slots[CHANNEL_SLOTS];
	size_t free_count;
	uint64_t serial; /* makes each tag and sequence number unique */
};

void channel_open(struct channel *channel, const char *path);

/* Only for one that has never been used. */
void channel_close(struct channel *channel);

/* Starts the thread even if the card is out of reach. It lasts as long as the process. */
void channel_start(struct channel *channel);

/* Whether the channel failed so lately that another card should be preferred. */
bool channel_is_suspect(const struct channel *channel);

/* Transfers that come back at once are left in the list. The others get their on_return(). */
void channel_send(struct channel *channel, struct transfer_list *transfers);

void channel_before_fork(struct channel *channel);
void channel_after_fork_in_parent(struct channel *channel);
void channel_after_fork_in_child(struct channel *channel);

#endif
