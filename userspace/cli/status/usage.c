/* SPDX-License-Identifier: BSD-2-Clause */
/* eccp usage: each process's own count of its operations. */
#include <stdio.h>
#include <stdlib.h>

#include "facts.h"
#include "failure.h"
#include "host.h"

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

		json_put_count(facts, "pid", (uint64_t)ids[i]);
		json_put_text(facts, "command", host_command(ids[i]));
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
