// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/quota.h"

/* Each sample makes up one part in this many of the moving average. */
#define ECCP_LOAD_SAMPLES 8

bool eccp_is_rsa_operation(const struct eccp_header *request)
{
	const struct eccp_format *format = eccp_format_of(request->op, le16_to_cpu(request->curve));

	return format && format->family == ECCP_FAMILY_RSA &&
	       format->counts_as == ECCP_RECORD_OP_SIGN;
}

void eccp_quota_init(struct eccp_quota *quota, const struct eccp_description_record *card,
		     const struct eccp_queue *queues, u32 queue_count)
{
	quota->card = card;
	quota->queues = queues;
	quota->queue_count = queue_count;
	spin_lock_init(&quota->lock);
	INIT_LIST_HEAD(&quota->turns);
}

void eccp_quota_share_init(struct eccp_quota_share *share, struct eccp_client *client)
{
	share->client = client;
	INIT_LIST_HEAD(&share->turn);
	INIT_LIST_HEAD(&share->waiting);
}

/* A card that claims none must not stop RSA for good. */
static u32 eccp_quota_cores(const struct eccp_quota *quota)
{
	return le32_to_cpu(quota->card->cores) ?: 1;
}

/* The pending requests that are not RSA. One that ends leaves its queue before the quota. */
static u32 eccp_quota_others(const struct eccp_quota *quota)
{
	u32 pending = 0, i;

	for (i = 0; i < quota->queue_count; i++)
		pending += eccp_queue_pending(&quota->queues[i]);
	return pending > quota->admitted ? pending - quota->admitted : 0;
}

/*
 * A lane serves its contexts in turn, and RSA's turns are the longest, so the limit falls as other
 * requests come. It rises only with their average: what entered in a gap between two of their
 * batches would stay for milliseconds.
 */
static u32 eccp_quota_limit(const struct eccp_quota *quota)
{
	u32 others = max(eccp_quota_others(quota), quota->load / ECCP_LOAD_SAMPLES);
	u32 cores = eccp_quota_cores(quota);

	if (others >= cores * ECCP_QUOTA_CROWD)
		return cores * ECCP_QUOTA_LEAST;
	return cores * ECCP_QUOTA_MOST -
	       others * (ECCP_QUOTA_MOST - ECCP_QUOTA_LEAST) / ECCP_QUOTA_CROWD;
}

void eccp_quota_sample(struct eccp_quota *quota)
{
	/* A higher sample would only keep the limit down for longer after a flood. */
	u32 ceiling = 2 * eccp_quota_cores(quota) * ECCP_QUOTA_CROWD;
	unsigned long flags;

	spin_lock_irqsave(&quota->lock, flags);
	quota->load -= DIV_ROUND_UP(quota->load, ECCP_LOAD_SAMPLES);
	quota->load += min(eccp_quota_others(quota), ceiling);
	spin_unlock_irqrestore(&quota->lock, flags);
}

/* Passes the share's oldest request to its queue, or to @refused if that is closed. */
static void eccp_quota_serve(struct eccp_quota *quota, struct eccp_quota_share *share,
			     struct list_head *refused)
{
	struct eccp_request *request = eccp_requests_first(&share->waiting);
	LIST_HEAD(batch);

	list_move_tail(&request->node, &batch);
	if (list_empty(&share->waiting))
		list_del_init(&share->turn);
	else
		list_move_tail(&share->turn, &quota->turns);

	request->has_quota = true;
	if (eccp_client_submit(share->client, &batch)) {
		request->has_quota = false;
		list_move_tail(&request->node, refused);
	} else {
		WRITE_ONCE(quota->admitted, quota->admitted + 1);
	}
	WRITE_ONCE(quota->waiting, quota->waiting - 1);
}

static void eccp_quota_admit(struct eccp_quota *quota, struct list_head *refused)
{
	u32 limit = eccp_quota_limit(quota);

	while (quota->admitted < limit && !list_empty(&quota->turns))
		eccp_quota_serve(quota,
				 list_first_entry(&quota->turns, struct eccp_quota_share, turn),
				 refused);
	/* Nothing samples it while the quota is idle. */
	if (!quota->admitted)
		quota->load = 0;
}

void eccp_quota_submit(struct eccp_quota *quota, struct eccp_quota_share *share,
		       struct list_head *requests)
{
	unsigned int count = eccp_requests_count(requests);
	LIST_HEAD(refused);
	unsigned long flags;

	spin_lock_irqsave(&quota->lock, flags);
	WRITE_ONCE(quota->waiting, quota->waiting + count);
	list_splice_tail_init(requests, &share->waiting);
	if (list_empty(&share->turn))
		list_add_tail(&share->turn, &quota->turns);
	eccp_quota_admit(quota, &refused);
	spin_unlock_irqrestore(&quota->lock, flags);
	eccp_requests_abort(&refused);
}

void eccp_quota_release(struct eccp_quota *quota, unsigned int count)
{
	LIST_HEAD(refused);
	unsigned long flags;

	spin_lock_irqsave(&quota->lock, flags);
	WRITE_ONCE(quota->admitted, quota->admitted - count);
	eccp_quota_admit(quota, &refused);
	spin_unlock_irqrestore(&quota->lock, flags);
	eccp_requests_abort(&refused);
}

void eccp_quota_cancel(struct eccp_quota *quota, struct eccp_quota_share *share)
{
	LIST_HEAD(withdrawn);
	unsigned long flags;

	spin_lock_irqsave(&quota->lock, flags);
	WRITE_ONCE(quota->waiting, quota->waiting - eccp_requests_count(&share->waiting));
	list_splice_tail_init(&share->waiting, &withdrawn);
	list_del_init(&share->turn);
	spin_unlock_irqrestore(&quota->lock, flags);
	eccp_requests_abort(&withdrawn);
}
