// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/query.h"

static bool eccp_is_corrupted(const struct eccp_header *request)
{
	return eccp_is_checksummed(request) && !eccp_request_is_intact(request);
}

/* Judges a query as the card would judge a request. */
static u16 eccp_check_query(const union eccp_record *record)
{
	const size_t rest = offsetof(struct eccp_header, flags);
	union {
		struct eccp_header header;
		u8 bytes[ECCP_RECORD_ALIGN];
	} query;

	if (eccp_is_corrupted(&record->header))
		return ECCP_RECORD_STATUS_CORRUPTED;
	if (record->header.version != ECCP_CONTRACT_VERSION)
		return ECCP_RECORD_STATUS_UNSUPPORTED;
	memcpy(&query, record, sizeof(query));
	if (eccp_is_checksummed(&query.header))
		eccp_unseal(&query.header);
	if (eccp_record_length(record) != sizeof(query) || query.header.curve ||
	    query.header.status || memchr_inv(query.bytes + rest, 0, sizeof(query) - rest))
		return ECCP_RECORD_STATUS_BAD_RECORD;
	return ECCP_RECORD_STATUS_OK;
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
	else if (op == ECCP_CHANNEL_OP_ATTACH) /* one that brought a socket never comes here */
		status = eccp_decline(record, ECCP_RECORD_STATUS_BAD_RECORD);
	else if (eccp_op_is_administrative(op) && !request->privileged)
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
