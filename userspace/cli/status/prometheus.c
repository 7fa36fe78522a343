/* SPDX-License-Identifier: BSD-2-Clause */
/* eccp stats --prometheus: the cards' and the processes' counters in Prometheus's text format. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "failure.h"
#include "host.h"
#include "keys/output.h"
#include "names.h"
#include "stats.h"
#include "survey.h"
#include "text.h"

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
	{"operations_total", ",op=\"sign\"", COUNTER(completed[ECCP_OP_SIGN]),
	 "Requests that the card answered."},
	{"operations_total", ",op=\"verify\"", COUNTER(completed[ECCP_OP_VERIFY]), NULL},
	{"operations_total", ",op=\"keygen\"", COUNTER(completed[ECCP_OP_KEYGEN]), NULL},
	{"operations_total", ",op=\"ecdh\"", COUNTER(completed[ECCP_OP_ECDH]), NULL},
	{"refused_total", "", COUNTER(refused), "Requests that ended in an error."},
	{"faults_total", "", COUNTER(faults),
	 "Requests in which the card caught a fault in its own work."},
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

static void put_sample(FILE *out, const char *metric, const struct reading *card,
		       const char *labels, uint64_t value)
{
	fprintf(out, "eccp_card_%s{", metric);
	put_label(out, "path", card->path);
	fprintf(out, "%s} %" PRIu64 "\n", labels, value);
}

static void put_cards(FILE *out)
{
	struct survey survey = survey_read_cards();
	const struct reading *card;

	declare(out, "card", "up", "Whether the card answers.");
	for (size_t i = 0; i < survey.count; i++)
		put_sample(out, "up", &survey.readings[i], "", !*survey.readings[i].trouble);
	declare(out, "card", "cores", "Cores in the processor.");
	for (size_t i = 0; i < survey.count; i++) {
		card = &survey.readings[i];
		if (!*card->trouble)
			put_sample(out, "cores", card, "", card->description.cores);
	}
	for (const struct card_sample *sample = card_samples; sample->metric; sample++) {
		if (sample->help)
			declare(out, "card", sample->metric, sample->help);
		for (size_t i = 0; i < survey.count; i++) {
			uint64_t value;

			card = &survey.readings[i];
			memcpy(&value, (const char *)card + sample->offset, sizeof(value));
			if (!*card->trouble)
				put_sample(out, sample->metric, card, sample->labels, value);
		}
	}
	free(survey.readings);
}

static void put_process(FILE *out, int process, const char *place, const uint64_t *counts)
{
	const char *command = host_command(process);

	for (size_t i = 0; i < OP_COUNT; i++) {
		fputs("eccp_process_operations_total{", out);
		put_label(out, "command", command);
		fprintf(out, ",pid=\"%d\",place=\"%s\",op=\"%s\"} %" PRIu64 "\n", process, place,
			op_name(all_ops[i]), counts[all_ops[i]]);
	}
}

static void put_processes(FILE *out)
{
	size_t count;
	int *processes = host_processes(&count);

	declare(out, "process", "operations_total",
		"Operations of a running process. Those in software are fallbacks.");
	for (size_t i = 0; i < count; i++) {
		struct eccp_usage usage = { .size = sizeof(usage) };

		if (eccp_read_usage(processes[i], &usage) != ECCP_OK)
			continue;
		put_process(out, processes[i], "card", usage.on_card);
		put_process(out, processes[i], "software", usage.in_software);
	}
	free(processes);
}

/* A card that is down is a measurement, and no error. */
int stats_prometheus(const struct arguments *arguments)
{
	const char *path = arguments->option[OPTION_OUT];
	struct output *output = output_plan(path ? path : "-", OUTPUT_PUBLIC);
	char *text = NULL;
	size_t size = 0;
	FILE *out = must_have(open_memstream(&text, &size));

	put_cards(out);
	put_processes(out);
	if (fclose(out) != 0)
		fail("out of memory");
	output_write(output, text, size);
	output_commit(output);
	free(text);
	return EXIT_SUCCESS;
}
