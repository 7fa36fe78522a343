/* SPDX-License-Identifier: BSD-2-Clause */
#include "cards.h"

#include "eccp_records.h"
#include "failure.h"
#include "key.h"
#include "names.h"
#include "options.h"
#include "text.h"

size_t cards_count(void)
{
	char text[256];

	if (!eccp_card_count())
		fail("%s; without a board, run `eccp-sim -- eccp ...`",
		     eccp_explain(ECCP_ERR_NO_CARD, text, sizeof(text)));
	return eccp_card_count();
}

struct card_range cards_chosen(const struct arguments *arguments)
{
	size_t first = option_number(arguments, OPTION_CARD, 0, cards_count() - 1, 0);

	return (struct card_range){ first, arguments->option[OPTION_CARD] ? first + 1 : cards_count() };
}

static int describe(size_t number, struct card *card)
{
	*card = (struct card){ .number = number, .path = eccp_card_path(number) };
	card->description.size = sizeof(card->description);
	return eccp_card_describe(number, &card->description);
}

static bool answered_as(size_t number, const struct card *card, int status)
{
	const char *cause = eccp_card_trouble(card->number);

	if (status != ECCP_OK)
		complain("card %zu cannot be reached: %s: %s", number, card->path,
			 cause ? cause : eccp_strerror(status));
	return status == ECCP_OK;
}

static bool answered(const struct card *card, int status)
{
	return answered_as(card->number, card, status);
}

bool card_find_alone(size_t number, struct card *card)
{
	must_succeed(eccp_set_devices(lasting_text("%s", eccp_card_path(number))));
	return answered_as(number, card, describe(0, card));
}

bool card_find(size_t number, struct card *card)
{
	return answered(card, describe(number, card));
}

bool card_counters(const struct card *card, struct eccp_card_counters *counters)
{
	*counters = (struct eccp_card_counters){ .size = sizeof(*counters) };
	return answered(card, eccp_card_read_counters(card->number, counters));
}

bool card_key_status(const struct card *card, struct eccp_key_status *status)
{
	*status = (struct eccp_key_status){ .size = sizeof(*status) };
	if (card_has_key_unit(&card->description))
		return answered(card, eccp_card_key_status(card->number, status));
	complain("card %zu has no key unit; load the bitstream of this release", card->number);
	return false;
}

bool card_has_curve(const struct card *card, enum eccp_curve curve)
{
	return card->description.curves >> curve & 1;
}

bool card_has_op(const struct card *card, enum eccp_op op)
{
	return card->description.operations >> op & 1;
}

bool card_can(const struct card *card, enum eccp_curve curve, enum eccp_op op)
{
	return card_has_curve(card, curve) && card_has_op(card, op) && eccp_curve_has_op(curve, op);
}

bool card_has_key_unit(const struct eccp_card_description *description)
{
	return description->engines >> ECCP_ENGINE_KEY_UNIT & 1;
}

bool card_is_simulated(const struct card *card)
{
	return card->description.flags & ECCP_CARD_SIMULATED;
}

const char *build_text(uint32_t build)
{
	return lasting_text("%07x", build);
}

bool card_is_slow_at(const struct card *card, enum eccp_curve curve)
{
	return card_is_simulated(card) && family_of(curve) == FAMILY_RSA;
}

void curve_require(enum eccp_curve curve, enum eccp_op op)
{
	const char *name = eccp_curve_name(curve);

	if (eccp_curve_has_op(curve, op))
		return;
	if (family_of(curve) == FAMILY_X25519)
		fail("%s is for key agreement, and cannot %s", name, op_name(op));
	if (op != ECCP_OP_ECDH)
		fail("%s on %s is OpenSSL's work; the card does only its private operation, sign",
		     op_name(op), name);
	if (family_of(curve) == FAMILY_RSA)
		fail("RSA is for signatures and decryption, and cannot derive a secret (ECDH)");
	fail("%s is for signatures, and cannot derive a secret (ECDH); X25519 can", name);
}

void cards_require(enum eccp_curve curve, enum eccp_op op)
{
	bool any_answered = false;
	struct card card;

	curve_require(curve, op);
	for (size_t number = 0; number < cards_count(); number++) {
		if (describe(number, &card) != ECCP_OK)
			continue;
		if (card_can(&card, curve, op))
			return;
		any_answered = true;
	}
	if (any_answered)
		fail("no card has %s on %s", op_name(op), eccp_curve_name(curve));
	must_succeed(ECCP_ERR_NO_CARD);
}
