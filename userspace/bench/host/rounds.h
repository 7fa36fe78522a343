/* SPDX-License-Identifier: BSD-2-Clause */
/* How the benchmark drives a program: a count on a line in, and the seconds that it took out. */
#ifndef ROUNDS_H
#define ROUNDS_H

#include <stdio.h>
#include <time.h>

#include "client.h"

static inline double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Zero when there are no more rounds. */
static inline size_t next_round(void)
{
	char line[32];

	return fgets(line, sizeof(line), stdin) ? number(line) : 0;
}

static inline void end_round(double seconds)
{
	printf("%.9f\n", seconds);
	fflush(stdout);
}

#endif
