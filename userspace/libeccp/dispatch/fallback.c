/* SPDX-License-Identifier: BSD-2-Clause */
#include "fallback.h"

#include <stdlib.h>
#include <strings.h>

#include "cards.h"
#include "explain.h"
#include "outage.h"
#include "process/generation.h"
#include "process/usage.h"
#include "process/wipe.h"

#define LOG_PREFIX "falling back to software: "
#define CAUSES (sizeof(causes) / sizeof(causes[0]))

/* The statuses that are the card's fault, and not the caller's. */
static const int causes[] = {
	ECCP_ERR_NO_CARD,    ECCP_ERR_CARD_GONE,  ECCP_ERR_UNSUPPORTED, ECCP_ERR_PROTOCOL,
	ECCP_ERR_BAD_RECORD, ECCP_ERR_BAD_RANDOM, ECCP_ERR_FAULT,       ECCP_ERR_SANDBOXED,
	ECCP_ERR_CORRUPTED,
};

static atomic_bool enabled = true;

/* A typing error must not leave software on, unseen, so only "on" means on. */
__attribute__((constructor)) static void read_setting(void)
{
	const char *setting = secure_getenv("ECCP_FALLBACK");

	if (!setting || !*setting || strcasecmp(setting, "on") == 0)
		return;
	enabled = false;
	if (strcasecmp(setting, "off") != 0)
		eccp_log("ECCP_FALLBACK is neither on nor off; taking it as off");
}

int eccp_fallback_enabled(void)
{
	return enabled;
}

void eccp_set_fallback(int on)
{
	enabled = on != 0;
}

/* CAUSES if the status is no cause to fall back. */
static size_t cause_index(int status)
{
	size_t index = 0;

	while (index < CAUSES && causes[index] != status)
		index++;
	return index;
}

bool fallback_applies(const struct task *task)
{
	if (task->placement.skips_cards)
		return true;
	return enabled && task->placement.software && cause_index(task->status) < CAUSES;
}

static void log_new_outages(void)
{
	for (size_t card = 0; card < eccp_card_count(); card++) {
		int error = atomic_exchange(&cards_link(card)->unreported_outage, 0);

		if (error)
			eccp_log(LOG_PREFIX "%s: %s", eccp_card_path(card),
				 explain_channel_error(error));
	}
}

/* Such a cause has no end to wait for: a curve that the card lacks may come with every request. */
static void log_once_per_process(int cause)
{
	static atomic_uint logged_generation[CAUSES];
	unsigned int generation = process_generation() + 1;
	char text[512];

	if (atomic_exchange(&logged_generation[cause_index(cause)], generation) != generation)
		eccp_log(LOG_PREFIX "%s", eccp_explain(cause, text, sizeof(text)));
}

static void log_fallback(int cause)
{
	if ((cause == ECCP_ERR_NO_CARD || cause == ECCP_ERR_CARD_GONE) && eccp_card_count() > 0)
		log_new_outages();
	else
		log_once_per_process(cause);
}

void fallback_settle(struct task *task, bool *published)
{
	const struct eccp_format *format = task->job.operation.format;

	if (!format || !eccp_op_name(format->counts_as) || task->job.is_answered)
		return;
	if (task->placement.wrapping_key)
		outage_log(task);
	if (task->falls_back && !task->placement.skips_cards)
		log_fallback(task->status);
	if (task->falls_back || job_needs_conclusion(&task->job)) {
		task->status = task->falls_back ? job_fall_back(&task->job) : job_conclude(&task->job);
		task_wipe(task);
		wipe_scratch();
	}
	/* Monitoring takes a count in software for a sign of trouble. */
	if (task->placement.skips_cards ||
	    (task->status != ECCP_OK && task->status != ECCP_ERR_BAD_SIGNATURE))
		return;
	if (!*published)
		usage_publish();
	*published = true;
	usage_count(task->falls_back ? IN_SOFTWARE : ON_CARD, format->counts_as);
}
