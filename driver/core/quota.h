/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Limits the RSA private operations on one card, over all its queues.
 *
 * The card starts requests strictly in order, and RSA holds a pair of contexts for milliseconds.
 * So RSA beyond the quota waits here, in front of the queues, where other requests pass it.
 */
#ifndef ECCP_QUOTA_H
#define ECCP_QUOTA_H

#include "core/queue.h"

/* For each core: enough to keep its multiplier busy, and few enough to leave others half of it. */
#define ECCP_QUOTA_MOST 8
#define ECCP_QUOTA_LEAST 2
/* The quota is at its least once this many other requests are pending for each core. */
#define ECCP_QUOTA_CROWD 8

struct eccp_quota {
	const struct eccp_description_record *card;
	const struct eccp_queue *queues;
	u32 queue_count;

	spinlock_t lock; /* guards the rest, and the shares */
	u32 admitted; /* requests that the queues have; never 0 while any wait */
	u32 waiting;
	u32 load; /* a moving average of the other requests, times ECCP_LOAD_SAMPLES */
	struct list_head turns; /* the shares that have requests waiting */
};

/* One client's part. Shares take turns, one request each. */
struct eccp_quota_share {
	struct eccp_client *client;
	struct list_head turn;
	struct list_head waiting;
};

bool eccp_is_rsa_operation(const struct eccp_header *request);

/* Its length alone clears most requests. The card refuses RSA that is too short at once. */
static inline bool eccp_needs_quota(const union eccp_record *request)
{
	return eccp_record_length(request) > ECCP_MAX_FIXED_BYTES &&
	       eccp_is_rsa_operation(&request->header);
}

static inline bool eccp_quota_in_use(const struct eccp_quota *quota)
{
	return READ_ONCE(quota->admitted);
}

/* Sets up a quota in zeroed memory. The description may be filled in later. */
void eccp_quota_init(struct eccp_quota *quota, const struct eccp_description_record *card,
		     const struct eccp_queue *queues, u32 queue_count);
void eccp_quota_share_init(struct eccp_quota_share *share, struct eccp_client *client);

/*
 * Takes one or more requests, and submits each to the share's client in its turn, with has_quota
 * set. Those that a closed queue refuses are aborted.
 */
void eccp_quota_submit(struct eccp_quota *quota, struct eccp_quota_share *share,
		       struct list_head *requests);
/* Their done() must give back the quota of @count requests that had it, however they ended. */
void eccp_quota_release(struct eccp_quota *quota, unsigned int count);
/* Aborts the requests that wait. Afterwards nothing more is submitted to the share's client. */
void eccp_quota_cancel(struct eccp_quota *quota, struct eccp_quota_share *share);

/* Notes how many other requests are pending. Call it before reaping, while the quota is in use. */
void eccp_quota_sample(struct eccp_quota *quota);

#endif
