/* SPDX-License-Identifier: BSD-2-Clause */
#include "thin_key.h"

#include <string.h>

const struct key_type *key_type_named(const char *name)
{
	static const struct key_type *const types[] = { &x25519_type, &ed25519_type, &rsa_type, NULL };

	for (size_t i = 0; types[i]; i++)
		if (strcmp(name, types[i]->name) == 0)
			return types[i];
	return NULL;
}

struct thin_key *thin_key_from_stock(const struct key_type *type, void *stock_key)
{
	struct thin_key *key = stock_key ? OPENSSL_zalloc(sizeof(*key)) : NULL;

	if (!key) {
		type->stock->keymgmt_free(stock_key);
		return NULL;
	}
	key->references = 1;
	key->type = type;
	key->stock = stock_key;
	thin_key_refresh(key);
	return key;
}

struct thin_key *thin_key_from_wrapped(struct eccp_key *wrapped)
{
	const struct key_type *type =
		wrapped ? key_type_named(eccp_curve_openssl_name(eccp_key_curve(wrapped))) : NULL;
	struct thin_key *key =
		type ? thin_key_from_stock(type, type->stock->keymgmt_new(stock.context)) : NULL;

	if (key && type->import_public_half(type, key->stock, wrapped)) {
		key->wrapped = wrapped;
		thin_key_refresh(key);
		return key;
	}
	thin_key_free(key);
	eccp_key_free(wrapped);
	return NULL;
}

void thin_key_refresh(struct thin_key *key)
{
	if (key->type->parse) {
		eccp_key_free(key->parsed);
		key->parsed = key->type->parse(key->stock);
	}
}

void thin_key_free(struct thin_key *key)
{
	if (!key || --key->references > 0)
		return;
	key->type->stock->keymgmt_free(key->stock);
	eccp_key_free(key->parsed);
	eccp_key_free(key->wrapped);
	OPENSSL_free(key);
}
