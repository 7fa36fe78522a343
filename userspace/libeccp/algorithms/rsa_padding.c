/* SPDX-License-Identifier: BSD-2-Clause */
/* The encodings of RFC 8017, by OpenSSL's own code. */
#include "rsa_object.h"

#include <limits.h>

#include <openssl/evp.h>
#include <openssl/x509.h>

#include "key.h"
#include "process/sized.h"

_Static_assert(ECCP_PSS_SALT_AS_DIGEST == RSA_PSS_SALTLEN_DIGEST &&
		       ECCP_PSS_SALT_MAX == RSA_PSS_SALTLEN_MAX_SIGN,
	       "callers' sizes go to OpenSSL as they are");

struct padding {
	int (*apply)(const struct openssl *openssl, struct padding *padding);
	const char *hash_name, *mgf1_hash_name;
	const struct eccp_key *key;
	struct eccp_bytes input, label;
	int salt_size;

	EVP_MD *hash, *mgf1_hash;
	uint8_t output[ECCP_MAX_RSA_SIZE];
	size_t output_size;
};

static bool is_valid(struct eccp_bytes bytes)
{
	return (bytes.data || !bytes.size) && bytes.size <= INT_MAX;
}

/* True also if there is no name. */
static bool fetch(const struct openssl *openssl, const char *name, EVP_MD **hash)
{
	*hash = name ? EVP_MD_fetch(openssl->library, name, NULL) : NULL;
	return !name || (*hash && EVP_MD_get_size(*hash) > 0 && !(EVP_MD_get_flags(*hash) & EVP_MD_FLAG_XOF));
}

static int apply_with_hashes(const struct openssl *openssl, void *argument)
{
	struct padding *padding = argument;
	int status = ECCP_ERR_PADDING;

	if (fetch(openssl, padding->hash_name, &padding->hash) &&
	    fetch(openssl, padding->mgf1_hash_name, &padding->mgf1_hash))
		status = padding->apply(openssl, padding);
	EVP_MD_free(padding->hash);
	EVP_MD_free(padding->mgf1_hash);
	return status;
}

static int run(struct padding *padding, uint8_t *output, size_t *output_size)
{
	if (!is_valid(padding->input) || !is_valid(padding->label) || !output_size)
		return ECCP_ERR_INVALID;

	int status = openssl_run(apply_with_hashes, padding);

	if (status == ECCP_OK)
		status = check_room(output, output_size, padding->output_size);
	if (status == ECCP_OK)
		memcpy(output, padding->output, padding->output_size);
	return status;
}

/* ---- Signatures ---- */

static bool digest_fits_hash(const struct padding *padding)
{
	return padding->input.size == (size_t)EVP_MD_get_size(padding->hash);
}

static int pad_type_1(struct padding *padding, struct eccp_bytes payload)
{
	return RSA_padding_add_PKCS1_type_1(padding->output, (int)padding->output_size,
					    payload.size ? payload.data : (const uint8_t *)"",
					    (int)payload.size) ?
		       ECCP_OK :
		       ECCP_ERR_PADDING;
}

static int pad_digest_info(struct padding *padding, ASN1_OBJECT *hash)
{
	X509_SIG *info = X509_SIG_new();
	X509_ALGOR *algorithm = NULL;
	ASN1_OCTET_STRING *digest = NULL;
	uint8_t *der = NULL;
	int size = 0;

	if (!info)
		return ECCP_ERR_SOFTWARE;
	X509_SIG_getm(info, &algorithm, &digest);
	if (X509_ALGOR_set0(algorithm, hash, V_ASN1_NULL, NULL) &&
	    ASN1_STRING_set(digest, padding->input.data, (int)padding->input.size))
		size = i2d_X509_SIG(info, &der);

	int status = size > 0 ? pad_type_1(padding, (struct eccp_bytes){ der, (size_t)size }) :
				ECCP_ERR_SOFTWARE;

	OPENSSL_free(der);
	X509_SIG_free(info);
	return status;
}

static int pad_pkcs1(const struct openssl *openssl __attribute__((unused)), struct padding *padding)
{
	if (padding->hash && !digest_fits_hash(padding))
		return ECCP_ERR_PADDING;
	/* TLS 1.1's pair of hashes has no DigestInfo. */
	if (!padding->hash || EVP_MD_get_type(padding->hash) == NID_md5_sha1)
		return pad_type_1(padding, padding->input);

	ASN1_OBJECT *hash = OBJ_nid2obj(EVP_MD_get_type(padding->hash));

	return OBJ_length(hash) ? pad_digest_info(padding, hash) : ECCP_ERR_PADDING;
}

static int pad_pss(const struct openssl *openssl, struct padding *padding)
{
	if (!padding->hash || !digest_fits_hash(padding) || padding->salt_size < ECCP_PSS_SALT_MAX)
		return ECCP_ERR_PADDING;

	RSA *rsa = rsa_object_of_public_key(openssl, padding->key);

	if (!rsa)
		return ECCP_ERR_SOFTWARE;

	int is_padded = RSA_padding_add_PKCS1_PSS_mgf1(rsa, padding->output, padding->input.data,
						       padding->hash, padding->mgf1_hash, padding->salt_size);

	RSA_free(rsa);
	return is_padded ? ECCP_OK : ECCP_ERR_PADDING;
}

static int pad(struct padding *padding, uint8_t *block, size_t *block_size)
{
	if (!padding->key || !padding->key->rsa || !padding->key->has_public)
		return ECCP_ERR_INVALID;
	padding->output_size = padding->key->algorithm->modulus_bytes;
	return run(padding, block, block_size);
}

int eccp_rsa_pad_pkcs1(const struct eccp_key *key, const char *hash, struct eccp_bytes digest,
		       uint8_t *block, size_t *block_size)
{
	return pad(&(struct padding){ pad_pkcs1, hash, .key = key, .input = digest }, block, block_size);
}

int eccp_rsa_pad_pss(const struct eccp_key *key, const char *hash, const char *mgf1_hash,
		     int salt_size, struct eccp_bytes digest, uint8_t *block, size_t *block_size)
{
	return pad(&(struct padding){ pad_pss, hash, mgf1_hash, key, digest, .salt_size = salt_size },
		   block, block_size);
}

/* ---- Decryption ---- */

/*
 * OpenSSL takes one time and gives one error whatever is wrong, as Manger's attack demands. It gets
 * room for any message, so that a caller's short buffer tells nothing of a block that is wrong.
 */
static int unpad_oaep(const struct openssl *openssl __attribute__((unused)), struct padding *padding)
{
	int block_size = (int)padding->input.size;

	if (!padding->hash || padding->input.size > sizeof(padding->output))
		return ECCP_ERR_PADDING;

	int size = RSA_padding_check_PKCS1_OAEP_mgf1(padding->output, block_size, padding->input.data,
						     block_size, block_size, padding->label.data,
						     (int)padding->label.size, padding->hash,
						     padding->mgf1_hash);

	padding->output_size = (size_t)size;
	return size < 0 ? ECCP_ERR_PADDING : ECCP_OK;
}

int eccp_rsa_unpad_oaep(const char *hash, const char *mgf1_hash, struct eccp_bytes label,
			struct eccp_bytes block, uint8_t *message, size_t *message_size)
{
	struct padding padding = { unpad_oaep, hash, mgf1_hash, .input = block, .label = label };
	int status = run(&padding, message, message_size);

	eccp_wipe(padding.output, sizeof(padding.output));
	return status;
}
