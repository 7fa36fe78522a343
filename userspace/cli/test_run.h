/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs test cases on one card. */
#ifndef TEST_RUN_H
#define TEST_RUN_H

#include "cards.h"
#include "test_case.h"

/* That of enough whole queues for a request in every context, and another waiting for it. */
size_t depth_that_fills(const struct card *card);

/* Keeps `depth` in flight until all are answered. Ends the program if the card goes away. */
void run_test_cases(const struct card *card, size_t depth, struct test_case *tests, size_t count,
		    const char *activity);

/* Ends the program if a request's status says that its card went away. */
void require_card(int status);

#endif
