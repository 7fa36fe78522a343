/* SPDX-License-Identifier: BSD-2-Clause */
#include "dispatch.h"

#include "cards.h"
#include "fallback.h"
#include "queue.h"
#include "record.h"
#include "sandbox.h"

/* An honest redraw is rarer than one in 2^190, so even a few mean a broken generator or card. */
#define MAX_REDRAWS 4

static void finish(struct eccp_request *request, int status)
{
	request->status = status;
	request->falls_back = fallback_applies(request);
	if (!request->falls_back)
		request_wipe_inputs(request);
	queue_deliver(request);
}

/*
 * A signature whose nonce was changed on its way still verifies, and gives the key away when it
 * stands beside the right one. So the nonce's point is derived apart, and must match r.
 */
static int continue_deterministic(struct eccp_request *request, int status)
{
	static const uint8_t op_of[] = {
		[TRIP_SIGNATURE] = ECCP_OP_SIGN,
		[TRIP_NONCE_POINT] = ECCP_OP_KEYGEN,
		[TRIP_VERIFICATION] = ECCP_OP_VERIFY,
	};
	bool refused = status == ECCP_ERR_BAD_SIGNATURE || status == ECCP_ERR_BAD_POINT ||
		       status == ECCP_ERR_BAD_KEY;

	/* Only the first trip can find a mistake of the caller's. */
	if (refused && request->trip != TRIP_PUBLIC_KEY)
		return ECCP_ERR_FAULT;
	if (status != ECCP_OK || request->trip == TRIP_VERIFICATION)
		return status;
	if (request->trip == TRIP_SIGNATURE)
		request->unsuitable_nonces = request->redraws;
	request->op = op_of[++request->trip];
	request->redraws = 0;
	return ECCP_ERR_PENDING;
}

static bool try_elsewhere(struct eccp_request *request)
{
	request->eligible_cards &= ~(UINT32_C(1) << request->card);
	return cards_remain(request);
}

/* Digests the outcome of a trip. True if the request needs another. */
static bool advance(struct eccp_request *request)
{
	switch (request->status) {
	case ECCP_ERR_CARD_GONE:
	case ECCP_ERR_NO_CARD:
	case ECCP_ERR_UNSUPPORTED:
		return try_elsewhere(request);
	case ECCP_ERR_BAD_RANDOM:
		return ++request->redraws <= MAX_REDRAWS;
	case ECCP_OK:
		request->status = record_decode(request);
		break;
	default:
		break;
	}
	if (request->task == TASK_SIGN_DETERMINISTIC)
		request->status = continue_deterministic(request, request->status);
	return request->status == ECCP_ERR_PENDING;
}

/* Finishes what it can of `returned`, and adds the rest to `outbound`. */
static void sort_returned(struct request_list *returned, struct request_list *outbound)
{
	struct eccp_request *request;

	while ((request = request_list_take(returned))) {
		cards_release(request);
		if (!queue_abandoned(request) && advance(request))
			TAILQ_INSERT_TAIL(outbound, request, link);
		else
			finish(request, request->status);
	}
}

static void sort_outbound(struct request_list *outbound, struct request_list *by_card)
{
	struct eccp_request *request;

	while ((request = request_list_take(outbound))) {
		int status = record_encode(request);

		if (status != ECCP_OK)
			finish(request, status);
		else if (cards_assign(request))
			TAILQ_INSERT_TAIL(&by_card[request->card], request, link);
		else
			finish(request, ECCP_ERR_NO_CARD);
	}
}

static void send_all(struct request_list *requests)
{
	struct request_list by_card[MAX_CARDS];
	size_t card_count = eccp_card_count();

	for (size_t card = 0; card < card_count; card++)
		TAILQ_INIT(&by_card[card]);
	while (!TAILQ_EMPTY(requests)) {
		sort_outbound(requests, by_card);
		for (size_t card = 0; card < card_count; card++) {
			if (TAILQ_EMPTY(&by_card[card]))
				continue;
			channel_send(cards_channel(card), &by_card[card]);
			sort_returned(&by_card[card], requests);
		}
	}
}

void dispatch_start(struct request_list *requests)
{
	struct eccp_request *request;

	if (!sandbox_confines_thread())
		send_all(requests);
	while ((request = request_list_take(requests))) {
		int status = record_draw_key(request);

		finish(request, status == ECCP_OK ? ECCP_ERR_SANDBOXED : status);
	}
}

void dispatch_resume(struct request_list *requests)
{
	struct request_list outbound = TAILQ_HEAD_INITIALIZER(outbound);

	sort_returned(requests, &outbound);
	send_all(&outbound);
}
