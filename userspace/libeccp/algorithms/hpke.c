/* SPDX-License-Identifier: BSD-2-Clause */
/* OpenSSL has HPKE only from 3.2 on. The names are the RFC's. */
#include "hpke.h"

#include <string.h>

#include <openssl/core_names.h>
#include <openssl/kdf.h>
#include <openssl/obj_mac.h>
#include <openssl/params.h>
#include <openssl/sha.h>

#include "openssl.h"
#include "values.h"

#define HASH_BYTES SHA256_DIGEST_LENGTH
#define MODE_BASE 0
#define I2OSP_2(number) (uint8_t)((number) >> 8), (uint8_t)(number)
#define TEXT(text) ((struct eccp_bytes){ (const uint8_t *)(text), strlen(text) })
#define ARRAY(array) ((struct eccp_bytes){ (array), sizeof(array) })

static const uint8_t kem_suite[] = { 'K', 'E', 'M', I2OSP_2(ECCP_HPKE_KEM) };
static const uint8_t hpke_suite[] = {
	'H', 'P', 'K', 'E', I2OSP_2(ECCP_HPKE_KEM), I2OSP_2(ECCP_HPKE_KDF), I2OSP_2(ECCP_HPKE_AEAD),
};

/* To HKDF, this is the same as an empty one. */
static const uint8_t no_salt[HASH_BYTES];

struct sender {
	EVP_KDF *hkdf;
	struct eccp_bytes suite_id;
	const char *info;
	uint8_t *exported;
	size_t exported_size;
	uint8_t kem_context[2 * HPKE_KEY_BYTES]; /* enc, then the receiver's key */
	uint8_t dh[HPKE_KEY_BYTES];
	uint8_t eae_prk[HASH_BYTES], shared_secret[HASH_BYTES];
	uint8_t secret[HASH_BYTES], exporter_secret[HASH_BYTES];
	uint8_t labeled[128];
};

/* Its data is NULL if the parts do not fit. */
static struct eccp_bytes concat(struct sender *sender, const struct eccp_bytes *parts, size_t count)
{
	size_t size = 0;

	for (size_t i = 0; i < count; size += parts[i++].size) {
		if (parts[i].size > sizeof(sender->labeled) - size)
			return (struct eccp_bytes){ NULL, 0 };
		memcpy(sender->labeled + size, parts[i].data, parts[i].size);
	}
	return (struct eccp_bytes){ sender->labeled, size };
}

static bool hkdf(const struct sender *sender, int mode, struct eccp_bytes key, const char *input_name,
		 struct eccp_bytes input, uint8_t *output, size_t size)
{
	const OSSL_PARAM params[] = {
		OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_DIGEST, SN_sha256, sizeof(SN_sha256) - 1),
		OSSL_PARAM_int(OSSL_KDF_PARAM_MODE, &mode),
		OSSL_PARAM_octet_string(OSSL_KDF_PARAM_KEY, (void *)key.data, key.size),
		OSSL_PARAM_octet_string(input_name, (void *)input.data, input.size),
		OSSL_PARAM_END,
	};
	EVP_KDF_CTX *context = key.data && input.data ? EVP_KDF_CTX_new(sender->hkdf) : NULL;
	bool done = context && EVP_KDF_derive(context, output, size, params) > 0;

	EVP_KDF_CTX_free(context);
	return done;
}

static bool labeled_extract(struct sender *sender, const uint8_t salt[HASH_BYTES], const char *label,
			    struct eccp_bytes ikm, uint8_t prk[HASH_BYTES])
{
	const struct eccp_bytes parts[] = { TEXT("HPKE-v1"), sender->suite_id, TEXT(label), ikm };

	return hkdf(sender, EVP_KDF_HKDF_MODE_EXTRACT_ONLY, concat(sender, parts, 4), OSSL_KDF_PARAM_SALT,
		    (struct eccp_bytes){ salt, HASH_BYTES }, prk, HASH_BYTES);
}

