/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * ECDSA with the nonce of RFC 6979. A faulty signature beside the right one gives the key away,
 * and one with a changed nonce still verifies. So three more operations confirm it.
 */
#ifndef DETERMINISTIC_H
#define DETERMINISTIC_H

#include "procedure.h"

/* Gives the signature its nonce, and the procedure that confirms it. Returns a status. */
int deterministic_start(struct procedure **procedure, struct operation *signing, enum eccp_hash hash);

#endif
