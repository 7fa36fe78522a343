/* SPDX-License-Identifier: BSD-2-Clause */
#include "key_search.h"

#include <string.h>

#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include "failure.h"
#include "kdf_cost.h"
#include "passphrase.h"
#include "pem_block.h"
#include "wrapped_key.h"

#define PEM_START "-----BEGIN "
#define DER_SEQUENCE 0x30
/* In the result of ASN1_get_object(). */
#define HEADER_ERROR 0x80
#define INDEFINITE_LENGTH 0x01

/* OpenSSL's d2i functions move the pointer that they are given. */
#define DECODE(function, der, size) function(NULL, &(const uint8_t *){ der }, size)

static bool may_go_on(const struct key_search *search)
{
	return search->objects <= MAX_KEY_OBJECTS && !search->too_costly && !search->wrapped &&
	       search->wrapped_status == ECCP_OK;
}

static bool count_object(struct key_search *search)
{
	search->objects++;
	return may_go_on(search);
}

static bool afford(struct key_search *search, uint64_t iterations)
{
	search->iterations += iterations;
	if (search->iterations > MAX_KDF_ITERATIONS)
		search->too_costly = search->encrypted = true;
	return !search->too_costly;
}

static const char *passphrase_of(struct key_search *search)
{
	if (!search->passphrase && search->may_ask)
		search->passphrase = passphrase_from_terminal();
	return search->passphrase;
}

static EVP_PKEY *from_pkcs8(struct key_search *search, const PKCS8_PRIV_KEY_INFO *info)
{
	const ASN1_OBJECT *algorithm = NULL;

	search->has_private_key = true;
	PKCS8_pkey_get0(&algorithm, NULL, NULL, NULL, info);

	int type = OBJ_obj2nid(algorithm);

	if (type == NID_X9_62_id_ecPublicKey || type == NID_X25519 || type == NID_ED25519 ||
	    type == NID_rsaEncryption || type == NID_rsassaPss)
		return EVP_PKCS82PKEY(info);

	EVP_PKEY *foreign = must_have(EVP_PKEY_new());

	if (EVP_PKEY_set_type(foreign, type))
		return foreign;
	EVP_PKEY_free(foreign);
	return NULL;
}

static bool afford_to_decrypt(struct key_search *search, const X509_SIG *encrypted)
{
	const X509_ALGOR *scheme = NULL;

	X509_SIG_get0(encrypted, &scheme, NULL);
	return afford(search, kdf_cost(scheme));
}

static EVP_PKEY *decrypt_pkcs8(struct key_search *search, const X509_SIG *encrypted,
			       const char *passphrase)
{
	PKCS8_PRIV_KEY_INFO *info =
		PKCS8_decrypt(encrypted, passphrase, passphrase ? (int)strlen(passphrase) : 0);
	EVP_PKEY *key = info ? from_pkcs8(search, info) : NULL;

	search->encrypted |= !info;
	PKCS8_PRIV_KEY_INFO_free(info);
	return key;
}

static EVP_PKEY *from_encrypted_pkcs8(struct key_search *search, const X509_SIG *encrypted)
{
	/* The first key is the one that is meant, so the passphrase is not tried on a second. */
	if (!search->encrypted && afford_to_decrypt(search, encrypted) && passphrase_of(search))
		return decrypt_pkcs8(search, encrypted, search->passphrase);
	search->encrypted = true;
	return NULL;
}

/* These two free what they are given. */
static EVP_PKEY *from_public_key(struct key_search *search, EVP_PKEY *key)
{
	search->has_public_key |= key != NULL;
	if (!search->private)
		return key;
	EVP_PKEY_free(key);
	return NULL;
}

static EVP_PKEY *from_certificate(struct key_search *search, X509 *certificate)
{
	EVP_PKEY *key = certificate ? X509_get_pubkey(certificate) : NULL;

	X509_free(certificate);
	return from_public_key(search, key);
}

/* A walk through a PKCS#12 file, whose private key counts before its certificates. */
struct pkcs12_walk {
	struct key_search *search;
	bool has_mac;
	const char *passphrase; /* that the MAC confirmed; NULL and "" differ */
	bool met_key;
	EVP_PKEY *key;
	EVP_PKEY *certified;
};

static const char *pkcs12_passphrase(struct pkcs12_walk *walk)
{
	return walk->has_mac ? walk->passphrase : passphrase_of(walk->search);
}

