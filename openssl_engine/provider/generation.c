/* SPDX-License-Identifier: BSD-2-Clause */
#include "generation.h"

#include <string.h>

#include <openssl/objects.h>

#include "key.h"
#include "wrapped.h"

/*
 * While the program has only named one of the card's curves, the keys are light. Any other setting
 * starts OpenSSL's two generators. The curve is then known only at the end, so both get everything.
 */
struct generation {
	int selection;
	enum eccp_curve curve;
	bool curve_is_fixed; /* after a template or a first key, OpenSSL ignores a name */
	void *parameters; /* makes an empty key, for the card to fill */
	void *whole; /* makes the pair too; NULL if only parameters are wanted */
	bool seeded;
	int wrapped;
};

static bool wants_pair(const struct generation *generation)
{
	return generation->selection & OSSL_KEYMGMT_SELECT_KEYPAIR;
}

static bool pass_on_template(const struct generation *generation, void *stock_key)
{
	return stock_key && stock.keymgmt_gen_set_template(generation->parameters, stock_key) &&
	       (!generation->whole || stock.keymgmt_gen_set_template(generation->whole, stock_key));
}

static bool pass_on_params(const struct generation *generation, const OSSL_PARAM params[])
{
	return stock.keymgmt_gen_set_params(generation->parameters, params) &&
	       (!generation->whole || stock.keymgmt_gen_set_params(generation->whole, params));
}

static bool pass_on_curve(const struct generation *generation)
{
	if (generation->curve_is_fixed) {
		void *model = curve_new_stock_key(generation->curve, NULL);
		bool done = pass_on_template(generation, model);

		stock.keymgmt_free(model);
		return done;
	}

	char *name = (char *)eccp_curve_openssl_name(generation->curve);
	const OSSL_PARAM group[] = {
		OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, name, strlen(name)),
		OSSL_PARAM_END,
	};

	return pass_on_params(generation, group);
}

static void stop_generators(struct generation *generation)
{
	stock.keymgmt_gen_cleanup(generation->parameters);
	stock.keymgmt_gen_cleanup(generation->whole);
	generation->parameters = generation->whole = NULL;
}

static bool start_generators(struct generation *generation)
{
	if (generation->parameters)
		return true;
	generation->parameters =
		stock.keymgmt_gen_init(stock.context, OSSL_KEYMGMT_SELECT_ALL_PARAMETERS, NULL);
	if (wants_pair(generation))
		generation->whole = stock.keymgmt_gen_init(stock.context, generation->selection, NULL);
	if (generation->parameters && (generation->whole || !wants_pair(generation)) &&
	    (!generation->curve || pass_on_curve(generation)))
		return true;
	stop_generators(generation);
	return false;
}

void keymgmt_gen_cleanup(void *genctx)
{
	if (genctx)
		stop_generators(genctx);
	OPENSSL_free(genctx);
}

void *keymgmt_gen_init(void *provctx, int selection, const OSSL_PARAM params[])
{
	struct generation *generation = OPENSSL_zalloc(sizeof(*generation));

	if (!generation)
		return NULL;
	generation->selection = selection;
	if (keymgmt_gen_set_params(generation, params))
		return generation;
	keymgmt_gen_cleanup(generation);
	return NULL;
}

int keymgmt_gen_set_template(void *genctx, void *templ)
{
	struct generation *generation = genctx;
	const struct key *model = templ;

	if (generation->parameters || !key_is_light(model))
		return start_generators(generation) && pass_on_template(generation, key_stock(model));
	generation->curve = model->curve;
	generation->curve_is_fixed = true;
	return 1;
}

/* ECCP_CURVE_NONE unless the one setting is the name of a curve of the card's. */
static enum eccp_curve curve_named_alone(const OSSL_PARAM params[])
{
	if (params[1].key || strcmp(params->key, OSSL_PKEY_PARAM_GROUP_NAME) != 0 ||
	    params->data_type != OSSL_PARAM_UTF8_STRING || !params->data)
		return ECCP_CURVE_NONE;

	enum eccp_curve curve = offload_find_curve(params->data);

	if (!curve)
		curve = offload_find_curve(OBJ_nid2sn(EC_curve_nist2nid(params->data)));
	return curve_get(curve) ? curve : ECCP_CURVE_NONE;
}

int keymgmt_gen_set_params(void *genctx, const OSSL_PARAM params[])
{
	struct generation *generation = genctx;

	if (!params || !params->key)
		return 1;

	enum eccp_curve curve = generation->parameters ? ECCP_CURVE_NONE : curve_named_alone(params);

	if (curve && !generation->curve_is_fixed) {
		generation->curve = curve;
		return 1;
	}
	if (!wrapped_read_setting(params, &generation->wrapped))
		return 0;
	if (OSSL_PARAM_locate_const(params, SEED_PARAM))
		generation->seeded = true;
	return start_generators(generation) && pass_on_params(generation, params);
}

const OSSL_PARAM *keymgmt_gen_settable_params(void *genctx, void *provctx)
{
	static const OSSL_PARAM *_Atomic list;

	return wrapped_add_setting(stock.keymgmt_gen_settable_params(NULL, stock.context), &list);
}

static struct key *generate_with(void *generator, OSSL_CALLBACK *progress, void *argument)
{
	struct key *key = key_from_stock(stock.keymgmt_gen(generator, progress, argument));

	if (key)
		key_refresh(key, NULL);
	return key;
}

static struct key *generate_parameters(struct generation *generation, OSSL_CALLBACK *progress,
				       void *argument)
{
	if (generation->curve && !generation->parameters) {
		generation->curve_is_fixed = true;
		return key_new_light(generation->curve);
	}
	return start_generators(generation) ? generate_with(generation->parameters, progress, argument) :
					      NULL;
}

/* Frees the parameters. */
static struct key *generate_wrapped(const struct generation *generation, struct key *parameters)
{
	enum eccp_curve curve = parameters->curve;

	key_free(parameters);
	return key_from_wrapped(wrapped_generate(curve, generation->seeded));
}

void *keymgmt_gen(void *genctx, OSSL_CALLBACK *cb, void *cbarg)
{
	struct generation *generation = genctx;

	if (!provider_is_usable())
		return NULL;

	struct key *key = generate_parameters(generation, cb, cbarg);

	if (!key || !wants_pair(generation))
		return key;
	if (generation->wrapped)
		return generate_wrapped(generation, key);

	struct value private_key;
	struct value public_key;
	enum outcome outcome = generation->seeded ? OUTCOME_DECLINED :
						    offload_generate(key->curve, &private_key, &public_key);

	if (outcome == OUTCOME_DONE && key_adopt_pair(key, &private_key, &public_key))
		return key;
	key_free(key);
	if (outcome != OUTCOME_DECLINED || !start_generators(generation))
		return NULL;
	return generate_with(generation->whole, cb, cbarg);
}
