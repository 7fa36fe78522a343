/* SPDX-License-Identifier: BSD-2-Clause */
#include "key_file.h"

#include <openssl/pem.h>
#include <openssl/sha.h>

#include "base/card.h"
#include "base/crypto.h"
#include "key_pair.h"
#include "objects/uses.h"

bool key_file_is_offered(const struct attributes *object)
{
	static const CK_ATTRIBUTE mark = { CKA_APPLICATION, ECCP_WRAPPED_KEY_LABEL,
					   sizeof(ECCP_WRAPPED_KEY_LABEL) - 1 };

	return attributes_match(object, &mark);
}

static int no_passphrase(char *buffer, int size, int writing, void *context)
{
	(void)buffer, (void)size, (void)writing, (void)context;
	return -1;
}

/* Rewrapping proves that the card can use the key, and moves it to the current wrapping key. */
static CK_RV rewrap(struct eccp_bytes file, struct blob *blob)
{
	BIO *input = BIO_new_mem_buf(file.data, (int)file.size);
	uint8_t *der = NULL;
	long size = 0;
	CK_RV rv = CKR_HOST_MEMORY;

	if (input && PEM_bytes_read_bio(&der, &size, NULL, ECCP_WRAPPED_KEY_LABEL, input,
					no_passphrase, NULL))
		rv = card_result(eccp_rewrap_key(der, (size_t)size, blob->bytes, &blob->size));
	else if (input)
		rv = FAIL(CKR_ATTRIBUTE_VALUE_INVALID,
			  "the file has no readable PEM block " ECCP_WRAPPED_KEY_LABEL);
	OPENSSL_clear_free(der, (size_t)size);
	BIO_free(input);
	return rv;
}

/* The id that certificates give a key: RFC 5280, section 4.2.1.2. */
static CK_RV hash_public_key(struct eccp_bytes der, uint8_t id[SHA_DIGEST_LENGTH])
{
	X509_PUBKEY *info = (X509_PUBKEY *)ASN1_item_d2i_ex(NULL, &der.data, (long)der.size,
							    ASN1_ITEM_rptr(X509_PUBKEY),
							    crypto_context(), NULL);
	const uint8_t *bits;
	int size;
	CK_RV rv = CKR_HOST_MEMORY;

	if (info && X509_PUBKEY_get0_param(NULL, &bits, &size, NULL, info))
		rv = crypto_digest("SHA1", bits, (size_t)size, id);
	X509_PUBKEY_free(info);
	return rv;
}

static CK_RV write_templates(const struct attributes *object, const struct eccp_key *key,
			     struct key_pair *pair)
{
	struct attributes *halves[] = { &pair->public_key, &pair->private_key };
	struct eccp_bytes label = attributes_bytes(object, CKA_LABEL);
	struct attributes described = { 0 };
	uint8_t id[SHA_DIGEST_LENGTH];
	CK_RV rv = key_type_for(eccp_key_curve(key))->describe(key, &described);

	if (rv == CKR_OK)
		rv = hash_public_key(attributes_bytes(&described, CKA_PUBLIC_KEY_INFO), id);
	attributes_free(&described);
	for (size_t i = 0; rv == CKR_OK && i < ARRAY_SIZE(halves); i++) {
		attributes_set_bool(halves[i], CKA_TOKEN, attributes_bool(object, CKA_TOKEN));
		attributes_set(halves[i], CKA_LABEL, label.data, label.size);
		attributes_set(halves[i], CKA_ID, id, sizeof(id));
	}
	uses_from_blob(key, &pair->public_key, &pair->private_key);
	return rv;
}

CK_RV key_file_import(struct session *session, const struct attributes *object,
		      CK_OBJECT_HANDLE *private_key)
{
	struct key_pair pair = { .blob.size = sizeof(pair.blob.bytes) };
	struct eccp_key *key = NULL;
	CK_SESSION_HANDLE handle = session_suspend(session);
	CK_RV read = rewrap(attributes_bytes(object, CKA_VALUE), &pair.blob);
	CK_RV rv = session_resume(handle, &session);

	if (rv == CKR_OK)
		rv = read;
	if (rv == CKR_OK)
		rv = card_result(eccp_key_new_wrapped(&key, pair.blob.bytes, pair.blob.size));
	if (rv == CKR_OK)
		rv = write_templates(object, key, &pair);
	if (rv == CKR_OK)
		rv = key_pair_prepare(session, key_type_for(eccp_key_curve(key)), &pair);
	if (rv == CKR_OK)
		rv = key_pair_add(session, &pair);
	if (rv == CKR_OK)
		*private_key = pair.private_handle;
	eccp_key_free(key);
	key_pair_free(&pair);
	return rv;
}
