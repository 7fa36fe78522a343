/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The kernel's random bytes, drawn in bulk and handed out once. A cloned machine would repeat
 * those that are left, so they serve to hedge and to blind, and never as a key.
 */
#ifndef ENTROPY_H
#define ENTROPY_H

#include <stdbool.h>
#include <stddef.h>

/* Takes up to 256 bytes. False if the kernel's generator fails. */
bool entropy_take(void *bytes, size_t size);

#endif
