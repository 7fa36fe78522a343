/* SPDX-License-Identifier: BSD-2-Clause */
/* The files that a command reads. A path of - is standard input. */
#ifndef INPUT_H
#define INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

struct input {
	const char *name; /* for messages */
	int fd;
	struct stat status;
};

/* A file of keys, whole. Its memory reaches no core dump, and is wiped when the program exits. */
struct contents {
	const char *name;
	uint8_t *bytes; /* zeros follow */
	size_t size; /* above MAX_KEY_FILE_BYTES if it is too large */
};

#define MAX_KEY_FILE_BYTES ((size_t)1 << 20)

struct input input_open(const char *path);

/* For a command that goes on to its next file. Returns what is wrong, or NULL. */
const char *input_try_open(const char *path, struct input *input);

void input_close(const struct input *input);

/* Fills the buffer, unless the file ends first. */
size_t input_read(const struct input *input, void *buffer, size_t capacity);

/* Passes the rest of the file on in blocks, and shows its progress as `activity`. */
void input_stream(const struct input *input, const char *activity,
		  void (*take)(void *context, const uint8_t *block, size_t size), void *context);

/* Reads it and closes it. */
struct contents input_contents(const struct input *input);

/* Opens it too. */
struct contents read_whole(const char *path);

bool same_file(const struct stat *a, const struct stat *b);

/* Whether input_open() has opened this file, under any name. */
bool is_an_input(const struct stat *file);

#endif
