/* SPDX-License-Identifier: BSD-2-Clause */
/* Work in a child process, so that whatever it loads, hangs on or dies of leaves this one clean. */
#ifndef ISOLATE_H
#define ISOLATE_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Calls `work` on a copy of `state`, and copies that back. False, with `state` unchanged, if
 * the work died or ran out of time.
 */
bool isolate(void (*work)(void *state), void *state, size_t size, unsigned int seconds);

#endif
