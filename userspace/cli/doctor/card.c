/* SPDX-License-Identifier: BSD-2-Clause */
/* Whether each card makes signatures that OpenSSL accepts, and which work it gets. */
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "board.h"
#include "cards.h"
#include "doctor.h"
#include "failure.h"
#include "installed.h"
#include "names.h"
#include "status/isolate.h"
#include "status/survey.h"
#include "test_case.h"
#include "text.h"

struct job {
	const char *path;
	struct findings findings;
};

static void advise_on_silence(struct findings *findings, const char *path)
{
	if (is_node(path))
		advise(findings, "Fix the driver and the permissions first.");
	else if (eaccess(path, W_OK) != 0 && errno == EACCES)
		advise(findings, "Fix the permissions first.");
	else
		advise(findings,
		       "Correct ECCP_DEVICE, or start a simulator: `eccp-sim --socket %s`.",
		       quoted(path));
}

static void find_failure(struct job *job, const char *attempt, int status)
{
	if (eccp_card_trouble(0)) {
		find(&job->findings, VERDICT_BROKEN, "%s does not answer: %s.", job->path,
		     eccp_card_trouble(0));
		advise_on_silence(&job->findings, job->path);
		return;
	}
	find(&job->findings, VERDICT_BROKEN, "%s failed to %s: %s.", job->path, attempt,
	     status == ECCP_OK ? "its signature is wrong" : eccp_strerror(status));
	advise(&job->findings,
	       "Run `eccp selftest`. If that fails too, take the card out of service, and "
	       "check its bitstream, power and cooling.");
}

/* Returns the names of the curves that it tried. NULL, with a finding, if it failed. */
static const char *try_signatures(struct job *job, const struct card *card)
{
	const char *tried = "";

	for (const enum eccp_curve *curve = sample_curves; curve < sample_curves + SAMPLE_CURVES;
	     curve++) {
		struct test_case test;

		if (!card_can(card, *curve, ECCP_OP_SIGN) || card_is_slow_at(card, *curve))
			continue;
		test_case_draw(&test, *curve, ECCP_OP_SIGN, false);
		test_case_run(&test);
		if (!test_case_passed(&test)) {
			find_failure(job, lasting_text("sign on %s", eccp_curve_name(*curve)),
				     test.status);
			return NULL;
		}
		tried = list_with(tried, eccp_curve_name(*curve));
	}
	if (!*tried)
		find_failure(job, "sign", ECCP_ERR_UNSUPPORTED);
	return *tried ? tried : NULL;
}

static void find_working(struct job *job, const struct card *card, const char *tried)
{
	const char *missing = "";

	FOR_EACH_CURVE(curve)
		if (!card_has_curve(card, curve))
			missing = list_with(missing, eccp_curve_name(curve));
	find(&job->findings, *missing ? VERDICT_NOTE : VERDICT_OK,
	     "%s made a signature that OpenSSL accepts on %s. It %s. Plain RSA keys %s.", job->path,
	     tried,
	     *missing ? lasting_text("lacks %s", missing) :
			"has every curve, Ed25519 among them, and every size of RSA",
	     eccp_plain_rsa_on_card() ? "go to the card, as ECCP_PLAIN_RSA asks" :
					"stay on the CPU unless ECCP_PLAIN_RSA=card");
	if (*missing)
		advise(&job->findings, "Wrapped keys of those kinds fail on it, and plain ones fall "
				       "back. If you need them, load a bitstream that has them.");
}

static void try_card(void *state)
{
	struct job *job = state;
	struct card card = { .description.size = sizeof(card.description) };

	must_succeed(eccp_set_devices(job->path));

	int status = eccp_card_describe(0, &card.description);

	if (status != ECCP_OK) {
		find_failure(job, "describe itself", status);
		return;
	}

	const char *tried = try_signatures(job, &card);

	if (tried)
		find_working(job, &card, tried);
	if (!eccp_card_trouble(0))
		check_board(&job->findings, job->path, &card);
}

static void check_rsa_setting(struct findings *findings)
{
	const char *setting = getenv("ECCP_PLAIN_RSA");

	if (!setting || !*setting || eccp_plain_rsa_on_card() || strcasecmp(setting, "cpu") == 0)
		return;
	find(findings, VERDICT_NOTE, "ECCP_PLAIN_RSA is '%s', which is taken as cpu.", setting);
	advise(findings, "Set it to card or to cpu.");
}

void check_cards(struct findings *findings)
{
	struct survey survey = survey_find_cards();
	struct job job = { .findings = *findings };

	if (!survey.count) {
		find(&job.findings, VERDICT_BROKEN, "There is no card: %s.",
		     *chosen_devices() ? "ECCP_DEVICE names none, or too many" :
					 "no /dev/eccp* exists, and ECCP_DEVICE is not set");
		advise(&job.findings, "Fix the driver first. If a board is not on the PCI bus, "
				      "load its bitstream and "
				      "reboot. Without a board, run `eccp-sim -- eccp doctor`.");
	}
	for (size_t i = 0; i < survey.count; i++) {
		job.path = survey.readings[i].path;
		if (isolate(try_card, &job, sizeof(job), CHECK_SECONDS))
			continue;
		find(&job.findings, VERDICT_BROKEN, "%s gave no answer in %d seconds.", job.path,
		     CHECK_SECONDS);
		advise_on_silence(&job.findings, job.path);
	}
	check_rsa_setting(&job.findings);
	*findings = job.findings;
	free(survey.readings);
}
