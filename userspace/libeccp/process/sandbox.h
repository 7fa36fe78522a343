/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef SANDBOX_H
#define SANDBOX_H

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

/*
 * Whether a seccomp filter such as OpenSSH's confines this thread. That one kills for nearly any
 * call that the library needs, and for prctl(), which would tell. It merely refuses fstat(), whose
 * only answer here would otherwise be EBADF.
 */
static inline bool sandbox_confines_thread(void)
{
	return fstat(INT_MAX, &(struct stat){ 0 }) != 0 && errno != EBADF;
}

#endif
