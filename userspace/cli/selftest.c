/* SPDX-License-Identifier: BSD-2-Clause */
#include "selftest.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/rand.h>

#include "failure.h"
#include "names.h"
#include "status/isolate.h"
#include "test_run.h"
#include "text.h"

#define MAX_TESTS_PER_CURVE (2 * (size_t)ECCP_OP_LIMIT) /* a valid and an invalid case of each */
#define NO_TIME_LIMIT 0

void selftest_check(struct selftest *selftest, bool passed, const char *format, ...)
{
	char cause[512];
	va_list values;

	selftest->checks++;
	selftest->passed += passed;
	if (passed)
		return;
	va_start(values, format);
	vsnprintf(cause, sizeof(cause), format, values);
	va_end(values);
	complain("card %zu: %s", selftest->number, cause);
}

bool selftest_covers(const struct selftest *selftest, enum eccp_curve curve, enum eccp_op op)
{
	const struct card *card = &selftest->card;

	return card_can(card, curve, op) &&
	       (selftest->only ? curve == selftest->only : !card_is_slow_at(card, curve));
}

void selftest_run(struct selftest *selftest, struct test_case *tests, size_t count)
{
	run_test_cases(&selftest->card, selftest->card.description.depth, tests, count, "Testing");
	for (const struct test_case *test = tests; test < tests + count; test++)
		selftest_check(selftest, test_case_passed(test),
			       "%s: wrong answer in %s%s; its status was: %s",
			       eccp_curve_name(test->key.curve),
			       test_case_title(test->op, test->invalid),
			       test->key.wrapped ? " with a wrapped key" : "",
			       eccp_strerror(test->status));
}

static void test_link(struct selftest *selftest)
{
	uint8_t sent[ECCP_MAX_ECHO_SIZE];
	uint8_t echoed[ECCP_MAX_ECHO_SIZE];

	must(RAND_bytes(sent, sizeof(sent)) > 0);
	memcpy(echoed, sent, sizeof(sent));

	int status = eccp_card_echo(selftest->card.number, echoed, sizeof(echoed));

	require_card(status);
	selftest_check(selftest, status == ECCP_OK && memcmp(sent, echoed, sizeof(sent)) == 0,
		       "the link test failed: %s",
		       status == ECCP_OK ? "the data came back changed" : eccp_strerror(status));
}

static size_t draw_tests(const struct selftest *selftest, enum eccp_curve curve,
			 struct test_case *tests)
{
	size_t count = 0;

	FOR_EACH_OP(op)
		for (int invalid = false; invalid <= true; invalid++)
			if (selftest_covers(selftest, curve, op) && test_case_title(op, invalid))
				test_case_draw(&tests[count++], curve, op, invalid);
	return count;
}

/* All in one batch, so that the card also has to mix its curves. */
static void test_operations(struct selftest *selftest)
{
	size_t curves = (size_t)__builtin_popcountll(selftest->card.description.curves);
	struct test_case *tests = must_have(calloc(curves * MAX_TESTS_PER_CURVE, sizeof(*tests)));
	size_t count = 0;

	FOR_EACH_CURVE(curve)
		count += draw_tests(selftest, curve, tests + count);
	if (count)
		selftest_run(selftest, tests, count);
	else if (selftest->only)
		selftest_check(selftest, false, "it does not have %s", eccp_curve_name(selftest->only));
	else
		selftest_check(selftest, false, "it has no operation to test");
	free(tests);
}

static void print_result(const struct selftest *selftest)
{
	struct eccp_usage usage = { .size = sizeof(usage) };

	must_succeed(eccp_read_usage(0, &usage));
	printf("card %zu (%s): %zu of %zu checks passed", selftest->number,
	       make_printable(lasting_text("%s", selftest->card.path)), selftest->passed,
	       selftest->checks);
	if (usage.checksum_errors)
		printf("; checksum errors: %" PRIu64, usage.checksum_errors);
	putchar('\n');
	if (fflush(stdout) != 0)
		fail("standard output: %s", strerror(errno));
}

static void test_card(void *state)
{
	struct selftest *selftest = state;

	if (!card_find_alone(selftest->number, &selftest->card))
		return;
	if (!selftest->only && card_is_simulated(&selftest->card))
		complain("card %zu: RSA is slow to simulate, and runs only with --curve",
			 selftest->number);
	test_link(selftest);
	test_operations(selftest);
	if (card_has_key_unit(&selftest->card.description))
		selftest_key_unit(selftest);
	print_result(selftest);
	selftest->exit_status = selftest->passed == selftest->checks ? EXIT_SUCCESS : EXIT_WRONG;
}

int run_selftest(const struct arguments *arguments)
{
	const char *curve = arguments->option[OPTION_CURVE];
	enum eccp_curve only = curve ? curve_by_name(curve) : ECCP_CURVE_NONE;
	int worst = EXIT_SUCCESS;

	for (size_t number = 0; number < cards_count(); number++) {
		struct selftest selftest = { .number = number, .only = only, .exit_status = EXIT_ERROR };

		isolate(test_card, &selftest, sizeof(selftest), NO_TIME_LIMIT);
		if (selftest.exit_status > worst)
			worst = selftest.exit_status;
	}
	return worst;
}
