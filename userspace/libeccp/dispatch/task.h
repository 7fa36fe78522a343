/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef TASK_H
#define TASK_H

#include "algorithms/job.h"
#include "algorithms/key.h"
#include "algorithms/key_tables.h"
#include "link/transfer.h"

/* What the cards that a task has struck off had to say. */
struct search {
	int refusal; /* the most telling of their statuses */
	uint32_t absent_cards;
	int64_t give_up_ms; /* 0 until it has to wait for one of those */
};

/* A job, and how far it has come. It belongs to whoever holds its transfer. */
struct task {
	struct job job;
	struct placement placement; /* a card that fails the task is struck off */
	struct port *port; /* whose channels carry it; its load counts the task */
	void (*on_finished)(struct task *task); /* in any thread, with no lock held */
	int status;
	bool falls_back; /* software must do it, so it keeps its inputs for fallback_settle() */

	struct transfer transfer;
	struct operation *operation; /* the job's, that the transfer carries */
	size_t card; /* that it went to */
	unsigned int retries; /* on that card */
	struct search search;
	bool has_had_card;
	struct verification_by_table shortcut; /* the transfer may carry it in place of the request */
};

/* A card's time for the task, in operations on a curve. RSA's grows as the cube of its size. */
static inline unsigned int task_weight(const struct task *task)
{
	const struct algorithm *algorithm = task->job.operation.algorithm;
	unsigned int width = is_rsa(algorithm) ? (unsigned int)algorithm->modulus_bytes / 64 : 1;

	return width * width * width;
}

/* Wipes every secret of a task that has its last status, but the results of one that succeeded. */
static inline void task_wipe(struct task *task)
{
	if (task->status == ECCP_OK)
		job_wipe_inputs(&task->job);
	else
		job_end(&task->job);
}

#endif
