/* SPDX-License-Identifier: BSD-2-Clause */
#include "thin_generation.h"

#include "ecx_key.h"
#include "wrapped.h"

struct generation {
	const struct key_type *type;
	void *stock; /* checks the settings, and makes what the card does not */
	bool wants_pair;
	bool seeded;
	int wrapped;
};

void thin_gen_cleanup(void *genctx)
{
	struct generation *generation = genctx;

	if (generation && generation->stock)
		generation->type->stock->keymgmt_gen_cleanup(generation->stock);
	OPENSSL_free(generation);
}

int thin_gen_set_params(void *genctx, const OSSL_PARAM params[])
{
	struct generation *generation = genctx;

	if (OSSL_PARAM_locate_const(params, SEED_PARAM))
		generation->seeded = true;
	return wrapped_read_setting(params, &generation->wrapped) &&
	       generation->type->stock->keymgmt_gen_set_params(generation->stock, params);
}

const OSSL_PARAM *thin_gen_settable_params(const struct key_type *type,
					   const OSSL_PARAM *_Atomic *kept)
{
	const OSSL_PARAM *theirs = type->stock->keymgmt_gen_settable_params(NULL, stock.context);

	return type->curve && provider_has_wrapped_keys ? wrapped_add_setting(theirs, kept) : theirs;
}

void *thin_gen_init(const struct key_type *type, int selection, const OSSL_PARAM params[])
{
	struct generation *generation = OPENSSL_zalloc(sizeof(*generation));

	if (!generation)
		return NULL;
	generation->type = type;
	generation->stock = type->stock->keymgmt_gen_init(stock.context, selection, NULL);
	generation->wants_pair = selection & OSSL_KEYMGMT_SELECT_KEYPAIR;
	if (generation->stock && (!params || thin_gen_set_params(generation, params)))
		return generation;
	thin_gen_cleanup(generation);
	return NULL;
}

static void *generate_stock_key(const struct generation *generation, OSSL_CALLBACK *progress,
				void *argument)
{
	const struct key_type *type = generation->type;
	struct value private_key;
	struct value public_key;
	enum outcome outcome = generation->wants_pair && !generation->seeded ?
				       offload_generate(type->curve, &private_key, &public_key) :
				       OUTCOME_DECLINED;
	void *key = outcome == OUTCOME_DONE ? ecx_new_stock_key(type, &private_key, &public_key) : NULL;

	eccp_wipe(&private_key, sizeof(private_key));
	if (outcome == OUTCOME_DECLINED)
		return type->stock->keymgmt_gen(generation->stock, progress, argument);
	return key;
}

void *thin_gen(void *genctx, OSSL_CALLBACK *cb, void *cbarg)
{
	const struct generation *generation = genctx;

	if (!provider_is_usable())
		return NULL;
	if (generation->wants_pair && generation->wrapped)
		return thin_key_from_wrapped(wrapped_generate(generation->type->curve, generation->seeded));
	return thin_key_from_stock(generation->type, generate_stock_key(generation, cb, cbarg));
}
