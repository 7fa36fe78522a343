/* SPDX-License-Identifier: BSD-2-Clause */
#include "fallback.h"

#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

#include "cards.h"
#include "software.h"
#include "text.h"
#include "usage.h"

#define LOG_PREFIX "falling back to software: "
#define CAUSES (sizeof(causes) / sizeof(causes[0]))

/* The statuses that are the card's fault, and not the caller's. */
static const int causes[] = {
	ECCP_ERR_NO_CARD,    ECCP_ERR_CARD_GONE,  ECCP_ERR_UNSUPPORTED, ECCP_ERR_PROTOCOL,
	ECCP_ERR_BAD_RECORD, ECCP_ERR_BAD_RANDOM, ECCP_ERR_FAULT,       ECCP_ERR_SANDBOXED,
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

/* A fork waits for threads that are in OpenSSL, whose locks the child would find held. */
#define UNLOCKED PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP
static pthread_rwlock_t fork_lock = UNLOCKED;

static void before_fork(void)
{
	pthread_rwlock_wrlock(&fork_lock);
}

static void after_fork_in_parent(void)
{
	pthread_rwlock_unlock(&fork_lock);
}

static void after_fork_in_child(void)
{
	fork_lock = (pthread_rwlock_t)UNLOCKED;
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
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

bool fallback_applies(const struct eccp_request *request)
{
	return enabled && !request->bound && cause_index(request->status) < CAUSES;
}

static void log_new_outages(void)
{
	for (size_t card = 0; card < eccp_card_count(); card++) {
		int error = atomic_exchange(&cards_channel(card)->unreported_outage, 0);

		if (error)
			eccp_log(LOG_PREFIX "%s: %s", eccp_card_path(card), text_of_trouble(error));
	}
}

/* Such a cause has no end to wait for: a curve that the card lacks may come with every request. */
static void log_once_per_process(int cause)
{
	static atomic_uint logged_generation[CAUSES];
	unsigned int generation = cards_fork_depth() + 1;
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

void fallback_settle(struct eccp_request *request)
{
	bool sandboxed = request->status == ECCP_ERR_SANDBOXED;

	if (request->falls_back) {
		log_fallback(request->status);
		pthread_rwlock_rdlock(&fork_lock);
		request->status = software_run(request);
		pthread_rwlock_unlock(&fork_lock);
		request_wipe_inputs(request);
	}
	if (request->task == TASK_QUERY ||
	    (request->status != ECCP_OK && request->status != ECCP_ERR_BAD_SIGNATURE))
		return;
	if (!sandboxed)
		usage_publish();
	usage_count(request->falls_back ? IN_SOFTWARE : ON_CARD,
		    request->task == TASK_SIGN_DETERMINISTIC ? ECCP_OP_SIGN : request->op);
}
