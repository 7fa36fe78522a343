/* SPDX-License-Identifier: BSD-2-Clause */
#include "schema.h"

#include "key_type.h"

static const struct rule COMMON_RULES[] = {
	{ CKA_CLASS, EVERY_CLASS, REQUIRED, 0 },
	{ CKA_TOKEN, EVERY_CLASS, CHANGEABLE_IN_COPY, false },
	{ CKA_PRIVATE, DATA | CERTIFICATE | PUBLIC_KEY, CHANGEABLE_IN_COPY, false },
	{ CKA_PRIVATE, PRIVATE_KEY | SECRET_KEY, CHANGEABLE_IN_COPY | STAYS_TRUE, true },
	{ CKA_MODIFIABLE, EVERY_CLASS, CHANGEABLE_IN_COPY | STAYS_FALSE, true },
	{ CKA_COPYABLE, EVERY_CLASS, CHANGEABLE | STAYS_FALSE, true },
	{ CKA_DESTROYABLE, EVERY_CLASS, CHANGEABLE | STAYS_FALSE, true },
	{ CKA_LABEL, EVERY_CLASS, CHANGEABLE, 0 },

	{ CKA_APPLICATION, DATA, CHANGEABLE, 0 },
	{ CKA_OBJECT_ID, DATA, CHANGEABLE, 0 },
	{ CKA_VALUE, DATA, CHANGEABLE, 0 },

	{ CKA_ID, CERTIFICATE | KEYS, CHANGEABLE, 0 },
	{ CKA_START_DATE, CERTIFICATE | KEYS, CHANGEABLE, 0 },
	{ CKA_END_DATE, CERTIFICATE | KEYS, CHANGEABLE, 0 },
	{ CKA_TRUSTED, CERTIFICATE | PUBLIC_KEY | SECRET_KEY, CHANGEABLE, false },
	{ CKA_PUBLIC_KEY_INFO, CERTIFICATE | PUBLIC_KEY | PRIVATE_KEY, MATERIAL, 0 },

	{ CKA_CERTIFICATE_TYPE, CERTIFICATE, REQUIRED, 0 },
	{ CKA_SUBJECT, CERTIFICATE, REQUIRED, 0 },
	{ CKA_VALUE, CERTIFICATE, REQUIRED, 0 },
	{ CKA_ISSUER, CERTIFICATE, CHANGEABLE, 0 },
	{ CKA_SERIAL_NUMBER, CERTIFICATE, CHANGEABLE, 0 },
	{ CKA_CERTIFICATE_CATEGORY, CERTIFICATE, 0, 0 },
	{ CKA_JAVA_MIDP_SECURITY_DOMAIN, CERTIFICATE, 0, 0 },
	{ CKA_URL, CERTIFICATE, 0, 0 },
	{ CKA_HASH_OF_SUBJECT_PUBLIC_KEY, CERTIFICATE, 0, 0 },
	{ CKA_HASH_OF_ISSUER_PUBLIC_KEY, CERTIFICATE, 0, 0 },
	{ CKA_NAME_HASH_ALGORITHM, CERTIFICATE, 0, CKM_SHA_1 },

	{ CKA_KEY_TYPE, KEYS, REQUIRED, 0 },
	{ CKA_DERIVE, KEYS, CHANGEABLE, false },
	{ CKA_LOCAL, KEYS, COMPUTED, false },
	{ CKA_KEY_GEN_MECHANISM, KEYS, COMPUTED, CK_UNAVAILABLE_INFORMATION },
	{ CKA_ALLOWED_MECHANISMS, KEYS, 0, 0 },
	{ CKA_SUBJECT, PUBLIC_KEY | PRIVATE_KEY, CHANGEABLE, 0 },
	{ CKA_ENCRYPT, PUBLIC_KEY | SECRET_KEY, CHANGEABLE, false },
	{ CKA_WRAP, PUBLIC_KEY | SECRET_KEY, CHANGEABLE, false },
	{ CKA_VERIFY, PUBLIC_KEY | SECRET_KEY, CHANGEABLE, false },
	{ CKA_VERIFY_RECOVER, PUBLIC_KEY, CHANGEABLE, false },
	{ CKA_DECRYPT, PRIVATE_KEY | SECRET_KEY, CHANGEABLE, false },
	{ CKA_UNWRAP, PRIVATE_KEY | SECRET_KEY, CHANGEABLE, false },
	{ CKA_SIGN, PRIVATE_KEY | SECRET_KEY, CHANGEABLE, false },
	{ CKA_ALWAYS_SENSITIVE, PRIVATE_KEY | SECRET_KEY, COMPUTED, false },
	{ CKA_NEVER_EXTRACTABLE, PRIVATE_KEY | SECRET_KEY, COMPUTED, false },
	{ CKA_WRAP_WITH_TRUSTED, PRIVATE_KEY | SECRET_KEY, CHANGEABLE | STAYS_TRUE, false },

	{ CKA_SIGN_RECOVER, PRIVATE_KEY, CHANGEABLE, false },
	{ CKA_SENSITIVE, PRIVATE_KEY, FIXED | CHANGEABLE | STAYS_TRUE, true },
	{ CKA_EXTRACTABLE, PRIVATE_KEY, FIXED | CHANGEABLE | STAYS_FALSE, false },
	{ CKA_ALWAYS_AUTHENTICATE, PRIVATE_KEY, FIXED | CHANGEABLE | STAYS_FALSE, false },

	/* No mechanism here takes a secret key, so by default its value can be read. */
	{ CKA_SENSITIVE, SECRET_KEY, CHANGEABLE | STAYS_TRUE, false },
	{ CKA_EXTRACTABLE, SECRET_KEY, CHANGEABLE | STAYS_FALSE, true },
	{ CKA_VALUE, SECRET_KEY, REQUIRED | MATERIAL | CONCEALED, 0 },
	{ CKA_VALUE_LEN, SECRET_KEY, OPTIONAL, 0 },
	{ 0 },
};

