/* SPDX-License-Identifier: BSD-2-Clause */
#include <stdio.h>
#include <stdlib.h>

#include "failure.h"
#include "json.h"
#include "keys/wrapped_key.h"
#include "names.h"
#include "options.h"
#include "progress.h"
#include "test_run.h"
#include "test_wrapping.h"
#include "workload.h"

#define MAX_COUNT 1000000
#define BOARD_COUNT 20000
#define BOARD_RSA_COUNT 2000
#define INVALID_EVERY 16 /* so that a card that accepts every signature is caught */
#define INTRODUCTIONS 3 /* libeccp has a key's table made during the second */

struct row {
	struct workload workload;
	size_t count;
	size_t depth;
	bool one_key;
	bool wrapped;
	/* What was measured. */
	struct eccp_card_counters before;
	struct eccp_card_counters after;
	double wall_per_second;
	double cpu_per_second;
};

/* The rise of one of the card's counters, for each operation of a row. */
#define PER_OP(row, counter) \
	((double)((row)->after.counter - (row)->before.counter) / (double)(row)->count)

/* Enough to fill a simulated card would take it minutes. */
static size_t default_rsa_count(const struct card *card, const struct row *row)
{
	if (!card_is_simulated(card))
		return BOARD_RSA_COUNT * row->workload.length;
	complain("RSA is slow to simulate, so each core gets only one operation and stays nearly "
		 "idle; for the cycles of a full card, raise --count");
	return card->description.cores * row->workload.length;
}

/* A simulated card gets two full batches; a board gets enough to be timed by the wall clock. */
static size_t default_count(const struct card *card, const struct row *row)
{
	size_t at_once = (size_t)card->description.cores * card->description.contexts;
	bool wide = eccp_private_key_size(row->workload.tasks[0].curve) > 256 / 8;

	if (!card_is_simulated(card))
		return wide ? BOARD_COUNT / 2 : BOARD_COUNT;
	if (wide)
		at_once /= 2;
	return 2 * (row->depth < at_once ? row->depth : at_once);
}

/* NULL if none of the `count` tests is on that curve. */
static const struct key *first_key(const struct test_case *tests, size_t count, enum eccp_curve curve)
{
	for (size_t i = 0; i < count; i++)
		if (tests[i].key.curve == curve)
			return &tests[i].key;
	return NULL;
}

static struct test_case *draw_tests(const struct row *row)
{
	struct test_case *tests = must_have(calloc(row->count, sizeof(*tests)));
	size_t verdicts = 0;

	progress_begin("Preparing", row->count, "inputs");
	for (size_t i = 0; i < row->count; i++) {
		struct task task = workload_task(&row->workload, i);
		bool invalid = op_gives_verdict(task.op) && ++verdicts % INVALID_EVERY == 0;
		const struct key *key = row->one_key ? first_key(tests, i, task.curve) : NULL;

		if (key)
			test_case_draw_with_key(&tests[i], key, task.op, invalid);
		else
			test_case_draw(&tests[i], task.curve, task.op, invalid);
		tests[i].shares_key = row->one_key;
		progress_update(i);
	}
	progress_end();
	return tests;
}

/* Verifies with the key before the row begins, so that the row finds it seen. */
static void introduce_key(const struct card *card, const struct test_case *tests, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (tests[i].op == ECCP_OP_VERIFY && tests[i].key.curve == ECCP_CURVE_P256) {
			struct test_case copies[INTRODUCTIONS];

			for (size_t copy = 0; copy < INTRODUCTIONS; copy++)
				copies[copy] = tests[i];
			run_test_cases(card, 1, copies, INTRODUCTIONS, "Introducing the key");
			return;
		}
	}
}

static void check_tests(const struct test_case *tests, size_t count, const char *title)
{
	progress_begin("Checking", count, "results");
	for (size_t i = 0; i < count; i++) {
		if (!test_case_passed(&tests[i])) {
			complain("%s: answer %zu of %zu differs from OpenSSL's; its status was: %s",
				 title, i + 1, count, eccp_strerror(tests[i].status));
			exit(EXIT_WRONG);
		}
		progress_update(i);
	}
	progress_end();
}

static struct eccp_card_counters counters_now(const struct card *card)
{
	struct eccp_card_counters counters;

	if (!card_counters(card, &counters))
		leave();
	return counters;
}

