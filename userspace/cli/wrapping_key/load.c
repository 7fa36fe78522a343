/* SPDX-License-Identifier: BSD-2-Clause */
/* eccp wrapping-key load, offer and erase: what only an administrator may ask of a card. */
#include <stdlib.h>

#include "cards.h"
#include "failure.h"
#include "files.h"
#include "keys/passphrase.h"
#include "text.h"

struct target {
	struct card card;
	struct eccp_key_status before;
	struct offer_file offer;
	bool ready;
};

static bool find_target(size_t number, struct target *target)
{
	return card_find(number, &target->card) && card_key_status(&target->card, &target->before);
}

static bool accepted(const struct target *target, int status)
{
	char text[1024];

	if (status == ECCP_ERR_FORBIDDEN)
		fail("permission denied: only an administrator may load or erase wrapping keys; run "
		     "this as root");
	if (status == ECCP_ERR_BAD_SEAL)
		complain("card %zu: the key is not sealed to this card's latest offer, and the card "
			 "is unchanged; an offer lasts until the next offer, load or power cycle",
			 target->card.number);
	else if (status != ECCP_OK)
		complain("card %zu: %s", target->card.number, eccp_explain(status, text, sizeof(text)));
	return status == ECCP_OK;
}

/* The status comes after the offer, so that it covers the noise that went into it. */
static bool take_offer(struct target *target)
{
	return accepted(target, eccp_card_offer(target->card.number, target->offer.offer)) &&
	       card_key_status(&target->card, &target->before);
}

/* Without the card's own entropy, an offer's secret follows from what this host has sent it. */
static const char *weakness_of_offer(const struct target *target)
{
	const char *failure = key_status_source_failure(&target->before);

	if (!failure)
		return NULL;
	return lasting_text("card %zu: its entropy source is %s, so whoever has watched this machine "
			    "since the card's power-on can open what is sealed to it",
			    target->card.number, failure);
}

static bool holds(const struct eccp_key_status *status, const struct key_ids *ids)
{
	struct key_ids loaded = key_status_ids(status);

	return key_status_loaded(status) && ids_equal(&loaded, ids);
}

/* Dropping the previous key is how a rotation ends. Dropping the current one stops every key. */
static void refuse_to_displace(const struct arguments *arguments, const struct target *target,
			       const struct key_ids *ids)
{
	if (key_status_loaded(&target->before) && !ids_include(ids, target->before.current_id) &&
	    !arguments->option[OPTION_REPLACE])
		fail("card %zu has the wrapping key %s, and %s holds only %s, so the keys under the "
		     "first would stop working; rotate with `eccp wrapping-key new --succeeds`, or "
		     "add --replace",
		     target->card.number, id_text(target->before.current_id), arguments->operands[0],
		     ids_text(ids));
}

static void tell_what_went(const struct target *target, const struct key_ids *now)
{
	struct key_ids before = key_status_ids(&target->before);
	const uint8_t *const held[] = { before.current, before.previous };
	size_t count = !key_status_loaded(&target->before) ? 0 : ids_have_previous(&before) ? 2 : 1;

	for (size_t i = 0; i < count; i++)
		if (!ids_include(now, held[i]))
			say("card %zu: dropped the wrapping key %s; keys still under it no longer work",
			    target->card.number, id_text(held[i]));
}

static bool load(const struct target *target, const struct sealed_file *file)
{
	size_t number = target->card.number;
	struct eccp_key_status after;

	if (holds(&target->before, &file->ids)) {
		say("card %zu: already has the wrapping key %s", number, ids_text(&file->ids));
		return true;
	}
	if (!accepted(target, eccp_card_load_wrapping_key(number, file->sealed)) ||
	    !card_key_status(&target->card, &after))
		return false;
	if (!holds(&after, &file->ids)) {
		complain("card %zu: does not have the wrapping key %s after the load; see "
			 "`eccp wrapping-key status`",
			 number, ids_text(&file->ids));
		return false;
	}
	say("card %zu: loaded the wrapping key %s", number, ids_text(&file->ids));
	tell_what_went(target, &file->ids);
	return true;
}

