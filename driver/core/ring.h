/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The host's side of one queue pair. Nothing that the card writes is trusted.
 * Callers take turns: a ring has no lock of its own.
 */
#ifndef ECCP_RING_H
#define ECCP_RING_H

#include "core/card.h"
#include "eccp_checksum.h"

/* A request in flight. The card sees only its cookie. */
struct eccp_ring_request {
	void *owner;
	struct eccp_header header; /* as the caller wrote it */
	u64 cookie; /* zero if this entry is free */
	u64 end; /* the position just past it in the request ring */
	u16 completion_length; /* if its status is OK */
	bool has_token;
};

struct eccp_ring {
	struct eccp_bus *bus;
	u32 index;
	struct eccp_dma_memory requests; /* each has ECCP_RING_BYTES */
	struct eccp_dma_memory completions;
	__le16 *completion_tail; /* in the status block */

	/* Bytes since the start. Up to head they are wiped, and up to kicked announced. */
	u64 request_head;
	u64 request_kicked;
	u64 request_tail;
	u16 request_count;
	u16 completion_head; /* in slots */
	u32 reserved_slots; /* for the completions of the requests in flight */

	u64 serial; /* makes every cookie unique, across resets too */
	u32 admin_token;
	u32 depth; /* the most that may be in flight */
	u32 in_flight;
	u16 free[ECCP_QUEUE_DEPTH]; /* free entries, from index in_flight up */
	struct eccp_ring_request entries[ECCP_QUEUE_DEPTH];

	/* A copy of the completion being checked, which the card cannot change. */
	union {
		struct eccp_header header;
		u8 bytes[ECCP_MAX_COMPLETION_BYTES];
	} completion;
};

/*
 * Receives a whole completion record, with the caller's own tag. The record is
 * wiped when this returns. It must not call back into the ring.
 *
 * A checksummed request gets an intact completion. One that was not is
 * replaced by the status CORRUPTED, since its bytes may be another user's.
 */
typedef void eccp_complete_fn(void *owner, const struct eccp_header *completion);

void eccp_ring_init(struct eccp_ring *ring, struct eccp_bus *bus, u32 index,
		    struct eccp_dma_memory requests, struct eccp_dma_memory completions,
		    struct eccp_status_block *status);

/* Keeps no more in flight than it takes to fill this card. The rest can then take turns. */
void eccp_ring_fit(struct eccp_ring *ring, const struct eccp_description_record *card);

/* Hands an empty ring to a card that has just been reset. */
void eccp_ring_start(struct eccp_ring *ring);

/* The length of the request that starts @bytes, or 0 if no whole one does. */
size_t eccp_request_length(const void *bytes, size_t available);

/*
 * Copies in one request, which must not change meanwhile. Returns 0, -EINVAL
 * if @length is not its length, or -ENOSPC until more has been reaped.
 * The card runs an administrative operation only if it is @privileged.
 */
int eccp_ring_submit(struct eccp_ring *ring, const void *request, size_t length, void *owner,
		     bool privileged);

/* Tells the card of everything submitted since the last kick. */
void eccp_ring_kick(struct eccp_ring *ring);

/*
 * Completes what the card has reported, which is at most one ring's worth, and
 * returns how many. Returns -EIO if the card wrote nonsense. It then needs a reset.
 */
int eccp_ring_reap(struct eccp_ring *ring, eccp_complete_fn *complete);

/* A number that stands for the oldest request in flight, or 0 if there is none. */
u64 eccp_ring_oldest(const struct eccp_ring *ring);

/*
 * Completes everything in flight as ABORTED, and wipes both rings. The card
 * must have been reset, or be gone.
 */
void eccp_ring_abort(struct eccp_ring *ring, eccp_complete_fn *complete);

#endif
