/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A wrapped key as users store it: see docs/formats.md. OpenSSL's own X509_PUBKEY would run its
 * decoders, and so perhaps the provider that is calling us. These templates run none.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/asn1t.h>
#include <openssl/sha.h>
#include <openssl/x509.h>

#include "key.h"
#include "openssl.h"
#include "process/sized.h"

#define CHECKSUM_BYTES 8

typedef struct {
	BIGNUM *modulus;
	uint32_t exponent;
} RSA_PUBLIC_KEY;

typedef struct {
	X509_ALGOR *algorithm;
	ASN1_BIT_STRING *key;
} PUBLIC_KEY_INFO;

typedef struct {
	uint32_t version;
	PUBLIC_KEY_INFO *public_key;
	uint32_t uses;
	ASN1_OCTET_STRING *wrapping_key_id, *siv, *encrypted_key, *checksum;
} WRAPPED_KEY;

ASN1_SEQUENCE(RSA_PUBLIC_KEY) = {
	ASN1_SIMPLE(RSA_PUBLIC_KEY, modulus, BIGNUM),
	ASN1_EMBED(RSA_PUBLIC_KEY, exponent, UINT32),
} static_ASN1_SEQUENCE_END(RSA_PUBLIC_KEY)

ASN1_SEQUENCE(PUBLIC_KEY_INFO) = {
	ASN1_SIMPLE(PUBLIC_KEY_INFO, algorithm, X509_ALGOR),
	ASN1_SIMPLE(PUBLIC_KEY_INFO, key, ASN1_BIT_STRING),
} static_ASN1_SEQUENCE_END(PUBLIC_KEY_INFO)

ASN1_SEQUENCE(WRAPPED_KEY) = {
	ASN1_EMBED(WRAPPED_KEY, version, UINT32),
	ASN1_SIMPLE(WRAPPED_KEY, public_key, PUBLIC_KEY_INFO),
	ASN1_EMBED(WRAPPED_KEY, uses, UINT32),
	ASN1_SIMPLE(WRAPPED_KEY, wrapping_key_id, ASN1_OCTET_STRING),
	ASN1_SIMPLE(WRAPPED_KEY, siv, ASN1_OCTET_STRING),
	ASN1_SIMPLE(WRAPPED_KEY, encrypted_key, ASN1_OCTET_STRING),
	ASN1_SIMPLE(WRAPPED_KEY, checksum, ASN1_OCTET_STRING),
} static_ASN1_SEQUENCE_END(WRAPPED_KEY)

static void compute_checksum(const struct eccp_key *key, uint8_t digest[SHA256_DIGEST_LENGTH])
{
	SHA256_CTX hash;

	SHA256_Init(&hash);
	SHA256_Update(&hash, &key->blob.label, sizeof(key->blob.label));
	SHA256_Update(&hash, key->blob.siv, sizeof(key->blob.siv));
	SHA256_Update(&hash, blob_encrypted_key(key), blob_encrypted_key_size(key->algorithm));
	SHA256_Final(digest, &hash);
}

/* ---- Writing ---- */

struct writing {
	const struct eccp_key *key;
	uint8_t der[ECCP_MAX_BLOB_SIZE];
	size_t size;
};

static bool write_rsa_key(PUBLIC_KEY_INFO *info, const struct eccp_key *key)
{
	RSA_PUBLIC_KEY numbers = { BN_bin2bn(key->rsa->modulus, (int)key->algorithm->modulus_bytes, NULL),
				   ECCP_RSA_PUBLIC_EXPONENT };
	uint8_t *der = NULL;
	int size = numbers.modulus ?
			   ASN1_item_i2d((ASN1_VALUE *)&numbers, &der, ASN1_ITEM_rptr(RSA_PUBLIC_KEY)) :
			   0;
	bool is_written = size > 0 && ASN1_STRING_set(info->key, der, size) &&
			  X509_ALGOR_set0(info->algorithm, OBJ_nid2obj(NID_rsaEncryption), V_ASN1_NULL, NULL);

	OPENSSL_free(der);
	BN_free(numbers.modulus);
	return is_written;
}

static bool write_point(PUBLIC_KEY_INFO *info, const struct eccp_key *key)
{
	ASN1_OBJECT *curve = OBJ_nid2obj(OBJ_sn2nid(key->algorithm->openssl_name));
	uint8_t point[ECCP_MAX_VALUE_SIZE];
	size_t size = sizeof(point);

	if (eccp_key_public(key, point, &size) != ECCP_OK || !ASN1_STRING_set(info->key, point, (int)size))
		return false;
	/* RFC 8410 names the curve as the algorithm, and RFC 5480 as its parameter. */
	if (key->algorithm->family->id != ECCP_FAMILY_WEIERSTRASS)
		return X509_ALGOR_set0(info->algorithm, curve, V_ASN1_UNDEF, NULL);
	return X509_ALGOR_set0(info->algorithm, OBJ_nid2obj(NID_X9_62_id_ecPublicKey),
			       V_ASN1_OBJECT, curve);
}

