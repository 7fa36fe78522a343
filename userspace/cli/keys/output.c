/* SPDX-License-Identifier: BSD-2-Clause */
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "failure.h"
#include "input.h"
#include "key_file.h"

struct output {
	const char *name; /* for messages */
	enum output_kind kind;
	mode_t mode;
	uid_t owner; /* of the file that it replaces */
	gid_t group;
	int stream; /* a pipe or a device, which is written in place; else -1 */
	bool redirected; /* the stream is a file of this user's */
	char folder[PATH_MAX];
	char path[PATH_MAX];
	char temporary[PATH_MAX]; /* empty unless it exists */
};

static size_t temporaries;
static sigset_t usual_signals;

static void check(const struct output *output, bool succeeded)
{
	if (!succeeded)
		fail("%s: %s", output->name, strerror(errno));
}

static void join(const struct output *output, char *path, const char *file)
{
	errno = ENAMETOOLONG;
	check(output, snprintf(path, PATH_MAX, "%s/%s", output->folder, file) < PATH_MAX);
}

static void discard(int exit_status, void *argument)
{
	struct output *output = argument;

	(void)exit_status;
	if (*output->temporary)
		unlink(output->temporary);
	free(output);
}

static mode_t default_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return DEFFILEMODE & ~mask;
}

static void plan_new_file(struct output *output)
{
	char copy[PATH_MAX];
	const char *last_slash = strrchr(output->name, '/');
	const char *file = last_slash ? last_slash + 1 : output->name;
	struct stat link;

	if (lstat(output->name, &link) == 0)
		fail("%s: is a link to nothing", output->name);
	errno = ENOENT;
	check(output, *file);
	snprintf(copy, sizeof(copy), "%s", output->name);
	check(output, realpath(dirname(copy), output->folder));
	join(output, output->path, file);
	output->mode = default_mode();
}

static void check_replaceable(const struct output *output, const struct stat *existing)
{
	if (output->kind == OUTPUT_PRIVATE_KEY)
		fail("%s: already exists; a new private key replaces no file", output->name);
	if (is_an_input(existing))
		fail("%s: is also an input; refusing to overwrite it", output->name);
	if (key_file_is_private(output->name))
		fail("%s: holds a private key; refusing to overwrite it", output->name);
	check(output, access(output->name, W_OK) == 0);
}

static void plan_replacement(struct output *output, const struct stat *existing)
{
	char copy[PATH_MAX];

	if (output->kind != OUTPUT_SAME_KEY)
		check_replaceable(output, existing);
	check(output, realpath(output->name, output->path));
	memcpy(copy, output->path, sizeof(copy));
	snprintf(output->folder, sizeof(output->folder), "%s", dirname(copy));
	output->mode = existing->st_mode & ACCESSPERMS;
	output->owner = existing->st_uid;
	output->group = existing->st_gid;
}

static bool is_standard_output(const struct stat *file)
{
	struct stat standard;

	return fstat(STDOUT_FILENO, &standard) == 0 && same_file(&standard, file);
}

/* The shell has opened the file that standard output goes to, but the rules for files still hold. */
static void plan_standard_output(struct output *output)
{
	struct stat file;

	output->stream = STDOUT_FILENO;
	check(output, fstat(output->stream, &file) == 0);
	output->redirected = S_ISREG(file.st_mode) && file.st_uid == geteuid();
	if (S_ISREG(file.st_mode) && is_an_input(&file))
		fail("%s: is also an input; refusing to write to it", output->name);
}

struct output *output_plan(const char *path, enum output_kind kind)
{
	struct output *output = must_have(malloc(sizeof(*output)));
	struct stat existing;

	*output = (struct output){ .name = path, .kind = kind, .stream = -1 };
	release_at_exit(discard, output);
	if (strcmp(path, "-") == 0) {
		output->name = "standard output";
		plan_standard_output(output);
	} else if (stat(path, &existing) != 0) {
		check(output, errno == ENOENT);
		plan_new_file(output);
	} else if (is_standard_output(&existing)) {
		plan_standard_output(output);
	} else if (S_ISREG(existing.st_mode)) {
		plan_replacement(output, &existing);
	} else {
		output->stream = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
		check(output, output->stream >= 0);
	}
	if (output->stream < 0)
		check(output, access(output->folder, W_OK) == 0);
	if (kind == OUTPUT_SECRET || kind == OUTPUT_PRIVATE_KEY)
		output->mode = S_IRUSR | S_IWUSR;
	return output;
}

