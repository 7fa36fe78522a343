/* SPDX-License-Identifier: BSD-2-Clause */
/* A request: what the caller asked for, and how far it has come. */
#ifndef REQUEST_H
#define REQUEST_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>

#include "curve.h"
#include "eccp_channel.h"

enum task {
	TASK_SIGN,
	TASK_SIGN_DETERMINISTIC,
	TASK_VERIFY,
	TASK_PUBLIC_KEY,
	TASK_GENERATE_KEY,
	TASK_ECDH,
	TASK_QUERY, /* a question that the channel answers */
};

/* The trips of a deterministic signature, in order. */
enum trip { TRIP_PUBLIC_KEY, TRIP_SIGNATURE, TRIP_NONCE_POINT, TRIP_VERIFICATION };

enum request_state { REQUEST_EMPTY, REQUEST_PREPARED, REQUEST_SUBMITTED, REQUEST_REAPED };

/* Inputs and results, at the curve's widths. */
struct values {
	uint8_t private_key[MAX_NUMBER_BYTES];
	uint8_t digest[MAX_NUMBER_BYTES];
	uint8_t public_key[1 + 2 * MAX_NUMBER_BYTES];
	uint8_t signature[2 * MAX_NUMBER_BYTES];
	uint8_t secret[MAX_NUMBER_BYTES];
};

#define UNCOMPRESSED_POINT 0x04

union record {
	struct eccp_header header;
	struct eccp_description_record description;
	struct eccp_counters_record counters;
	uint8_t bytes[ECCP_MAX_FIXED_BYTES];
};

struct eccp_request {
	/* The caller's side, which a card's thread never changes. */
	enum request_state state;
	void *context;
	struct eccp_queue *queue;
	atomic_bool cancelled;

	/* Under the queue's lock. */
	bool finished;

	/* These belong to whoever holds the request in a list or a channel's slot. */
	TAILQ_ENTRY(eccp_request) link;
	enum task task;
	const struct curve *curve;
	enum eccp_hash hash;
	uint8_t op; /* of the current trip to a card; a task may take several */
	int status; /* of that trip; ECCP_ERR_PENDING before it */
	size_t card; /* that it went to */
	uint32_t eligible_cards; /* bit i: card i */
	bool bound; /* to one card, so software never stands in */
	bool falls_back; /* the cards have given up; it keeps its inputs until it is reaped */
	unsigned int redraws; /* times that a card asked for other random values */
	enum trip trip; /* TRIP_PUBLIC_KEY throughout for the other tasks */
	unsigned int unsuitable_nonces; /* those that came before the signature's */
	struct values values;
	union record record; /* the request on the way out, its completion on the way back */
};

TAILQ_HEAD(request_list, eccp_request);

/* NULL when the list is empty. */
static inline struct eccp_request *request_list_take(struct request_list *list)
{
	struct eccp_request *first = TAILQ_FIRST(list);

	if (first)
		TAILQ_REMOVE(list, first, link);
	return first;
}

int request_prepare_query(struct eccp_request *request, enum eccp_channel_op op, size_t card);

/* Wipes every secret but the results that the caller has yet to read. */
void request_wipe_inputs(struct eccp_request *request);

void request_wipe(struct eccp_request *request);

#endif
