/* SPDX-License-Identifier: BSD-2-Clause */
/* One channel to a card. Any thread may send and receive, and nothing here waits. */
#ifndef CHANNEL_H
#define CHANNEL_H

#include "link.h"
#include "transfer.h"
#include "watchdog.h"

/* One place stays free for the watchdog's probe. */
#define CHANNEL_SLOTS (ECCP_CHANNEL_DEPTH - 1)

/* Slow transfers leave the rest to the others. */
#define CHANNEL_SLOW_SLOTS (CHANNEL_SLOTS / 2)

/* In place of an errno value: this thread may not make the calls that reach the card. */
#define CHANNEL_SANDBOXED (-1)

/* All zero before channel_init(). */
struct channel {
	struct link *link;

	pthread_mutex_t lock; /* guards the rest */
	struct endpoint endpoint; /* not set before the first request, or after a failure */
	struct descriptor poller; /* an epoll set that holds the endpoint, with this as its data */
	bool is_new; /* the endpoint was made for the write that is under way */
	bool gave_up; /* it found the card silent, and probes it until it is back */
	uint64_t serial; /* of the last request */
	size_t serials_left;
	struct watchdog watchdog;
	struct eccp_header probe; /* its tag is 0 unless one is out */
	struct transfer_list backlog; /* what the card has no room for yet */
	struct transfer_list slow_backlog; /* the same for slow transfers, which others may pass */
	size_t slow_count; /* of those in the slots */
	struct transfer_list deferred; /* what waits for the next check */
	size_t free_count;
	uint16_t free_slots[CHANNEL_SLOTS];
	struct transfer *slots[ECCP_CHANNEL_DEPTH]; /* what the card has taken, by tag */

	/* Not on the stack, of which an async job has no more than this. */
	_Alignas(struct eccp_header) uint8_t inbox[ECCP_MAX_BATCH_BYTES];
};

void channel_init(struct channel *channel, struct link *link);

/* Sending connects too. Returns an errno value, or CHANNEL_SANDBOXED. */
int channel_connect(struct channel *channel);

/* Gives up the descriptor of a channel without transfers, until it is used again. */
void channel_close(struct channel *channel);

/* Transfers that come back at once are left in the list. The others get their on_return(). */
void channel_send(struct channel *channel, struct transfer_list *transfers);

/* Keeps a transfer unsent until the next channel_check(), which returns it as interrupted. */
void channel_defer(struct channel *channel, struct transfer *transfer);

/* Marks transfers as come back at once, for a reason that channel_connect() could give. */
void channel_refuse(struct channel *channel, struct transfer_list *transfers, int error);

/* Reads once, and calls on_return() for what has come back. Returns how many have. */
size_t channel_receive(struct channel *channel);

/* The descriptor to poll, or -1 while it is not connected. */
int channel_descriptor(struct channel *channel);

/* Keeps the channel in this epoll set and no other, also when it reconnects. It may be unset. */
void channel_set_poller(struct channel *channel, struct descriptor poller);

/*
 * One of these is the watchdog's check, once in WATCHDOG_CHECK_MS. The first only looks. The second
 * also probes the card and gives it up, so someone must be reading the channel at all times.
 */
bool channel_is_quiet(struct channel *channel);
void channel_check(struct channel *channel);

/* Whether it must go on being checked and read, though it has no transfers. */
bool channel_is_probing(struct channel *channel);

void channel_before_fork(struct channel *channel);
void channel_after_fork_in_parent(struct channel *channel);
void channel_after_fork_in_child(struct channel *channel);

#endif
