/* SPDX-License-Identifier: BSD-2-Clause */
#include "key.h"

#include "base/card.h"
#include "uses.h"

CK_RV key_complete_template(struct attributes *object, enum origin origin)
{
	if (key_type_of(object))
		uses_complete(object);

	CK_RV rv = schema_complete(object, origin);

	if (rv == CKR_OK && is_private_key(object) && !uses_for_blob(object))
		return FAIL(CKR_TEMPLATE_INCONSISTENT, "a private key needs a use that its type has: "
						       "CKA_SIGN, CKA_DECRYPT or CKA_DERIVE");
	return rv;
}

CK_RV key_check_uses(const struct attributes *object)
{
	struct eccp_key *key = NULL;

	if (!is_private_key(object))
		return CKR_OK;

	CK_RV rv = key_open(object, &key);

	if (rv == CKR_OK && uses_for_blob(object) & ~eccp_key_wrapped_uses(key))
		rv = FAIL(CKR_ATTRIBUTE_READ_ONLY, "a wrapped key cannot gain a use");
	eccp_key_free(key);
	return rv;
}

/* What the template said of the public key must prove true. `private_key` may be NULL. */
static CK_RV describe(const struct attributes *private_key, struct attributes *object)
{
	const struct key_type *type = key_type_of(object);
	struct eccp_bytes claim = attributes_bytes(object, CKA_PUBLIC_KEY_INFO);
	struct attributes claimed = { 0 };
	struct eccp_key *key = NULL;
	CK_RV rv = private_key ? key_open(private_key, &key) : CKR_OK;

	if (claim.size)
		attributes_set(&claimed, CKA_PUBLIC_KEY_INFO, claim.data, claim.size);
	if (rv == CKR_OK)
		rv = attributes_result(&claimed);
	if (rv == CKR_OK)
		rv = key ? type->describe(key, object) : type->describe_public(object);
	if (rv == CKR_OK && claimed.count && !attributes_match(object, claimed.items))
		rv = CKR_ATTRIBUTE_VALUE_INVALID;
	attributes_free(&claimed);
	eccp_key_free(key);
	return rv;
}

static CK_RV take_blob(const struct blob *blob, struct attributes *private_key)
{
	for (const struct rule *rule = key_type_of(private_key)->rules; rule->classes; rule++)
		if (rule->flags & CONCEALED)
			attributes_remove(private_key, rule->type);
	attributes_set(private_key, CKA_ECCP_BLOB, blob->bytes, blob->size);

	CK_RV rv = attributes_result(private_key);

	return rv == CKR_OK ? describe(private_key, private_key) : rv;
}

static CK_RV import_private_key(struct attributes *object)
{
	struct blob blob = { .size = sizeof(blob.bytes) };
	CK_RV rv = key_type_of(object)->wrap(object, uses_for_blob(object), &blob);

	if (rv == CKR_OK)
		rv = take_blob(&blob, object);
	eccp_wipe(&blob, sizeof(blob));
	return rv;
}

CK_RV key_import(struct attributes *object)
{
	switch (attributes_number(object, CKA_CLASS)) {
	case CKO_PUBLIC_KEY:
		return describe(NULL, object);
	case CKO_PRIVATE_KEY:
		return import_private_key(object);
	case CKO_SECRET_KEY:
		return key_set_secret(object, attributes_bytes(object, CKA_VALUE));
	default:
		return CKR_OK;
	}
}

CK_RV key_pair_from_blob(const struct blob *blob, struct attributes *public_key,
			 struct attributes *private_key)
{
	CK_RV rv = take_blob(blob, private_key);

	return rv == CKR_OK ? describe(private_key, public_key) : rv;
}

CK_RV key_set_secret(struct attributes *secret_key, struct eccp_bytes value)
{
	bool fits_aes = value.size == 16 || value.size == 24 || value.size == 32;

	if (!value.size || (attributes_number(secret_key, CKA_KEY_TYPE) == CKK_AES && !fits_aes))
		return CKR_ATTRIBUTE_VALUE_INVALID;
	if (!attributes_agree_number(secret_key, CKA_VALUE_LEN, value.size))
		return CKR_TEMPLATE_INCONSISTENT;
	attributes_set(secret_key, CKA_VALUE, value.data, value.size);
	return attributes_result(secret_key);
}

CK_RV key_open(const struct attributes *private_key, struct eccp_key **key)
{
	struct eccp_bytes blob = attributes_bytes(private_key, CKA_ECCP_BLOB);
	int status = eccp_key_new_wrapped(key, blob.data, blob.size);

	return status == ECCP_OK ? CKR_OK : card_result(status);
}
