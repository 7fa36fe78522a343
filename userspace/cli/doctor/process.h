/* SPDX-License-Identifier: BSD-2-Clause */
/* What /proc shows of a running process. Each answer is "no" once the process has ended. */
#ifndef PROCESS_H
#define PROCESS_H

#include <stdbool.h>
#include <stddef.h>

/* The process itself, then all its descendants: an array to free. */
int *process_family(int process, size_t *count);

/* "nginx (1234)". Like the other texts, it lasts until the program ends. */
const char *process_title(int process);

/* As it was when the program started, or NULL. Some servers overwrite theirs. */
const char *process_variable(int process, const char *name);

/* Where a path of the process's leads, as seen from here. */
const char *process_path(int process, const char *path);

/* By a part of a mapped file's path, and by the start of an open file's. */
bool process_has_mapped(int process, const char *part);
bool process_has_open(int process, const char *start);

/* By its user and groups and the file's mode. */
bool process_may_write(int process, const char *path);

const char *process_user(int process);

#endif
