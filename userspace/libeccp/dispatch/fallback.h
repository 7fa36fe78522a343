/* SPDX-License-Identifier: BSD-2-Clause */
/* When software stands in for the cards. */
#ifndef FALLBACK_H
#define FALLBACK_H

#include "task.h"

/* Whether software should take over a task that the cards left with its present status. */
bool fallback_applies(const struct task *task);

/*
 * Does what a finished task has left for software, all of it or its conclusion, and counts it.
 * This is the reaping thread's work: the service thread could be inside OpenSSL at a fork or at
 * exit, and must not stop to hash a long message.
 * `published` starts as false for each batch of tasks.
 */
void fallback_settle(struct task *task, bool *published);

#endif
