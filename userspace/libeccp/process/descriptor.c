/* SPDX-License-Identifier: BSD-2-Clause */
#include "descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/*
 * An inode cannot identify our files: eventfds, epolls and a device's channels all share one.
 * So each carries a mark, as its signal for O_ASYNC. No program chooses this one, which the C
 * library reserves, and it is never sent, since the file has no owner.
 */
#define MARK 32

/* Above the standard streams, or a program that started with one closed would print into ours. */
#define LOWEST (STDERR_FILENO + 1)
#define HIGH 512

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t *serials; /* by number: that of the latest one adopted */
static size_t capacity;
static uint64_t last_serial;

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
	pthread_mutex_unlock(&lock);
}

/* Registered first, so that a fork takes this lock after the others and frees it before them. */
__attribute__((constructor(101))) static void watch_forks(void)
{
	pthread_atfork(take_lock, release_lock, release_lock);
}

static bool make_room(size_t number)
{
	if (number < capacity)
		return true;

	uint64_t *larger = reallocarray(serials, 2 * number, sizeof(*serials));

	if (!larger)
		return false;
	memset(larger + capacity, 0, (2 * number - capacity) * sizeof(*serials));
	serials = larger;
	capacity = 2 * number;
	return true;
}

/* 0 without memory. */
static uint64_t new_serial(int number)
{
	uint64_t serial = 0;

	take_lock();
	if (make_room((size_t)number))
		serial = serials[number] = ++last_serial;
	release_lock();
	return serial;
}

/* Returns `fd` itself if no such number is free. */
static int move_up(int fd, int lowest)
{
	int moved = fd < 0 || fd >= lowest ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, lowest);

	if (moved < 0)
		return fd;
	close(fd);
	return moved;
}

int descriptor_adopt(struct descriptor *descriptor, int fd)
{
	if (fd < 0)
		return -errno;
	fd = move_up(fd, LOWEST);

	/* The serial comes before the mark, so an earlier holder of the number never sees both. */
	uint64_t serial = fd < LOWEST ? 0 : new_serial(fd);

	if (serial && fcntl(fd, F_SETSIG, MARK) == 0) {
		*descriptor = (struct descriptor){ fd, serial };
		return 0;
	}

	int error = fd < LOWEST ? EMFILE : errno;

	close(fd);
	return -error;
}

/* Another thread could close it between a check and the use, but would hardly get that far up. */
int descriptor_adopt_high(struct descriptor *descriptor, int fd)
{
	return descriptor_adopt(descriptor, move_up(fd, HIGH));
}

bool descriptor_is_ours(const struct descriptor *descriptor)
{
	if (!descriptor_is_set(descriptor) || fcntl(descriptor->number, F_GETSIG) != MARK)
		return false;
	take_lock();

	bool is_latest = serials[descriptor->number] == descriptor->serial;

	release_lock();
	return is_latest;
}

void descriptor_release(struct descriptor *descriptor)
{
	if (descriptor_is_ours(descriptor))
		close(descriptor->number);
	*descriptor = (struct descriptor){ 0 };
}