CK_RV schema_check_class(const struct attributes *object)
{
	CK_ATTRIBUTE_TYPE subclass = CKA_KEY_TYPE;
	CK_KEY_TYPE type = attributes_number(object, CKA_KEY_TYPE);
	bool known = false;

	switch (attributes_number(object, CKA_CLASS)) {
	case CKO_DATA:
		return CKR_OK;
	case CKO_CERTIFICATE:
		subclass = CKA_CERTIFICATE_TYPE;
		known = attributes_number(object, subclass) == CKC_X_509;
		break;
	case CKO_PUBLIC_KEY:
	case CKO_PRIVATE_KEY:
		known = key_type_of(object) != NULL;
		break;
	case CKO_SECRET_KEY:
		known = type == CKK_GENERIC_SECRET || type == CKK_AES;
		break;
	default:
		subclass = CKA_CLASS;
	}
	if (known)
		return CKR_OK;
	return attributes_find(object, subclass) ? CKR_ATTRIBUTE_VALUE_INVALID : CKR_TEMPLATE_INCOMPLETE;
}

/* The object's rules in turn, from NULL to NULL, with its key type's first. Its class is checked. */
static const struct rule *next_rule(const struct attributes *object, const struct rule *rule)
{
	const struct rule *common_end = &COMMON_RULES[ARRAY_SIZE(COMMON_RULES) - 1];
	unsigned int class = 1U << attributes_number(object, CKA_CLASS);

	if (rule)
		rule++;
	else
		rule = key_type_of(object) ? key_type_of(object)->rules : COMMON_RULES;
	while (rule != common_end && !(rule->classes & class))
		rule = rule->classes ? rule + 1 : COMMON_RULES;
	return rule == common_end ? NULL : rule;
}

static const struct rule *find_rule(const struct attributes *object, CK_ATTRIBUTE_TYPE type)
{
	const struct rule *rule = next_rule(object, NULL);

	while (rule && rule->type != type)
		rule = next_rule(object, rule);
	return rule;
}

