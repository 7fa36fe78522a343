/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Tells a stuck card from a slow one. It goes by the card's own cycles, which a
 * simulation stretches, and never by the host's clock.
 */
#ifndef ECCP_HANG_H
#define ECCP_HANG_H

#include "core/card.h"

/* Ten times as long as the slowest request takes in a core full of curves. */
#define ECCP_REQUEST_TIMEOUT_US 100000
/* RSA takes far longer, and slows whatever shares its core. Both get this many time-outs. */
#define ECCP_RSA_TIMEOUTS 10

/* All zeros after a reset. Its times are readings of the counter busy_cycles. */
struct eccp_hang_detector {
	struct eccp_progress last;
	unsigned long results;
	u64 last_work; /* a product or a result */
	struct {
		u64 request;
		u64 since;
		bool met_rsa;
		unsigned int idle_checks;
	} oldest[ECCP_MAX_QUEUES];
};

/*
 * Takes the next of a series of checks, each just after the rings were reaped.
 * @oldest has eccp_ring_oldest() of each queue, and @results is the sum of
 * theirs. @has_rsa says whether any queue has RSA. Returns why the card needs a
 * reset, or NULL. It takes turns with eccp_card_read_counters().
 */
const char *eccp_hang_check(struct eccp_hang_detector *hang, struct eccp_bus *bus,
			    const u64 *oldest, u32 queues, unsigned long results, bool has_rsa,
			    u64 timeout_cycles);

#endif
