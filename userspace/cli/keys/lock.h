/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps a command that replaces a file from undoing another writer's work. */
#ifndef LOCK_H
#define LOCK_H

#include <stdbool.h>
#include <sys/stat.h>

#define NO_LOCK (-1)

/* Waits for flock(2) on a regular file. NO_LOCK for anything else, or where there are no locks. */
int lock_take(const char *path);
void lock_release(int lock);

/* For writers that take no lock: whether the path still leads to this file, as it was then. */
bool is_unchanged(const char *path, const struct stat *then);

#endif
