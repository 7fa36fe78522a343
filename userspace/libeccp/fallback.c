/* SPDX-License-Identifier: BSD-2-Clause */
#include "fallback.h"

#include <stdlib.h>
#include <strings.h>
#include <syslog.h>

#include "cards.h"
#include "software.h"
#include "usage.h"

static atomic_bool enabled = true;

/* A typing error must not leave software on, unseen, so only "on" means on. */
__attribute__((constructor)) static void read_setting(void)
{
	const char *setting = secure_getenv("ECCP_FALLBACK");

	if (!setting || !*setting || strcasecmp(setting, "on") == 0)
		return;
	enabled = false;
	if (strcasecmp(setting, "off") != 0)
		syslog(LOG_WARNING, "eccp: ECCP_FALLBACK is neither on nor off; taking it as off");
}

int eccp_fallback_enabled(void)
{
	return enabled;
}

void eccp_set_fallback(int on)
{
	enabled = on != 0;
}

bool fallback_applies(const struct eccp_request *request)
{
	if (request->bound || request->task == TASK_SIGN_DETERMINISTIC)
		return false;
	switch (request->status) {
	case ECCP_ERR_NO_CARD:
	case ECCP_ERR_CARD_GONE:
	case ECCP_ERR_UNSUPPORTED:
	case ECCP_ERR_PROTOCOL:
	case ECCP_ERR_BAD_RECORD:
	case ECCP_ERR_BAD_RANDOM:
	case ECCP_ERR_FAULT:
		return enabled;
	default:
		return false;
	}
}

static void log_once_per_process(int cause)
{
	static atomic_uint logged_generation;
	unsigned int generation = cards_fork_depth() + 1;
	char text[512];

	if (atomic_exchange(&logged_generation, generation) != generation)
		syslog(LOG_WARNING, "eccp: falling back to software: %s",
		       eccp_explain(cause, text, sizeof(text)));
}

void fallback_settle(struct eccp_request *request)
{
	if (request->falls_back) {
		log_once_per_process(request->status);
		request->status = software_run(request);
		request_wipe_inputs(request);
	}
	if (request->task == TASK_QUERY ||
	    (request->status != ECCP_OK && request->status != ECCP_ERR_BAD_SIGNATURE))
		return;
	usage_count(request->falls_back ? IN_SOFTWARE : ON_CARD,
		    request->task == TASK_SIGN_DETERMINISTIC ? ECCP_OP_SIGN : request->op);
}
