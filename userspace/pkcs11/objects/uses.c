/* SPDX-License-Identifier: BSD-2-Clause */
#include "uses.h"

static const struct use {
	CK_FLAGS function;
	CK_ATTRIBUTE_TYPE of_private_key, of_public_key;
	unsigned int in_blob;
} USES[] = {
	{ CKF_SIGN, CKA_SIGN, CKA_VERIFY, ECCP_USE_SIGN },
	{ CKF_DECRYPT, CKA_DECRYPT, CKA_ENCRYPT, ECCP_USE_SIGN }, /* one operation, to the card */
	{ CKF_DERIVE, CKA_DERIVE, CKA_DERIVE, ECCP_USE_DERIVE },
};

static CK_ATTRIBUTE_TYPE attribute_for(const struct use *use, const struct attributes *key)
{
	return is_private_key(key) ? use->of_private_key : use->of_public_key;
}

static CK_FLAGS asked_for(const struct attributes *key)
{
	CK_FLAGS functions = 0;

	for (size_t i = 0; i < ARRAY_SIZE(USES); i++)
		if (attributes_bool(key, attribute_for(&USES[i], key)))
			functions |= USES[i].function;
	return functions & key_type_of(key)->uses;
}

void uses_complete(struct attributes *key)
{
	CK_FLAGS defaults = asked_for(key) ? 0 : key_type_of(key)->default_uses;

	for (size_t i = 0; i < ARRAY_SIZE(USES); i++) {
		CK_ATTRIBUTE_TYPE attribute = attribute_for(&USES[i], key);

		if (!attributes_find(key, attribute))
			attributes_set_bool(key, attribute, defaults & USES[i].function);
	}
}

unsigned int uses_for_blob(const struct attributes *private_key)
{
	CK_FLAGS functions = asked_for(private_key);
	unsigned int uses = 0;

	for (size_t i = 0; i < ARRAY_SIZE(USES); i++)
		if (functions & USES[i].function)
			uses |= USES[i].in_blob;
	return uses;
}

void uses_from_blob(const struct eccp_key *key, struct attributes *public_key,
		    struct attributes *private_key)
{
	for (size_t i = 0; i < ARRAY_SIZE(USES); i++) {
		bool has = eccp_key_wrapped_uses(key) & USES[i].in_blob &&
			   key_type_for(eccp_key_curve(key))->uses & USES[i].function;

		attributes_set_bool(public_key, USES[i].of_public_key, has);
		attributes_set_bool(private_key, USES[i].of_private_key, has);
	}
}
