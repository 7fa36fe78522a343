/* SPDX-License-Identifier: BSD-2-Clause */
/* eccp list: what each card says of itself. */
#include <limits.h>

#include "eccp_records.h"
#include "facts.h"
#include "key.h"
#include "names.h"
#include "text.h"

#define ENGINE_LIMIT (CHAR_BIT * sizeof(((struct eccp_card_description *)NULL)->engines))
#define ENGINE_NAME(symbol, name) [ECCP_ENGINE_##symbol] = (name),

/* An engine of a newer card is shown by its number. */
static void put_engines(json_object *facts, uint64_t mask)
{
	static const char *const names[ENGINE_LIMIT] = { ECCP_FOR_EACH_ENGINE(ENGINE_NAME) };
	json_object *engines = json_put(facts, "engines", json_object_new_array());

	for (size_t i = 0; i < ENGINE_LIMIT; i++) {
		if (!(mask >> i & 1))
			continue;
		json_append(engines,
			    json_object_new_string(names[i] ? names[i] : lasting_text("%zu", i)));
	}
}

static bool gather_description(const struct card *card, json_object *facts)
{
	const struct eccp_card_description *description = &card->description;

	json_put(facts, "simulated", json_object_new_boolean(card_is_simulated(card)));
	json_put_text_or_null(facts, "build", description->build ? build_text(description->build) : NULL);
	json_put(facts, "fallback_image",
		 json_object_new_boolean((description->flags & ECCP_CARD_FALLBACK_IMAGE) != 0));
	json_put_count(facts, "contract_version", description->contract_version);
	put_engines(facts, description->engines);
	json_put_count(facts, "cores", description->cores);
	json_put_count(facts, "contexts", description->contexts);
	json_put_count(facts, "queues", description->queues);
	json_put_count(facts, "clock_hz", description->clock_hz);

	json_object *curves = json_put(facts, "curves", json_object_new_array());
	json_object *rsa = json_put(facts, "rsa", json_object_new_array());
	json_object *ops = json_put(facts, "operations", json_object_new_array());

	FOR_EACH_CURVE(curve)
		if (card_has_curve(card, curve))
			json_append(family_of(curve) == FAMILY_RSA ? rsa : curves,
				    json_object_new_string(eccp_curve_name(curve)));
	FOR_EACH_OP(op)
		if (card_has_op(card, op))
			json_append(ops, json_object_new_string(op_name(op)));
	return true;
}

int run_list(const struct arguments *arguments)
{
	return report_cards(arguments, gather_description);
}
