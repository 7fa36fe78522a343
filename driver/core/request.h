/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A request, from when the driver accepts it until its completion is taken. */
#ifndef ECCP_REQUEST_H
#define ECCP_REQUEST_H

#include "core/record.h"

struct eccp_queue;

struct eccp_request {
	struct list_head node;
	/* Called once, with softirqs off and no lock held. */
	void (*done)(struct eccp_request *request);
	void *context;
	struct eccp_queue *queue;
	union eccp_record record; /* the request, and later its completion */
};

/* Turns a request into a completion that has only a status. */
void eccp_request_refuse(struct eccp_request *request, u16 status);

/* Empties a list of requests that hold their completions, and calls done() on each. */
void eccp_requests_end(struct list_head *requests);
/* The same for requests that will get none from the card. They end as ABORTED. */
void eccp_requests_abort(struct list_head *requests);

#endif
