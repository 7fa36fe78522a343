/* SPDX-License-Identifier: BSD-2-Clause */
/* A request: a task, and its state as the caller sees it. */
#ifndef REQUEST_H
#define REQUEST_H

#include "dispatch/task.h"

enum request_state { REQUEST_EMPTY, REQUEST_PREPARED, REQUEST_SUBMITTED, REQUEST_REAPED };

/* All zero before its first use. */
struct eccp_request {
	/* The caller's side, which no other thread changes. */
	enum request_state state;
	void *context;
	uint32_t permitted_cards; /* by its key */
	struct eccp_queue *queue;

	/* Under the queue's lock. */
	TAILQ_ENTRY(eccp_request) link;
	bool finished;

	struct task task;
};

/* These take operations that are not the caller's to name. */
int request_prepare(struct eccp_request *request, uint8_t op, const struct eccp_key *key,
		    const struct eccp_bytes *inputs, size_t count);
int request_prepare_query(struct eccp_request *request, uint8_t op, size_t request_size,
			  size_t completion_size);

/* Its caller fills in the operands. */
int request_prepare_blank(struct eccp_request *request, uint8_t op, const struct algorithm *algorithm,
			  size_t data_length, struct placement placement);

static inline int request_run_on_card(struct eccp_request *request, size_t card)
{
	int status = eccp_request_set_card(request, card);

	return status == ECCP_OK ? eccp_run(request) : status;
}

/* Wipes a request that is not in a queue, and leaves it empty. */
void request_clear(struct eccp_request *request);

#endif
