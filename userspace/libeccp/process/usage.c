/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The counts live in a memfd, which others find under /proc/PID/fd. That needs no path and
 * no privilege in the counting process, so it works in a chroot, and leaves nothing behind.
 */
#include "usage.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "clock.h"
#include "descriptor.h"
#include "sandbox.h"
#include "sized.h"

#define FILE_NAME "eccp-usage"
#define LINK_TARGET "/memfd:" FILE_NAME " (deleted)"

/* Other versions of the library read this, and write theirs. It may only grow at its end. */
struct counts {
	_Atomic uint64_t done[PLACES][ECCP_OP_LIMIT];
	_Atomic uint64_t checksum_errors;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct counts unpublished; /* serves while no file can be made */
static struct counts *_Atomic counts = &unpublished;
static struct descriptor file;
static _Atomic int64_t checked_ms;

/* A second file takes the first one's address, which other threads may be about to use. */
static void move_to_new_file(void)
{
	struct counts *address = counts == &unpublished ? NULL : counts;
	struct rlimit limit;
	void *mapping = MAP_FAILED;

	/* Growing a file past the limit would kill the program. */
	if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < sizeof(struct counts) ||
	    descriptor_adopt(&file, memfd_create(FILE_NAME, MFD_CLOEXEC)) != 0)
		return;
	if (write(file.number, counts, sizeof(struct counts)) == sizeof(struct counts))
		mapping = mmap(address, sizeof(struct counts), PROT_READ | PROT_WRITE,
			       MAP_SHARED | (address ? MAP_FIXED : 0), file.number, 0);
	if (mapping == MAP_FAILED)
		descriptor_release(&file);
	else
		counts = mapping;
}

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
	pthread_mutex_unlock(&lock);
}

static void start_from_zero_in_child(void)
{
	if (counts != &unpublished)
		munmap(counts, sizeof(struct counts));
	descriptor_release(&file);
	counts = &unpublished;
	memset(&unpublished, 0, sizeof(unpublished));
	release_lock();
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(take_lock, release_lock, start_from_zero_in_child);
}

void usage_publish(void)
{
	/* The check is a system call, which a busy process makes only once in a tick of this clock. */
	int64_t now_ms = clock_ms(CLOCK_MONOTONIC_COARSE);

	if (counts != &unpublished && checked_ms == now_ms)
		return;
	checked_ms = now_ms;
	take_lock();
	if (!descriptor_is_ours(&file) && !sandbox_confines_thread())
		move_to_new_file();
	release_lock();
}

void usage_count(enum place place, enum eccp_op op)
{
	counts->done[place][op]++;
}

void usage_count_checksum_error(void)
{
	counts->checksum_errors++;
}

static bool read_if_counts(int directory, const char *name, struct counts *theirs)
{
	char target[sizeof(LINK_TARGET)] = { 0 };

	if (readlinkat(directory, name, target, sizeof(target)) < 0 ||
	    memcmp(target, LINK_TARGET, sizeof(target)) != 0)
		return false;

	int fd = openat(directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0)
		return false;

	/* What an older library does not count stays zero, and what a newer one adds is left. */
	bool has_counts = pread(fd, theirs, sizeof(*theirs), 0) > 0;

	close(fd);
	return has_counts;
}

static int read_other_process(int process, struct counts *theirs)
{
	char path[32];
	const struct dirent *entry;
	bool found = false;

	snprintf(path, sizeof(path), "/proc/%d/fd", process);

	DIR *descriptors = opendir(path);

	if (!descriptors)
		return ECCP_ERR_NO_USAGE;
	while (!found && (entry = readdir(descriptors)))
		found = read_if_counts(dirfd(descriptors), entry->d_name, theirs);
	closedir(descriptors);
	return found ? ECCP_OK : ECCP_ERR_NO_USAGE;
}

int eccp_read_usage(int process, struct eccp_usage *usage)
{
	struct counts theirs = { 0 };
	const struct counts *source = process ? &theirs : counts;

	if (!usage || usage->size <= sizeof(usage->size))
		return ECCP_ERR_INVALID;

	int status = process ? read_other_process(process, &theirs) : ECCP_OK;
	struct eccp_usage answer = { .size = usage->size };

	if (status != ECCP_OK)
		return status;
	for (size_t op = 0; op < ECCP_OP_LIMIT; op++) {
		answer.on_card[op] = source->done[ON_CARD][op];
		answer.in_software[op] = source->done[IN_SOFTWARE][op];
	}
	answer.checksum_errors = source->checksum_errors;
	copy_sized(usage, answer.size, &answer, sizeof(answer));
	return ECCP_OK;
}
