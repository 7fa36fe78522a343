// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/hang.h"

/* Checks in a row of a card that has requests, and works on none. */
#define ECCP_MAX_IDLE_CHECKS 10
/* A busy card never goes nearly this long without a product or, in the key unit, a result. */
#define ECCP_MAX_STALL_CYCLES 100000

static bool eccp_has_requests(const u64 *oldest, u32 queues)
{
	u32 i;

	for (i = 0; i < queues; i++)
		if (oldest[i])
			return true;
	return false;
}

/*
 * A queue's oldest request is in a core or next in line for one, whatever the
 * load. So it is timed, and one stuck core shows while the others work on.
 */
static bool eccp_is_overdue(struct eccp_hang_detector *hang, u32 queue, u64 oldest, bool has_rsa,
			    u64 timeout_cycles)
{
	u64 now = hang->last.busy_cycles;
	u64 waited;

	if (!oldest || oldest != hang->oldest[queue].request) {
		hang->oldest[queue].request = oldest;
		hang->oldest[queue].since = now;
		hang->oldest[queue].met_rsa = false;
	}
	hang->oldest[queue].met_rsa |= has_rsa;
	waited = now - hang->oldest[queue].since;
	if (now - hang->last_work > ECCP_MAX_STALL_CYCLES && waited > ECCP_MAX_STALL_CYCLES)
		return true;
	return waited > timeout_cycles * (hang->oldest[queue].met_rsa ? ECCP_RSA_TIMEOUTS : 1);
}

const char *eccp_hang_check(struct eccp_hang_detector *hang, struct eccp_bus *bus,
			    const u64 *oldest, u32 queues, unsigned long results, bool has_rsa,
			    u64 timeout_cycles)
{
	struct eccp_progress now;
	u32 i;

	if (!eccp_has_requests(oldest, queues)) {
		memset(hang, 0, sizeof(*hang));
		return NULL;
	}
	if (eccp_card_was_reset(bus))
		return ECCP_WAS_RESET;
	if (eccp_card_read_progress(bus, &now))
		return ECCP_NO_ANSWER;

	/* NOP and ECHO never reach the processor, so a queue can move while that is idle. */
	for (i = 0; i < queues; i++) {
		if (!oldest[i] || oldest[i] != hang->oldest[i].request ||
		    now.busy_cycles != hang->last.busy_cycles)
			hang->oldest[i].idle_checks = 0;
		else if (++hang->oldest[i].idle_checks >= ECCP_MAX_IDLE_CHECKS)
			return "the card takes no requests";
	}
	if (now.products != hang->last.products || results != hang->results)
		hang->last_work = now.busy_cycles;
	hang->results = results;
	hang->last = now;

	for (i = 0; i < queues; i++)
		if (eccp_is_overdue(hang, i, oldest[i], has_rsa, timeout_cycles))
			return "a request is stuck in the card";
	return NULL;
}
