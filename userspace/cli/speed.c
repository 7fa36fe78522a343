/* SPDX-License-Identifier: BSD-2-Clause */
#include <stdio.h>
#include <stdlib.h>

#include "failure.h"
#include "json.h"
#include "names.h"
#include "options.h"
#include "progress.h"
#include "trial.h"

#define MAX_COUNT 1000000
#define BOARD_COUNT 20000
#define SPOILED_EVERY 16 /* so that a card that accepts every signature is caught */

struct row {
	enum eccp_curve curve;
	enum eccp_op op;
	size_t count;
	double cycles_per_op;
	double products_per_op;
	double projected_per_second;
	double wall_per_second;
	double cpu_per_second;
};

/* A simulated card is filled twice over; a board gets enough to be timed by the wall clock. */
static size_t default_count(const struct card *card, enum eccp_curve curve)
{
	size_t at_once = (size_t)card->description.cores * card->description.contexts;
	size_t count = card_is_simulated(card) ? 2 * at_once : BOARD_COUNT;
	bool wide = eccp_private_key_size(curve) > 256 / 8;

	return wide ? count / 2 : count;
}

static struct trial *draw_trials(const struct row *row)
{
	struct trial *trials = must_have(calloc(row->count, sizeof(*trials)));

	progress_begin("Preparing", row->count, "inputs");
	for (size_t i = 0; i < row->count; i++) {
		trial_draw(&trials[i], row->curve, row->op,
			   row->op == ECCP_OP_VERIFY && (i + 1) % SPOILED_EVERY == 0);
		progress_update(i);
	}
	progress_end();
	return trials;
}

static void check_trials(const struct trial *trials, size_t count, const char *title)
{
	progress_begin("Checking", count, "results");
	for (size_t i = 0; i < count; i++) {
		if (!trial_is_right(&trials[i])) {
			complain("%s: answer %zu of %zu differs from OpenSSL's; its status was: %s",
				 title, i + 1, count, eccp_strerror(trials[i].status));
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

	for (size_t i = 0; i < OP_COUNT; i++)
		total += counters->completed[all_ops[i]];
	return total;
}

static void measure(const struct card *card, struct row *row)
{
	char title[64];

	snprintf(title, sizeof(title), "%s %s", eccp_curve_name(row->curve), op_name(row->op));

	struct trial *trials = draw_trials(row);
	struct eccp_card_counters before = counters_now(card);
	double start = seconds_on(CLOCK_MONOTONIC);

	trials_run(card, trials, row->count, title);

	double seconds = seconds_on(CLOCK_MONOTONIC) - start;
	struct eccp_card_counters after = counters_now(card);
	double count = (double)row->count;

	check_trials(trials, row->count, title);
	free(trials);
	if (after.busy_cycles <= before.busy_cycles)
		fail("%s: the card's cycle counter did not advance", title);
	if (total_completed(&after) - total_completed(&before) != row->count)
		complain("%s: another program used the card, so these figures are off", title);
	row->cycles_per_op = (double)(after.busy_cycles - before.busy_cycles) / count;
	row->products_per_op = (double)(after.products - before.products) / count;
	row->projected_per_second = (double)card->description.clock_hz / row->cycles_per_op;
	row->wall_per_second = count / seconds;
	row->cpu_per_second = openssl_rate(row->curve, row->op);
}

static void print_heading(const struct card *card)
{
	bool simulated = card_is_simulated(card);

	printf("Card %zu%s: %u cores at %g MHz. Cycles and products are measured on the card.\n",
	       card->number, simulated ? " (simulated)" : "", card->description.cores,
	       (double)card->description.clock_hz / 1e6);
	if (simulated)
		puts("Projected is the clock over the cycles; wall is the simulator's speed.");
	printf("CPU is %s on one core.\n\n", OpenSSL_version(OPENSSL_VERSION));
	printf("%-15s %-7s %7s %11s %12s %12s %9s %9s\n", "curve", "op", "count", "cycles/op",
	       "products/op", simulated ? "projected/s" : "card/s", "wall/s", "CPU/s");
	fflush(stdout);
}

static void print_row(const struct row *row)
{
	printf("%-15s %-7s %7zu %11.1f %12.1f %12.0f %9.1f %9.0f\n", eccp_curve_name(row->curve),
	       op_name(row->op), row->count, row->cycles_per_op, row->products_per_op,
	       row->projected_per_second, row->wall_per_second, row->cpu_per_second);
	fflush(stdout);
}

static void add_row(json_object *rows, const struct card *card, const struct row *row)
{
	json_object *object = json_append(rows, json_object_new_object());

	json_put_text(object, "curve", eccp_curve_name(row->curve));
	json_put_text(object, "op", op_name(row->op));
	json_put_count(object, "count", row->count);
	json_put(object, "simulated", json_object_new_boolean(card_is_simulated(card)));
	json_put_count(object, "cores", card->description.cores);
	json_put_count(object, "clock_hz", card->description.clock_hz);
	json_put_real(object, "cycles_per_op", row->cycles_per_op);
	json_put_real(object, "products_per_op", row->products_per_op);
	json_put_real(object, "projected_per_second", row->projected_per_second);
	json_put_real(object, "wall_per_second", row->wall_per_second);
	json_put_real(object, "cpu_per_second", row->cpu_per_second);
}

/* What the options ask for. Zero means all, or the default. */
static struct row selection(const struct arguments *arguments)
{
	const char *curve = arguments->option[OPTION_CURVE];
	const char *op = arguments->option[OPTION_OP];

	return (struct row){
		.curve = curve ? curve_by_name(curve) : ECCP_CURVE_NONE,
		.op = op ? op_by_name(op) : 0,
		.count = option_number(arguments, OPTION_COUNT, 1, MAX_COUNT, 0),
	};
}

static bool is_selected(const struct card *card, const struct row *only, const struct row *row)
{
	return card_can(card, row->curve, row->op) &&
	       (!only->curve || only->curve == row->curve) && (!only->op || only->op == row->op);
}

int run_speed(const struct arguments *arguments)
{
	struct row only = selection(arguments);
	json_object *rows = NULL;
	struct card card;

	if (!card_find(option_number(arguments, OPTION_CARD, 0, cards_count() - 1, 0), &card))
		return EXIT_ERROR;
	if (only.curve && !card_has_curve(&card, only.curve))
		fail("card %zu does not have %s", card.number, eccp_curve_name(only.curve));
	if (only.op && !card_has_op(&card, only.op))
		fail("card %zu does not have %s", card.number, op_name(only.op));
	if (only.curve && only.op)
		cards_require(only.curve, only.op);

	if (arguments->option[OPTION_JSON])
		rows = must_have(json_object_new_array());
	else
		print_heading(&card);
	for (size_t i = 0; eccp_curve_at(i / OP_COUNT); i++) {
		struct row row = {
			.curve = eccp_curve_at(i / OP_COUNT),
			.op = all_ops[i % OP_COUNT],
		};

		if (!is_selected(&card, &only, &row))
			continue;
		row.count = only.count ? only.count : default_count(&card, row.curve);
		measure(&card, &row);
		if (rows)
			add_row(rows, &card, &row);
		else
			print_row(&row);
	}
	if (rows)
		json_print(rows);
	json_object_put(rows);
	return EXIT_SUCCESS;
}
