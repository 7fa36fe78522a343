/* SPDX-License-Identifier: BSD-2-Clause */
/* eccp wrapping-key new, retire, passphrase and seal: they write files, and need no card. */
#include <stdlib.h>
#include <string.h>

#include <openssl/rand.h>

#include "failure.h"
#include "files.h"
#include "keys/passphrase.h"
#include "text.h"

/* The passphrase is the first of: the --new-passphrase options, `fallback`, the terminal. */
static void write_keys(const struct arguments *arguments, struct output *output,
		       const struct wrapping_keys *keys, const char *fallback)
{
	const char *passphrase = new_passphrase_from_options(arguments);
	struct wrapping_key_file file;

	if (!passphrase)
		passphrase = fallback ? fallback : new_passphrase_from_terminal();
	if (!passphrase)
		fail("a wrapping key's file needs a passphrase, and there is no terminal to ask on; "
		     "use --%spassphrase-file or --%spassphrase-env",
		     arguments->operand_count ? "new-" : "", arguments->operand_count ? "new-" : "");
	if (!*passphrase)
		fail("the passphrase is empty");
	wrapping_keys_encrypt(keys, passphrase, &file);
	armor_write(&wrapping_key_armor, output, &file);
	if (!output_is_standard(output))
		say("%s holds the wrapping key %s. Back up the file and its passphrase.",
		    arguments->option[OPTION_OUT], ids_text(&file.header.ids));
}

/* For a command that makes a new file from the one at `path`. */
struct copy {
	struct wrapping_keys *keys;
	const char *passphrase;
	struct output *output;
};

static struct copy begin_copy(const struct arguments *arguments, const char *path)
{
	struct contents old = read_whole(path);
	struct copy copy = { .passphrase = passphrase_from_options(arguments) };

	copy.output = output_plan(arguments->option[OPTION_OUT], OUTPUT_PRIVATE_KEY);
	copy.keys = wrapping_keys_decrypt(&old, &copy.passphrase);
	return copy;
}

static int make_successor(const struct arguments *arguments, const char *path)
{
	struct copy copy = begin_copy(arguments, path);
	struct key_ids ids = wrapping_keys_ids(copy.keys);

	if (ids_have_previous(&ids))
		fail("%s: still holds the previous key %s, which a successor would drop; move its "
		     "keys with `eccp rewrap`, then run `eccp wrapping-key retire`",
		     path, id_text(ids.previous));
	must(RAND_priv_bytes(copy.keys->current, sizeof(copy.keys->current)) > 0);
	write_keys(arguments, copy.output, copy.keys, copy.passphrase);
	return EXIT_SUCCESS;
}

int run_wrapping_key_new(const struct arguments *arguments)
{
	if (arguments->option[OPTION_SUCCEEDS])
		return make_successor(arguments, arguments->option[OPTION_SUCCEEDS]);

	const char *passphrase = passphrase_from_options(arguments);
	struct output *output = output_plan(arguments->option[OPTION_OUT], OUTPUT_PRIVATE_KEY);
	struct wrapping_keys *keys = wrapping_keys_allocate();

	if (passphrase && (arguments->option[OPTION_NEW_PASSPHRASE_FILE] ||
			   arguments->option[OPTION_NEW_PASSPHRASE_ENV]))
		fail("a second passphrase goes only with --succeeds");
	must(RAND_priv_bytes(keys->current, sizeof(keys->current)) > 0);
	memcpy(keys->previous, keys->current, sizeof(keys->previous));
	write_keys(arguments, output, keys, passphrase);
	return EXIT_SUCCESS;
}

int run_wrapping_key_retire(const struct arguments *arguments)
{
	struct copy copy = begin_copy(arguments, arguments->operands[0]);

	memcpy(copy.keys->previous, copy.keys->current, sizeof(copy.keys->previous));
	write_keys(arguments, copy.output, copy.keys, copy.passphrase);
	return EXIT_SUCCESS;
}

int run_wrapping_key_passphrase(const struct arguments *arguments)
{
	struct copy copy = begin_copy(arguments, arguments->operands[0]);

	write_keys(arguments, copy.output, copy.keys, NULL);
	return EXIT_SUCCESS;
}

int run_wrapping_key_seal(const struct arguments *arguments)
{
	struct contents key_file = read_whole(arguments->operands[0]);
	struct contents offer_file = read_whole(arguments->option[OPTION_OFFER]);
	const char *passphrase = passphrase_from_options(arguments);
	struct output *output = output_plan(arguments->option[OPTION_OUT], OUTPUT_SECRET);
	struct offer_file offer;

	armor_read(&offer_armor, &offer_file, &offer);

	struct sealed_file sealed =
		wrapping_keys_seal(wrapping_keys_decrypt(&key_file, &passphrase), &offer);

	armor_write(&sealed_armor, output, &sealed);
	if (!output_is_standard(output))
		say("Sealed the wrapping key %s to the offer %s.", ids_text(&sealed.ids),
		    as_hex(offer.offer, sizeof(offer.offer)));
	return EXIT_SUCCESS;
}