static void walk_bags(struct pkcs12_walk *walk, const STACK_OF(PKCS12_SAFEBAG) * bags)
{
	struct key_search *search = walk->search;

	for (int i = 0; i < sk_PKCS12_SAFEBAG_num(bags) && !walk->met_key && may_go_on(search); i++) {
		const PKCS12_SAFEBAG *bag = sk_PKCS12_SAFEBAG_value(bags, i);
		const X509_SIG *encrypted = PKCS12_SAFEBAG_get0_pkcs8(bag);
		const PKCS8_PRIV_KEY_INFO *plain = PKCS12_SAFEBAG_get0_p8inf(bag);

		walk->met_key = encrypted || plain;
		if (plain)
			walk->key = from_pkcs8(search, plain);
		else if (encrypted && afford_to_decrypt(search, encrypted))
			walk->key = decrypt_pkcs8(search, encrypted, pkcs12_passphrase(walk));
		else if (PKCS12_SAFEBAG_get_nid(bag) == NID_safeContentsBag)
			walk_bags(walk, PKCS12_SAFEBAG_get0_safes(bag));
		else if (!search->has_public_key && count_object(search))
			walk->certified = from_certificate(search, PKCS12_SAFEBAG_get1_cert(bag));
	}
}

static void walk_safe(struct pkcs12_walk *walk, PKCS7 *safe)
{
	STACK_OF(PKCS12_SAFEBAG) *bags = NULL;

	if (PKCS7_type_is_data(safe)) {
		bags = PKCS12_unpack_p7data(safe);
	} else if (PKCS7_type_is_encrypted(safe) && safe->d.encrypted &&
		   afford(walk->search, kdf_cost(safe->d.encrypted->enc_data->algorithm))) {
		if (safe->d.encrypted->enc_data->enc_data)
			bags = PKCS12_unpack_p7encdata(safe, pkcs12_passphrase(walk), -1);
		walk->search->encrypted |= !bags;
	}
	walk_bags(walk, bags);
	sk_PKCS12_SAFEBAG_pop_free(bags, PKCS12_SAFEBAG_free);
}

static bool check_mac(struct pkcs12_walk *walk, PKCS12 *store)
{
	if (!afford(walk->search, kdf_cost_of_mac(store)))
		return false;
	if (PKCS12_verify_mac(store, NULL, 0))
		return true;
	walk->passphrase = "";
	if (PKCS12_verify_mac(store, walk->passphrase, 0))
		return true;
	walk->passphrase = passphrase_of(walk->search);
	return walk->passphrase && PKCS12_verify_mac(store, walk->passphrase, -1);
}

static EVP_PKEY *from_pkcs12(struct key_search *search, PKCS12 *store)
{
	struct pkcs12_walk walk = { .search = search, .has_mac = PKCS12_mac_present(store) };

	if (search->encrypted || (walk.has_mac && !check_mac(&walk, store))) {
		search->encrypted = true;
		return NULL;
	}

	STACK_OF(PKCS7) *safes = PKCS12_unpack_authsafes(store);

	for (int i = 0; i < sk_PKCS7_num(safes) && !walk.met_key && count_object(search); i++)
		walk_safe(&walk, sk_PKCS7_value(safes, i));
	sk_PKCS7_pop_free(safes, PKCS7_free);
	if (!walk.met_key)
		return walk.certified;
	EVP_PKEY_free(walk.certified);
	return walk.key;
}

/* SEC 1, PKCS#1 or their like for other types, a public key, or a certificate. */
static EVP_PKEY *from_bare_object(struct key_search *search, const uint8_t *der, long size)
{
	X509 *certificate = DECODE(d2i_X509, der, size);

	if (certificate)
		return from_certificate(search, certificate);

	EVP_PKEY *key = DECODE(d2i_PUBKEY, der, size);

	if (!key)
		key = d2i_PublicKey(EVP_PKEY_RSA, NULL, &(const uint8_t *){ der }, size);
	if (key)
		return from_public_key(search, key);
	key = DECODE(d2i_AutoPrivateKey, der, size);
	search->has_private_key |= key != NULL;
	return key;
}

