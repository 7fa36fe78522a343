/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The requests of the known-answer test: every operation on P-256 and on P-384,
 * which take the processor's one-limb and two-limb paths.
 */
#ifndef ECCP_KNOWN_ANSWERS_H
#define ECCP_KNOWN_ANSWERS_H

#include "core/record.h"

#define ECCP_KAT_COUNT 12

void eccp_kat_prepare(unsigned int test, union eccp_record *request);

/*
 * Returns 0, -EBADMSG for a wrong answer, or -EIO if the card owned up to a
 * fault. The completion must be followed by zeros.
 */
int eccp_kat_judge(unsigned int test, const union eccp_record *completion);

const char *eccp_kat_name(unsigned int test);
const char *eccp_kat_curve(unsigned int test);

#endif
