/* SPDX-License-Identifier: BSD-2-Clause */
/* eccp stats --prometheus: the cards' and the processes' counters in Prometheus's text format. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "failure.h"
#include "key_unit.h"
#include "keys/output.h"
#include "names.h"
#include "stats.h"
#include "survey.h"
#include "text.h"
#include "usage.h"
#include "wrapping_key/boot_file.h"

/* A sample that each card has. Those of one metric stand together, and the first has the help. */
struct card_sample {
	const char *metric; /* a counter's name ends in _total */
	const char *labels;
	size_t offset; /* of a uint64_t in struct reading */
	const char *help;
};

#define COUNTER(member) offsetof(struct reading, counters.member)

static const struct card_sample card_samples[] = {
	{"clock_hertz", "", offsetof(struct reading, description.clock_hz),
	 "The processor's clock, as the card states it."},
	{"refused_total", "", COUNTER(refused), "Requests that ended in an error."},
	{"faults_total", "", COUNTER(faults),
	 "Requests in which the card caught a fault in its own work."},
	{"corrupted_total", "", COUNTER(corrupted),
	 "Requests whose checksum the card found wrong."},
	{"checksum_errors_total", "", COUNTER(checksum_errors),
	 "Corrupted requests and completions that the driver saw."},
	{"resets_total", "", COUNTER(resets), "Resets after a fault or on request."},
	{"pending_requests", "", COUNTER(pending), "Requests that are accepted and not finished."},
	{"busy_cycles_total", "", COUNTER(busy_cycles),
	 "Processor cycles with any request in flight."},
	{"products_total", "", COUNTER(products), "Products that the multipliers started."},
	{"additions_total", "", COUNTER(additions), "Instructions that the add lanes started."},
	{"stalls_total", ",cause=\"empty\"", COUNTER(stall_empty),
	 "Busy cycles of a core without a product."},
	{"stalls_total", ",cause=\"port\"", COUNTER(stall_port), NULL},
	{"stalls_total", ",cause=\"adder\"", COUNTER(stall_adder), NULL},
	{"stalls_total", ",cause=\"latency\"", COUNTER(stall_latency), NULL},
	{0},
};

static void declare(FILE *out, const char *family, const char *metric, const char *help)
{
	fprintf(out, "# HELP eccp_%s_%s %s\n", family, metric, help);
	fprintf(out, "# TYPE eccp_%s_%s %s\n", family, metric,
		strstr(metric, "_total") ? "counter" : "gauge");
}

static void put_label(FILE *out, const char *name, const char *value)
{
	fprintf(out, "%s=\"", name);
	for (const char *byte = as_printable_lines(value); *byte; byte++) {
		if (strchr("\n\"\\", *byte))
			fputc('\\', out);
		fputc(*byte == '\n' ? 'n' : *byte, out);
	}
	fputc('"', out);
}

static void begin_sample(FILE *out, const char *metric, const struct reading *card)
{
	fprintf(out, "eccp_card_%s{", metric);
	put_label(out, "path", card->path);
}

static void put_sample(FILE *out, const char *metric, const struct reading *card,
		       const char *labels, uint64_t value)
{
	begin_sample(out, metric, card);
	fprintf(out, "%s} %" PRIu64 "\n", labels, value);
}

static void put_operations(FILE *out, const struct reading *card)
{
	FOR_EACH_OP(op)
		put_sample(out, "operations_total", card, lasting_text(",op=\"%s\"", op_name(op)),
			   card->counters.completed[op]);
}

static void put_key_unit_operations(FILE *out, const struct reading *card)
{
	for (const struct key_unit_op *op = key_unit_ops; op->name; op++)
		put_sample(out, "key_unit_operations_total", card,
			   lasting_text(",op=\"%s\"", op->name), card->counters.completed[op->number]);
}

/* The supplies stay out: root writes these metrics, and anybody reads them. */
static void put_sensors(FILE *out, const struct survey *survey)
{
	const struct reading *end = survey->readings + survey->count;
	const struct reading *card;

	declare(out, "card", "temperature_celsius", "The temperature of the FPGA's junction.");
	for (card = survey->readings; card != end; card++) {
		if (!card->has_sensors || !(card->sensors.flags & ECCP_SENSORS_TEMPERATURE))
			continue;
		begin_sample(out, "temperature_celsius", card);
		fprintf(out, "} %.1f\n", card->sensors.celsius);
	}
	declare(out, "card", "shedding", "Whether the card is too hot, and so works slowly.");
	for (card = survey->readings; card != end; card++)
		if (card->has_sensors)
			put_sample(out, "shedding", card, "",
				   (card->sensors.flags & ECCP_SENSORS_SHEDDING_LOAD) != 0);
	declare(out, "card", "sheddings_total", "How often the card began to shed load.");
	for (card = survey->readings; card != end; card++)
		if (card->has_sensors)
			put_sample(out, "sheddings_total", card, "", card->sensors.sheddings);
}

static void put_key_ids(FILE *out, const struct reading *card)
{
	struct key_ids ids = key_status_ids(&card->key_status);

	put_sample(out, "wrapping_key_info", card,
		   lasting_text(",id=\"%s\",previous_id=\"%s\"", id_text(ids.current),
				ids_have_previous(&ids) ? id_text(ids.previous) : ""),
		   1);
}

