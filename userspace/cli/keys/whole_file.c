/* SPDX-License-Identifier: BSD-2-Clause */
#include "whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "failure.h"
#include "text.h"

#define MAX_BYTES_IN_MEMORY ((size_t)4 << 20)

struct copy {
	const char *original;
	const char *folder;
	FILE *file;
	size_t size;
};

static void check(const struct copy *copy, bool succeeded)
{
	if (!succeeded)
		fail("%s: cannot be copied to %s: %s; name another folder in TMPDIR", copy->original,
		     copy->folder, strerror(errno));
}

static struct copy copy_begin(const struct input *input)
{
	const char *chosen = getenv("TMPDIR");
	struct copy copy = {
		.original = input->name,
		.folder = chosen && *chosen ? chosen : _PATH_VARTMP, /* /tmp is often memory */
	};
	char *path = lasting_text("%s/eccp-XXXXXX", copy.folder);
	int fd = mkostemp(path, O_CLOEXEC);

	check(&copy, fd >= 0 && unlink(path) == 0);
	copy.file = must_have(fdopen(fd, "w+"));
	return copy;
}

static void copy_block(void *context, const uint8_t *block, size_t size)
{
	struct copy *copy = context;

	check(copy, fwrite(block, 1, size, copy->file) == size);
	copy->size += size;
}

static struct eccp_bytes map(const char *name, int fd, size_t size)
{
	const uint8_t *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);

	if (bytes == MAP_FAILED)
		fail("%s: cannot be mapped into memory: %s", name, strerror(errno));
	return (struct eccp_bytes){ bytes, size };
}

static struct eccp_bytes copy_end(const struct copy *copy)
{
	check(copy, fflush(copy->file) == 0);

	struct eccp_bytes bytes = map(copy->original, fileno(copy->file), copy->size);

	fclose(copy->file);
	return bytes;
}

struct eccp_bytes private_copy(const struct input *input, struct eccp_bytes bytes)
{
	struct copy copy = copy_begin(input);

	copy_block(&copy, bytes.data, bytes.size);
	return copy_end(&copy);
}

struct eccp_bytes whole_file(const struct input *input)
{
	static uint8_t start[MAX_BYTES_IN_MEMORY];
	size_t size = input_read(input, start, sizeof(start));

	if (size < sizeof(start))
		return (struct eccp_bytes){ start, size };
	/* Standard input may have begun in the middle of its file. */
	if (S_ISREG(input->status.st_mode) && lseek(input->fd, 0, SEEK_CUR) == (off_t)size)
		return map(input->name, input->fd, (size_t)input->status.st_size);

	struct copy copy = copy_begin(input);

	copy_block(&copy, start, size);
	input_stream(input, "Reading", copy_block, &copy);
	return copy_end(&copy);
}
