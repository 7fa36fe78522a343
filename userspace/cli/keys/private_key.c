/* SPDX-License-Identifier: BSD-2-Clause */
#include "private_key.h"

#include "cards.h"
#include "failure.h"
#include "wrapped_key.h"

void key_must_succeed(const struct key *key, const char *name, int status)
{
	if (key->wrapped && status != ECCP_OK)
		fail("%s: %s", name, wrapped_key_trouble(key->wrapped, status));
	if (status == ECCP_ERR_BAD_KEY)
		fail("%s: %s", name, eccp_strerror(status));
	must_succeed(status);
}

static void require_for_wrapped_key(const struct key *key, const char *name, enum eccp_op op)
{
	unsigned int use = op == ECCP_OP_SIGN ? ECCP_USE_SIGN : ECCP_USE_DERIVE;
	struct eccp_card_description description = { .size = sizeof(description) };

	if (!(eccp_key_wrapped_uses(key->wrapped) & use))
		key_must_succeed(key, name, ECCP_ERR_WRONG_USE);
	for (size_t card = 0; card < eccp_card_count(); card++)
		if (eccp_card_describe(card, &description) == ECCP_OK)
			return;
	key_must_succeed(key, name, ECCP_ERR_NO_CARD);
}

const struct eccp_key *key_on_card(const struct key *key, const char *name, enum eccp_op op)
{
	struct eccp_key *plain = NULL;

	if (key->wrapped) {
		curve_require(key->curve, op);
		require_for_wrapped_key(key, name, op);
		cards_require(key->curve, op);
		return key->wrapped;
	}
	if (key->rsa && !eccp_plain_rsa_on_card())
		return NULL;

	int status = key_to_libeccp(key, &plain);

	if (status == ECCP_ERR_RSA_SHAPE)
		return NULL;
	key_must_succeed(key, name, status);
	key_free_at_exit(plain);
	cards_require(key->curve, op);
	return plain;
}
