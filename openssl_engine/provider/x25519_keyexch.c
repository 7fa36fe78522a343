/* SPDX-License-Identifier: BSD-2-Clause */
/* X25519 agreement. OpenSSL's context checks the keys and sizes, and the card computes. */
#include "algorithms.h"
#include "ecx_key.h"
#include "operation.h"
#include "wrapped.h"

struct exchange {
	struct operation operation;
	void *peer; /* a stock key; OpenSSL's context holds the reference */
};

static void *keyexch_newctx(void *provider)
{
	return operation_new(sizeof(struct exchange), stock.x25519.keyexch_newctx(stock.context),
			     stock.x25519.keyexch_freectx);
}

static void keyexch_freectx(void *context)
{
	operation_free(context);
}

static void *keyexch_dupctx(void *context)
{
	return operation_dup(context, sizeof(struct exchange), stock.x25519.keyexch_dupctx);
}

static struct offload agree(const struct exchange *exchange)
{
	const struct thin_key *key = exchange->operation.key;
	struct value private_key;
	struct value peer;

	ecx_read_public_half(&x25519_type, exchange->peer, &peer);
	if (thin_key_wrapped(key))
		return offload_agree(key->wrapped, &peer);
	ecx_read_private_half(&x25519_type, thin_key_stock(key), &private_key);
	return offload_agree_once(ECCP_CURVE_X25519, &private_key, &peer);
}

static int keyexch_init(void *context, void *key, const OSSL_PARAM params[])
{
	return operation_start(context, stock.x25519.keyexch_init, key, params);
}

static int keyexch_set_peer(void *context, void *peer)
{
	struct exchange *exchange = context;

	if (!stock.x25519.keyexch_set_peer(operation_stock(context), thin_key_stock(peer)))
		return 0;
	exchange->peer = thin_key_stock(peer);
	return 1;
}

static int keyexch_derive(void *context, unsigned char *output, size_t *output_size, size_t capacity)
{
	const struct exchange *exchange = context;
	bool is_wrapped = thin_key_wrapped(exchange->operation.key);
	size_t size = eccp_secret_size(ECCP_CURVE_X25519);
	enum outcome outcome = OUTCOME_DECLINED;

	if (!provider_is_usable())
		return 0;
	if (is_wrapped && !output) {
		*output_size = size;
		return 1;
	}
	if (is_wrapped && (!exchange->peer || capacity < size))
		return wrapped_refuse_agreement();
	if (output && capacity >= size)
		outcome = offload_finish_into(agree(exchange), output, &size);
	if (outcome == OUTCOME_DECLINED)
		return stock.x25519.keyexch_derive(operation_stock(context), output, output_size, capacity);
	if (outcome == OUTCOME_DONE)
		*output_size = size;
	return outcome == OUTCOME_DONE;
}

const OSSL_DISPATCH x25519_keyexch_functions[] = { COMMON_KEYEXCH(DISPATCH_BY_NAME) DISPATCH_END };