static bool write_public_key(PUBLIC_KEY_INFO *info, const struct eccp_key *key)
{
#if OPENSSL_VERSION_MAJOR < 4
	/* Or OpenSSL would take a key's last zeros for unused bits. */
	info->key->flags = ASN1_STRING_FLAG_BITS_LEFT;
#endif
	return key->rsa ? write_rsa_key(info, key) : write_point(info, key);
}

static bool write_fields(WRAPPED_KEY *fields, const struct eccp_key *key)
{
	const struct blob *blob = &key->blob;
	uint8_t checksum[SHA256_DIGEST_LENGTH];

	compute_checksum(key, checksum);
	fields->version = ECCP_BLOB_VERSION;
	fields->uses = blob_uses(blob);
	return write_public_key(fields->public_key, key) &&
	       ASN1_STRING_set(fields->wrapping_key_id, blob->label.id, sizeof(blob->label.id)) &&
	       ASN1_STRING_set(fields->siv, blob->siv, sizeof(blob->siv)) &&
	       ASN1_STRING_set(fields->encrypted_key, blob_encrypted_key(key),
			       (int)blob_encrypted_key_size(key->algorithm)) &&
	       ASN1_STRING_set(fields->checksum, checksum, CHECKSUM_BYTES);
}

static int write_der(const struct openssl *openssl __attribute__((unused)), void *argument)
{
	struct writing *writing = argument;
	ASN1_VALUE *fields = ASN1_item_new(ASN1_ITEM_rptr(WRAPPED_KEY));
	uint8_t *der = NULL;
	int size = fields && write_fields((WRAPPED_KEY *)fields, writing->key) ?
			   ASN1_item_i2d(fields, &der, ASN1_ITEM_rptr(WRAPPED_KEY)) :
			   0;
	bool is_written = size > 0 && size <= ECCP_MAX_BLOB_SIZE;

	if (is_written) {
		writing->size = (size_t)size;
		memcpy(writing->der, der, writing->size);
	}
	OPENSSL_free(der);
	ASN1_item_free(fields, ASN1_ITEM_rptr(WRAPPED_KEY));
	return is_written ? ECCP_OK : ECCP_ERR_SOFTWARE;
}

int eccp_key_blob(const struct eccp_key *key, uint8_t *blob, size_t *blob_size)
{
	struct writing writing = { .key = key };
	int status = key && key->is_wrapped ? openssl_run(write_der, &writing) : ECCP_ERR_INVALID;

	if (status == ECCP_OK)
		status = check_room(blob, blob_size, writing.size);
	if (status == ECCP_OK)
		memcpy(blob, writing.der, writing.size);
	return status;
}

/* ---- Reading ---- */

struct reading {
	struct eccp_key *key;
	struct eccp_bytes der;
};

static bool read_octets(uint8_t *bytes, size_t size, const ASN1_OCTET_STRING *string)
{
	if ((size_t)ASN1_STRING_length(string) != size)
		return false;
	memcpy(bytes, ASN1_STRING_get0_data(string), size);
	return true;
}

/* Another exponent shows when the key is encoded again. */
static bool read_rsa_key(struct eccp_key *key, struct eccp_bytes der)
{
	ASN1_VALUE *numbers = ASN1_item_d2i(NULL, &der.data, (long)der.size, ASN1_ITEM_rptr(RSA_PUBLIC_KEY));
	uint8_t padded[ECCP_MAX_RSA_SIZE];
	struct eccp_bytes modulus = { padded, sizeof(padded) };
	bool fits = numbers && BN_bn2binpad(((RSA_PUBLIC_KEY *)numbers)->modulus, padded, sizeof(padded)) > 0;
	const struct algorithm *algorithm = fits ? rsa_size_of(modulus) : NULL;

	ASN1_item_free(numbers, ASN1_ITEM_rptr(RSA_PUBLIC_KEY));
	return algorithm && key_parse(key, algorithm->id, (struct eccp_bytes){ NULL, 0 }, modulus) == ECCP_OK;
}

