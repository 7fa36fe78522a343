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
	eccp_key_free(key->parsed);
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

/* A part that cannot be read is no error here. It leaves the operation to OpenSSL. */
static bool read_parts(const struct key *key, OSSL_PARAM request[])
{
	ERR_set_mark();

	bool done = key->curve && stock.keymgmt_get_params(key->stock, request) &&
		    OSSL_PARAM_modified(request);

	ERR_pop_to_mark();
	return done;
}

static struct eccp_key *parse(const struct key *key)
{
	struct value scalar = { .size = eccp_private_key_size(key->curve) };
	OSSL_PARAM request[] = { OSSL_PARAM_BN(OSSL_PKEY_PARAM_PRIV_KEY, scalar.bytes, scalar.size),
				 OSSL_PARAM_END };

	if (!stock.keymgmt_has(key->stock, OSSL_KEYMGMT_SELECT_PRIVATE_KEY) || !read_parts(key, request))
		scalar.size = 0;
	convert_byte_order(scalar.bytes, scalar.size);
	return offload_new_key(key->curve, &scalar, &key->point);
}

const struct eccp_key *key_parsed(struct key *key)
{
	struct eccp_key *first = key->parsed;

	if (!first) {
		struct eccp_key *ours = parse(key);

		if (atomic_compare_exchange_strong(&key->parsed, &first, ours))
			return ours;
		eccp_key_free(ours);
	}
	return first;
}

struct offload key_agree(const struct key *key, const struct key *peer)
{
	const struct eccp_key *kept = key->parsed;
	struct eccp_key *temporary = kept ? NULL : parse(key);
	const struct eccp_key *parsed = kept ? kept : temporary;
	struct offload offload = offload_agree(peer->curve == key->curve ? parsed : NULL, &peer->point);

	eccp_key_free(temporary);
	return offload;
}

static void read_point(struct key *key)
{
	size_t size = eccp_public_key_size(key->curve);
	uint8_t *x = key->point.bytes + 1;
	uint8_t *y = x + size / 2;
	OSSL_PARAM request[] = { OSSL_PARAM_BN(OSSL_PKEY_PARAM_EC_PUB_X, x, size / 2),
				 OSSL_PARAM_BN(OSSL_PKEY_PARAM_EC_PUB_Y, y, size / 2),
				 OSSL_PARAM_END };

	if (read_parts(key, request)) {
		key->point.bytes[0] = POINT_CONVERSION_UNCOMPRESSED;
		convert_byte_order(x, size / 2);
		convert_byte_order(y, size / 2);
		key->point.size = size;
	}
}

/* Saves the field inversion that OpenSSL spends on giving a point back. */
static bool copy_if_uncompressed(struct key *key, const OSSL_PARAM *point)
{
	if (!point || point->data_size != eccp_public_key_size(key->curve) ||
	    *(const uint8_t *)point->data != POINT_CONVERSION_UNCOMPRESSED)
		return false;
	memcpy(key->point.bytes, point->data, point->data_size);
	key->point.size = point->data_size;
	return true;
}

void key_refresh(struct key *key, const OSSL_PARAM *point)
{
	ERR_set_mark();
	key->curve = read_curve(key->stock);
	ERR_pop_to_mark();
	key->point.size = 0;
	if (key->curve && stock.keymgmt_has(key->stock, OSSL_KEYMGMT_SELECT_PUBLIC_KEY) &&
	    !copy_if_uncompressed(key, point))
		read_point(key);
	eccp_key_free(atomic_exchange(&key->parsed, NULL));
}

struct adoption {
	struct key *key;
	struct value *private_key;
};

/* An import must restate the key's parameters, so this runs as the receiver of their export. */
static int import_with_pair(const OSSL_PARAM parameters[], void *argument)
{
	const struct adoption *adoption = argument;
	struct value *scalar = adoption->private_key;
	struct value *point = &adoption->key->point;
	OSSL_PARAM halves[] = {
		OSSL_PARAM_BN(OSSL_PKEY_PARAM_PRIV_KEY, scalar->bytes, scalar->size),
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, point->bytes, point->size),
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

bool key_adopt_pair(struct key *key, struct value *private_key, const struct value *public_key)
{
	key->point = *public_key;
	convert_byte_order(private_key->bytes, private_key->size);

	bool done = stock.keymgmt_export(key->stock, OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS,
					 import_with_pair, &(struct adoption){ key, private_key });

	eccp_wipe(private_key, sizeof(*private_key));
	return done;
}
