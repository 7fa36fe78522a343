/* SPDX-License-Identifier: BSD-2-Clause */
/* A card's operations, done by OpenSSL. */
#ifndef SOFTWARE_H
#define SOFTWARE_H

#include "request.h"

/* Fills in the request's result, and returns the status that a card would have given. */
int software_run(struct eccp_request *request);

#endif
