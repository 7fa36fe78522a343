/* SPDX-License-Identifier: BSD-2-Clause */
/* What the parts of eccp selftest share. */
#ifndef SELFTEST_H
#define SELFTEST_H

#include "cards.h"
#include "test_case.h"

/* Hashes and random numbers go to any card, so each card is tested by a process that has no other. */
struct selftest {
	size_t number; /* in `eccp list` */
	enum eccp_curve only; /* that --curve names, or ECCP_CURVE_NONE */
	struct card card;
	size_t checks;
	size_t passed;
	int exit_status;
};

/* Counts a check. If it failed, the rest says why. */
__attribute__((format(printf, 3, 4))) void selftest_check(struct selftest *selftest, bool passed,
							  const char *format, ...);

/* Whether this run has a case of the operation on the curve. */
bool selftest_covers(const struct selftest *selftest, enum eccp_curve curve, enum eccp_op op);

/* Runs the cases on the card, and counts each. */
void selftest_run(struct selftest *selftest, struct test_case *tests, size_t count);

void selftest_key_unit(struct selftest *selftest);

#endif