static EVP_PKEY *from_object(struct key_search *search, const uint8_t *der, long size)
{
	if (!count_object(search))
		return NULL;

	PKCS8_PRIV_KEY_INFO *plain = DECODE(d2i_PKCS8_PRIV_KEY_INFO, der, size);
	X509_SIG *encrypted = DECODE(d2i_X509_SIG, der, size);
	PKCS12 *store = DECODE(d2i_PKCS12, der, size);
	EVP_PKEY *key = NULL;

	if (plain)
		key = from_pkcs8(search, plain);
	else if (encrypted)
		key = from_encrypted_pkcs8(search, encrypted);
	else if (store)
		key = from_pkcs12(search, store);
	else
		key = from_bare_object(search, der, size);
	PKCS8_PRIV_KEY_INFO_free(plain);
	X509_SIG_free(encrypted);
	PKCS12_free(store);
	return key;
}

static EVP_PKEY *from_der(struct key_search *search, const uint8_t *next, const uint8_t *end)
{
	EVP_PKEY *key = NULL;

	while (!key && may_go_on(search) && next < end && *next == DER_SEQUENCE) {
		const uint8_t *start = next;
		long length = 0;
		int tag = 0;
		int tag_class = 0;
		int header = ASN1_get_object(&next, &length, &tag, &tag_class, end - start);

		if (header & HEADER_ERROR)
			break;
		next = header & INDEFINITE_LENGTH ? end : next + length;
		if (wrapped_key_parse(&search->wrapped, start, (size_t)(next - start)) != ECCP_OK)
			key = from_object(search, start, next - start);
	}
	return key;
}

static int supply_passphrase(char *buffer, int capacity, int writing, void *search)
{
	const char *passphrase = passphrase_of(search);

	(void)writing;
	return passphrase ? (int)OPENSSL_strlcpy(buffer, passphrase, (size_t)capacity) : -1;
}

/* The headers may say that the contents are encrypted, as in `openssl ec -aes128`. */
static EVP_PKEY *from_pem_contents(struct key_search *search, char *headers, uint8_t *der, long size)
{
	EVP_CIPHER_INFO cipher;

	if (!PEM_get_EVP_CIPHER_INFO(headers, &cipher))
		return NULL;
	if (!cipher.cipher)
		return from_object(search, der, size);

	bool decrypted = !search->encrypted &&
			 PEM_do_header(&cipher, der, &size, supply_passphrase, search);
	EVP_PKEY *key = decrypted ? from_object(search, der, size) : NULL;

	search->encrypted |= !key;
	return key;
}

static EVP_PKEY *from_pem_block(struct key_search *search, const uint8_t *text, long text_size)
{
	BIO *block = must_have(BIO_new_mem_buf(text, (int)text_size));
	char *label = NULL;
	char *headers = NULL;
	uint8_t *der = NULL;
	long size = 0;
	EVP_PKEY *key = NULL;

	if (PEM_read_bio_ex(block, &label, &headers, &der, &size,
			    PEM_FLAG_SECURE | PEM_FLAG_EAY_COMPATIBLE)) {
		bool is_public = strstr(label, "PUBLIC KEY") || strstr(label, "CERTIFICATE");

		/* Any number of certificates may stand before a private key. */
		if (is_public && search->private)
			search->has_public_key = true;
		else if (is_public || strstr(label, "PRIVATE KEY"))
			key = from_pem_contents(search, headers, der, size);
	}
	OPENSSL_secure_free(label);
	OPENSSL_secure_free(headers);
	OPENSSL_secure_clear_free(der, (size_t)size);
	BIO_free(block);
	return key;
}

static const uint8_t *next_pem_block(const uint8_t *from, const uint8_t *end)
{
	const uint8_t *start = memmem(from, (size_t)(end - from), PEM_START, strlen(PEM_START));

	return start ? start : end;
}

EVP_PKEY *key_search_run(struct key_search *search, const uint8_t *bytes, size_t size)
{
	const uint8_t *end = bytes + size;
	EVP_PKEY *key = from_der(search, bytes, end);

	/* Each block ends where the next one starts, so no byte is read twice. */
	for (const uint8_t *next = next_pem_block(bytes, end);
	     !key && may_go_on(search) && next < end;) {
		const uint8_t *start = next;
		struct pem_block blob;

		next = next_pem_block(start + 1, end);
		if (pem_block_find(start, next, ECCP_WRAPPED_KEY_LABEL, &blob))
			search->wrapped_status =
				wrapped_key_parse(&search->wrapped, blob.bytes, blob.size);
		else
			key = from_pem_block(search, start, next - start);
	}
	return key;
}
