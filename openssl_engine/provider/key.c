/* SPDX-License-Identifier: BSD-2-Clause */
#include "key.h"

#include <endian.h>
#include <string.h>

#include <openssl/buffer.h>
#include <openssl/err.h>

struct key *key_wrap(void *stock_key)
{
	struct key *key = stock_key ? OPENSSL_zalloc(sizeof(*key)) : NULL;

	if (!key) {
		stock.keymgmt_free(stock_key);
		return NULL;
	}
	key->references = 1;
	key->stock = stock_key;
	return key;
}

void key_free(struct key *key)
{
	if (!key || --key->references > 0)
		return;
	stock.keymgmt_free(key->stock);
	OPENSSL_free(key);
}

void key_hold(struct key **holder, struct key *key)
{
	if (key)
		key->references++;
	key_free(*holder);
	*holder = key;
}

/* Between libeccp's big-endian numbers and an OSSL_PARAM's native ones, in either direction. */
static void convert_byte_order(uint8_t *number, size_t size)
{
	if (BYTE_ORDER == LITTLE_ENDIAN)
		BUF_reverse(number, NULL, size);
}

/* ECCP_CURVE_NONE for explicit parameters too. */
static enum eccp_curve read_curve(void *stock_key)
{
	char name[NAME_SIZE] = "";
	char encoding[NAME_SIZE] = "";
	OSSL_PARAM request[] = {
		OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, name, sizeof(name)),
		OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_EC_ENCODING, encoding, sizeof(encoding)),
		OSSL_PARAM_END,
	};

	if (!stock.keymgmt_has(stock_key, OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS) ||
	    !stock.keymgmt_get_params(stock_key, request) ||
	    strcmp(encoding, OSSL_PKEY_EC_ENCODING_GROUP) != 0)
		return ECCP_CURVE_NONE;
	return offload_find_curve(name);
}

void key_read_private(const struct key *key, struct raw_key *raw)
{
	size_t size = eccp_private_key_size(key->raw.curve);
	OSSL_PARAM request[] = { OSSL_PARAM_BN(OSSL_PKEY_PARAM_PRIV_KEY, raw->private_key, size),
				 OSSL_PARAM_END };

	*raw = (struct raw_key){ .curve = key->raw.curve };
	ERR_set_mark();
	if (size && stock.keymgmt_get_params(key->stock, request) && OSSL_PARAM_modified(request)) {
		convert_byte_order(raw->private_key, size);
		raw->private_size = size;
	}
	ERR_pop_to_mark();
}

static void read_public_key(void *stock_key, struct raw_key *raw)
{
	size_t size = eccp_public_key_size(raw->curve);
	uint8_t *x = raw->public_key + 1;
	uint8_t *y = x + size / 2;
	OSSL_PARAM request[] = { OSSL_PARAM_BN(OSSL_PKEY_PARAM_EC_PUB_X, x, size / 2),
				 OSSL_PARAM_BN(OSSL_PKEY_PARAM_EC_PUB_Y, y, size / 2),
				 OSSL_PARAM_END };

	if (stock.keymgmt_get_params(stock_key, request) && OSSL_PARAM_modified(request)) {
		raw->public_key[0] = POINT_CONVERSION_UNCOMPRESSED;
		convert_byte_order(x, size / 2);
		convert_byte_order(y, size / 2);
		raw->public_size = size;
	}
}

/* Saves the field inversion that OpenSSL spends on giving a point back. */
static bool copy_if_uncompressed(const OSSL_PARAM *point, struct raw_key *raw)
{
	if (!point || point->data_size != eccp_public_key_size(raw->curve) ||
	    *(const uint8_t *)point->data != POINT_CONVERSION_UNCOMPRESSED)
		return false;
	memcpy(raw->public_key, point->data, point->data_size);
	raw->public_size = point->data_size;
	return true;
}

void key_refresh(struct key *key, const OSSL_PARAM *point)
{
	struct raw_key *raw = &key->raw;

	/* A part that cannot be read is no error here. It leaves the operation to OpenSSL. */
	ERR_set_mark();
	*raw = (struct raw_key){ .curve = read_curve(key->stock) };
	if (raw->curve && stock.keymgmt_has(key->stock, OSSL_KEYMGMT_SELECT_PUBLIC_KEY) &&
	    !copy_if_uncompressed(point, raw))
		read_public_key(key->stock, raw);
	ERR_pop_to_mark();
}

struct adoption {
	struct key *key;
	struct raw_key *pair;
};

/* An import must restate the key's parameters, so this runs as the receiver of their export. */
static int import_with_pair(const OSSL_PARAM parameters[], void *argument)
{
	const struct adoption *adoption = argument;
	struct raw_key *pair = adoption->pair;
	OSSL_PARAM halves[] = {
		OSSL_PARAM_BN(OSSL_PKEY_PARAM_PRIV_KEY, pair->private_key, pair->private_size),
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, pair->public_key, pair->public_size),
		OSSL_PARAM_END,
	};
	OSSL_PARAM *whole = OSSL_PARAM_merge(parameters, halves);
	int done = whole && stock.keymgmt_import(adoption->key->stock,
						 OSSL_KEYMGMT_SELECT_KEYPAIR |
							 OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS,
						 whole);

	OSSL_PARAM_free(whole);
	return done;
}

bool key_adopt_pair(struct key *key, struct raw_key *pair)
{
	convert_byte_order(pair->private_key, pair->private_size);

	bool done = stock.keymgmt_export(key->stock, OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS,
					 import_with_pair, &(struct adoption){ key, pair });

	eccp_wipe(pair->private_key, sizeof(pair->private_key));
	pair->private_size = 0;
	key->raw = *pair;
	return done;
}
