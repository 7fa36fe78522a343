/* SPDX-License-Identifier: BSD-2-Clause */
/* eccp stats: each card's counters and sensors, and the state of its key unit. */
#include "stats.h"

#include "facts.h"
#include "failure.h"
#include "key_unit.h"
#include "names.h"
#include "options.h"

/* A driver that knows no sensors leaves them out. */
static void put_sensors(const struct card *card, json_object *facts)
{
	struct eccp_card_sensors sensors = { .size = sizeof(sensors) };

	if (eccp_card_read_sensors(card->number, &sensors) != ECCP_OK)
		return;
	if (sensors.flags & ECCP_SENSORS_TEMPERATURE)
		json_put_real(facts, "junction_celsius", sensors.celsius);
	else
		json_put_text_or_null(facts, "junction_celsius", NULL);
	json_put(facts, "shedding",
		 json_object_new_boolean((sensors.flags & ECCP_SENSORS_SHEDDING_LOAD) != 0));
	json_put_count(facts, "sheddings", sensors.sheddings);
	if (!(sensors.flags & ECCP_SENSORS_SUPPLIES))
		return;

	json_object *supplies = json_put(facts, "supply_volts", json_object_new_object());

	json_put_real(supplies, "vccint", sensors.vccint_volts);
	json_put_real(supplies, "vccaux", sensors.vccaux_volts);
	json_put_real(supplies, "vccbram", sensors.vccbram_volts);
}

static bool gather_counters(const struct card *card, json_object *facts)
{
	struct eccp_card_counters counters;

	if (!card_counters(card, &counters))
		return false;

	json_object *completed = json_put(facts, "completed", json_object_new_object());

	FOR_EACH_OP(op)
		json_put_count(completed, op_name(op), counters.completed[op]);
	json_put_count(facts, "refused", counters.refused);
	json_put_count(facts, "faults", counters.faults);
	json_put_count(facts, "corrupted", counters.corrupted);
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
	json_put_count(facts, "checksum_errors", counters.checksum_errors);

	json_object *key_unit = json_put(facts, "key_unit", json_object_new_object());

	for (const struct key_unit_op *op = key_unit_ops; op->name; op++)
		json_put_count(key_unit, op->name, counters.completed[op->number]);
	put_sensors(card, facts);
	return true;
}

static bool gather_all(const struct card *card, json_object *facts)
{
	struct eccp_key_status status;

	if (!gather_counters(card, facts))
		return false;
	if (!card_has_key_unit(&card->description))
		return true;
	if (key_status_promptly(card->number, &status)) {
		json_put_key_status(facts, &status);
		warn_of_disagreement(card->number, &status);
	} else {
		complain("warning: card %zu did not give its key status within %d seconds",
			 card->number, KEY_STATUS_SECONDS);
	}
	return true;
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
	return report_cards(arguments,
			    arguments->option[OPTION_COUNTERS_ONLY] ? gather_counters : gather_all);
}
