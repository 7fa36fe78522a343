/* SPDX-License-Identifier: BSD-2-Clause */
#include "curve.h"

#include <stdatomic.h>
#include <string.h>

#include <openssl/err.h>
#include <openssl/objects.h>

/* OpenSSL asks these of every new key; the last from 3.6 on. */
enum { MAX_SIZE, BITS, SECURITY_BITS, SECURITY_CATEGORY, FIGURES };

static const char *const figure_names[FIGURES] = {
	[MAX_SIZE] = OSSL_PKEY_PARAM_MAX_SIZE,
	[BITS] = OSSL_PKEY_PARAM_BITS,
	[SECURITY_BITS] = OSSL_PKEY_PARAM_SECURITY_BITS,
	[SECURITY_CATEGORY] = "security-category",
};

struct curve {
	const char *name;
	EC_GROUP *group;
	int figures[FIGURES];
	bool has_figure[FIGURES];
};

/* A curve's number is that of its bit in a card's description. */
static struct curve *_Atomic curves[64];

void *curve_new_stock_key(enum eccp_curve id, const OSSL_PARAM halves[])
{
	const char *name = eccp_curve_openssl_name(id);
	const OSSL_PARAM group[] = {
		OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, (char *)name, strlen(name)),
		OSSL_PARAM_END,
	};
	OSSL_PARAM *whole = OSSL_PARAM_merge(group, halves);
	void *key = whole ? stock.keymgmt_new(stock.context) : NULL;
	int selection = OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS | (halves ? OSSL_KEYMGMT_SELECT_KEYPAIR : 0);

	if (key && !stock.keymgmt_import(key, selection, whole)) {
		stock.keymgmt_free(key);
		key = NULL;
	}
	OSSL_PARAM_free(whole);
	return key;
}

static bool read_figures(struct curve *curve, enum eccp_curve id)
{
	void *key = curve_new_stock_key(id, NULL);
	OSSL_PARAM request[FIGURES + 1] = { [FIGURES] = OSSL_PARAM_END };

	for (size_t i = 0; i < FIGURES; i++)
		request[i] = OSSL_PARAM_construct_int(figure_names[i], &curve->figures[i]);

	bool done = key && stock.keymgmt_get_params(key, request);

	for (size_t i = 0; i < FIGURES; i++)
		curve->has_figure[i] = OSSL_PARAM_modified(&request[i]);
	stock.keymgmt_free(key);
	return done;
}

static void destroy(struct curve *curve)
{
	EC_GROUP_free(curve->group);
	OPENSSL_free(curve);
}

static struct curve *create(enum eccp_curve id)
{
	struct curve *curve = OPENSSL_zalloc(sizeof(*curve));

	if (!curve)
		return NULL;
	curve->name = eccp_curve_openssl_name(id);
	curve->group = EC_GROUP_new_by_curve_name_ex(stock.library, NULL, OBJ_sn2nid(curve->name));
	if (curve->group && read_figures(curve, id))
		return curve;
	destroy(curve);
	return NULL;
}

const struct curve *curve_get(enum eccp_curve id)
{
	struct curve *first = curves[id];

	if (first || id == ECCP_CURVE_NONE)
		return first;
	ERR_set_mark();

	struct curve *ours = create(id);

	ERR_pop_to_mark();
	if (!ours || atomic_compare_exchange_strong(&curves[id], &first, ours))
		return ours;
	destroy(ours);
	return first;
}

bool curve_answer(const struct curve *curve, OSSL_PARAM *request)
{
	for (size_t i = 0; i < FIGURES; i++)
		if (strcmp(request->key, figure_names[i]) == 0)
			return request->data_type == OSSL_PARAM_INTEGER && request->data_size >= sizeof(int) &&
			       (!curve->has_figure[i] || OSSL_PARAM_set_int(request, curve->figures[i]));
	return strcmp(request->key, OSSL_PKEY_PARAM_GROUP_NAME) == 0 &&
	       request->data_type == OSSL_PARAM_UTF8_STRING && request->data_size > strlen(curve->name) &&
	       OSSL_PARAM_set_utf8_string(request, curve->name);
}

size_t curve_longest_signature(const struct curve *curve)
{
	return (size_t)curve->figures[MAX_SIZE];
}

const EC_GROUP *curve_group(const struct curve *curve)
{
	return curve->group;
}

bool curve_has_point(const struct curve *curve, const void *encoded, size_t size)
{
	ERR_set_mark();

	EC_POINT *point = EC_POINT_new(curve->group);
	bool is_on_curve = point && EC_POINT_oct2point(curve->group, point, encoded, size, NULL);

	EC_POINT_free(point);
	ERR_pop_to_mark();
	return is_on_curve;
}
