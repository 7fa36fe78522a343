/* SPDX-License-Identifier: BSD-2-Clause */
/* Whether each card makes a signature that OpenSSL accepts. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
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

static void try_card(void *state)
{
	struct job *job = state;
	struct test_case test;

	must_succeed(eccp_set_devices(job->path));
	test_case_draw(&test, curve_by_name(DEFAULT_CURVE), ECCP_OP_SIGN, false);
	test.status = eccp_sign(test.key.curve, test.key.private_key.bytes,
				test.key.private_key.size, test.inputs[SIGN_DIGEST].bytes,
				test.inputs[SIGN_DIGEST].size, test.result.bytes,
				value_room(&test.result));
	if (test_case_passed(&test)) {
		find(&job->findings, VERDICT_OK, "%s made a signature that OpenSSL accepts.",
		     job->path);
	} else if (eccp_card_trouble(0)) {
		find(&job->findings, VERDICT_BROKEN, "%s does not answer: %s.", job->path,
		     eccp_card_trouble(0));
		advise_on_silence(&job->findings, job->path);
	} else {
		find(&job->findings, VERDICT_BROKEN, "%s failed to sign: %s.", job->path,
		     test.status == ECCP_OK ? "its signature is wrong" :
					      eccp_strerror(test.status));
		advise(&job->findings,
		       "Run `eccp selftest`. If that fails too, take the card out of service, and "
		       "check its bitstream, power and cooling.");
	}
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
	*findings = job.findings;
	free(survey.readings);
}
