/* SPDX-License-Identifier: BSD-2-Clause */
#include "wrapped_key.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <openssl/pem.h>

#include "cards.h"
#include "failure.h"
#include "test_case.h"
#include "text.h"

int wrapped_key_parse(const struct eccp_key **key, const uint8_t *blob, size_t size)
{
	struct eccp_key *parsed = NULL;
	int status = size ? eccp_key_new_wrapped(&parsed, blob, size) : ECCP_ERR_BAD_BLOB;

	if (status == ECCP_OK)
		key_free_at_exit(parsed);
	*key = status == ECCP_OK ? parsed : NULL;
	return status;
}

int key_wrap(const struct key *key, unsigned int uses, struct blob *blob)
{
	struct eccp_key *plain = NULL;
	int status = key_to_libeccp(key, &plain);

	*blob = EMPTY_BLOB;
	if (status == ECCP_OK)
		status = eccp_key_wrap(plain, uses, blob->bytes, &blob->size);
	eccp_key_free(plain);
	return status;
}

struct key blob_key(const struct blob *blob)
{
	const struct eccp_key *wrapped;

	must_succeed(wrapped_key_parse(&wrapped, blob->bytes, blob->size));
	return key_from_wrapped(wrapped);
}

BIO *blob_pem(const struct blob *blob)
{
	BIO *pem = must_have(BIO_new(BIO_s_mem()));

	must(PEM_write_bio(pem, ECCP_WRAPPED_KEY_LABEL, "", blob->bytes, (long)blob->size) > 0);
	return pem;
}

struct key_ids wrapped_key_ids(const struct eccp_key *key)
{
	struct key_ids ids;

	must_succeed(eccp_key_wrapping_key_id(key, ids.current));
	memcpy(ids.previous, ids.current, sizeof(ids.previous));
	return ids;
}

unsigned int uses_from_options(const struct arguments *arguments, enum eccp_curve curve)
{
	const char *use = arguments->option[OPTION_USE];

	if (!use)
		return 0;
	if (family_of(curve) == FAMILY_RSA)
		fail("--use cannot limit an RSA key: the card cannot tell signing from decryption");

	bool signs = strcasecmp(use, "sign") == 0;

	if (!signs && strcasecmp(use, "derive") != 0)
		fail("--use must be sign or derive, not '%s'; leave it out for both", use);
	curve_require(curve, signs ? ECCP_OP_SIGN : ECCP_OP_ECDH);
	return signs ? ECCP_USE_SIGN : ECCP_USE_DERIVE;
}

/* False if the card has none, or does not answer. */
static bool ids_on_card(size_t card, struct key_ids *ids)
{
	struct eccp_key_status status = { .size = sizeof(status) };

	if (eccp_card_key_status(card, &status) != ECCP_OK || !key_status_loaded(&status))
		return false;
	*ids = key_status_ids(&status);
	return true;
}

/* "/dev/eccp0 has 0123456789abcdef and /dev/eccp1 has ..." */
static const char *what_cards_have(void)
{
	const char *text = "";
	struct key_ids ids;

	for (size_t card = 0; card < eccp_card_count(); card++)
		if (ids_on_card(card, &ids))
			text = lasting_text("%s%s%s has %s", text, *text ? " and " : "",
					    eccp_card_path(card), ids_text(&ids));
	return *text ? text : "no card has it";
}

void require_wrapping_key(void)
{
	struct key_ids first;
	struct key_ids ids;
	bool found = false;

	for (size_t card = 0; card < cards_count(); card++) {
		if (!ids_on_card(card, &ids))
			continue;
		if (found && !same_id(first.current, ids.current))
			fail("the cards' wrapping keys differ: %s; load the same one into all, or "
			     "name one card in ECCP_DEVICE",
			     what_cards_have());
		first = ids;
		found = true;
	}
	if (found)
		return;
	cards_require(eccp_curve_by_name(DEFAULT_CURVE), ECCP_OP_KEYGEN); /* it may not answer */
	fail("the card has no wrapping key loaded; " LOAD_ADVICE
	     ", after `eccp wrapping-key new --out FILE` if you have no such file");
}

void require_wrapping_on(enum eccp_curve curve)
{
	cards_require(curve, family_of(curve) == FAMILY_RSA ? ECCP_OP_SIGN : ECCP_OP_KEYGEN);
	require_wrapping_key();
}

int wrapped_key_try(const struct key *key)
{
	bool signs = eccp_key_wrapped_uses(key->wrapped) & ECCP_USE_SIGN;
	struct test_case test;

	test_case_draw_with_key(&test, key, signs ? ECCP_OP_SIGN : ECCP_OP_ECDH, false);
	test_case_run(&test);
	return test.status != ECCP_OK || test_case_passed(&test) ? test.status : ECCP_ERR_FAULT;
}

const char *wrapped_key_try_new(const struct key *key)
{
	int status = wrapped_key_try(key);

	if (status == ECCP_OK)
		return NULL;
	return lasting_text("the card's new blob failed its trial, so nothing was written: %s; run "
			    "`eccp selftest`",
			    eccp_strerror(status));
}

const char *wrapped_key_trouble(const struct eccp_key *key, int status)
{
	char text[1024];

	if (status == ECCP_ERR_BAD_BLOB)
		return "the wrapped key is damaged; restore the file from a backup";
	if (!key)
		return eccp_strerror(status);

	struct key_ids ids = wrapped_key_ids(key);

	switch (status) {
	case ECCP_ERR_NO_WRAPPING_KEY:
		return lasting_text("needs the wrapping key %s, but the card has no wrapping key "
				    "loaded; " LOAD_ADVICE,
				    ids_text(&ids));
	case ECCP_ERR_WRONG_WRAPPING_KEY:
		return lasting_text("is under a different wrapping key: it needs %s, but %s; load "
				    "the file that holds it (see `eccp wrapping-key show`)",
				    ids_text(&ids), what_cards_have());
	case ECCP_ERR_WRONG_USE:
		return lasting_text("the wrapped key may only %s; its use was fixed when it was made",
				    eccp_key_wrapped_uses(key) & ECCP_USE_SIGN ? "sign" : "derive");
	case ECCP_ERR_NO_CARD:
		return lasting_text("a wrapped key works only on a card, and %s; run `eccp doctor`",
				    eccp_explain(status, text, sizeof(text)));
	default:
		return lasting_text("%s", eccp_explain(status, text, sizeof(text)));
	}
}