static bool read_public_key(struct eccp_key *key, const PUBLIC_KEY_INFO *info)
{
	const ASN1_TYPE *parameter = info->algorithm->parameter;
	bool names_curve = parameter && parameter->type == V_ASN1_OBJECT;
	int nid = OBJ_obj2nid(names_curve ? parameter->value.object : info->algorithm->algorithm);
	struct eccp_bytes encoded = { ASN1_STRING_get0_data(info->key),
				      (size_t)ASN1_STRING_length(info->key) };

	if (!encoded.data)
		return false;
	if (nid == NID_rsaEncryption)
		return read_rsa_key(key, encoded);
	return key_parse(key, eccp_curve_by_name(OBJ_nid2sn(nid)), (struct eccp_bytes){ NULL, 0 },
			 encoded) == ECCP_OK;
}

/* Whether they make a key whose checksum, as one of this version, is theirs. */
static bool read_fields(struct eccp_key *key, const WRAPPED_KEY *fields)
{
	struct blob *blob = &key->blob;
	uint8_t id[ECCP_WRAPPING_KEY_ID_SIZE];
	uint8_t stated[CHECKSUM_BYTES];
	uint8_t computed[SHA256_DIGEST_LENGTH];

	if (!read_public_key(key, fields->public_key) ||
	    !read_octets(id, sizeof(id), fields->wrapping_key_id) ||
	    !read_octets(blob->siv, sizeof(blob->siv), fields->siv) ||
	    !read_octets(blob_encrypted_key(key), blob_encrypted_key_size(key->algorithm),
			 fields->encrypted_key) ||
	    !read_octets(stated, sizeof(stated), fields->checksum))
		return false;
	key->is_wrapped = true;
	blob_set_label(key, fields->uses, id);
	compute_checksum(key, computed);
	return memcmp(stated, computed, sizeof(stated)) == 0;
}

/* Every version is a SEQUENCE that starts with its number, which fits a label. */
static bool has_later_version(struct eccp_bytes der)
{
	ASN1_SEQUENCE_ANY *fields = d2i_ASN1_SEQUENCE_ANY(NULL, &der.data, (long)der.size);
	const ASN1_TYPE *first = sk_ASN1_TYPE_value(fields, 0);
	long version = first && first->type == V_ASN1_INTEGER ? ASN1_INTEGER_get(first->value.integer) : 0;
	/* A damaged length can make BER of the same bytes, which is longer than its DER. */
	bool is_der = fields && i2d_ASN1_SEQUENCE_ANY(fields, NULL) == (int)der.size;

	sk_ASN1_TYPE_pop_free(fields, ASN1_TYPE_free);
	return is_der && version > ECCP_BLOB_VERSION && version <= UINT16_MAX;
}

static int read_der(const struct openssl *openssl, void *argument)
{
	const struct reading *reading = argument;
	struct eccp_key *key = reading->key;
	struct eccp_bytes der = reading->der;

	errno = 0;

	ASN1_VALUE *fields = ASN1_item_d2i(NULL, &(const uint8_t *){ der.data }, (long)der.size,
					   ASN1_ITEM_rptr(WRAPPED_KEY));
	bool has_checksum = fields && read_fields(key, (WRAPPED_KEY *)fields);

	ASN1_item_free(fields, ASN1_ITEM_rptr(WRAPPED_KEY));
	if (!has_checksum && has_later_version(der))
		return ECCP_ERR_BLOB_VERSION;
	if (!has_checksum) /* OpenSSL fails alike for bad DER and for want of memory */
		return errno == ENOMEM ? ECCP_ERR_SOFTWARE : ECCP_ERR_BAD_BLOB;

	/* A key has one encoding, so this finds the damage that the checksum does not cover. */
	struct writing again = { .key = key };
	int status = write_der(openssl, &again);
	unsigned int uses = blob_uses(&key->blob);

	if (status == ECCP_OK && (again.size != der.size || memcmp(again.der, der.data, der.size) != 0 ||
				  !uses || uses & ~blob_possible_uses(key->algorithm)))
		return ECCP_ERR_BAD_BLOB;
	return status;
}

int eccp_key_new_wrapped(struct eccp_key **key, const uint8_t *blob, size_t blob_size)
{
	if (!key)
		return ECCP_ERR_INVALID;
	*key = NULL;
	if (!blob)
		return blob_size ? ECCP_ERR_INVALID : ECCP_ERR_BAD_BLOB;

	struct reading reading = { calloc(1, sizeof(**key)), { blob, blob_size } };
	int status = reading.key ? openssl_run(read_der, &reading) : ECCP_ERR_NO_MEMORY;

	if (status == ECCP_OK)
		*key = reading.key;
	else
		eccp_key_free(reading.key);
	return status;
}
