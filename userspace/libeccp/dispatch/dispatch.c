/* SPDX-License-Identifier: BSD-2-Clause */
#include "dispatch.h"

#include "algorithms/values.h"
#include "cards.h"
#include "fallback.h"
#include "outage.h"
#include "process/container.h"
#include "process/usage.h"
#include "process/wipe.h"
#include "refusals.h"
#include "service.h"
#include "shortcut.h"

/* A bit that flips or a nonce that is unusable is so rare that even a few mean a broken part. */
#define MAX_RETRIES 4

static struct task *task_of(struct transfer *transfer)
{
	return CONTAINER_OF(transfer, struct task, transfer);
}

static void finish(struct task *task, int status)
{
	task->status = status;
	task->falls_back = fallback_applies(task);
	if (!task->falls_back && (status != ECCP_OK || !job_needs_conclusion(&task->job)))
		task_wipe(task);
	task->port->load--;
	task->on_finished(task);
}

/* ECCP_ERR_PENDING if the round trip does not count. */
static int status_of_round_trip(const struct task *task)
{
	switch (task->transfer.outcome) {
	case TRANSFER_COMPLETED:
		return operation_status(task->operation);
	case TRANSFER_CORRUPTED:
		usage_count_checksum_error();
		return ECCP_ERR_CORRUPTED;
	case TRANSFER_INTERRUPTED:
		return ECCP_ERR_PENDING;
	case TRANSFER_DROPPED:
		return ECCP_ERR_CARD_GONE;
	case TRANSFER_SANDBOXED:
		return ECCP_ERR_SANDBOXED;
	default:
		return ECCP_ERR_NO_CARD;
	}
}

static bool has_another_card(struct task *task, int status)
{
	uint32_t card = UINT32_C(1) << task->card;

	task->search.refusal = refusal_most_telling(task->search.refusal, status);
	if (status == ECCP_ERR_CARD_GONE || status == ECCP_ERR_NO_CARD)
		task->search.absent_cards |= card;
	task->placement.cards &= ~card;
	task->retries = 0;
	return cards_include_any(task->placement.cards);
}

static bool needs_another_round_trip(struct task *task, int status)
{
	switch (status) {
	case ECCP_ERR_PENDING:
		return true;
	case ECCP_ERR_BAD_RANDOM:
		return ++task->retries <= MAX_RETRIES;
	case ECCP_ERR_CORRUPTED:
		return ++task->retries <= MAX_RETRIES || has_another_card(task, status);
	default:
		return refusal_is_by_one_card(status) && has_another_card(task, status);
	}
}

/* Finishes a task that is back from its card, adds it to `outbound`, or has it wait. */
static void take_back(struct task *task, struct transfer_list *outbound)
{
	int status = job_advance(&task->job, shortcut_end(task, status_of_round_trip(task)));
	bool is_wanted = !task->transfer.abandoned;
	bool needs_key_unit = task->placement.needs_key_unit;

	cards_release(task->card, task_weight(task));
	if (needs_key_unit)
		refusals_note(task, status);
	if (is_wanted && needs_another_round_trip(task, status))
		TAILQ_INSERT_TAIL(outbound, &task->transfer, link);
	else if (!is_wanted || !needs_key_unit || !refusal_is_by_one_card(status))
		finish(task, status);
	else if (!outage_wait(task, outbound))
		finish(task, task->search.refusal);
}

/* Gives the job's next operation to a card. False if there is none for it. */
static bool assign(struct task *task)
{
	struct operation *operation = job_next(&task->job);
	uint32_t cards = task->placement.needs_key_unit ? refusals_preferred_cards(task) :
							  task->placement.cards;

	task->operation = operation;
	task->transfer.request = operation->request;
	task->transfer.completion = operation->completion;
	task->transfer.completion_size = operation->completion_size;
	task->transfer.completion_is_secret = operation->format && values_result_is_secret(operation);
	task->transfer.is_slow = is_rsa(operation->algorithm);
	return cards_assign(cards, task_weight(task), &task->card);
}

