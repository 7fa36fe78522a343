/* SPDX-License-Identifier: BSD-2-Clause */
/* Feeds a bitstream to the driver, which decides each step of an update. */
#include <endian.h>
#include <string.h>
#include <time.h>

#include "algorithms/entropy.h"
#include "eccp_channel.h"
#include "request.h"

#define PAUSE_NS 100000L /* a page takes a few of these */
#define MAX_PAUSES 300000 /* 30 s or more; the slowest erase takes 11 s */

static int status_of(uint32_t state)
{
	switch (state) {
	case ECCP_FLASH_STATE_DONE:
		return ECCP_OK;
	case ECCP_FLASH_STATE_UNREACHABLE:
		return ECCP_ERR_UNSUPPORTED;
	case ECCP_FLASH_STATE_UNKNOWN_PART:
		return ECCP_ERR_FLASH_PART;
	case ECCP_FLASH_STATE_NO_FALLBACK:
		return ECCP_ERR_FLASH_LAYOUT;
	case ECCP_FLASH_STATE_NO_ROOM:
		return ECCP_ERR_FLASH_FULL;
	case ECCP_FLASH_STATE_SUPERSEDED:
		return ECCP_ERR_FLASH_SUPERSEDED;
	case ECCP_FLASH_STATE_REFUSED:
		return ECCP_ERR_FLASH_FAILED;
	case ECCP_FLASH_STATE_MISMATCH:
		return ECCP_ERR_FLASH_MISMATCH;
	default:
		return ECCP_ERR_PROTOCOL;
	}
}

/* Sends the page that `progress` asks for, and replaces that with the answer. */
static int step(size_t card, struct eccp_bytes image, struct eccp_flash_progress *progress)
{
	struct eccp_request request = { 0 };
	const struct operation *operation = &request.task.job.operation;
	size_t offset = le32toh(progress->offset);

	if (offset >= image.size)
		return ECCP_ERR_PROTOCOL;

	int status = request_prepare_query(&request, ECCP_CHANNEL_OP_FLASH, sizeof(struct eccp_flash_record),
					   offsetof(struct eccp_flash_record, page));

	if (status == ECCP_OK) {
		struct eccp_flash_record *record = (struct eccp_flash_record *)operation->request;
		size_t left = image.size - offset;

		record->progress = *progress;
		memcpy(record->page, image.data + offset, left < sizeof(record->page) ? left : sizeof(record->page));
		status = request_run_on_card(&request, card);
	}
	if (status == ECCP_OK)
		memcpy(progress, operation->completion + 1, sizeof(*progress));
	request_clear(&request);
	return status;
}

int eccp_card_flash(size_t card, struct eccp_bytes image, eccp_flash_observer *observer, void *context)
{
	struct eccp_flash_progress progress = { .length = htole32((uint32_t)image.size) };
	unsigned int pauses = 0;
	size_t verified = 0;

	if (!image.data || !image.size)
		return ECCP_ERR_INVALID;
	if (image.size > UINT32_MAX)
		return ECCP_ERR_FLASH_FULL;
	if (!entropy_take(&progress.session, sizeof(progress.session)))
		return ECCP_ERR_NO_RANDOMNESS;

	for (;;) {
		int status = step(card, image, &progress);
		uint32_t state = le32toh(progress.state);

		if (status != ECCP_OK)
			return status;
		if (!eccp_flash_is_under_way(state))
			return status_of(state);

		/* The last steps ask for the first page again. */
		bool verifying = state == ECCP_FLASH_STATE_VERIFYING;
		size_t offset = le32toh(progress.offset);

		verified = verifying && offset > verified ? offset : verified;
		if (observer)
			observer(context, verifying, verifying ? verified : offset);
		pauses = progress.busy ? pauses + 1 : 0;
		if (pauses > MAX_PAUSES)
			return ECCP_ERR_FLASH_FAILED;
		if (pauses)
			nanosleep(&(struct timespec){ .tv_nsec = PAUSE_NS }, NULL);
	}
}
