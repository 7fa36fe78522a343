/* SPDX-License-Identifier: BSD-2-Clause */
/* Key agreement. The card gives the shared secret to the host, which makes a secret key of it. */
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/params.h>

#include "base/crypto.h"
#include "mechanisms/mechanism.h"
#include "objects/key.h"
#include "state/session.h"

#define MAX_DERIVED_SIZE 1024

struct derivation {
	CK_ECDH1_DERIVE_PARAMS parameters;
	const char *hash; /* of ANSI X9.63's function; NULL for the bare secret */
	const struct key_type *type;
	struct eccp_key *key;
	struct attributes secret_key;
};

static CK_RV read_parameters(const CK_MECHANISM *given, struct derivation *derivation)
{
	static const char *const HASHES[] = {
		[CKD_SHA1_KDF] = "SHA1",     [CKD_SHA224_KDF] = "SHA224", [CKD_SHA256_KDF] = "SHA256",
		[CKD_SHA384_KDF] = "SHA384", [CKD_SHA512_KDF] = "SHA512",
	};
	CK_ECDH1_DERIVE_PARAMS *parameters = &derivation->parameters;

	memcpy(parameters, given->pParameter, sizeof(*parameters));
	derivation->hash = parameters->kdf < ARRAY_SIZE(HASHES) ? HASHES[parameters->kdf] : NULL;
	if (!derivation->hash && (parameters->kdf != CKD_NULL || parameters->ulSharedDataLen))
		return CKR_MECHANISM_PARAM_INVALID;
	if (!parameters->pPublicData || parameters->ulPublicDataLen > MAX_ATTRIBUTE_SIZE ||
	    (parameters->ulSharedDataLen && !parameters->pSharedData) ||
	    parameters->ulSharedDataLen > MAX_ATTRIBUTE_SIZE)
		return CKR_MECHANISM_PARAM_INVALID;
	return CKR_OK;
}

static CK_RV complete_template(const struct attributes *base, struct attributes *secret_key)
{
	if (!attributes_agree_number(secret_key, CKA_CLASS, CKO_SECRET_KEY))
		return CKR_TEMPLATE_INCONSISTENT;
	if (!attributes_find(secret_key, CKA_KEY_TYPE))
		attributes_set_number(secret_key, CKA_KEY_TYPE, CKK_GENERIC_SECRET);

	CK_RV rv = schema_complete(secret_key, ORIGIN_MECHANISM);

	attributes_set_bool(secret_key, CKA_ALWAYS_SENSITIVE,
			    attributes_bool(base, CKA_ALWAYS_SENSITIVE) &&
				    attributes_bool(secret_key, CKA_SENSITIVE));
	attributes_set_bool(secret_key, CKA_NEVER_EXTRACTABLE,
			    attributes_bool(base, CKA_NEVER_EXTRACTABLE) &&
				    !attributes_bool(secret_key, CKA_EXTRACTABLE));
	return rv;
}

static CK_RV expand(const struct derivation *derivation, struct eccp_bytes secret, uint8_t *output,
		    size_t size)
{
	const CK_ECDH1_DERIVE_PARAMS *given = &derivation->parameters;
	OSSL_PARAM parameters[] = {
		OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, (char *)derivation->hash, 0),
		OSSL_PARAM_octet_string(OSSL_KDF_PARAM_KEY, (void *)secret.data, secret.size),
		OSSL_PARAM_octet_string(OSSL_KDF_PARAM_INFO, given->pSharedData, given->ulSharedDataLen),
		OSSL_PARAM_END,
	};

	if (!given->ulSharedDataLen)
		parameters[2] = parameters[3];
	return crypto_derive("X963KDF", parameters, output, size);
}

static CK_RV set_value(struct derivation *derivation, struct eccp_bytes secret)
{
	struct attributes *secret_key = &derivation->secret_key;
	CK_ULONG size = attributes_number(secret_key, CKA_VALUE_LEN);
	uint8_t value[MAX_DERIVED_SIZE];
	CK_RV rv = CKR_OK;

	/* Programs give 0 for the natural size too. */
	if (!size || !attributes_find(secret_key, CKA_VALUE_LEN)) {
		attributes_remove(secret_key, CKA_VALUE_LEN);
		size = secret.size;
	}
	if (size > (derivation->hash ? sizeof(value) : secret.size))
		return CKR_TEMPLATE_INCONSISTENT;
	if (derivation->hash)
		rv = expand(derivation, secret, value, size);
	else /* the standard drops the leading bytes */
		memcpy(value, secret.data + secret.size - size, size);
	if (rv == CKR_OK)
		rv = key_set_secret(secret_key, (struct eccp_bytes){ value, size });
	eccp_wipe(value, sizeof(value));
	return rv;
}

static CK_RV agree(struct derivation *derivation)
{
	const CK_ECDH1_DERIVE_PARAMS *given = &derivation->parameters;
	struct eccp_bytes peer = { given->pPublicData, given->ulPublicDataLen };
	uint8_t secret[ECCP_MAX_VALUE_SIZE];
	size_t size = sizeof(secret);
	CK_RV rv = derivation->type->agree(derivation->key, peer, secret, &size);

	if (rv == CKR_OK)
		rv = set_value(derivation, (struct eccp_bytes){ secret, size });
	eccp_wipe(secret, sizeof(secret));
	return rv;
}

static CK_RV derive(struct session *session, const struct attributes *base,
		    struct derivation *derivation, CK_OBJECT_HANDLE *derived)
{
	CK_RV rv = complete_template(base, &derivation->secret_key);

	derivation->type = key_type_of(base);
	if (rv == CKR_OK)
		rv = session_check_new(session, &derivation->secret_key);
	if (rv == CKR_OK)
		rv = key_open(base, &derivation->key);
	if (rv != CKR_OK)
		return rv;

	CK_SESSION_HANDLE handle = session_suspend(session);
	CK_RV agreed = agree(derivation);

	rv = session_resume(handle, &session);
	if (rv != CKR_OK || agreed != CKR_OK)
		return rv != CKR_OK ? rv : agreed;
	return session_add(session, &derivation->secret_key, derived);
}

CK_RV C_DeriveKey(CK_SESSION_HANDLE handle, CK_MECHANISM_PTR given, CK_OBJECT_HANDLE base_handle,
		  CK_ATTRIBUTE_PTR template, CK_ULONG count, CK_OBJECT_HANDLE_PTR derived)
{
	struct derivation derivation = { 0 };
	const struct mechanism *mechanism;
	const struct attributes *base;
	struct session *session;
	CK_RV rv = session_enter(handle, &session);

	if (rv == CKR_OK && !derived)
		rv = CKR_ARGUMENTS_BAD;
	if (rv == CKR_OK)
		rv = mechanism_read(given, CKF_DERIVE, &mechanism);
	if (rv == CKR_OK)
		rv = session_find_key(session, base_handle, &base);
	if (rv == CKR_OK)
		rv = mechanism_check_key(mechanism, base, CKA_DERIVE);
	if (rv == CKR_OK)
		rv = read_parameters(given, &derivation);
	if (rv == CKR_OK)
		rv = attributes_read(&derivation.secret_key, template, count);
	if (rv == CKR_OK)
		rv = derive(session, base, &derivation, derived);
	eccp_key_free(derivation.key);
	attributes_free(&derivation.secret_key);
	return module_leave(rv);
}
