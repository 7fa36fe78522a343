/* SPDX-License-Identifier: BSD-2-Clause */
#include "usage.h"

#include <stdio.h>
#include <stdlib.h>

#include "facts.h"
#include "failure.h"
#include "host.h"
#include "names.h"

struct process_usage *usage_of_processes(size_t *count)
{
	struct process_usage *found = NULL;
	size_t running;
	int *pids = host_processes(&running);

	*count = 0;
	for (size_t i = 0; i < running; i++) {
		struct eccp_usage usage = { .size = sizeof(usage) };

		if (eccp_read_usage(pids[i], &usage) != ECCP_OK)
			continue;
		found = must_have(reallocarray(found, *count + 1, sizeof(*found)));
		found[(*count)++] = (struct process_usage){ pids[i], host_command(pids[i]), usage };
	}
	free(pids);
	return found;
}

bool usage_shows(const struct eccp_usage *usage, enum eccp_op op)
{
	return eccp_op_name(op) || usage->on_card[op] || usage->in_software[op];
}

static void put_process(json_object *facts, const struct process_usage *process)
{
	const struct eccp_usage *usage = &process->usage;

	json_put_count(facts, "pid", (uint64_t)process->pid);
	json_put_text(facts, "command", process->command);

	json_object *on_card = json_put(facts, "on_card", json_object_new_object());
	json_object *in_software = json_put(facts, "in_software", json_object_new_object());

	for (enum eccp_op op = 0; op < ECCP_OP_LIMIT; op++) {
		if (!usage_shows(usage, op))
			continue;
		json_put_count(on_card, op_name(op), usage->on_card[op]);
		json_put_count(in_software, op_name(op), usage->in_software[op]);
	}
	json_put_count(facts, "checksum_errors", usage->checksum_errors);
}

int run_usage(const struct arguments *arguments)
{
	json_object *processes = must_have(json_object_new_array());
	size_t count;
	struct process_usage *found = usage_of_processes(&count);

	for (size_t i = 0; i < count; i++)
		put_process(json_append(processes, json_object_new_object()), &found[i]);
	free(found);
	if (arguments->option[OPTION_JSON])
		json_print(processes);
	else if (json_object_array_length(processes))
		print_objects(processes);
	else
		puts("No running process that this user may inspect has used libeccp.");
	json_object_put(processes);
	return EXIT_SUCCESS;
}
