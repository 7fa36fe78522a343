/* SPDX-License-Identifier: BSD-2-Clause */
/* The files that a command reads. A path of - is standard input. */
#ifndef INPUT_H
#define INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

struct input {
	const char *name; /* for messages */
	int fd;
	struct stat status;
};

struct input input_open(const char *path);

/* Fills the buffer, unless the file ends first. */
size_t input_read(const struct input *input, void *buffer, size_t capacity);

bool same_file(const struct stat *a, const struct stat *b);

/* Whether input_open() has opened this file, under any name. */
bool is_an_input(const struct stat *file);

#endif
