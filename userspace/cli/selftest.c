/* SPDX-License-Identifier: BSD-2-Clause */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/rand.h>

#include "commands.h"
#include "failure.h"
#include "names.h"
#include "test_run.h"
#include "text.h"

#define MAX_TESTS_PER_CURVE (2 * (size_t)ECCP_OP_LIMIT) /* a valid and an invalid case of each */

static bool test_link(const struct card *card)
{
	uint8_t sent[ECCP_MAX_ECHO_SIZE];
	uint8_t echoed[ECCP_MAX_ECHO_SIZE];

	must(RAND_bytes(sent, sizeof(sent)) > 0);
	memcpy(echoed, sent, sizeof(sent));

	int status = eccp_card_echo(card->number, echoed, sizeof(echoed));
	bool passed = status == ECCP_OK && memcmp(sent, echoed, sizeof(sent)) == 0;

	require_card(status);
	if (!passed)
		complain("card %zu: the link test failed: %s", card->number,
			 status == ECCP_OK ? "the data came back changed" : eccp_strerror(status));
	return passed;
}

static size_t draw_tests(const struct card *card, enum eccp_curve curve, struct test_case *tests)
{
	size_t count = 0;

	FOR_EACH_OP(op)
		for (int invalid = false; invalid <= true; invalid++)
			if (card_can(card, curve, op) && test_case_title(op, invalid))
				test_case_draw(&tests[count++], curve, op, invalid);
	return count;
}

/* All in one batch, so that the card also has to mix its curves. Returns how many passed. */
static size_t test_operations(const struct card *card, size_t *count)
{
	size_t curves = (size_t)__builtin_popcountll(card->description.curves);
	struct test_case *tests = must_have(calloc(curves * MAX_TESTS_PER_CURVE, sizeof(*tests)));
	size_t passed = 0;

	*count = 0;
	for (size_t i = 0; eccp_curve_at(i); i++)
		*count += draw_tests(card, eccp_curve_at(i), tests + *count);
	run_test_cases(card, card->description.depth, tests, *count, "Testing");
	for (const struct test_case *test = tests; test < tests + *count; test++) {
		if (test_case_passed(test))
			passed++;
		else
			complain("card %zu: %s: wrong answer in %s; its status was: %s",
				 card->number, eccp_curve_name(test->key.curve),
				 test_case_title(test->op, test->invalid),
				 eccp_strerror(test->status));
	}
	free(tests);
	return passed;
}

static uint64_t own_checksum_errors(void)
{
	struct eccp_usage usage = { .size = sizeof(usage) };

	must_succeed(eccp_read_usage(0, &usage));
	return usage.checksum_errors;
}

static bool test_card(const struct card *card)
{
	uint64_t earlier_errors = own_checksum_errors();
	size_t operations;
	size_t passed = test_link(card);

	passed += test_operations(card, &operations);

	size_t checks = 1 + operations;
	uint64_t errors = own_checksum_errors() - earlier_errors;

	printf("card %zu (%s): %zu of %zu checks passed", card->number,
	       make_printable(lasting_text("%s", card->path)), passed, checks);
	if (errors)
		printf("; checksum errors: %" PRIu64, errors);
	putchar('\n');
	return operations > 0 && passed == checks;
}

int run_selftest(const struct arguments *arguments)
{
	int status = EXIT_SUCCESS;
	struct card card;

	(void)arguments;
	for (size_t number = 0; number < cards_count(); number++) {
		if (!card_find(number, &card))
			status = EXIT_ERROR;
		else if (!test_card(&card) && status == EXIT_SUCCESS)
			status = EXIT_WRONG;
	}
	return status;
}
