/* SPDX-License-Identifier: BSD-2-Clause */
#include "key_pair.h"

#include "mechanisms/mechanism.h"
#include "objects/uses.h"

static CK_RV prepare_half(const struct session *session, const struct key_type *type,
			  CK_OBJECT_CLASS class, struct attributes *half)
{
	if (!attributes_agree_number(half, CKA_CLASS, class) ||
	    !attributes_agree_number(half, CKA_KEY_TYPE, type->type))
		return CKR_TEMPLATE_INCONSISTENT;

	CK_RV rv = key_complete_template(half, ORIGIN_MECHANISM);

	return rv == CKR_OK ? session_check_new(session, half) : rv;
}

CK_RV key_pair_prepare(const struct session *session, const struct key_type *type,
		       struct key_pair *pair)
{
	const CK_ATTRIBUTE *parameters = attributes_find(&pair->public_key, type->parameters);

	if (parameters && !attributes_agree(&pair->private_key, parameters->type, parameters->pValue,
					    parameters->ulValueLen))
		return CKR_TEMPLATE_INCONSISTENT;

	CK_RV rv = prepare_half(session, type, CKO_PUBLIC_KEY, &pair->public_key);

	return rv == CKR_OK ? prepare_half(session, type, CKO_PRIVATE_KEY, &pair->private_key) : rv;
}

/* The private key comes first: a crash must not leave a public key that nothing can sign for. */
CK_RV key_pair_add(const struct session *session, struct key_pair *pair)
{
	CK_RV rv = key_pair_from_blob(&pair->blob, &pair->public_key, &pair->private_key);

	if (rv == CKR_OK)
		rv = session_add(session, &pair->private_key, &pair->private_handle);
	if (rv != CKR_OK)
		return rv;
	rv = session_add(session, &pair->public_key, &pair->public_handle);
	if (rv != CKR_OK)
		object_destroy(session->token, pair->private_handle);
	return rv;
}

void key_pair_free(struct key_pair *pair)
{
	attributes_free(&pair->public_key);
	attributes_free(&pair->private_key);
	eccp_wipe(&pair->blob, sizeof(pair->blob));
}

static void mark_made_on_card(struct key_pair *pair, const struct mechanism *mechanism)
{
	struct attributes *halves[] = { &pair->public_key, &pair->private_key };

	for (size_t i = 0; i < ARRAY_SIZE(halves); i++) {
		attributes_set_bool(halves[i], CKA_LOCAL, true);
		attributes_set_number(halves[i], CKA_KEY_GEN_MECHANISM, mechanism->type);
	}
	attributes_set_bool(&pair->private_key, CKA_ALWAYS_SENSITIVE, true);
	attributes_set_bool(&pair->private_key, CKA_NEVER_EXTRACTABLE, true);
}

static CK_RV generate(struct session *session, const struct mechanism *mechanism,
		      struct key_pair *pair)
{
	const struct key_type *type = mechanism->key_types[0];
	CK_RV rv = key_pair_prepare(session, type, pair);

	if (rv != CKR_OK)
		return rv;
	if (!type->made_on_host)
		mark_made_on_card(pair, mechanism);

	CK_SESSION_HANDLE handle = session_suspend(session);
	CK_RV made = type->generate(&pair->public_key, uses_for_blob(&pair->private_key), &pair->blob);

	rv = session_resume(handle, &session);
	if (rv != CKR_OK || made != CKR_OK)
		return rv != CKR_OK ? rv : made;
	return key_pair_add(session, pair);
}

static CK_RV read_mechanism(const CK_MECHANISM *given, const struct mechanism **mechanism)
{
	static const CK_MECHANISM edwards = { CKM_EC_EDWARDS_KEY_PAIR_GEN, NULL, 0 };

	/* GnuTLS 3.7 asks for an Ed25519 key with the mechanism that signs. */
	if (given && given->mechanism == CKM_EDDSA && !given->ulParameterLen)
		given = &edwards;
	return mechanism_read(given, CKF_GENERATE_KEY_PAIR, mechanism);
}

CK_RV C_GenerateKeyPair(CK_SESSION_HANDLE handle, CK_MECHANISM_PTR given,
			CK_ATTRIBUTE_PTR public_template, CK_ULONG public_count,
			CK_ATTRIBUTE_PTR private_template, CK_ULONG private_count,
			CK_OBJECT_HANDLE_PTR public_key, CK_OBJECT_HANDLE_PTR private_key)
{
	struct key_pair pair = { .blob.size = sizeof(pair.blob.bytes) };
	const struct mechanism *mechanism;
	struct session *session;
	CK_RV rv = session_enter(handle, &session);

	if (rv == CKR_OK && (!public_key || !private_key))
		rv = CKR_ARGUMENTS_BAD;
	if (rv == CKR_OK)
		rv = read_mechanism(given, &mechanism);
	if (rv == CKR_OK)
		rv = attributes_read(&pair.public_key, public_template, public_count);
	if (rv == CKR_OK)
		rv = attributes_read(&pair.private_key, private_template, private_count);
	if (rv == CKR_OK)
		rv = generate(session, mechanism, &pair);
	if (rv == CKR_OK) {
		*public_key = pair.public_handle;
		*private_key = pair.private_handle;
	}
	key_pair_free(&pair);
	return module_leave(rv);
}
