/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * One operation: its request record, which holds the operands for as long as they are needed,
 * and room for its completion. A card and software both read the one and fill the other.
 */
#ifndef OPERATION_H
#define OPERATION_H

#include "algorithm.h"
#include "eccp_formats.h"

/* All zero before its first use. It must not move. */
struct operation {
	uint8_t op;
	const struct algorithm *algorithm; /* NULL if the operation has none */
	const struct eccp_format *format; /* NULL for a query, which the channel answers */
	bool has_fixed_nonce; /* its owner writes the nonce, and software must use that one */
	struct eccp_header *request, *completion; /* end to end, in `storage` or on the heap */
	size_t request_size, completion_size;
	_Alignas(struct eccp_header) uint8_t storage[2 * ECCP_MAX_FIXED_BYTES];
};

/* Each makes a request whose operands are zero, and returns a status. */
int operation_start(struct operation *operation, uint8_t op, const struct algorithm *algorithm,
		    size_t data_length);
int operation_start_query(struct operation *operation, uint8_t op, size_t request_size,
			  size_t completion_size);

/* Where a value lies, without the padding on its left. NULL if the operation has no such one. */
uint8_t *operation_operand(const struct operation *operation, enum eccp_operand id);
uint8_t *operation_result(const struct operation *operation, enum eccp_operand id);

/* Between the results and a point. The first is false if the operation gives none. */
bool operation_get_point(const struct operation *operation, struct point *point);
void operation_set_point(const struct operation *operation, const struct point *point);

/* Draws the nonce and the other random operands, which each attempt needs anew. Returns a status. */
int operation_randomise(struct operation *operation);

/* The status of the completion, or ECCP_ERR_PROTOCOL if the operation cannot end so. */
int operation_status(const struct operation *operation);

/* Wipes the request. */
void operation_wipe_operands(struct operation *operation);

/* Wipes both records, and frees what it has allocated. */
void operation_end(struct operation *operation);

#endif
