/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A request, from when the driver accepts it until its completion is taken. */
#ifndef ECCP_REQUEST_H
#define ECCP_REQUEST_H

#include "core/record.h"

struct eccp_client;
struct eccp_queue;

/*
 * Takes a list of finished requests that all have the same context. It runs with no lock held,
 * perhaps in a hard interrupt handler.
 */
typedef void eccp_done_fn(struct list_head *requests);

struct eccp_request {
	struct list_head node;
	eccp_done_fn *done;
	void *context;
	bool privileged; /* it may be an administrative operation */
	bool has_quota; /* it counts against RSA's quota until done() releases it */

	/* These four belong to queue.c. */
	bool sealed; /* the checksum is the driver's, and the sender never sees it */
	u8 resends_left;
	struct eccp_queue *queue;
	struct eccp_client *client; /* NULL if it was injected */

	/* The request, and later its completion. Only a long one needs more than @fixed. */
	union eccp_record *record;
	size_t room;
	union eccp_record fixed;
};

static inline struct eccp_request *eccp_requests_first(struct list_head *requests)
{
	return list_first_entry_or_null(requests, struct eccp_request, node);
}

/* Takes the first request off a list. NULL if there is none. */
static inline struct eccp_request *eccp_requests_pop(struct list_head *requests)
{
	struct eccp_request *first = eccp_requests_first(requests);

	if (first)
		list_del(&first->node);
	return first;
}

/* Sets up a request whose record is @fixed, and all zeros. */
void eccp_request_init(struct eccp_request *request, eccp_done_fn *done, void *context);
/* Makes room for the record that starts with the header in @fixed, and for its completion. */
int eccp_request_make_room(struct eccp_request *request);
/* Wipes the record, and frees the room that was made for it. */
void eccp_request_wipe(struct eccp_request *request);

/* Replaces the request by its completion, in the form in which it was sent. */
void eccp_request_complete(struct eccp_request *request, const struct eccp_header *completion);
/* The same with a completion that has only a status. */
void eccp_request_refuse(struct eccp_request *request, u16 status);

unsigned int eccp_requests_count(struct list_head *requests);
/* Empties a list of requests that hold their completions. Neighbours share a call of done(). */
void eccp_requests_end(struct list_head *requests);
/* The same for requests that will get none from the card. They end as ABORTED. */
void eccp_requests_abort(struct list_head *requests);

#endif
