/* SPDX-License-Identifier: BSD-2-Clause */
/* Where finished requests wait for their owner. */
#ifndef QUEUE_H
#define QUEUE_H

#include "request.h"

/* Whether a submitted request's owner has given it up. */
bool queue_abandoned(const struct eccp_request *request);

/* Passes a finished request to its owner, or frees it if it has none any more. */
void queue_deliver(struct eccp_request *request);

/* Submits one request to a queue of its own, sleeps until it is back, and returns its status. */
int queue_run(struct eccp_request *request);

#endif
