// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/query.h"

/* Judges a query as the card would judge a request. */
static u16 eccp_check_query(const union eccp_record *record)
{
	const size_t reserved = offsetof(struct eccp_header, reserved);

	if (record->header.version != ECCP_CONTRACT_VERSION)
		return ECCP_RECORD_STATUS_UNSUPPORTED;
	if (eccp_record_length(record) != ECCP_RECORD_ALIGN || record->header.curve ||
	    record->header.status ||
	    memchr_inv(record->bytes + reserved, 0, ECCP_RECORD_ALIGN - reserved))
		return ECCP_RECORD_STATUS_BAD_RECORD;
	return ECCP_RECORD_STATUS_OK;
}

static void eccp_answer_describe(struct eccp_device *dev, struct eccp_request *request)
{
	union eccp_record *record = &request->record;
	const struct eccp_header query = record->header;

	eccp_device_describe(dev, &record->description);
	record->header = query;
	record->header.length = cpu_to_le16(sizeof(record->description));
}

static void eccp_answer_counters(struct eccp_device *dev, struct eccp_request *request,
				 struct eccp_query_cache *cache)
{
	union eccp_record *record = &request->record;
	const struct eccp_header query = record->header;

	if (!cache->has_counters && eccp_device_read_counters(dev, &cache->counters)) {
		eccp_request_refuse(request, ECCP_CHANNEL_STATUS_ABORTED);
		return;
	}
	cache->has_counters = true;
	record->counters = cache->counters;
	record->header = query;
	record->header.length = cpu_to_le16(sizeof(record->counters));
}

bool eccp_answer_query(struct eccp_device *dev, struct eccp_request *request,
		       struct eccp_query_cache *cache)
{
	u8 op = request->record.header.op;
	u16 status;

	if (op == ECCP_CHANNEL_OP_DESCRIBE || op == ECCP_CHANNEL_OP_COUNTERS)
		status = eccp_check_query(&request->record);
	else if (op == ECCP_CHANNEL_OP_ATTACH) /* one that brought a socket never comes here */
		status = ECCP_RECORD_STATUS_BAD_RECORD;
	else
		return false;

	if (status != ECCP_RECORD_STATUS_OK)
		eccp_request_refuse(request, status);
	else if (op == ECCP_CHANNEL_OP_DESCRIBE)
		eccp_answer_describe(dev, request);
	else
		eccp_answer_counters(dev, request, cache);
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
