/* SPDX-License-Identifier: BSD-2-Clause */
/* eccp list, stats and usage: what each card, and each process, says of itself. */
#include <stdio.h>
#include <stdlib.h>

#include "cards.h"
#include "commands.h"
#include "failure.h"
#include "host.h"
#include "json.h"
#include "names.h"
#include "options.h"
#include "stats.h"

/* Adds a card's facts to its object. False if the card does not answer. */
typedef bool gatherer(const struct card *card, json_object *facts);

static bool gather_description(const struct card *card, json_object *facts)
{
	const struct eccp_card_description *description = &card->description;

	json_put(facts, "simulated", json_object_new_boolean(card_is_simulated(card)));
	json_put_count(facts, "contract_version", description->contract_version);
	json_put_count(facts, "cores", description->cores);
	json_put_count(facts, "contexts", description->contexts);
	json_put_count(facts, "queues", description->queues);
	json_put_count(facts, "clock_hz", description->clock_hz);

	json_object *curves = json_put(facts, "curves", json_object_new_array());
	json_object *ops = json_put(facts, "operations", json_object_new_array());
	enum eccp_curve curve;

	for (size_t i = 0; (curve = eccp_curve_at(i)); i++)
		if (card_has_curve(card, curve))
			json_append(curves, json_object_new_string(eccp_curve_name(curve)));
	for (size_t i = 0; i < OP_COUNT; i++)
		if (card_has_op(card, all_ops[i]))
			json_append(ops, json_object_new_string(op_name(all_ops[i])));
	return true;
}

static void put_counts_by_op(json_object *facts, const char *key, const uint64_t *counts)
{
	json_object *by_op = json_put(facts, key, json_object_new_object());

	for (size_t i = 0; i < OP_COUNT; i++)
		json_put_count(by_op, op_name(all_ops[i]), counts[all_ops[i]]);
}

static bool gather_counters(const struct card *card, json_object *facts)
{
	struct eccp_card_counters counters;

	if (!card_counters(card, &counters))
		return false;

	put_counts_by_op(facts, "completed", counters.completed);
	json_put_count(facts, "refused", counters.refused);
	json_put_count(facts, "faults", counters.faults);
	json_put_count(facts, "busy_cycles", counters.busy_cycles);
	json_put_count(facts, "products", counters.products);
	json_put_count(facts, "additions", counters.additions);

	json_object *stalls = json_put(facts, "stalls", json_object_new_object());

	json_put_count(stalls, "empty", counters.stall_empty);
	json_put_count(stalls, "port", counters.stall_port);
	json_put_count(stalls, "adder", counters.stall_adder);
	json_put_count(stalls, "latency", counters.stall_latency);
	json_put_count(facts, "pending", counters.pending);
	json_put_count(facts, "resets", counters.resets);
	return true;
}

static void print_fact(json_object *fact)
{
	if (json_object_is_type(fact, json_type_array)) {
		for (size_t i = 0; i < json_object_array_length(fact); i++)
			printf("%s%s", i ? ", " : "",
			       json_object_get_string(json_object_array_get_idx(fact, i)));
	} else if (json_object_is_type(fact, json_type_object)) {
		const char *separator = "";
		json_object_iter part;

		json_object_object_foreachC(fact, part) {
			printf("%s%s %s", separator, part.key, json_object_get_string(part.val));
			separator = ", ";
		}
	} else {
		fputs(json_object_get_string(fact), stdout);
	}
}

/* The text form shows the very facts of the JSON form, one a line. */
static void print_objects(json_object *objects)
{
	for (size_t i = 0; i < json_object_array_length(objects); i++) {
		json_object *facts = json_object_array_get_idx(objects, i);
		json_object_iter fact;

		if (i)
			putchar('\n');
		json_object_object_foreachC(facts, fact) {
			printf("%-18s", fact.key);
			print_fact(fact.val);
			putchar('\n');
		}
	}
}

/* A card that does not answer is an error, but hides none of the others. */
static int report(const struct arguments *arguments, gatherer *gather)
{
	size_t count = cards_count();
	json_object *cards = must_have(json_object_new_array());

	for (size_t number = 0; number < count; number++) {
		json_object *facts = must_have(json_object_new_object());
		struct card card;

		json_put_count(facts, "card", number);
		json_put_text(facts, "path", eccp_card_path(number));
		if (card_find(number, &card) && gather(&card, facts))
			json_append(cards, facts);
		else
			json_object_put(facts);
	}

	size_t answered = json_object_array_length(cards);

	if (answered && arguments->option[OPTION_JSON])
		json_print(cards);
	else
		print_objects(cards);
	json_object_put(cards);
	return answered == count ? EXIT_SUCCESS : EXIT_ERROR;
}

int run_list(const struct arguments *arguments)
{
	return report(arguments, gather_description);
}

int run_stats(const struct arguments *arguments)
{
	options_exclude(arguments, OPTION_WATCH, OPTION_JSON);
	options_exclude(arguments, OPTION_WATCH, OPTION_PROMETHEUS);
	options_exclude(arguments, OPTION_PROMETHEUS, OPTION_JSON);
	option_needs(arguments, OPTION_INTERVAL, OPTION_WATCH);
	option_needs(arguments, OPTION_COUNT, OPTION_WATCH);
	option_needs(arguments, OPTION_OUT, OPTION_PROMETHEUS);
	if (arguments->option[OPTION_WATCH])
		return stats_watch(arguments);
	if (arguments->option[OPTION_PROMETHEUS])
		return stats_prometheus(arguments);
	return report(arguments, gather_counters);
}

int run_usage(const struct arguments *arguments)
{
	json_object *processes = must_have(json_object_new_array());
	size_t count;
	int *ids = host_processes(&count);

	for (size_t i = 0; i < count; i++) {
		struct eccp_usage usage = { .size = sizeof(usage) };

		if (eccp_read_usage(ids[i], &usage) != ECCP_OK)
			continue;

		json_object *facts = json_append(processes, json_object_new_object());

		json_put_count(facts, "process", (uint64_t)ids[i]);
		put_counts_by_op(facts, "on_card", usage.on_card);
		put_counts_by_op(facts, "in_software", usage.in_software);
	}
	free(ids);
	if (arguments->option[OPTION_JSON])
		json_print(processes);
	else if (json_object_array_length(processes))
		print_objects(processes);
	else
		puts("No running process that this user may inspect has used libeccp.");
	json_object_put(processes);
	return EXIT_SUCCESS;
}
