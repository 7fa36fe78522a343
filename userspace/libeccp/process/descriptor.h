/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * File descriptors in a table that belongs to the host program. A daemon closes them all, and
 * then opens files of its own under the same numbers. So each use begins with a check.
 */
#ifndef DESCRIPTOR_H
#define DESCRIPTOR_H

#include <stdbool.h>
#include <stdint.h>

/* All zero if there is none. */
struct descriptor {
	int number;
	uint64_t serial; /* tells it from later ones of ours that get the same number */
};

/*
 * Takes over the result of a call that makes a descriptor, with errno set if that is negative.
 * Returns 0, or a negative errno value with `fd` closed.
 */
int descriptor_adopt(struct descriptor *descriptor, int fd);

/* The same for one that carries keys. It moves far above the numbers that a program gets next. */
int descriptor_adopt_high(struct descriptor *descriptor, int fd);

/* Whether one was adopted and not yet released. The program may still have closed it. */
static inline bool descriptor_is_set(const struct descriptor *descriptor)
{
	return descriptor->serial != 0;
}

bool descriptor_is_ours(const struct descriptor *descriptor);

/* The process has had at least this many files open, since this was last forgotten. */
int descriptor_crowding(void);
void descriptor_forget_crowding(void);

/* Closes it if it is still ours, and forgets it either way. */
void descriptor_release(struct descriptor *descriptor);

#endif