static uint64_t total_completed(const struct eccp_card_counters *counters)
{
	uint64_t total = 0;

	FOR_EACH_OP(op)
		total += counters->completed[op];
	return total;
}

static void measure(const struct card *card, struct row *row)
{
	char title[64] = "The mix";

	if (row->workload.length == 1)
		snprintf(title, sizeof(title), "%s %s", workload_curve_name(&row->workload),
			 workload_op_name(&row->workload));
	if (!row->count)
		row->count = workload_has_rsa(&row->workload) ? default_rsa_count(card, row) :
								default_count(card, row);

	struct test_case *tests = draw_tests(row);

	if (row->wrapped)
		must_succeed(wrap_test_cases(tests, row->count));
	if (row->one_key)
		introduce_key(card, tests, row->count);
	row->before = counters_now(card);

	double start = seconds_on(CLOCK_MONOTONIC);

	run_test_cases(card, row->depth, tests, row->count, title);
	row->wall_per_second = (double)row->count / (seconds_on(CLOCK_MONOTONIC) - start);
	row->after = counters_now(card);

	check_tests(tests, row->count, title);
	free_wrapped_keys(tests, row->count);
	free(tests);
	if (row->after.busy_cycles <= row->before.busy_cycles)
		fail("%s: the card's cycle counter did not advance", title);
	if (row->after.checksum_errors != row->before.checksum_errors)
		complain("%s: corrupted requests were sent again, so these figures are off", title);
	else if (total_completed(&row->after) - total_completed(&row->before) != row->count)
		complain("%s: another program used the card, so these figures are off", title);
	row->cpu_per_second = workload_openssl_rate(&row->workload, row->count);
}

static double projected_per_second(const struct card *card, const struct row *row)
{
	return (double)card->description.clock_hz / PER_OP(row, busy_cycles);
}

static void print_heading(const struct card *card, const struct workload *mix, struct task only)
{
	bool simulated = card_is_simulated(card);
	bool every_curve = !mix->length && !only.curve;
	bool names_rsa = only.curve ? family_of(only.curve) == FAMILY_RSA : workload_has_rsa(mix);

	printf("Card %zu%s: %u cores at %g MHz. Cycles and products are measured on the card.\n",
	       card->number, simulated ? " (simulated)" : "", card->description.cores,
	       (double)card->description.clock_hz / 1e6);
	if (simulated)
		puts("Projected is the clock over the cycles; wall is the simulator's speed.");
	if (simulated && every_curve)
		puts("RSA is left out, because it is slow to simulate; name a size with --curve.");
	else if (every_curve || names_rsa)
		printf("RSA has distinct inputs, but at most %d keys of each size.\n", RSA_TEST_KEYS);
	printf("CPU is %s on one core.\n\n", OpenSSL_version(OPENSSL_VERSION));
	printf("%-15s %-7s %7s %11s %12s %12s %9s %9s\n", "curve", "op", "count", "cycles/op",
	       "products/op", simulated ? "projected/s" : "card/s", "wall/s", "CPU/s");
	fflush(stdout);
}

static void print_row(const struct card *card, const struct row *row)
{
	printf("%-15s %-7s %7zu %11.1f %12.1f %12.0f %9.1f %9.0f\n",
	       workload_curve_name(&row->workload), workload_op_name(&row->workload), row->count,
	       PER_OP(row, busy_cycles), PER_OP(row, products), projected_per_second(card, row),
	       row->wall_per_second, row->cpu_per_second);
	fflush(stdout);
}

static void add_row(json_object *rows, const struct card *card, const struct row *row)
{
	json_object *object = json_append(rows, json_object_new_object());

	json_put_text(object, "curve", workload_curve_name(&row->workload));
	json_put_text(object, "op", workload_op_name(&row->workload));
	json_put_count(object, "count", row->count);
	json_put_count(object, "depth", row->depth);
	json_put(object, "one_key", json_object_new_boolean(row->one_key));
	json_put(object, "wrapped", json_object_new_boolean(row->wrapped));
	json_put(object, "simulated", json_object_new_boolean(card_is_simulated(card)));
	json_put_count(object, "cores", card->description.cores);
	json_put_count(object, "clock_hz", card->description.clock_hz);
	json_put_real(object, "cycles_per_op", PER_OP(row, busy_cycles));
	json_put_real(object, "products_per_op", PER_OP(row, products));
	json_put_real(object, "additions_per_op", PER_OP(row, additions));

	json_object *stalls = json_put(object, "stalls_per_op", json_object_new_object());

	json_put_real(stalls, "empty", PER_OP(row, stall_empty));
	json_put_real(stalls, "port", PER_OP(row, stall_port));
	json_put_real(stalls, "adder", PER_OP(row, stall_adder));
	json_put_real(stalls, "latency", PER_OP(row, stall_latency));
	json_put_real(object, "projected_per_second", projected_per_second(card, row));
	json_put_real(object, "wall_per_second", row->wall_per_second);
	json_put_real(object, "cpu_per_second", row->cpu_per_second);
}

