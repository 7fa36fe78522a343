/* SPDX-License-Identifier: BSD-2-Clause */
/* Sees a request through its trips to the cards, until it can go to its queue. */
#ifndef DISPATCH_H
#define DISPATCH_H

#include "request.h"

/* Takes requests that were just submitted. */
void dispatch_start(struct request_list *requests);

/* Takes requests that are back from a channel. */
void dispatch_resume(struct request_list *requests);

#endif
