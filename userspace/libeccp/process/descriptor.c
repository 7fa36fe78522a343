/* SPDX-License-Identifier: BSD-2-Clause */
#include "descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/select.h>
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
#define FEW 8 /* more than these go above the numbers that select() can take */

#define BLOCK_BITS 15
#define BLOCK_SIZE (1 << BLOCK_BITS)

/*
 * By number, the serial of the latest one adopted. Blocks are made as needed and never move, so
 * that the check before each use takes no lock. Only the pages that are touched take memory.
 */
static _Atomic uint64_t *_Atomic blocks[(INT_MAX >> BLOCK_BITS) + 1];
static _Atomic uint64_t last_serial;
static atomic_int crowding;

static _Atomic uint64_t *serial_of(int number)
{
	return &blocks[number >> BLOCK_BITS][number % BLOCK_SIZE];
}

/* 0 without memory. */
static uint64_t new_serial(int number)
{
	if (!blocks[number >> BLOCK_BITS]) {
		_Atomic uint64_t *block = calloc(BLOCK_SIZE, sizeof(*block));
		_Atomic uint64_t *none = NULL;

		if (!block)
			return 0;
		if (!atomic_compare_exchange_strong(&blocks[number >> BLOCK_BITS], &none, block))
			free(block);
	}

	uint64_t serial = ++last_serial;

	*serial_of(number) = serial;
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

/* A new descriptor gets the lowest free number, so at least that many are open. */
static void note_crowding(int fd)
{
	if (fd > crowding)
		crowding = fd;
}

int descriptor_crowding(void)
{
	return crowding;
}

void descriptor_forget_crowding(void)
{
	crowding = 0;
}

static int mark(struct descriptor *descriptor, int fd)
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

int descriptor_adopt(struct descriptor *descriptor, int fd)
{
	note_crowding(fd);
	return mark(descriptor, fd);
}

/* Another thread could close it between a check and the use, but would hardly get that far up. */
int descriptor_adopt_high(struct descriptor *descriptor, int fd)
{
	note_crowding(fd);
	fd = move_up(fd, HIGH);
	return mark(descriptor, fd < HIGH + FEW ? fd : move_up(fd, FD_SETSIZE));
}

bool descriptor_is_ours(const struct descriptor *descriptor)
{
	return descriptor_is_set(descriptor) && fcntl(descriptor->number, F_GETSIG) == MARK &&
	       *serial_of(descriptor->number) == descriptor->serial;
}

void descriptor_release(struct descriptor *descriptor)
{
	if (descriptor_is_ours(descriptor))
		close(descriptor->number);
	*descriptor = (struct descriptor){ 0 };
}