/* The table goes ahead of the verification, and takes less time, so the same wait brings both. */
static void use_key_table(struct task *task, struct transfer_list *to_card)
{
	struct task *maker = shortcut_take(task);

	if (!maker)
		return;
	maker->port = task->port;
	maker->port->load++;
	maker->transfer.on_return = task->transfer.on_return;
	assign(maker);
	TAILQ_INSERT_TAIL(to_card, &maker->transfer, link);
}

static void sort_by_card(struct transfer_list *outbound, struct transfer_list *by_card)
{
	struct transfer *transfer;

	while ((transfer = transfer_list_take(outbound))) {
		struct task *task = task_of(transfer);

		if (!assign(task)) {
			finish(task, ECCP_ERR_NO_CARD);
			continue;
		}
		if (!task->has_had_card)
			use_key_table(task, &by_card[task->card]);
		task->has_had_card = true;
		TAILQ_INSERT_TAIL(&by_card[task->card], transfer, link);
	}
}

/* Finishes and removes those for which the generator fails. */
static void randomise_all(struct transfer_list *transfers)
{
	struct transfer *next = TAILQ_FIRST(transfers);

	while (next) {
		struct task *task = task_of(next);
		int status = operation_randomise(task->operation);

		next = TAILQ_NEXT(next, link);
		if (status != ECCP_OK) {
			TAILQ_REMOVE(transfers, &task->transfer, link);
			cards_release(task->card, task_weight(task));
			finish(task, status);
		}
	}
}

/* Transfers that come back at once are left in the list. */
static void send_watched(struct channel *channel, struct transfer_list *transfers)
{
	int error = service_watch(channel);

	if (error) {
		channel_refuse(channel, transfers, error);
	} else {
		randomise_all(transfers);
		channel_send(channel, transfers);
	}
}

static void send_all(struct port *port, struct transfer_list *outbound)
{
	struct transfer_list by_card[MAX_CARDS];
	size_t card_count = eccp_card_count();
	struct transfer *returned;

	for (size_t card = 0; card < card_count; card++)
		TAILQ_INIT(&by_card[card]);
	while (!TAILQ_EMPTY(outbound)) {
		sort_by_card(outbound, by_card);
		for (size_t card = 0; card < card_count; card++) {
			if (!TAILQ_EMPTY(&by_card[card]))
				send_watched(&port->channels[card], &by_card[card]);
			while ((returned = transfer_list_take(&by_card[card])))
				take_back(task_of(returned), outbound);
		}
	}
}

static void on_return(struct transfer *transfer)
{
	struct transfer_list outbound = TAILQ_HEAD_INITIALIZER(outbound);
	struct task *task = task_of(transfer);
	bool touches_secrets = task->job.procedure && task->job.procedure->methods->advance;

	/* A child may be about to drop its privileges, so it keeps none of the parent's nonces. */
	if (transfer->outcome == TRANSFER_INHERITED) {
		task->status = ECCP_ERR_FORKED;
		job_end(&task->job);
		task->on_finished(task);
		return;
	}
	take_back(task, &outbound);
	if (!TAILQ_EMPTY(&outbound)) {
		send_all(task->port, &outbound);
		touches_secrets = true;
	}
	if (touches_secrets)
		wipe_scratch();
}

void dispatch_start(struct port *port, struct transfer_list *transfers)
{
	struct transfer_list outbound = TAILQ_HEAD_INITIALIZER(outbound);
	struct transfer *transfer;

	while ((transfer = transfer_list_take(transfers))) {
		struct task *task = task_of(transfer);
		int status = job_begin(&task->job);

		task->port = port;
		task->retries = 0;
		task->search = (struct search){ 0 };
		task->has_had_card = false;
		transfer->on_return = on_return;
		if (task->placement.skips_cards)
			finish(task, ECCP_ERR_PENDING);
		else if (status == ECCP_OK && !task->job.is_answered)
			TAILQ_INSERT_TAIL(&outbound, transfer, link);
		else
			finish(task, status);
	}
	send_all(port, &outbound);
}
