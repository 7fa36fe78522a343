/* SPDX-License-Identifier: BSD-2-Clause */
#include "operation.h"

#include <string.h>

void *operation_new(size_t size, void *stock_context, void (*free_stock)(void *stock_context))
{
	struct operation *operation = stock_context ? OPENSSL_zalloc(size) : NULL;

	if (operation)
		*operation = (struct operation){ .stock = stock_context, .free_stock = free_stock };
	else if (stock_context)
		free_stock(stock_context);
	return operation;
}

void *operation_dup(const void *original, size_t size, void *(*dup_stock)(void *stock_context))
{
	const struct operation *model = original;
	struct operation *operation = operation_new(size, dup_stock(model->stock), model->free_stock);

	if (operation) {
		memcpy(operation + 1, model + 1, size - sizeof(*operation));
		operation_take_key(operation, model->key);
	}
	return operation;
}

void operation_free(void *context)
{
	struct operation *operation = context;

	operation->free_stock(operation->stock);
	thin_key_free(operation->key);
	OPENSSL_free(operation);
}

void operation_take_key(struct operation *operation, struct thin_key *key)
{
	if (!key)
		return;
	key->references++;
	thin_key_free(operation->key);
	operation->key = key;
}

int operation_start(void *context, int (*init)(void *, void *, const OSSL_PARAM[]),
		    struct thin_key *key, const OSSL_PARAM params[])
{
	operation_take_key(context, key);
	return init(operation_stock(context), thin_key_stock(key), params);
}
