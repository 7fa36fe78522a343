/* SPDX-License-Identifier: BSD-2-Clause */
#include "key.h"

#include <string.h>

#include <openssl/err.h>

#include "byte_order.h"

struct key *key_from_stock(void *stock_key)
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

struct key *key_new_light(enum eccp_curve curve)
{
	struct key *key = OPENSSL_zalloc(sizeof(*key));

	if (key) {
		key->references = 1;
		key->curve = curve;
	}
	return key;
}

struct key *key_from_wrapped(struct eccp_key *wrapped)
{
	struct key *key = wrapped ? key_new_light(eccp_key_curve(wrapped)) : NULL;

	if (!key) {
		eccp_key_free(wrapped);
		return NULL;
	}
	key->wrapped = wrapped;
	key->point.size = sizeof(key->point.bytes);
	/* It does not stay light, so that OpenSSL checks the point now. */
	if (eccp_key_public(wrapped, key->point.bytes, &key->point.size) == ECCP_OK && key_stock(key))
		return key;
	key_free(key);
	return NULL;
}

/* NULL if it has neither. */
static const OSSL_PARAM *list_halves(const struct key *key, OSSL_PARAM halves[static 3])
{
	halves[0] = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY, (void *)key->point.bytes,
						      key->point.size);
	halves[1] = halves[2] = OSSL_PARAM_construct_end();
	if (key->scalar)
		halves[1] = OSSL_PARAM_construct_BN(OSSL_PKEY_PARAM_PRIV_KEY, key->scalar,
						    eccp_private_key_size(key->curve));
	return key->point.size ? halves : NULL;
}

/* To its users the key stays the same, so threads may do this to one that they share. */
void *key_stock(const struct key *key)
{
	if (!key_is_light(key))
		return key ? key->stock : NULL;

	OSSL_PARAM halves[3];
	void *ours = curve_new_stock_key(key->curve, list_halves(key, halves));
	void *none = NULL;

	eccp_wipe(halves, sizeof(halves)); /* for the stack and the registers */
	if (ours && !atomic_compare_exchange_strong(&((struct key *)key)->stock, &none, ours))
		stock.keymgmt_free(ours);
	return key->stock;
}

static void drop_scalar(struct key *key)
{
	if (key->scalar)
		OPENSSL_secure_clear_free(key->scalar, eccp_private_key_size(key->curve));
	key->scalar = NULL;
}

void key_free(struct key *key)
{
	if (!key || --key->references > 0)
		return;
	stock.keymgmt_free(key->stock);
	drop_scalar(key);
	eccp_key_free(key->parsed);
	eccp_key_free(key->wrapped);
	OPENSSL_free(key);
}

void key_hold(struct key **holder, struct key *key)
{
	if (key)
		key->references++;
	key_free(*holder);
	*holder = key;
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

static void read_scalar(const struct key *key, struct value *scalar)
{
	size_t size = eccp_private_key_size(key->curve);
	OSSL_PARAM request[] = { OSSL_PARAM_BN(OSSL_PKEY_PARAM_PRIV_KEY, scalar->bytes, size),
				 OSSL_PARAM_END };

	scalar->size = size;
	if (key->scalar)
		memcpy(scalar->bytes, key->scalar, size);
	else if (key_is_light(key) || !stock.keymgmt_has(key->stock, OSSL_KEYMGMT_SELECT_PRIVATE_KEY) ||
		 !read_parts(key, request))
		scalar->size = 0;
	convert_byte_order(scalar->bytes, scalar->size);
}

const struct eccp_key *key_parsed(struct key *key)
{
	struct eccp_key *first = key->parsed;

	if (!first) {
		struct value scalar;

		read_scalar(key, &scalar);

		struct eccp_key *ours = offload_new_key(key->curve, &scalar, &key->point);

		if (atomic_compare_exchange_strong(&key->parsed, &first, ours))
			return ours;
		eccp_key_free(ours);
	}
	return first;
}

struct offload key_agree(const struct key *key, const struct key *peer)
{
	const struct eccp_key *kept = key->wrapped ? key->wrapped : key->parsed;
	struct value scalar;

	if (kept || peer->curve != key->curve)
		return offload_agree(peer->curve == key->curve ? kept : NULL, &peer->point);
	read_scalar(key, &scalar);
	return offload_agree_once(key->curve, &scalar, &peer->point);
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

static bool is_uncompressed(const struct key *key, const OSSL_PARAM *point)
{
	return point && point->data_type == OSSL_PARAM_OCTET_STRING && point->data &&
	       point->data_size == eccp_public_key_size(key->curve) &&
	       *(const uint8_t *)point->data == POINT_CONVERSION_UNCOMPRESSED;
}

static void take_checked_point(struct key *key, const void *point, size_t size)
{
	memcpy(key->point.bytes, point, size);
	key->point.size = size;
	key->point_is_checked = true;
}

void key_refresh(struct key *key, const OSSL_PARAM *point)
{
	drop_scalar(key);
	ERR_set_mark();
	key->curve = key->wrapped ? eccp_key_curve(key->wrapped) : read_curve(key->stock);
	ERR_pop_to_mark();
	key->point.size = 0;
	key->point_is_checked = false;
	if (key->curve && stock.keymgmt_has(key->stock, OSSL_KEYMGMT_SELECT_PUBLIC_KEY)) {
		/* A copy saves the field inversion that OpenSSL spends on giving a point back. */
		if (is_uncompressed(key, point))
			take_checked_point(key, point->data, point->data_size);
		else
			read_point(key);
	}
	eccp_key_free(atomic_exchange(&key->parsed, NULL));
}

bool key_set_light_point(struct key *key, const OSSL_PARAM *point)
{
	if (!is_uncompressed(key, point) ||
	    !curve_has_point(curve_get(key->curve), point->data, point->data_size))
		return false;
	take_checked_point(key, point->data, point->data_size);
	eccp_key_free(atomic_exchange(&key->parsed, NULL));
	return true;
}

/* An import must restate the key's parameters, so this runs as the receiver of their export. */
static int import_with_halves(const OSSL_PARAM parameters[], void *argument)
{
	const struct key *key = argument;
	OSSL_PARAM halves[3];
	OSSL_PARAM *whole = OSSL_PARAM_merge(parameters, list_halves(key, halves));
	int done = whole && stock.keymgmt_import(key->stock,
						 OSSL_KEYMGMT_SELECT_KEYPAIR |
							 OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS,
						 whole);

	OSSL_PARAM_free(whole);
	return done;
}

bool key_adopt_pair(struct key *key, struct value *private_key, const struct value *public_key)
{
	take_checked_point(key, public_key->bytes, public_key->size);
	key->scalar = OPENSSL_secure_malloc(private_key->size);

	bool done = key->scalar != NULL;

	if (done) {
		memcpy(key->scalar, private_key->bytes, private_key->size);
		convert_byte_order(key->scalar, private_key->size);
	}
	if (done && !key_is_light(key)) {
		done = stock.keymgmt_export(key->stock, OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS,
					    import_with_halves, key);
		drop_scalar(key);
	}
	eccp_wipe(private_key, sizeof(*private_key));
	return done;
}
