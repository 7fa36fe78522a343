/* SPDX-License-Identifier: BSD-2-Clause */
/* What eccp doctor has found. It holds no pointers, so it can come back from isolate(). */
#ifndef FINDINGS_H
#define FINDINGS_H

#include <stddef.h>

#define MAX_FINDINGS 128
#define FINDING_BYTES 1024

enum verdict {
	VERDICT_OK,
	VERDICT_NOTE, /* it works, with a catch */
	VERDICT_ABSENT, /* not installed, or not needed */
	VERDICT_UNKNOWN,
	VERDICT_BROKEN,
};

struct finding {
	enum verdict verdict;
	char text[FINDING_BYTES];
	char remedy[FINDING_BYTES]; /* may be empty; commands stand in `backquotes` */
};

struct findings {
	size_t count;
	struct finding list[MAX_FINDINGS];
};

__attribute__((format(printf, 3, 4))) void find(struct findings *findings, enum verdict verdict,
						const char *format, ...);

/* Gives the last finding its remedy. */
__attribute__((format(printf, 2, 3))) void advise(struct findings *findings, const char *format,
						  ...);

#endif
