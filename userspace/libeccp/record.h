/* SPDX-License-Identifier: BSD-2-Clause */
/* Between a request's values and the records of the host-card contract. */
#ifndef RECORD_H
#define RECORD_H

#include "request.h"

/* Draws the private key of a request that generates one. Encoding does this too. */
int record_draw_key(struct eccp_request *request);

/* Writes the record for request->op, with a new nonce and blinding value every time. */
int record_encode(struct eccp_request *request);

/* Takes the results out of a completion whose status is OK. */
int record_decode(struct eccp_request *request);

/* The status of the request's completion, as an enum eccp_status. */
int record_status(const struct eccp_request *request);

#endif
