/* SPDX-License-Identifier: BSD-2-Clause */
/* Whether the cards have the wrapping key that they should, and whether a wrapped key works. */
#include <stdlib.h>

#include "cards.h"
#include "doctor.h"
#include "failure.h"
#include "keys/input.h"
#include "keys/key_search.h"
#include "keys/wrapped_key.h"
#include "status/isolate.h"
#include "status/key_unit.h"
#include "status/survey.h"
#include "text.h"
#include "wrapping_key/boot_file.h"

/* A simulated card can take minutes. libeccp gives up much sooner on one that makes no progress. */
#define RSA_CHECK_SECONDS (10 * CHECK_SECONDS)

static void check_source(struct findings *findings, const struct reading *card)
{
	const char *failure = key_status_source_failure(&card->key_status);

	if (!failure)
		return;
	find(findings, VERDICT_NOTE,
	     "The entropy source of %s is %s, so only the kernel's generator seeds the card's.",
	     card->path, failure);
	advise(findings, "Keys and signatures stay safe. If it fails again after a power cycle, "
			 "replace the card.");
}

/* `first` is the first card that has a wrapping key, if any has. */
static void check_empty_card(struct findings *findings, const struct reading *card,
			     const struct reading *first, const struct boot_file *boot)
{
	if (boot->exists) {
		find(findings, VERDICT_BROKEN, "%s has no wrapping key, though %s is there to load.",
		     card->path, boot->path);
		advise(findings, "Run `sudo systemctl start " BOOT_SERVICE "`. For why it did not load "
				 "at boot, read `journalctl --unit " BOOT_SERVICE "`.");
	} else if (first) {
		find(findings, VERDICT_BROKEN, "%s has no wrapping key, though %s has %s.", card->path,
		     first->path, id_text(first->key_status.current_id));
		advise(findings, "Run `sudo eccp wrapping-key load FILE`.");
	} else {
		find(findings, VERDICT_ABSENT, "%s has no wrapping key. Only wrapped keys need one.",
		     card->path);
	}
}

static void check_loaded_card(struct findings *findings, const struct reading *card,
			      const struct reading *first, const struct boot_file *boot)
{
	struct key_ids ids = key_status_ids(&card->key_status);
	struct key_ids first_ids = key_status_ids(&first->key_status);

	if (!ids_equal(&ids, &first_ids)) {
		find(findings, VERDICT_BROKEN, "%s has the wrapping key %s, but %s has %s.", card->path,
		     ids_text(&ids), first->path, ids_text(&first_ids));
		advise(findings, "Run `sudo eccp wrapping-key load FILE` for all cards.");
	} else if (boot->has_ids && !ids_include(&boot->ids, ids.current)) {
		find(findings, VERDICT_BROKEN,
		     "%s has the wrapping key %s, but at boot it would get %s.", card->path,
		     ids_text(&ids), ids_text(&boot->ids));
		advise(findings, "Back up %s, and put the file of the card's key in its place.",
		       boot->path);
	} else {
		find(findings, VERDICT_OK, "%s has the wrapping key %s%s.", card->path, ids_text(&ids),
		     boot->exists ? "" : ", until it loses power: none is loaded at boot");
	}
}

static void check_key_unit(struct findings *findings, const struct reading *card,
			   const struct reading *first, const struct boot_file *boot)
{
	if (*card->error) {
		find(findings, VERDICT_UNKNOWN, "%s does not answer.", card->path);
	} else if (!card_has_key_unit(&card->description)) {
		find(findings, boot->exists ? VERDICT_BROKEN : VERDICT_ABSENT, "%s has no key unit.",
		     card->path);
		advise(findings, "For wrapped keys, load the bitstream of this release.");
	} else if (!card->has_key_status) {
		find(findings, VERDICT_UNKNOWN, "%s did not give its key status within %d seconds.",
		     card->path, KEY_STATUS_SECONDS);
	} else {
		(key_status_loaded(&card->key_status) ? check_loaded_card : check_empty_card)(
			findings, card, first, boot);
		check_source(findings, card);
	}
}

void check_keys(struct findings *findings)
{
	struct survey survey = survey_read_cards(true);
	struct boot_file boot = boot_file_read();
	const struct reading *first = NULL;

	if (boot.trouble) {
		find(findings, VERDICT_BROKEN, "%s cannot be loaded at boot: %s.", boot.path,
		     boot.trouble);
		advise(findings, "Put the wrapping key's file there, or remove it.");
	}
	if (!survey.count)
		find(findings, VERDICT_UNKNOWN, "There is no card to ask.");
	for (size_t i = 0; i < survey.count && !first; i++)
		if (survey.readings[i].has_key_status &&
		    key_status_loaded(&survey.readings[i].key_status))
			first = &survey.readings[i];
	for (size_t i = 0; i < survey.count; i++)
		check_key_unit(findings, &survey.readings[i], first, &boot);
	free(survey.readings);
}

struct job {
	const char *card;
	const char *file;
	struct key key;
	struct findings findings;
};

static void try_key(void *state)
{
	struct job *job = state;

	must_succeed(eccp_set_devices(job->card));

	int status = wrapped_key_try(&job->key);

	if (status == ECCP_OK)
		find(&job->findings, VERDICT_OK, "%s works on %s.", job->file, job->card);
	else
		find(&job->findings, VERDICT_BROKEN, "%s does not work on %s: %s.", job->file,
		     job->card, wrapped_key_trouble(job->key.wrapped, status));
}

static void try_on_each_card(struct job *job)
{
	struct survey survey = survey_find_cards();
	unsigned int seconds = job->key.rsa ? RSA_CHECK_SECONDS : CHECK_SECONDS;

	if (!survey.count) {
		find(&job->findings, VERDICT_BROKEN, "%s works only on a card, and there is none.",
		     job->file);
		advise(&job->findings, "Run `eccp doctor`.");
	}
	for (size_t i = 0; i < survey.count; i++) {
		job->card = survey.readings[i].path;
		if (!isolate(try_key, job, sizeof(*job), seconds))
			find(&job->findings, VERDICT_BROKEN, "%s gave no answer in %u seconds.",
			     job->card, seconds);
	}
	free(survey.readings);
}

void check_wrapped_key(struct findings *findings, const char *path)
{
	struct contents file = read_whole(path);
	struct key_search search = { .private = true };
	struct job job = { .file = file.name, .findings = *findings };

	EVP_PKEY_free(key_search_run(&search, file.bytes, file.size));
	if (search.wrapped) {
		job.key = key_from_wrapped(search.wrapped);
		try_on_each_card(&job);
	} else if (search.wrapped_status != ECCP_OK) {
		find(&job.findings, VERDICT_BROKEN, "%s: %s.", file.name,
		     wrapped_key_trouble(NULL, search.wrapped_status));
	} else {
		find(&job.findings, VERDICT_ABSENT, "%s holds no wrapped key.", file.name);
	}
	*findings = job.findings;
}
