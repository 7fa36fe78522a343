/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The requests of the known-answer test: every operation on P-256 and on P-384,
 * which take the processor's one-limb and two-limb paths.
 */
#ifndef ECCP_TRIALS_H
#define ECCP_TRIALS_H

#include "eccp_record.h"

#define ECCP_TRIAL_COUNT 12

void eccp_trial_prepare(unsigned int trial, union eccp_record *request);

/*
 * Returns 0, -EBADMSG for a wrong answer, or -EIO if the card owned up to a
 * fault. The completion must be followed by zeros.
 */
int eccp_trial_judge(unsigned int trial, const union eccp_record *completion);

const char *eccp_trial_name(unsigned int trial);
const char *eccp_trial_curve(unsigned int trial);

#endif
