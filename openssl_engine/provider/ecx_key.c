/* SPDX-License-Identifier: BSD-2-Clause */
#include "ecx_key.h"

static void read_half(const struct key_type *type, void *key, int selection, const char *name,
		      struct value *half)
{
	OSSL_PARAM request[] = { OSSL_PARAM_octet_string(name, half->bytes, sizeof(half->bytes)),
				 OSSL_PARAM_END };
	bool is_there = key && type->stock->keymgmt_has(key, selection) &&
			type->stock->keymgmt_get_params(key, request) && OSSL_PARAM_modified(request);

	half->size = is_there ? request->return_size : 0;
}

void ecx_read_private_half(const struct key_type *type, void *stock_key, struct value *half)
{
	read_half(type, stock_key, OSSL_KEYMGMT_SELECT_PRIVATE_KEY, OSSL_PKEY_PARAM_PRIV_KEY, half);
}

void ecx_read_public_half(const struct key_type *type, void *stock_key, struct value *half)
{
	read_half(type, stock_key, OSSL_KEYMGMT_SELECT_PUBLIC_KEY, OSSL_PKEY_PARAM_PUB_KEY, half);
}

/* RFC 7748 does this at each use, so it is the same key. OpenSSL also stores new keys so. */
static void clamp(struct value *private_key)
{
	uint8_t *last = &private_key->bytes[private_key->size - 1];

	private_key->bytes[0] &= 0xf8;
	*last = (*last & 0x7f) | 0x40;
}

void *ecx_new_stock_key(const struct key_type *type, struct value *private_key,
			struct value *public_key)
{
	const OSSL_PARAM pair[] = {
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, private_key->bytes, private_key->size),
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, public_key->bytes, public_key->size),
		OSSL_PARAM_END,
	};
	void *key = type->stock->keymgmt_new(stock.context);

	if (type == &x25519_type)
		clamp(private_key);
	if (key && type->stock->keymgmt_import(key, OSSL_KEYMGMT_SELECT_KEYPAIR, pair))
		return key;
	type->stock->keymgmt_free(key);
	return NULL;
}

static bool import_public_half(const struct key_type *type, void *stock_key,
			       const struct eccp_key *wrapped)
{
	struct value point = { .size = eccp_public_key_size(type->curve) };
	const OSSL_PARAM half[] = {
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, point.bytes, point.size),
		OSSL_PARAM_END,
	};

	return eccp_key_public(wrapped, point.bytes, &point.size) == ECCP_OK &&
	       type->stock->keymgmt_import(stock_key, OSSL_KEYMGMT_SELECT_PUBLIC_KEY, half);
}

static struct eccp_key *parse_ed25519(void *stock_key)
{
	struct value private_key;
	struct value public_key;

	ecx_read_private_half(&ed25519_type, stock_key, &private_key);
	ecx_read_public_half(&ed25519_type, stock_key, &public_key);
	return offload_new_key(ECCP_CURVE_ED25519, &private_key, &public_key);
}

/* Most of these keys are used once, so none is kept parsed. */
const struct key_type x25519_type = {
	.name = "X25519",
	.stock = &stock.x25519,
	.curve = ECCP_CURVE_X25519,
	.import_public_half = import_public_half,
};

const struct key_type ed25519_type = {
	.name = "ED25519",
	.stock = &stock.ed25519,
	.curve = ECCP_CURVE_ED25519,
	.parse = parse_ed25519,
	.import_public_half = import_public_half,
};
