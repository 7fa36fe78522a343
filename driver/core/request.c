// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/request.h"

void eccp_request_init(struct eccp_request *request, eccp_done_fn *done, void *context)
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

unsigned int eccp_requests_count(struct list_head *requests)
{
	struct eccp_request *request;
	unsigned int count = 0;

	list_for_each_entry(request, requests, node)
		count++;
	return count;
}

void eccp_requests_end(struct list_head *requests)
{
	struct eccp_request *first, *next = eccp_requests_first(requests);

	while ((first = next)) {
		LIST_HEAD(batch);

		do {
			list_move_tail(&next->node, &batch);
			next = eccp_requests_first(requests);
		} while (next && next->context == first->context);
		first->done(&batch);
	}
}

void eccp_requests_abort(struct list_head *requests)
{
	struct eccp_request *request;

	list_for_each_entry(request, requests, node)
		eccp_request_refuse(request, ECCP_CHANNEL_STATUS_ABORTED);
	eccp_requests_end(requests);
}
