/* SPDX-License-Identifier: BSD-2-Clause */
#include "input.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "failure.h"

#define MAX_INPUTS 8

static struct stat inputs[MAX_INPUTS];
static size_t input_count;

struct input input_open(const char *path)
{
	static bool standard_input_taken;
	struct input input = { .name = "standard input", .fd = STDIN_FILENO };

	if (strcmp(path, "-") != 0) {
		input.name = path;
		input.fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	} else if (standard_input_taken) {
		fail("only one file can be standard input");
	} else {
		standard_input_taken = true;
	}
	if (input.fd < 0 || fstat(input.fd, &input.status) != 0)
		fail("%s: %s", input.name, strerror(errno));
	if (S_ISDIR(input.status.st_mode))
		fail("%s: %s", input.name, strerror(EISDIR));
	/* Its second reader would find it empty. */
	if (S_ISFIFO(input.status.st_mode) && is_an_input(&input.status))
		fail("%s: is the same pipe as another input", input.name);
	assert(input_count < MAX_INPUTS);
	inputs[input_count++] = input.status;
	return input;
}

size_t input_read(const struct input *input, void *buffer, size_t capacity)
{
	size_t size = 0;

	while (size < capacity) {
		ssize_t got = read(input->fd, (char *)buffer + size, capacity - size);

		if (got < 0)
			fail("%s: %s", input->name, strerror(errno));
		if (got == 0)
			break;
		size += (size_t)got;
	}
	return size;
}

bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool is_an_input(const struct stat *file)
{
	for (size_t i = 0; i < input_count; i++)
		if (same_file(&inputs[i], file))
			return true;
	return false;
}
