// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/query.h"

static bool eccp_is_corrupted(const struct eccp_header *request)
{
	return eccp_is_checksummed(request) && !eccp_request_is_intact(request);
}

/* Judges a header as the card would. */
static u16 eccp_check_header(const union eccp_record *record, size_t length)
{
	const size_t rest = offsetof(struct eccp_header, flags);
	struct eccp_header header = record->header;

	if (eccp_is_corrupted(&record->header))
		return ECCP_RECORD_STATUS_CORRUPTED;
	if (record->header.version != ECCP_CONTRACT_VERSION)
		return ECCP_RECORD_STATUS_UNSUPPORTED;
	if (eccp_is_checksummed(&header))
		eccp_unseal(&header);
	if (eccp_record_length(record) != length || header.curve || header.status ||
	    memchr_inv((u8 *)&header + rest, 0, sizeof(header) - rest))
		return ECCP_RECORD_STATUS_BAD_RECORD;
	return ECCP_RECORD_STATUS_OK;
}

static u16 eccp_check_zeros(const u8 *bytes, size_t size)
{
	return memchr_inv(bytes, 0, size) ? ECCP_RECORD_STATUS_BAD_RECORD : ECCP_RECORD_STATUS_OK;
}

static u16 eccp_check_query(const union eccp_record *record)
{
	const size_t padding = ECCP_RECORD_ALIGN - ECCP_HEADER_BYTES;

	return eccp_check_header(record, ECCP_RECORD_ALIGN) ?:
	       eccp_check_zeros(record->bytes + ECCP_HEADER_BYTES, padding);
}

static u16 eccp_check_flash(const union eccp_record *record)
{
	const struct eccp_flash_progress *progress = &record->flash.progress;

	return eccp_check_header(record, sizeof(record->flash)) ?:
	       eccp_check_zeros(progress->reserved, sizeof(progress->reserved));
}

/* The rest return the status to refuse a request with, or OK once they have answered it. */

static u16 eccp_answer_describe(struct eccp_device *dev, union eccp_record *record)
{
	const struct eccp_header query = record->header;

	eccp_device_describe(dev, &record->description);
	eccp_answer(&record->header, &query, ECCP_RECORD_STATUS_OK, sizeof(record->description));
	return ECCP_RECORD_STATUS_OK;
}

static u16 eccp_answer_counters(struct eccp_device *dev, union eccp_record *record,
				struct eccp_query_cache *cache)
{
	const struct eccp_header query = record->header;

	if (!cache->has_counters && eccp_device_read_counters(dev, &cache->counters))
		return ECCP_CHANNEL_STATUS_ABORTED;
	cache->has_counters = true;
	record->counters = cache->counters;
	eccp_answer(&record->header, &query, ECCP_RECORD_STATUS_OK, sizeof(record->counters));
	return ECCP_RECORD_STATUS_OK;
}

static u16 eccp_answer_sensors(struct eccp_device *dev, struct eccp_request *request,
			       struct eccp_query_cache *cache)
{
	union eccp_record *record = request->record;
	const struct eccp_header query = record->header;

	/* How a supply sags under load can give a key away. */
	if (!cache->has_sensors &&
	    eccp_device_read_sensors(dev, request->privileged, &cache->sensors))
		return ECCP_CHANNEL_STATUS_ABORTED;
	cache->has_sensors = true;
	record->sensors = cache->sensors;
	eccp_answer(&record->header, &query, ECCP_RECORD_STATUS_OK, sizeof(record->sensors));
	return ECCP_RECORD_STATUS_OK;
}

static u16 eccp_answer_flash(struct eccp_device *dev, union eccp_record *record)
{
	struct eccp_flash_progress progress;

	if (eccp_device_update(dev, &record->flash, &progress))
		return ECCP_CHANNEL_STATUS_ABORTED;
	record->flash.progress = progress;
	eccp_answer(&record->header, &record->header, ECCP_RECORD_STATUS_OK,
		    offsetof(struct eccp_flash_record, page));
	return ECCP_RECORD_STATUS_OK;
}

static u16 eccp_decline(const union eccp_record *record, u16 status)
{
	return eccp_is_corrupted(&record->header) ? ECCP_RECORD_STATUS_CORRUPTED : status;
}

bool eccp_answer_locally(struct eccp_device *dev, struct eccp_request *request,
			 struct eccp_query_cache *cache)
{
	union eccp_record *record = request->record;
	u8 op = record->header.op;
	u16 status;

	if (op == ECCP_CHANNEL_OP_DESCRIBE)
		status = eccp_check_query(record) ?: eccp_answer_describe(dev, record);
	else if (op == ECCP_CHANNEL_OP_COUNTERS)
		status = eccp_check_query(record) ?: eccp_answer_counters(dev, record, cache);
	else if (op == ECCP_CHANNEL_OP_SENSORS)
		status = eccp_check_query(record) ?: eccp_answer_sensors(dev, request, cache);
	else if (op == ECCP_CHANNEL_OP_FLASH && request->privileged)
		status = eccp_check_flash(record) ?: eccp_answer_flash(dev, record);
	else if (op == ECCP_CHANNEL_OP_ATTACH) /* one that brought a socket never comes here */
		status = eccp_decline(record, ECCP_RECORD_STATUS_BAD_RECORD);
	else if ((eccp_op_is_administrative(op) || op == ECCP_CHANNEL_OP_FLASH) &&
		 !request->privileged)
		status = eccp_decline(record, ECCP_RECORD_STATUS_FORBIDDEN);
	else
		return false;

	if (status != ECCP_RECORD_STATUS_OK)
		eccp_request_refuse(request, status);
	return true;
}

bool eccp_is_attach(const void *bytes, size_t size)
{
	struct eccp_header record[ECCP_RECORD_ALIGN / ECCP_HEADER_BYTES];

	if (size != ECCP_RECORD_ALIGN ||
	    ((const u8 *)bytes)[offsetof(struct eccp_header, op)] != ECCP_CHANNEL_OP_ATTACH)
		return false;
	memcpy(record, bytes, size);
	return eccp_check_query((union eccp_record *)record) == ECCP_RECORD_STATUS_OK;
}
