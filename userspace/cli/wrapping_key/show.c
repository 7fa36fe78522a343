/* SPDX-License-Identifier: BSD-2-Clause */
/* eccp wrapping-key status and show: the ids of the wrapping keys in cards and in files. */
#include <stdlib.h>

#include "failure.h"
#include "files.h"
#include "keys/key_search.h"
#include "keys/wrapped_key.h"
#include "status/facts.h"
#include "status/key_unit.h"

static bool gather_status(const struct card *card, json_object *facts)
{
	struct eccp_key_status status;

	if (!card_key_status(card, &status))
		return false;
	json_put(facts, "loaded", json_object_new_boolean(key_status_loaded(&status)));
	json_put_key_status(facts, &status);
	warn_of_disagreement(card->number, &status);
	return true;
}

int run_wrapping_key_status(const struct arguments *arguments)
{
	return report_cards(arguments, gather_status);
}

/* These add a file's facts, or return what is wrong with it. */
static const char *gather_wrapped_key(const struct contents *file, json_object *facts)
{
	struct key_search search = { .private = true };

	EVP_PKEY_free(key_search_run(&search, file->bytes, file->size));
	if (search.wrapped_status != ECCP_OK)
		return wrapped_key_trouble(NULL, search.wrapped_status);
	if (!search.wrapped)
		return "holds no wrapping key, sealed key or wrapped key";

	struct key_ids ids = wrapped_key_ids(search.wrapped);
	unsigned int permitted = eccp_key_wrapped_uses(search.wrapped);

	json_put_text(facts, "holds", "wrapped key");
	json_put_text(facts, "wrapping_key", id_text(ids.current));
	json_put_text(facts, "curve", eccp_curve_name(eccp_key_curve(search.wrapped)));

	json_object *uses = json_put(facts, "uses", json_object_new_array());

	if (permitted & ECCP_USE_SIGN)
		json_append(uses, json_object_new_string("sign"));
	if (family_of(eccp_key_curve(search.wrapped)) == FAMILY_RSA)
		json_append(uses, json_object_new_string("decrypt"));
	if (permitted & ECCP_USE_DERIVE)
		json_append(uses, json_object_new_string("derive"));
	return NULL;
}

static const char *gather_file(const struct contents *file, json_object *facts)
{
	bool is_sealed = armor_is_in(&sealed_armor, file);
	const struct armor *armor = is_sealed ? &sealed_armor : &wrapping_key_armor;
	union {
		struct sealed_file sealed;
		struct wrapping_key_file encrypted;
	} body;

	if (!armor_is_in(armor, file))
		return gather_wrapped_key(file, facts);

	const char *trouble = armor_try_read(armor, file, &body);

	if (trouble)
		return trouble;
	json_put_text(facts, "holds", armor->noun);
	json_put_ids(facts, is_sealed ? &body.sealed.ids : &body.encrypted.header.ids);
	return NULL;
}

static bool add_file(json_object *files, const char *path)
{
	json_object *facts = must_have(json_object_new_object());
	struct input input;
	const char *trouble = input_try_open(path, &input);

	json_put_text(facts, "file", path);
	if (!trouble) {
		struct contents contents = input_contents(&input);

		trouble = gather_file(&contents, facts);
	}
	if (trouble) {
		complain("%s: %s", input.name, trouble);
		json_object_put(facts);
	} else {
		json_append(files, facts);
	}
	return !trouble;
}

int run_wrapping_key_show(const struct arguments *arguments)
{
	json_object *files = must_have(json_object_new_array());
	bool all_read = true;

	for (size_t i = 0; i < arguments->operand_count; i++)
		all_read &= add_file(files, arguments->operands[i]);
	print_report(arguments, files);
	return all_read ? EXIT_SUCCESS : EXIT_ERROR;
}
