/* SPDX-License-Identifier: BSD-2-Clause */
/* eccp list: what each card says of itself. */
#include "facts.h"
#include "names.h"

static bool gather_description(const struct card *card, json_object *facts)
{
	const struct eccp_card_description *description = &card->description;

	json_put(facts, "simulated", json_object_new_boolean(card_is_simulated(card)));
	json_put_count(facts, "contract_version", description->contract_version);
	json_put_count(facts, "cores", description->cores);
	json_put_count(facts, "contexts", description->contexts);
	json_put_count(facts, "queues", description->queues);
	json_put_count(facts, "clock_hz", description->clock_hz);

	json_object *curves = json_put(facts, "curves", json_object_new_array());
	json_object *ops = json_put(facts, "operations", json_object_new_array());
	enum eccp_curve curve;

	for (size_t i = 0; (curve = eccp_curve_at(i)); i++)
		if (card_has_curve(card, curve))
			json_append(curves, json_object_new_string(eccp_curve_name(curve)));
	for (size_t i = 0; i < OP_COUNT; i++)
		if (card_has_op(card, all_ops[i]))
			json_append(ops, json_object_new_string(op_name(all_ops[i])));
	return true;
}

int run_list(const struct arguments *arguments)
{
	return report_cards(arguments, gather_description);
}
