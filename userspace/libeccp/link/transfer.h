/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef TRANSFER_H
#define TRANSFER_H

#include <stdatomic.h>
#include <stddef.h>
#include <sys/queue.h>

#include "eccp_channel.h"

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
	bool completion_is_secret;
	bool is_slow; /* it takes a card milliseconds, so others should not wait behind it */
	enum transfer_outcome outcome;
	void (*on_return)(struct transfer *transfer); /* called with no lock of ours held */
	atomic_bool abandoned; /* nobody waits for it any more */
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

#endif