static struct target only_target(const struct arguments *arguments)
{
	struct card_range chosen = cards_chosen(arguments);
	struct target target;

	if (chosen.end - chosen.first > 1)
		fail("an offer belongs to one card, and there are %zu; name it with --card",
		     chosen.end - chosen.first);
	if (!find_target(chosen.first, &target))
		leave();
	return target;
}

static bool load_sealed(const struct arguments *arguments, const struct contents *contents)
{
	struct sealed_file file;

	armor_read(&sealed_armor, contents, &file);

	struct target target = only_target(arguments);

	refuse_to_displace(arguments, &target, &file.ids);
	return load(&target, &file);
}

/* Every refusal comes before any card changes. A card that is down keeps no other from loading. */
static bool load_encrypted(const struct arguments *arguments, const struct contents *contents)
{
	const char *passphrase = passphrase_from_options(arguments);
	const struct wrapping_keys *keys = NULL;
	struct wrapping_key_file file;
	bool all_loaded = true;

	armor_read(&wrapping_key_armor, contents, &file);

	struct card_range chosen = cards_chosen(arguments);
	struct target *targets = allocate_secret(chosen.end * sizeof(*targets));

	for (size_t number = chosen.first; number < chosen.end; number++) {
		struct target *target = &targets[number];

		target->ready = find_target(number, target) && take_offer(target);
		if (target->ready)
			refuse_to_displace(arguments, target, &file.header.ids);
		all_loaded &= target->ready;
	}
	for (size_t number = chosen.first; number < chosen.end; number++) {
		if (!targets[number].ready)
			continue;
		if (weakness_of_offer(&targets[number]))
			complain("warning: %s", weakness_of_offer(&targets[number]));
		if (!keys)
			keys = wrapping_keys_decrypt(contents, &passphrase);

		struct sealed_file sealed = wrapping_keys_seal(keys, &targets[number].offer);

		all_loaded &= load(&targets[number], &sealed);
	}
	return all_loaded;
}

int run_wrapping_key_load(const struct arguments *arguments)
{
	struct contents contents = read_whole(arguments->operands[0]);
	bool loaded = armor_is_in(&sealed_armor, &contents) ? load_sealed(arguments, &contents) :
							      load_encrypted(arguments, &contents);

	return loaded ? EXIT_SUCCESS : EXIT_ERROR;
}

int run_wrapping_key_offer(const struct arguments *arguments)
{
	struct output *output = output_plan(arguments->option[OPTION_OUT], OUTPUT_PUBLIC);
	struct target target = only_target(arguments);

	if (!take_offer(&target))
		return EXIT_ERROR;
	if (weakness_of_offer(&target))
		fail("%s; use another card", weakness_of_offer(&target));
	armor_write(&offer_armor, output, &target.offer);
	if (!output_is_standard(output))
		say("card %zu: made the offer %s", target.card.number,
		    as_hex(target.offer.offer, sizeof(target.offer.offer)));
	return EXIT_SUCCESS;
}

static bool erase(size_t number)
{
	struct eccp_key_status after;
	struct target target;

	if (!find_target(number, &target) ||
	    !accepted(&target, eccp_card_erase_wrapping_key(number)) ||
	    !card_key_status(&target.card, &after))
		return false;

	struct key_ids ids = key_status_ids(&target.before);

	if (key_status_loaded(&after))
		complain("card %zu: still has a wrapping key; see `eccp wrapping-key status`", number);
	else if (key_status_loaded(&target.before))
		say("card %zu: erased the wrapping key %s", number, ids_text(&ids));
	else
		say("card %zu: had no wrapping key", number);
	return !key_status_loaded(&after);
}

int run_wrapping_key_erase(const struct arguments *arguments)
{
	struct card_range chosen = cards_chosen(arguments);
	bool all_erased = true;

	for (size_t number = chosen.first; number < chosen.end; number++)
		all_erased &= erase(number);
	return all_erased ? EXIT_SUCCESS : EXIT_ERROR;
}
