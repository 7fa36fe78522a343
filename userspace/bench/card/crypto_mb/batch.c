/* SPDX-License-Identifier: BSD-2-Clause */
#include "batch.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ROUNDS 8
#define ROUND_SECONDS 0.025

void must(bool done, const char *what)
{
	if (done)
		return;
	fprintf(stderr, "crypto-mb-rates: %s\n", what);
	exit(EXIT_FAILURE);
}

void take_number(int64u *words, size_t size, const EVP_PKEY *pair, const char *name)
{
	BIGNUM *number = NULL;

	must(EVP_PKEY_get_bn_param(pair, name, &number) &&
		     BN_bn2lebinpad(number, (unsigned char *)words, (int)size) > 0,
	     "OpenSSL withholds a key");
	BN_free(number);
}

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double best_rate(mbx_status (*step)(void *), void *batch)
{
	const int calls_between_clock_reads = 8;
	double best = 0;

	for (int round = 0; round < ROUNDS; round++) {
		double start = cpu_seconds();
		double elapsed = 0;
		int done = 0;

		while (elapsed < ROUND_SECONDS) {
			for (int call = 0; call < calls_between_clock_reads; call++, done += LANES)
				must(step(batch) == MBX_STATUS_OK, "the library reports an error");
			elapsed = cpu_seconds() - start;
		}
		best = done / elapsed > best ? done / elapsed : best;
	}
	return best;
}

void begin_rates(const char *name)
{
	static const char *separator = "";

	printf("%s\"%s\": {", separator, name);
	separator = ", ";
}
