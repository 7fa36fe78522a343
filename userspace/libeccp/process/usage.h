/* SPDX-License-Identifier: BSD-2-Clause */
/* This process's counts of operations, kept where an operator can read them. */
#ifndef USAGE_H
#define USAGE_H

#include <eccp.h>

enum place { ON_CARD, IN_SOFTWARE, PLACES };

/* Makes the counts readable from outside, again if the program has closed their file. */
void usage_publish(void);

/* These make no system call. */
void usage_count(enum place place, enum eccp_op op);
void usage_count_checksum_error(void);

#endif
