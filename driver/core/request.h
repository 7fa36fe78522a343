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
	bool privileged; /* it may be an administrative operation */

	/* These three belong to queue.c. */
	bool sealed; /* the checksum is the driver's, and the sender never sees it */
	u8 resends_left;
	struct eccp_queue *queue;

	/* The request, and later its completion. Only a long one needs more than @fixed. */
	union eccp_record *record;
	size_t room;
	union eccp_record fixed;
};

/* Sets up a request whose record is @fixed, and all zeros. */
void eccp_request_init(struct eccp_request *request, void (*done)(struct eccp_request *request),
		       void *context);
/* Makes room for the record that starts with the header in @fixed, and for its completion. */
int eccp_request_make_room(struct eccp_request *request);
/* Wipes the record, and frees the room that was made for it. */
void eccp_request_wipe(struct eccp_request *request);

/* Replaces the request by its completion, in the form in which it was sent. */
void eccp_request_complete(struct eccp_request *request, const struct eccp_header *completion);
/* The same with a completion that has only a status. */
void eccp_request_refuse(struct eccp_request *request, u16 status);

/* Empties a list of requests that hold their completions, and calls done() on each. */
void eccp_requests_end(struct list_head *requests);
/* The same for requests that will get none from the card. They end as ABORTED. */
void eccp_requests_abort(struct list_head *requests);

#endif
