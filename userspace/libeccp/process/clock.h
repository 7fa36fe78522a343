/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef CLOCK_H
#define CLOCK_H

#include <pthread.h>
#include <stdint.h>
#include <time.h>

static inline int64_t clock_ms(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline int64_t monotonic_ms(void)
{
	return clock_ms(CLOCK_MONOTONIC);
}

static inline void cond_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t due_ms)
{
	pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC,
			       &(struct timespec){ due_ms / 1000, due_ms % 1000 * 1000000 });
}

#endif
