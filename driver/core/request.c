// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/request.h"

void eccp_request_init(struct eccp_request *request, void (*done)(struct eccp_request *request),
		       void *context)
{
	memset(request, 0, sizeof(*request));
	request->done = done;
	request->context = context;
	request->record = &request->fixed;
	request->room = sizeof(request->fixed);
}

int eccp_request_make_room(struct eccp_request *request)
{
	size_t room = eccp_completion_length(&request->fixed.header);
	union eccp_record *record;

	if (room < eccp_record_length(&request->fixed))
		room = eccp_record_length(&request->fixed);
	if (room <= request->room)
		return 0;
	record = eccp_os_alloc(room);
	if (!record)
		return -ENOMEM;
	record->header = request->fixed.header;
	request->record = record;
	request->room = room;
	return 0;
}

void eccp_request_wipe(struct eccp_request *request)
{
	memzero_explicit(request->record, request->room);
	if (request->record != &request->fixed)
		eccp_os_free(request->record);
}

void eccp_request_complete(struct eccp_request *request, const struct eccp_header *completion)
{
	memzero_explicit(request->record, eccp_record_length(request->record));
	memcpy(request->record, completion, le16_to_cpu(completion->length));
	if (request->sealed)
		eccp_unseal(&request->record->header);
}

void eccp_request_refuse(struct eccp_request *request, u16 status)
{
	struct eccp_header asked = request->record->header;

	if (request->sealed)
		eccp_unseal(&asked);
	memzero_explicit(request->record, request->room);
	eccp_answer(&request->record->header, &asked, status, ECCP_RECORD_ALIGN);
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
