/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A queue's descriptor. It is an epoll set, so that the queue's channels can make it readable
 * straight from the card's interrupt. It is raised by hand for results that were read already.
 */
#ifndef READINESS_H
#define READINESS_H

#include "process/descriptor.h"

/* All zero at first. */
struct readiness {
	struct descriptor poller;
	struct beacon *beacon; /* NULL unless it is raised */
};

/* Replaces any earlier descriptor with a new one, not raised. False if the process can have none. */
bool readiness_open(struct readiness *readiness);

void readiness_set(struct readiness *readiness, bool raised);

void readiness_close(struct readiness *readiness);

#endif
