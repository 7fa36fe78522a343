/* SPDX-License-Identifier: BSD-2-Clause */
/* The files that a command writes: whole or not at all. A path of - is standard output. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

#include <openssl/bio.h>

enum output_kind {
	OUTPUT_PUBLIC, /* may replace a file, unless that is an input or a private key */
	OUTPUT_SECRET, /* the same, with mode 0600 */
	OUTPUT_PRIVATE_KEY, /* mode 0600, and replaces nothing */
	OUTPUT_SAME_KEY, /* replaces its own input, and keeps its owner and permissions */
};

struct output;

/* Refuses a destination that will not do. Call it after the inputs are open, before the work. */
struct output *output_plan(const char *path, enum output_kind kind);

bool outputs_collide(const struct output *a, const struct output *b);

/* Whether a report on standard output would end up among the contents. */
bool output_is_standard(const struct output *output);

/* Writes the contents under a temporary name. */
void output_write(struct output *output, const void *bytes, size_t size);

/* The same from a memory BIO, which it frees. */
void output_write_bio(struct output *output, BIO *memory);

/* Gives them their real name. A key is then on the disk. */
void output_commit(struct output *output);

/* Removes them instead. */
void output_abandon(struct output *output);

#endif
