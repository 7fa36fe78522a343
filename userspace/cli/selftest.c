/* SPDX-License-Identifier: BSD-2-Clause */
#include <stdio.h>
#include <stdlib.h>

#include "commands.h"
#include "failure.h"
#include "text.h"
#include "trial.h"

static const struct check {
	enum eccp_op op;
	bool spoiled;
	const char *name;
} checks[] = {
	{ ECCP_OP_SIGN, false, "signing" },
	{ ECCP_OP_VERIFY, false, "verifying a good signature" },
	{ ECCP_OP_VERIFY, true, "refusing a bad signature" },
	{ ECCP_OP_KEYGEN, false, "deriving a public key" },
	{ ECCP_OP_ECDH, false, "agreeing on a secret" },
	{ ECCP_OP_ECDH, true, "refusing a bad point" },
};

#define CHECK_COUNT (sizeof(checks) / sizeof(checks[0]))

static const char *check_name(const struct trial *trial)
{
	const struct check *check = checks;

	while (check->op != trial->op || check->spoiled != trial->spoiled)
		check++;
	return check->name;
}

static size_t draw_trials(const struct card *card, struct trial *trials)
{
	size_t count = 0;

	for (size_t i = 0; eccp_curve_at(i); i++)
		for (const struct check *check = checks; check < checks + CHECK_COUNT; check++)
			if (card_can(card, eccp_curve_at(i), check->op))
				trial_draw(&trials[count++], eccp_curve_at(i), check->op,
					   check->spoiled);
	return count;
}

/* All in one batch, so that the card also has to mix its curves. */
static bool test_card(const struct card *card)
{
	size_t curves = (size_t)__builtin_popcountll(card->description.curves);
	struct trial *trials = must_have(calloc(curves * CHECK_COUNT, sizeof(*trials)));
	size_t count = draw_trials(card, trials);
	size_t passed = 0;

	trials_run(card, trials, count, "Testing");
	for (const struct trial *trial = trials; trial < trials + count; trial++) {
		if (trial_is_right(trial))
			passed++;
		else
			complain("card %zu: %s: wrong answer in %s; its status was: %s",
				 card->number, eccp_curve_name(trial->key.curve), check_name(trial),
				 eccp_strerror(trial->status));
	}
	free(trials);
	printf("card %zu (%s): %zu of %zu checks passed\n", card->number,
	       make_printable(lasting_text("%s", card->path)), passed, count);
	return count > 0 && passed == count;
}

int run_selftest(const struct arguments *arguments)
{
	int status = EXIT_SUCCESS;
	struct card card;

	(void)arguments;
	for (size_t number = 0; number < cards_count(); number++) {
		if (!card_find(number, &card))
			status = EXIT_ERROR;
		else if (!test_card(&card) && status == EXIT_SUCCESS)
			status = EXIT_WRONG;
	}
	return status;
}
