/* SPDX-License-Identifier: BSD-2-Clause */
#include "outage.h"

#include "cards.h"
#include "process/clock.h"
#include "process/generation.h"
#include "refusals.h"
#include "service.h"

#define LOG_PREFIX "cannot use a wrapped key: "
#define REPORTS 64

/* An outage is one wrapping key's, and lasts until one of its keys works. */
static struct report {
	_Atomic uint64_t wrapping_key;
	atomic_uint generation;
	atomic_int cause; /* ECCP_OK outside an outage */
} reports[REPORTS];

static uint32_t expected_back(uint32_t cards)
{
	for (size_t card = 0; card < eccp_card_count(); card++)
		if (!link_is_expected_back(cards_link(card)))
			cards &= ~(UINT32_C(1) << card);
	return cards;
}

bool outage_wait(struct task *task, struct transfer_list *outbound)
{
	struct search *search = &task->search;

	task->placement.cards = expected_back(search->absent_cards);
	search->absent_cards = 0;
	if (!task->placement.cards)
		return false;
	/* The driver takes requests again as soon as it has dropped them for a reset. */
	if (!search->give_up_ms) {
		search->give_up_ms = monotonic_ms() + watchdog_timeout_ms();
		TAILQ_INSERT_TAIL(outbound, &task->transfer, link);
		return true;
	}
	if (monotonic_ms() >= search->give_up_ms || !service_adopt(task->port))
		return false;
	cards_assign(task->placement.cards, task_weight(task), &task->card);
	channel_defer(&task->port->channels[task->card], &task->transfer);
	return true;
}

/* Other keys may work between the failures of a damaged one, so that outage has no end. */
static bool is_first_damage(void)
{
	static atomic_uint logged_generation;
	unsigned int generation = process_generation() + 1;

	return atomic_exchange(&logged_generation, generation) != generation;
}

static bool begins_outage(uint64_t wrapping_key, int status)
{
	struct report *report = &reports[wrapping_key % REPORTS];
	int cause = status == ECCP_ERR_CARD_GONE ? ECCP_ERR_NO_CARD : status;
	unsigned int generation = process_generation();

	if (status == ECCP_OK && report->cause != ECCP_OK && report->wrapping_key == wrapping_key)
		report->cause = ECCP_OK;
	if (!refusal_is_by_one_card(status))
		return false;

	bool is_inherited = atomic_exchange(&report->generation, generation) != generation;

	report->wrapping_key = wrapping_key;
	return atomic_exchange(&report->cause, cause) != cause || is_inherited;
}

void outage_log(const struct task *task)
{
	char text[768];

	if (task->status == ECCP_ERR_BAD_BLOB ? is_first_damage() :
						begins_outage(task->placement.wrapping_key, task->status))
		eccp_log(LOG_PREFIX "%s", eccp_explain(task->status, text, sizeof(text)));
}
