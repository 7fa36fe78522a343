/* SPDX-License-Identifier: BSD-2-Clause */
#include "key_file.h"

#include <string.h>

#include <openssl/core_names.h>
#include <openssl/pem.h>

#include "failure.h"
#include "input.h"
#include "kdf_cost.h"
#include "key_search.h"
#include "names.h"
#include "pem_block.h"
#include "rsa_key.h"
#include "wrapped_key.h"
#include "wrapping_key/armor.h"

_Noreturn static void explain_missing_key(const struct contents *file,
					  const struct key_search *search)
{
	if (search->wrapped_status != ECCP_OK)
		fail("%s: %s", file->name, wrapped_key_trouble(NULL, search->wrapped_status));
	if (search->too_costly)
		fail("%s: asks for more work to decrypt than the limit: %d iterations in all, "
		     "and 32 MiB for scrypt",
		     file->name, MAX_KDF_ITERATIONS);
	if (search->encrypted && search->passphrase)
		fail("%s: cannot be decrypted; the passphrase is wrong, "
		     "or the cipher is a legacy one such as RC2",
		     file->name);
	if (search->encrypted)
		fail("%s: is encrypted, and there is no terminal to ask on; "
		     "use --passphrase-file or --passphrase-env",
		     file->name);
	if (search->objects > MAX_KEY_OBJECTS)
		fail("%s: has no usable key among its first %d objects", file->name,
		     MAX_KEY_OBJECTS);
	if (search->private && search->has_public_key && !search->has_private_key)
		fail("%s: holds a public key or a certificate, but a private key is needed",
		     file->name);
	if (text_mentions(file->bytes, file->size, WRAPPING_KEY_LABEL))
		fail("%s: holds a wrapping key, which only `eccp wrapping-key` takes; "
		     "`eccp keygen --wrapped` makes a key that is wrapped under it",
		     file->name);
	if (text_mentions(file->bytes, file->size, ECCP_WRAPPED_KEY_LABEL))
		fail("%s: " UNREADABLE_WRAPPED_KEY, file->name);
	if (text_mentions(file->bytes, file->size, "OPENSSH PRIVATE KEY"))
		fail("%s: is in OpenSSH's own format; convert a copy with "
		     "`ssh-keygen -p -m PKCS8 -f COPY`, or for Ed25519 see \"Keys\" in the manual's "
		     "command.md",
		     file->name);
	if (!file->size)
		fail("%s: is empty, but a key is needed", file->name);
	fail("%s: holds no valid %s in PEM or DER", file->name,
	     search->private ? "private key" : "key or certificate");
}

static enum eccp_curve curve_of(const EVP_PKEY *key, const char *file_name)
{
	const char *type = EVP_PKEY_get0_type_name(key);
	char name[80];

	if (eccp_curve_by_name(type) != ECCP_CURVE_NONE)
		return eccp_curve_by_name(type);
	if (!EVP_PKEY_is_a(key, "EC"))
		fail("%s: the key's type is %s, which is not supported; the curves are %s",
		     file_name, type, all_curve_names());
	if (!EVP_PKEY_get_group_name(key, name, sizeof(name), NULL))
		fail("%s: the key has explicit parameters of an unknown curve; the curves are %s",
		     file_name, all_curve_names());

	enum eccp_curve curve = eccp_curve_by_name(name);

	if (curve == ECCP_CURVE_NONE)
		fail("%s: the key's curve %s is not supported; the curves are %s", file_name, name,
		     all_curve_names());
	return curve;
}

static bool has_explicit_parameters(const EVP_PKEY *key)
{
	int spelled_out = 0;

	EVP_PKEY_get_int_param(key, OSSL_PKEY_PARAM_EC_DECODED_FROM_EXPLICIT_PARAMS, &spelled_out);
	return spelled_out;
}

static const struct key *read_key(const char *path, const char *passphrase, bool private)
{
	struct contents file = read_whole(path);
	struct key *key = allocate_secret(sizeof(*key));

	if (file.size > MAX_KEY_FILE_BYTES)
		fail("%s: is larger than %zu bytes, too large for a key", file.name,
		     MAX_KEY_FILE_BYTES);

	struct key_search search = { .private = private, .passphrase = passphrase, .may_ask = true };
	EVP_PKEY *decoded = key_search_run(&search, file.bytes, file.size);

	if (search.wrapped) {
		*key = key_from_wrapped(search.wrapped);
		return key;
	}
	if (!decoded)
		explain_missing_key(&file, &search);
	if (is_rsa(decoded)) {
		*key = rsa_key(decoded);
		if (!rsa_is_within_limits(key->rsa))
			fail("%s: an RSA key must have %d to %d bits, and no number that is longer "
			     "than its modulus",
			     file.name, MIN_RSA_BITS, MAX_RSA_BITS);
		return key;
	}
	key->curve = curve_of(decoded, file.name);
	key->explicit_parameters = has_explicit_parameters(decoded);

	bool taken = private ? key_take_private(key, decoded) : key_take_public(key, decoded);

	EVP_PKEY_free(decoded);
	if (!taken)
		fail("%s: %s", file.name,
		     eccp_strerror(private ? ECCP_ERR_BAD_KEY : ECCP_ERR_BAD_POINT));
	return key;
}

const struct key *key_file_read_private(const char *path, const char *passphrase)
{
	return read_key(path, passphrase, true);
}

const struct key *key_file_read_public(const char *path, const char *passphrase)
{
	return read_key(path, passphrase, false);
}

bool key_file_is_private(const char *path)
{
	/* Microsoft's PVK and PRIVATEKEYBLOB. */
	static const char pvk_magic[] = "\x1e\xf1\xb5\xb0";
	static const char blob_magic[] = "\x07\x02\x00\x00";
	struct contents file = read_whole(path);
	struct key_search search = { .private = true };

	/* The labels also spare damaged keys, and those that OpenSSL cannot read, such as OpenSSH's. */
	if (text_mentions(file.bytes, file.size, "PRIVATE KEY") ||
	    text_mentions(file.bytes, file.size, ECCP_WRAPPED_KEY_LABEL) ||
	    text_mentions(file.bytes, file.size, WRAPPING_KEY_LABEL) ||
	    memcmp(file.bytes, pvk_magic, sizeof(pvk_magic) - 1) == 0 ||
	    memcmp(file.bytes, blob_magic, sizeof(blob_magic) - 1) == 0)
		return true;
	EVP_PKEY_free(key_search_run(&search, file.bytes, file.size));
	return search.has_private_key || search.encrypted || search.wrapped;
}

void key_file_write_public(struct output *output, const struct key *key)
{
	EVP_PKEY *converted = key_to_openssl(key);
	BIO *pem = must_have(BIO_new(BIO_s_mem()));

	must(PEM_write_bio_PUBKEY(pem, converted));
	EVP_PKEY_free(converted);
	output_write_bio(output, pem);
}
