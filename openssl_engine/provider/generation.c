/* SPDX-License-Identifier: BSD-2-Clause */
#include "generation.h"

#include "key.h"

/* The curve is known only at the end, so both of OpenSSL's generators get every setting. */
struct generation {
	void *parameters; /* makes an empty key, for the card to fill */
	void *whole; /* makes the pair too; NULL if only parameters are wanted */
	bool seeded;
};

void keymgmt_gen_cleanup(void *genctx)
{
	struct generation *generation = genctx;

	if (!generation)
		return;
	stock.keymgmt_gen_cleanup(generation->parameters);
	stock.keymgmt_gen_cleanup(generation->whole);
	OPENSSL_free(generation);
}

void *keymgmt_gen_init(void *provctx, int selection, const OSSL_PARAM params[])
{
	struct generation *generation = OPENSSL_zalloc(sizeof(*generation));
	bool wants_pair = selection & OSSL_KEYMGMT_SELECT_KEYPAIR;

	if (!generation)
		return NULL;
	generation->parameters =
		stock.keymgmt_gen_init(stock.context, OSSL_KEYMGMT_SELECT_ALL_PARAMETERS, NULL);
	if (wants_pair)
		generation->whole = stock.keymgmt_gen_init(stock.context, selection, NULL);
	if (generation->parameters && (generation->whole || !wants_pair) &&
	    keymgmt_gen_set_params(generation, params))
		return generation;
	keymgmt_gen_cleanup(generation);
	return NULL;
}

int keymgmt_gen_set_template(void *genctx, void *templ)
{
	const struct generation *generation = genctx;
	const struct key *model = templ;

	return model && stock.keymgmt_gen_set_template(generation->parameters, model->stock) &&
	       (!generation->whole ||
		stock.keymgmt_gen_set_template(generation->whole, model->stock));
}

int keymgmt_gen_set_params(void *genctx, const OSSL_PARAM params[])
{
	struct generation *generation = genctx;

	if (OSSL_PARAM_locate_const(params, SEED_PARAM))
		generation->seeded = true;
	return stock.keymgmt_gen_set_params(generation->parameters, params) &&
	       (!generation->whole || stock.keymgmt_gen_set_params(generation->whole, params));
}

const OSSL_PARAM *keymgmt_gen_settable_params(void *genctx, void *provctx)
{
	const struct generation *generation = genctx;

	return stock.keymgmt_gen_settable_params(generation ? generation->parameters : NULL,
						 stock.context);
}

static struct key *generate_with(void *generator, OSSL_CALLBACK *progress, void *argument)
{
	struct key *key = key_wrap(stock.keymgmt_gen(generator, progress, argument));

	if (key)
		key_refresh(key, NULL);
	return key;
}

void *keymgmt_gen(void *genctx, OSSL_CALLBACK *cb, void *cbarg)
{
	const struct generation *generation = genctx;

	if (!provider_is_usable())
		return NULL;

	struct key *key = generate_with(generation->parameters, cb, cbarg);

	if (!key || !generation->whole)
		return key;

	struct value private_key;
	struct value public_key;
	enum outcome outcome = generation->seeded ? OUTCOME_DECLINED :
						    offload_generate(key->curve, &private_key, &public_key);

	if (outcome == OUTCOME_DONE && key_adopt_pair(key, &private_key, &public_key))
		return key;
	key_free(key);
	return outcome == OUTCOME_DECLINED ? generate_with(generation->whole, cb, cbarg) : NULL;
}
