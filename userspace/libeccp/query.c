/* SPDX-License-Identifier: BSD-2-Clause */
/* A card's description and counters, read over the open channel. */
#include <endian.h>

#include "channel.h"
#include "queue.h"
#include "sized.h"

static int ask(struct eccp_request *request, enum eccp_channel_op op, size_t card)
{
	int status = request_prepare_query(request, op, card);

	return status == ECCP_OK ? queue_run(request) : status;
}

int eccp_card_describe(size_t card, struct eccp_card_description *description)
{
	struct eccp_request request = { 0 };
	const struct eccp_description_record *record = &request.record.description;

	if (!description || description->size <= sizeof(description->size))
		return ECCP_ERR_INVALID;

	int status = ask(&request, ECCP_CHANNEL_OP_DESCRIBE, card);

	if (status != ECCP_OK)
		return status;

	bool simulated = le32toh(record->flags) & ECCP_DESCRIPTION_SIMULATED;
	struct eccp_card_description answer = {
		.size = description->size,
		.curves = le64toh(record->curves),
		.clock_hz = le32toh(record->clock_hz),
		.depth = CHANNEL_SLOTS,
		.operations = le32toh(record->operations),
		.flags = simulated ? ECCP_CARD_SIMULATED : 0,
		.contract_version = le32toh(record->contract_version),
		.cores = le32toh(record->cores),
		.contexts = le32toh(record->contexts),
		.queues = le32toh(record->queues),
	};

	copy_sized(description, answer.size, &answer, sizeof(answer));
	return ECCP_OK;
}

int eccp_card_read_counters(size_t card, struct eccp_card_counters *counters)
{
	struct eccp_request request = { 0 };
	const struct eccp_counters_record *record = &request.record.counters;

	if (!counters || counters->size <= sizeof(counters->size))
		return ECCP_ERR_INVALID;

	int status = ask(&request, ECCP_CHANNEL_OP_COUNTERS, card);

	if (status != ECCP_OK)
		return status;

	struct eccp_card_counters answer = {
		.size = counters->size,
		.busy_cycles = le64toh(record->busy_cycles),
		.products = le64toh(record->products),
		.refused = le64toh(record->refused),
		.faults = le64toh(record->faults),
		.additions = le64toh(record->additions),
		.stall_empty = le64toh(record->stall_empty),
		.stall_port = le64toh(record->stall_port),
		.stall_adder = le64toh(record->stall_adder),
		.stall_latency = le64toh(record->stall_latency),
		.pending = le32toh(record->pending),
		.resets = le32toh(record->resets),
	};

	_Static_assert(sizeof(answer.completed) == sizeof(record->completed), "one per operation");
	for (size_t op = 0; op < sizeof(answer.completed) / sizeof(answer.completed[0]); op++)
		answer.completed[op] = le64toh(record->completed[op]);
	copy_sized(counters, answer.size, &answer, sizeof(answer));
	return ECCP_OK;
}