static CK_RV check_given(const struct attributes *object, CK_ATTRIBUTE_TYPE type, enum origin origin)
{
	const struct rule *rule = find_rule(object, type);

	if (!rule)
		return FAIL(CKR_ATTRIBUTE_TYPE_INVALID, "such an object has no attribute %#lx", type);
	if (rule->flags & COMPUTED)
		return CKR_ATTRIBUTE_READ_ONLY;
	if (rule->flags & MATERIAL && origin == ORIGIN_MECHANISM)
		return CKR_TEMPLATE_INCONSISTENT;
	if (rule->flags & FIXED && attributes_bool(object, type) != rule->initial)
		return FAIL(CKR_ATTRIBUTE_VALUE_INVALID,
			    "a private key is sensitive, not extractable, and without "
			    "CKA_ALWAYS_AUTHENTICATE; the template asks otherwise");
	return CKR_OK;
}

static void set_default(struct attributes *object, const struct rule *rule)
{
	if (attribute_kind(rule->type) == KIND_BOOL)
		attributes_set_bool(object, rule->type, rule->initial);
	else if (attribute_kind(rule->type) == KIND_NUMBER)
		attributes_set_number(object, rule->type, rule->initial);
	else
		attributes_set(object, rule->type, NULL, 0);
}

CK_RV schema_check_storage(const struct attributes *object)
{
	CK_OBJECT_CLASS class = attributes_number(object, CKA_CLASS);

	if ((class == CKO_PRIVATE_KEY || class == CKO_SECRET_KEY) &&
	    attributes_bool(object, CKA_TOKEN) && !attributes_bool(object, CKA_PRIVATE))
		return FAIL(CKR_TEMPLATE_INCONSISTENT,
			    "a private or secret key on a token must have CKA_PRIVATE");
	return CKR_OK;
}

CK_RV schema_complete(struct attributes *object, enum origin origin)
{
	CK_RV rv = schema_check_class(object);

	/* The standard has a module without check values ignore them. */
	attributes_remove(object, CKA_CHECK_VALUE);
	for (size_t i = 0; rv == CKR_OK && i < object->count; i++)
		rv = check_given(object, object->items[i].type, origin);
	if (rv != CKR_OK)
		return rv;

	for (const struct rule *rule = NULL; (rule = next_rule(object, rule));) {
		if (attributes_find(object, rule->type))
			continue;
		if (rule->flags & REQUIRED && origin == ORIGIN_TEMPLATE)
			return FAIL(CKR_TEMPLATE_INCOMPLETE, "such an object needs the attribute %#lx",
				    rule->type);
		if (!(rule->flags & (REQUIRED | OPTIONAL)))
			set_default(object, rule);
	}
	rv = attributes_result(object);
	return rv == CKR_OK ? schema_check_storage(object) : rv;
}

static CK_RV check_change(const struct attributes *object, const CK_ATTRIBUTE *change, bool copying)
{
	const struct rule *rule = find_rule(object, change->type);

	if (!rule)
		return CKR_ATTRIBUTE_TYPE_INVALID;

	bool repeats = schema_check_read(object, change->type) == CKR_OK &&
		       attributes_match(object, change);

	/* Programs copy with the template that they would create with. */
	if (copying && repeats)
		return CKR_OK;
	if (!(rule->flags & (CHANGEABLE | (copying ? CHANGEABLE_IN_COPY : 0))))
		return CKR_ATTRIBUTE_READ_ONLY;
	if (!repeats && rule->flags & (attributes_bool(object, change->type) ? STAYS_TRUE : STAYS_FALSE))
		return CKR_ATTRIBUTE_READ_ONLY;
	return CKR_OK;
}

CK_RV schema_change(struct attributes *object, const struct attributes *changes, bool copying)
{
	CK_RV rv = attributes_result(object);

	for (size_t i = 0; rv == CKR_OK && i < changes->count; i++)
		rv = check_change(object, &changes->items[i], copying);
	if (rv != CKR_OK)
		return rv;
	attributes_set_all(object, changes);
	rv = attributes_result(object);
	return rv == CKR_OK ? schema_check_storage(object) : rv;
}

CK_RV schema_check_read(const struct attributes *object, CK_ATTRIBUTE_TYPE type)
{
	const struct rule *rule = find_rule(object, type);

	if (rule && rule->flags & CONCEALED &&
	    (attributes_bool(object, CKA_SENSITIVE) || !attributes_bool(object, CKA_EXTRACTABLE)))
		return CKR_ATTRIBUTE_SENSITIVE;
	return rule && attributes_find(object, type) ? CKR_OK : CKR_ATTRIBUTE_TYPE_INVALID;
}