/* Measures a row, and adds it to `rows`, or prints it if there are none. */
static void report(json_object *rows, const struct card *card, struct row *row)
{
	measure(card, row);
	if (rows)
		add_row(rows, card, row);
	else
		print_row(card, row);
}

/* In `only`, a curve or an operation of zero stands for any. */
static bool matches(struct task only, struct task task)
{
	return (!only.curve || only.curve == task.curve) && (!only.op || only.op == task.op);
}

/* A row for each task that the card has and `only` matches. */
static void report_each(json_object *rows, const struct card *card, const struct row *blank,
			struct task only)
{
	FOR_EACH_CURVE(curve) {
		if (!only.curve && card_is_slow_at(card, curve))
			continue;
		FOR_EACH_OP(op) {
			struct task task = { curve, op };
			struct row row = *blank;

			if (!matches(only, task) || !card_can(card, task.curve, op) ||
			    !test_case_title(op, false) || (row.wrapped && !op_takes_wrapped_key(op)))
				continue;
			row.workload = (struct workload){ .length = 1, .tasks = { task } };
			report(rows, card, &row);
		}
	}
}

static void require(const struct card *card, struct task task)
{
	if (task.curve && !card_has_curve(card, task.curve))
		fail("card %zu does not have %s", card->number, eccp_curve_name(task.curve));
	if (task.op && !card_has_op(card, task.op))
		fail("card %zu does not have %s", card->number, op_name(task.op));
	if (task.curve && task.op)
		cards_require(task.curve, task.op);
}

static void require_wrapping_key_on(const struct card *card)
{
	struct eccp_key_status status;

	if (!card_key_status(card, &status))
		leave();
	if (!key_status_loaded(&status))
		fail("card %zu has no wrapping key loaded; " LOAD_ADVICE, card->number);
	require_wrapping_key();
}

int run_speed(const struct arguments *arguments)
{
	const char *curve = arguments->option[OPTION_CURVE];
	const char *op = arguments->option[OPTION_OP];
	const char *mix = arguments->option[OPTION_MIX];
	struct task only = {
		.curve = curve ? curve_by_name(curve) : ECCP_CURVE_NONE,
		.op = op ? measurable_op_by_name(op) : 0,
	};
	struct row row = {
		.count = option_number(arguments, OPTION_COUNT, 1, MAX_COUNT, 0),
		.one_key = arguments->option[OPTION_ONE_KEY],
		.wrapped = arguments->option[OPTION_WRAPPED],
	};
	json_object *rows = NULL;
	struct card card;

	if (mix && (curve || op))
		fail("--mix goes with neither --curve nor --op");
	if (row.wrapped && op && !op_takes_wrapped_key(only.op))
		fail("--wrapped measures sign and ecdh, not %s", op_name(only.op));
	if (mix)
		workload_parse(&row.workload, mix);
	if (!card_find(option_number(arguments, OPTION_CARD, 0, cards_count() - 1, 0), &card))
		return EXIT_ERROR;
	row.depth = option_number(arguments, OPTION_DEPTH, 1,
				  card.description.queues * card.description.depth,
				  depth_that_fills(&card));
	require(&card, only);
	for (size_t i = 0; i < row.workload.length; i++)
		require(&card, row.workload.tasks[i]);
	if (row.wrapped)
		require_wrapping_key_on(&card);

	if (arguments->option[OPTION_JSON])
		rows = must_have(json_object_new_array());
	else
		print_heading(&card, &row.workload, only);
	if (row.workload.length)
		report(rows, &card, &row);
	else
		report_each(rows, &card, &row, only);
	if (rows)
		json_print(rows);
	json_object_put(rows);
	return EXIT_SUCCESS;
}
