/* SPDX-License-Identifier: BSD-2-Clause */
#include "generation.h"

#include <pthread.h>
#include <stddef.h>

static unsigned int generation;

static void count_fork(void)
{
	generation++;
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, count_fork);
}

unsigned int process_generation(void)
{
	return generation;
}