static bool labeled_expand(struct sender *sender, const uint8_t prk[HASH_BYTES], const char *label,
			   struct eccp_bytes info, uint8_t *output, size_t size)
{
	const uint8_t length[] = { I2OSP_2(size) };
	const struct eccp_bytes parts[] = { ARRAY(length), TEXT("HPKE-v1"), sender->suite_id,
					    TEXT(label), info };

	return hkdf(sender, EVP_KDF_HKDF_MODE_EXPAND_ONLY, (struct eccp_bytes){ prk, HASH_BYTES },
		    OSSL_KDF_PARAM_INFO, concat(sender, parts, 5), output, size);
}

static bool extract_and_expand(struct sender *sender)
{
	sender->suite_id = ARRAY(kem_suite);
	return labeled_extract(sender, no_salt, "eae_prk", ARRAY(sender->dh), sender->eae_prk) &&
	       labeled_expand(sender, sender->eae_prk, "shared_secret", ARRAY(sender->kem_context),
			      sender->shared_secret, HASH_BYTES);
}

static bool key_schedule(struct sender *sender)
{
	uint8_t context[1 + 2 * HASH_BYTES] = { MODE_BASE };

	sender->suite_id = ARRAY(hpke_suite);
	return labeled_extract(sender, no_salt, "psk_id_hash", TEXT(""), context + 1) &&
	       labeled_extract(sender, no_salt, "info_hash", TEXT(sender->info),
			       context + 1 + HASH_BYTES) &&
	       labeled_extract(sender, sender->shared_secret, "secret", TEXT(""), sender->secret) &&
	       labeled_expand(sender, sender->secret, "exp", ARRAY(context), sender->exporter_secret,
			      HASH_BYTES);
}

static int export_secret(const struct openssl *openssl, void *argument)
{
	struct sender *sender = argument;

	sender->hkdf = EVP_KDF_fetch(openssl->library, OSSL_KDF_NAME_HKDF, NULL);

	bool done = sender->hkdf && extract_and_expand(sender) && key_schedule(sender) &&
		    labeled_expand(sender, sender->exporter_secret, "sec", TEXT(""), sender->exported,
				   sender->exported_size);

	EVP_KDF_free(sender->hkdf);
	return done ? ECCP_OK : ECCP_ERR_SOFTWARE;
}

/* In software, since the sender may have no card. Without a peer, it gives the public key. */
static int x25519(const uint8_t *private_key, const uint8_t *peer, uint8_t *result)
{
	struct operation operation = { 0 };
	struct eccp_key key;
	int status = key_parse(&key, ECCP_CURVE_X25519, (struct eccp_bytes){ private_key, HPKE_KEY_BYTES },
			       (struct eccp_bytes){ NULL, 0 });

	if (status == ECCP_OK)
		status = values_load(&operation, peer ? ECCP_RECORD_OP_ECDH : ECCP_RECORD_OP_KEYGEN, &key,
				     &(struct eccp_bytes){ peer, HPKE_KEY_BYTES }, peer ? 1 : 0);
	if (status == ECCP_OK)
		status = key.algorithm->family->fall_back(&operation);
	if (status == ECCP_OK)
		values_encode_result(&operation, result);
	operation_end(&operation);
	key_end(&key);
	return status;
}

int hpke_send_export(const uint8_t receiver[HPKE_KEY_BYTES], const uint8_t ephemeral[HPKE_KEY_BYTES],
		     const char *info, uint8_t enc[HPKE_KEY_BYTES], uint8_t *exported, size_t size)
{
	struct sender sender = { .info = info, .exported_size = size };
	int status = x25519(ephemeral, NULL, sender.kem_context);

	sender.exported = exported;
	memcpy(sender.kem_context + HPKE_KEY_BYTES, receiver, HPKE_KEY_BYTES);
	memcpy(enc, sender.kem_context, HPKE_KEY_BYTES);
	if (status == ECCP_OK)
		status = x25519(ephemeral, receiver, sender.dh);
	if (status == ECCP_OK)
		status = openssl_run(export_secret, &sender);
	explicit_bzero(&sender, sizeof(sender));
	return status;
}
