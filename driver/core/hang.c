// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/hang.h"

/* Looks in a row at a card that has requests, and works on none. */
#define ECCP_MAX_STANDSTILLS 10
/* No request goes nearly this long without a product. */
#define ECCP_MAX_BARREN_CYCLES 100000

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
static bool eccp_is_overdue(struct eccp_hang_detector *watch, u32 queue, u64 oldest, u64 timeout_cycles)
{
	u64 now = watch->last.busy_cycles;
	u64 waited;

	if (!oldest || oldest != watch->oldest[queue].request) {
		watch->oldest[queue].request = oldest;
		watch->oldest[queue].since = now;
	}
	waited = now - watch->oldest[queue].since;
	if (now - watch->last_product > ECCP_MAX_BARREN_CYCLES && waited > ECCP_MAX_BARREN_CYCLES)
		return true;
	return waited > timeout_cycles;
}

const char *eccp_hang_check(struct eccp_hang_detector *watch, struct eccp_bus *bus, const u64 *oldest,
			    u32 queues, u64 timeout_cycles)
{
	struct eccp_progress now;
	u32 i;

	if (!eccp_has_requests(oldest, queues)) {
		memset(watch, 0, sizeof(*watch));
		return NULL;
	}
	if (eccp_card_was_reset(bus))
		return ECCP_WAS_RESET;
	if (eccp_card_read_progress(bus, &now))
		return ECCP_NO_ANSWER;

	if (now.busy_cycles == watch->last.busy_cycles)
		watch->standstills++;
	else
		watch->standstills = 0;
	if (now.products != watch->last.products)
		watch->last_product = now.busy_cycles;
	watch->last = now;

	if (watch->standstills >= ECCP_MAX_STANDSTILLS)
		return "the card takes no requests";
	for (i = 0; i < queues; i++)
		if (eccp_is_overdue(watch, i, oldest[i], timeout_cycles))
			return "a request is stuck in the card";
	return NULL;
}