static void put_key_statuses(FILE *out, const struct survey *survey)
{
	const struct reading *end = survey->readings + survey->count;
	const struct reading *card;
	struct boot_file boot = boot_file_read();

	declare(out, "card", "entropy_source_healthy", "Whether the source passes its health tests.");
	for (card = survey->readings; card != end; card++)
		if (card->has_key_status)
			put_sample(out, "entropy_source_healthy", card, "",
				   !key_status_source_failure(&card->key_status));
	declare(out, "card", "wrapping_key_loaded", "Whether the card has a wrapping key.");
	for (card = survey->readings; card != end; card++)
		if (card->has_key_status)
			put_sample(out, "wrapping_key_loaded", card, "",
				   key_status_loaded(&card->key_status));
	declare(out, "card", "wrapping_key_info", "The ids of the card's wrapping keys.");
	for (card = survey->readings; card != end; card++)
		if (card->has_key_status && key_status_loaded(&card->key_status))
			put_key_ids(out, card);
	declare(out, "card", "wrapping_key_in_boot_file",
		"Whether the file that is loaded at boot holds the card's current wrapping key.");
	for (card = survey->readings; card != end; card++)
		if (card->has_key_status && key_status_loaded(&card->key_status) &&
		    (boot.has_ids || boot.trouble))
			put_sample(out, "wrapping_key_in_boot_file", card, "",
				   boot.has_ids && ids_include(&boot.ids, card->key_status.current_id));
	declare(out, "host", "wrapping_key_configured",
		"Whether there is a wrapping key's file to load at boot.");
	fprintf(out, "eccp_host_wrapping_key_configured %d\n", boot.exists);
}

static void put_cards(FILE *out, bool with_key_status)
{
	struct survey survey = survey_read_cards(with_key_status);
	const struct reading *card;

	declare(out, "card", "up", "Whether the card answers.");
	for (size_t i = 0; i < survey.count; i++)
		put_sample(out, "up", &survey.readings[i], "", !*survey.readings[i].error);
	declare(out, "card", "cores", "Cores in the processor.");
	for (size_t i = 0; i < survey.count; i++) {
		card = &survey.readings[i];
		if (!*card->error)
			put_sample(out, "cores", card, "", card->description.cores);
	}
	declare(out, "card", "operations_total", "Requests that the card answered.");
	for (size_t i = 0; i < survey.count; i++)
		if (!*survey.readings[i].error)
			put_operations(out, &survey.readings[i]);
	for (const struct card_sample *sample = card_samples; sample->metric; sample++) {
		if (sample->help)
			declare(out, "card", sample->metric, sample->help);
		for (size_t i = 0; i < survey.count; i++) {
			uint64_t value;

			card = &survey.readings[i];
			memcpy(&value, (const char *)card + sample->offset, sizeof(value));
			if (!*card->error)
				put_sample(out, sample->metric, card, sample->labels, value);
		}
	}
	declare(out, "card", "key_unit_operations_total", "The key unit's own requests.");
	for (size_t i = 0; i < survey.count; i++)
		if (!*survey.readings[i].error)
			put_key_unit_operations(out, &survey.readings[i]);
	put_sensors(out, &survey);
	if (with_key_status)
		put_key_statuses(out, &survey);
	free(survey.readings);
}

static void begin_process_sample(FILE *out, const char *metric, const struct process_usage *process)
{
	fprintf(out, "eccp_process_%s{", metric);
	put_label(out, "command", process->command);
	fprintf(out, ",pid=\"%d\"", process->pid);
}

static void put_process_operations(FILE *out, const struct process_usage *process,
				   const char *place, const uint64_t *counts)
{
	for (enum eccp_op op = 0; op < ECCP_OP_LIMIT; op++) {
		if (!usage_shows(&process->usage, op))
			continue;
		begin_process_sample(out, "operations_total", process);
		fprintf(out, ",place=\"%s\",op=\"%s\"} %" PRIu64 "\n", place, op_name(op),
			counts[op]);
	}
}

static void put_processes(FILE *out)
{
	size_t count;
	struct process_usage *found = usage_of_processes(&count);

	declare(out, "process", "operations_total",
		"Operations of a running process. Those in software are fallbacks.");
	for (size_t i = 0; i < count; i++) {
		put_process_operations(out, &found[i], "card", found[i].usage.on_card);
		put_process_operations(out, &found[i], "software", found[i].usage.in_software);
	}
	declare(out, "process", "checksum_errors_total",
		"Round trips whose result a running process discarded as corrupted.");
	for (size_t i = 0; i < count; i++) {
		begin_process_sample(out, "checksum_errors_total", &found[i]);
		fprintf(out, "} %" PRIu64 "\n", found[i].usage.checksum_errors);
	}
	free(found);
}

/* A card that is down is reported as such, and is not an error. */
int stats_prometheus(const struct arguments *arguments)
{
	const char *path = arguments->option[OPTION_OUT];
	struct output *output = output_plan(path ? path : "-", OUTPUT_PUBLIC);
	char *text = NULL;
	size_t size = 0;
	FILE *out = must_have(open_memstream(&text, &size));

	put_cards(out, !arguments->option[OPTION_COUNTERS_ONLY]);
	put_processes(out);
	if (fclose(out) != 0)
		fail("out of memory");
	output_write(output, text, size);
	output_commit(output);
	free(text);
	return EXIT_SUCCESS;
}
