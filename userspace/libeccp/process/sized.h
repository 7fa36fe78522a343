/* SPDX-License-Identifier: BSD-2-Clause */
/* Public structs that carry their size. */
#ifndef SIZED_H
#define SIZED_H

#include <string.h>

/* Fills a struct of the caller's size: an older one is cut short, a newer one ends in zeros. */
static inline void copy_sized(void *theirs, size_t their_size, const void *ours, size_t our_size)
{
	memset(theirs, 0, their_size);
	memcpy(theirs, ours, their_size < our_size ? their_size : our_size);
}

#endif
