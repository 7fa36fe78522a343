/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * OpenSSL cannot free a paused job. HAProxy drops one whenever a client resets its connection in
 * mid-handshake, and the job's stack and contexts are then lost for good. So in a program that
 * abandons jobs, those that are paused and those that are lost share a fixed amount of memory.
 */
#ifndef PAUSE_BUDGET_H
#define PAUSE_BUDGET_H

#include <stdbool.h>

/* False if the job must not pause. */
bool pause_budget_take(void);

/* A job that took its share has been resumed. */
void pause_budget_return(void);

/* A job that took its share has been abandoned. */
void pause_budget_forfeit(void);

#endif
