/* SPDX-License-Identifier: BSD-2-Clause */
/* Each running process's own count of its operations. */
#ifndef USAGE_H
#define USAGE_H

#include <stdbool.h>

#include <eccp.h>

struct process_usage {
	int pid;
	const char *command;
	struct eccp_usage usage;
};

/* Those that have used libeccp and that this user may inspect, as an array to free. */
struct process_usage *usage_of_processes(size_t *count);

/* True of each operation with a name, and of any other that a newer library has counted. */
bool usage_shows(const struct eccp_usage *usage, enum eccp_op op);

#endif