bool outputs_collide(const struct output *a, const struct output *b)
{
	return a->stream < 0 && strcmp(a->path, b->path) == 0;
}

bool output_is_standard(const struct output *output)
{
	return output->stream == STDOUT_FILENO;
}

static void write_all(const struct output *output, int fd, const char *bytes, size_t size)
{
	while (size) {
		ssize_t written = write(fd, bytes, size);

		check(output, written > 0);
		bytes += written;
		size -= (size_t)written;
	}
}

/* An interruption would leave a temporary file, so signals wait while there is one. */
static void block_signals(void)
{
	sigset_t all;

	sigfillset(&all);
	if (temporaries++ == 0)
		pthread_sigmask(SIG_BLOCK, &all, &usual_signals);
}

static void unblock_signals(void)
{
	if (--temporaries == 0)
		pthread_sigmask(SIG_SETMASK, &usual_signals, NULL);
}

/* Whoever could read the old file can read the new one, and nobody else. */
static void copy_access(const struct output *output, int fd)
{
	static const char *const attributes[] = { "system.posix_acl_access", "security.selinux" };
	static char value[XATTR_SIZE_MAX];

	if (fchown(fd, output->owner, output->group) != 0)
		fail("%s: cannot keep its owner and group; run this as root", output->name);
	for (size_t i = 0; i < sizeof(attributes) / sizeof(attributes[0]); i++) {
		ssize_t size = getxattr(output->path, attributes[i], value, sizeof(value));

		/* ENOTSUP: the file system gives all its files one label. */
		if (size >= 0)
			check(output, fsetxattr(fd, attributes[i], value, (size_t)size, 0) == 0 ||
					      errno == ENOTSUP);
		else /* the folder may have passed one on */
			fremovexattr(fd, attributes[i]);
	}
}

void output_write(struct output *output, const void *bytes, size_t size)
{
	char temporary[PATH_MAX];

	if (output->stream >= 0) {
		if (output->redirected && output->kind != OUTPUT_PUBLIC)
			check(output, fchmod(output->stream, output->mode) == 0);
		write_all(output, output->stream, bytes, size);
		if (output->redirected && output->kind == OUTPUT_PRIVATE_KEY)
			check(output, fsync(output->stream) == 0);
		return;
	}
	block_signals();
	join(output, temporary, ".eccp-XXXXXX");

	int fd = mkostemp(temporary, O_CLOEXEC);

	check(output, fd >= 0);
	memcpy(output->temporary, temporary, sizeof(temporary));
	write_all(output, fd, bytes, size);
	if (output->kind == OUTPUT_SAME_KEY)
		copy_access(output, fd);
	check(output, fchmod(fd, output->mode) == 0 && fsync(fd) == 0 && close(fd) == 0);
}

void output_write_bio(struct output *output, BIO *memory)
{
	char *bytes = NULL;
	long size = BIO_get_mem_data(memory, &bytes);

	output_write(output, bytes, (size_t)size);
	BIO_free(memory);
}

/* A new name survives a power cut only once its folder is on the disk. */
static void sync_folder(const struct output *output)
{
	int folder = open(output->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (folder < 0) { /* one may write to a folder that one may not read */
		sync();
		return;
	}
	check(output, fsync(folder) == 0 || errno == EINVAL);
	close(folder);
}

void output_commit(struct output *output)
{
	unsigned int flags = output->kind == OUTPUT_PRIVATE_KEY ? RENAME_NOREPLACE : 0;

	if (output->stream >= 0)
		return;
	if (renameat2(AT_FDCWD, output->temporary, AT_FDCWD, output->path, flags) != 0) {
		/* NFS has no RENAME_NOREPLACE; a link replaces nothing either. */
		check(output, errno == EINVAL && link(output->temporary, output->path) == 0);
		unlink(output->temporary);
	}
	*output->temporary = '\0';
	if (output->kind == OUTPUT_PRIVATE_KEY || output->kind == OUTPUT_SAME_KEY)
		sync_folder(output);
	unblock_signals();
}

void output_abandon(struct output *output)
{
	if (!*output->temporary)
		return;
	unlink(output->temporary);
	*output->temporary = '\0';
	unblock_signals();
}
