// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/request.h"

void eccp_request_refuse(struct eccp_request *request, u16 status)
{
	union eccp_record *record = &request->record;
	const struct eccp_header header = {
		.version = ECCP_CONTRACT_VERSION,
		.op = record->header.op,
		.curve = record->header.curve,
		.length = cpu_to_le16(ECCP_RECORD_ALIGN),
		.status = cpu_to_le16(status),
		.tag = record->header.tag,
	};

	memzero_explicit(record, sizeof(*record));
	record->header = header;
}

void eccp_requests_end(struct list_head *requests)
{
	struct eccp_request *request;

	while ((request = list_first_entry_or_null(requests, struct eccp_request, node))) {
		list_del(&request->node);
		local_bh_disable();
		request->done(request);
		local_bh_enable();
	}
}

void eccp_requests_abort(struct list_head *requests)
{
	struct eccp_request *request;

	list_for_each_entry(request, requests, node)
		eccp_request_refuse(request, ECCP_CHANNEL_STATUS_ABORTED);
	eccp_requests_end(requests);
}
