/* SPDX-License-Identifier: BSD-2-Clause */
/* The files that a command writes: whole or not at all. A path of - is standard output. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

enum output_kind {
	OUTPUT_PUBLIC, /* may replace a file, unless that is an input or a private key */
	OUTPUT_SECRET, /* the same, with mode 0600 */
	OUTPUT_PRIVATE_KEY, /* mode 0600, and replaces nothing */
};

struct output;

/* Refuses a destination that will not do. Call it after the inputs are open, before the work. */
struct output *output_plan(const char *path, enum output_kind kind);

bool outputs_collide(const struct output *a, const struct output *b);

/* Writes the contents under a temporary name. */
void output_write(struct output *output, const void *bytes, size_t size);

/* Gives them their real name. */
void output_commit(struct output *output);

#endif
