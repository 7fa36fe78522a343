/* SPDX-License-Identifier: BSD-2-Clause */
/* Waiting for the card: an ASYNC_JOB pauses, and anything else sleeps. */
#ifndef WAIT_H
#define WAIT_H

#include <eccp.h>

/*
 * Submits a prepared request, and returns its status once it is back. If the program frees the
 * job's wait context instead of resuming it, this never returns, and libeccp frees the request.
 */
int run_and_wait(struct eccp_request *request);

#endif
