/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Sends a verification with its key's table in place of the key. Only a task's first round trip
 * does so, and the task keeps its plain request for any other.
 */
#ifndef SHORTCUT_H
#define SHORTCUT_H

#include "task.h"

/*
 * For a task that has just been given its first card. Changes its transfer if the key has a table.
 * If it is time to make one, returns a new task for that card, which frees itself when it finishes.
 */
struct task *shortcut_take(struct task *task);

/* Takes a round trip's status, and returns it, or ECCP_ERR_PENDING if the plain request must go. */
int shortcut_end(struct task *task, int status);

#endif
