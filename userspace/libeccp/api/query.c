/* SPDX-License-Identifier: BSD-2-Clause */
/* What a program asks of one card: its description, its counters and sensors, and a test of its link. */
#include <endian.h>
#include <string.h>

#include "link/channel.h"
#include "process/sized.h"
#include "request.h"

/* A card describes its hashes in the same mask. */
#define CURVE_BIT(symbol, ...) | UINT64_C(1) << ECCP_CURVE_##symbol
#define ALL_CURVES (0 ECCP_FOR_EACH_CURVE(CURVE_BIT) ECCP_FOR_EACH_RSA_SIZE(CURVE_BIT))

static int ask(size_t card, enum eccp_channel_op op, void *record, size_t size)
{
	struct eccp_request request = { 0 };
	int status = request_prepare_query(&request, (uint8_t)op, ECCP_RECORD_ALIGN, size);

	if (status == ECCP_OK)
		status = request_run_on_card(&request, card);
	if (status == ECCP_OK)
		memcpy(record, request.task.job.operation.completion, size);
	request_clear(&request);
	return status;
}

int eccp_card_echo(size_t card, uint8_t *data, size_t size)
{
	const struct eccp_key no_key = { .placement = PLACEMENT_ANYWHERE };
	struct eccp_request request = { 0 };
	int status = request_prepare(&request, ECCP_RECORD_OP_ECHO, &no_key,
				     &(struct eccp_bytes){ data, size }, 1);

	if (status == ECCP_OK)
		status = request_run_on_card(&request, card);
	if (status == ECCP_OK && size)
		status = eccp_request_result(&request, data, &size);
	request_clear(&request);
	return status;
}

int eccp_card_describe(size_t card, struct eccp_card_description *description)
{
	struct eccp_description_record record;

	if (!description || description->size <= sizeof(description->size))
		return ECCP_ERR_INVALID;

	int status = ask(card, ECCP_CHANNEL_OP_DESCRIBE, &record, sizeof(record));

	if (status != ECCP_OK)
		return status;

	uint32_t flags = le32toh(record.flags);
	struct eccp_card_description answer = {
		.size = description->size,
		.curves = le64toh(record.curves) & ALL_CURVES,
		.clock_hz = le32toh(record.clock_hz),
		.depth = CHANNEL_SLOTS,
		.operations = le32toh(record.operations),
		.flags = (flags & ECCP_DESCRIPTION_SIMULATED ? ECCP_CARD_SIMULATED : 0) |
			 (flags & ECCP_DESCRIPTION_FALLBACK ? ECCP_CARD_FALLBACK_IMAGE : 0),
		.contract_version = le32toh(record.contract_version),
		.cores = le32toh(record.cores),
		.contexts = le32toh(record.contexts),
		.queues = le32toh(record.queues),
		.engines = le32toh(record.engines),
		.build = le32toh(record.build),
		.idcode = le32toh(record.idcode),
	};

	copy_sized(description, answer.size, &answer, sizeof(answer));
	return ECCP_OK;
}

int eccp_card_read_counters(size_t card, struct eccp_card_counters *counters)
{
	struct eccp_counters_record record;

	if (!counters || counters->size <= sizeof(counters->size))
		return ECCP_ERR_INVALID;

	int status = ask(card, ECCP_CHANNEL_OP_COUNTERS, &record, sizeof(record));

	if (status != ECCP_OK)
		return status;

	struct eccp_card_counters answer = {
		.size = counters->size,
		.busy_cycles = le64toh(record.busy_cycles),
		.products = le64toh(record.products),
		.refused = le64toh(record.refused),
		.faults = le64toh(record.faults),
		.additions = le64toh(record.additions),
		.stall_empty = le64toh(record.stall_empty),
		.stall_port = le64toh(record.stall_port),
		.stall_adder = le64toh(record.stall_adder),
		.stall_latency = le64toh(record.stall_latency),
		.pending = le32toh(record.pending),
		.resets = le32toh(record.resets),
		.corrupted = le64toh(record.corrupted),
		.checksum_errors = le64toh(record.checksum_errors),
	};

	_Static_assert(sizeof(answer.completed) == sizeof(record.completed), "one per operation");
	for (size_t op = 0; op < sizeof(answer.completed) / sizeof(answer.completed[0]); op++)
		answer.completed[op] = le64toh(record.completed[op]);
	copy_sized(counters, answer.size, &answer, sizeof(answer));
	return ECCP_OK;
}

static double from_thousandths(__le32 value)
{
	return (int32_t)le32toh(value) / 1000.0;
}

int eccp_card_read_sensors(size_t card, struct eccp_card_sensors *sensors)
{
	struct eccp_sensors_record record;

	if (!sensors || sensors->size <= sizeof(sensors->size))
		return ECCP_ERR_INVALID;

	int status = ask(card, ECCP_CHANNEL_OP_SENSORS, &record, sizeof(record));

	if (status != ECCP_OK)
		return status;

	uint32_t flags = le32toh(record.flags);
	struct eccp_card_sensors answer = {
		.size = sensors->size,
		.flags = (flags & ECCP_SENSORS_HAS_TEMPERATURE ? ECCP_SENSORS_TEMPERATURE : 0) |
			 (flags & ECCP_SENSORS_HAS_SUPPLIES ? ECCP_SENSORS_SUPPLIES : 0) |
			 (flags & ECCP_SENSORS_SHEDDING ? ECCP_SENSORS_SHEDDING_LOAD : 0),
		.sheddings = le32toh(record.sheddings),
		.celsius = from_thousandths(record.temperature),
		.shed_celsius = from_thousandths(record.shed_from),
		.resume_celsius = from_thousandths(record.resume_below),
		.limit_celsius = from_thousandths(record.limit),
		.vccint_volts = from_thousandths(record.supplies[ECCP_RECORD_VCCINT]),
		.vccaux_volts = from_thousandths(record.supplies[ECCP_RECORD_VCCAUX]),
		.vccbram_volts = from_thousandths(record.supplies[ECCP_RECORD_VCCBRAM]),
	};

	copy_sized(sensors, answer.size, &answer, sizeof(answer));
	return ECCP_OK;
}
