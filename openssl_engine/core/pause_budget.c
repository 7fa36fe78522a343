/* SPDX-License-Identifier: BSD-2-Clause */
#include "pause_budget.h"

#include <stdatomic.h>

#include <eccp.h>

#include "program.h"

/* Measured in HAProxy. A paused job also keeps its connection's TLS state and buffers alive. */
#define PAUSED_KIB 80
#define ABANDONED_KIB 24
#define BUDGET_KIB (8 * 1024)

static atomic_uint spent_kib;
static atomic_uint abandoned;

bool pause_budget_take(void)
{
	bool within = atomic_fetch_add(&spent_kib, PAUSED_KIB) + PAUSED_KIB <= BUDGET_KIB;

	if (within || !(abandoned || program_abandons_jobs()))
		return true;
	spent_kib -= PAUSED_KIB;
	return false;
}

void pause_budget_return(void)
{
	spent_kib -= PAUSED_KIB;
}

void pause_budget_forfeit(void)
{
	const unsigned int too_many = (BUDGET_KIB - PAUSED_KIB) / ABANDONED_KIB + 1;

	spent_kib -= PAUSED_KIB - ABANDONED_KIB;
	if (++abandoned == too_many)
		eccp_log("this process has abandoned %u async jobs, which OpenSSL cannot free; "
			 "until it is restarted or reloaded, its threads sleep while the card works",
			 too_many);
}
