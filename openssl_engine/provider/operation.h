/* SPDX-License-Identifier: BSD-2-Clause */
/* The start of every context that works with a thin key. */
#ifndef OPERATION_H
#define OPERATION_H

#include "thin_key.h"

struct operation {
	void *stock; /* keeps and checks the settings, and does what the card does not */
	void (*free_stock)(void *stock_context);
	struct thin_key *key; /* NULL before the first start */
};

/*
 * A context of `size` bytes, zero after the operation. It takes over the default provider's.
 * NULL, and that is freed, if either is missing.
 */
void *operation_new(size_t size, void *stock_context, void (*free_stock)(void *stock_context));

/* The bytes after the operation are copied as they are. NULL without memory. */
void *operation_dup(const void *original, size_t size, void *(*dup_stock)(void *stock_context));

void operation_free(void *context);

/* Here and below, a key that is NULL means that the last one stays. */
void operation_take_key(struct operation *operation, struct thin_key *key);

/* Has one of the default provider's init functions start its context, and takes the key. */
int operation_start(void *context, int (*init)(void *, void *, const OSSL_PARAM[]),
		    struct thin_key *key, const OSSL_PARAM params[]);

static inline void *operation_stock(const void *context)
{
	const struct operation *operation = context;

	return operation ? operation->stock : NULL;
}

#endif
