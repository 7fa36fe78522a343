/* SPDX-License-Identifier: BSD-2-Clause */
/* When software stands in for the cards. */
#ifndef FALLBACK_H
#define FALLBACK_H

#include "request.h"

/* Whether software should take over a request that the cards left with this status. */
bool fallback_applies(const struct eccp_request *request);

/*
 * Runs a reaped request in software if it was marked for that, and counts it. This is the
 * reaping thread's work: a card's thread could be inside OpenSSL at a fork or at exit.
 */
void fallback_settle(struct eccp_request *request);

#endif
