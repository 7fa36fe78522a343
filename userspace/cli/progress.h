/* SPDX-License-Identifier: BSD-2-Clause */
/* Progress on standard error: one live line on a terminal, else a line now and then. */
#ifndef PROGRESS_H
#define PROGRESS_H

#include <stdint.h>
#include <time.h>

double seconds_on(clockid_t clock);

/* `total` is zero if it is not known. */
void progress_begin(const char *activity, uint64_t total, const char *unit);
void progress_update(uint64_t done);
void progress_end(void);

#endif
