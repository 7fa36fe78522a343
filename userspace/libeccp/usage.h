/* SPDX-License-Identifier: BSD-2-Clause */
/* This process's counts of operations, kept where an operator can read them. */
#ifndef USAGE_H
#define USAGE_H

#include <eccp.h>

enum place { ON_CARD, IN_SOFTWARE, PLACES };

void usage_count(enum place place, enum eccp_op op);

#endif
