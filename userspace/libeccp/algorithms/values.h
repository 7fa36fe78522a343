/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Between a caller's values and a record's fields. It goes by the fields' names, so an operation
 * that is made of known ones needs no code here.
 */
#ifndef VALUES_H
#define VALUES_H

#include "key.h"
#include "operation.h"

/* Starts the operation, and fills in its operands as eccp_prepare() says. Returns a status. */
int values_load(struct operation *operation, uint8_t op, const struct eccp_key *key,
		const struct eccp_bytes *inputs, size_t count);

bool values_result_is_secret(const struct operation *operation);

/* The results, end to end, or as a public key if they are a point. */
size_t values_result_size(const struct operation *operation);
void values_encode_result(const struct operation *operation, uint8_t *result);

#endif
