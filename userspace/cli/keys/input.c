/* SPDX-License-Identifier: BSD-2-Clause */
#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "failure.h"
#include "progress.h"

#define TRAILING_ZEROS 8
#define BLOCK_BYTES ((size_t)1 << 17)
#define MEBIBYTE_SHIFT 20

static struct stat *inputs;
static size_t input_count;

static const char *objection_to(const struct input *input)
{
	if (S_ISDIR(input->status.st_mode))
		return strerror(EISDIR);
	/* Its second reader would find it empty. */
	if (S_ISFIFO(input->status.st_mode) && is_an_input(&input->status))
		return "is the same pipe as another input";
	return NULL;
}

const char *input_try_open(const char *path, struct input *input)
{
	static bool standard_input_taken;

	*input = (struct input){ .name = "standard input", .fd = STDIN_FILENO };
	if (strcmp(path, "-") != 0) {
		input->name = path;
		input->fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	} else if (standard_input_taken) {
		fail("only one file can be standard input");
	} else {
		standard_input_taken = true;
	}
	if (input->fd < 0)
		return strerror(errno);

	const char *trouble = fstat(input->fd, &input->status) == 0 ? objection_to(input) :
								      strerror(errno);

	if (trouble) {
		input_close(input);
		return trouble;
	}
	inputs = must_have(reallocarray(inputs, input_count + 1, sizeof(*inputs)));
	inputs[input_count++] = input->status;
	return NULL;
}

struct input input_open(const char *path)
{
	struct input input;
	const char *trouble = input_try_open(path, &input);

	if (trouble)
		fail("%s: %s", input.name, trouble);
	return input;
}

void input_close(const struct input *input)
{
	if (input->fd != STDIN_FILENO)
		close(input->fd);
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

void input_stream(const struct input *input, const char *activity,
		  void (*take)(void *context, const uint8_t *block, size_t size), void *context)
{
	static uint8_t block[BLOCK_BYTES];
	uint64_t total = 0;
	size_t size;

	progress_begin(activity, (uint64_t)input->status.st_size >> MEBIBYTE_SHIFT, "MiB");
	do {
		size = input_read(input, block, sizeof(block));
		take(context, block, size);
		total += size;
		progress_update(total >> MEBIBYTE_SHIFT);
	} while (size == sizeof(block));
	progress_end();
}

struct contents input_contents(const struct input *input)
{
	size_t stated = S_ISREG(input->status.st_mode) ? (size_t)input->status.st_size : 0;
	size_t capacity = 1 + (stated && stated < MAX_KEY_FILE_BYTES ? stated : MAX_KEY_FILE_BYTES);
	struct contents contents = { input->name, allocate_secret(capacity + TRAILING_ZEROS), 0 };

	forbid_core_dumps();
	contents.size = input_read(input, contents.bytes, capacity);
	if (contents.size == capacity && capacity <= MAX_KEY_FILE_BYTES)
		fail("%s: grew while it was read", input->name);
	input_close(input);
	return contents;
}

struct contents read_whole(const char *path)
{
	struct input input = input_open(path);

	return input_contents(&input);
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
