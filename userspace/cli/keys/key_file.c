/* SPDX-License-Identifier: BSD-2-Clause */
#include "key_file.h"

#include <string.h>

#include <openssl/core_names.h>
#include <openssl/store.h>
#include <openssl/ui.h>
#include <openssl/x509.h>

#include "failure.h"
#include "input.h"
#include "names.h"
#include "passphrase.h"

#define MAX_KEY_FILE_BYTES ((size_t)1 << 20)

struct key_file {
	const char *name;
	uint8_t *bytes;
	size_t size; /* above MAX_KEY_FILE_BYTES if it is too large */
	const char *passphrase;
	bool may_prompt;
	/* What decoding met on its way. */
	bool encrypted;
	bool has_public_key;
};

static struct key_file read_file(const char *path)
{
	struct input input = input_open(path);
	struct key_file file = { .name = input.name };

	file.bytes = allocate_secret(MAX_KEY_FILE_BYTES + 1);
	file.size = input_read(&input, file.bytes, MAX_KEY_FILE_BYTES + 1);
	return file;
}

static int supply_passphrase(char *buffer, int capacity, int writing, void *argument)
{
	struct key_file *file = argument;

	(void)writing;
	file->encrypted = true;
	if (!file->passphrase && file->may_prompt)
		file->passphrase = passphrase_from_terminal();
	if (!file->passphrase)
		return -1;
	return (int)OPENSSL_strlcpy(buffer, file->passphrase, (size_t)capacity);
}

static EVP_PKEY *key_in(const OSSL_STORE_INFO *object, struct key_file *file, bool private)
{
	switch (OSSL_STORE_INFO_get_type(object)) {
	case OSSL_STORE_INFO_PKEY:
		return OSSL_STORE_INFO_get1_PKEY(object);
	case OSSL_STORE_INFO_PUBKEY:
		file->has_public_key = true;
		return private ? NULL : OSSL_STORE_INFO_get1_PUBKEY(object);
	case OSSL_STORE_INFO_CERT:
		file->has_public_key = true;
		return private ? NULL : X509_get_pubkey(OSSL_STORE_INFO_get0_CERT(object));
	default:
		return NULL;
	}
}

/* The first key that will do, or NULL. */
static EVP_PKEY *decode(struct key_file *file, bool private)
{
	BIO *source = must_have(BIO_new_mem_buf(file->bytes, (int)file->size));
	UI_METHOD *prompt = must_have(UI_UTIL_wrap_read_pem_callback(supply_passphrase, 0));
	OSSL_STORE_CTX *store =
		OSSL_STORE_attach(source, "file", NULL, NULL, prompt, file, NULL, NULL, NULL);
	EVP_PKEY *key = NULL;

	must(store);
	while (!key && !OSSL_STORE_eof(store)) {
		long position = BIO_tell(source);
		OSSL_STORE_INFO *object = OSSL_STORE_load(store);

		/* An object that cannot be read is passed over, unless the store is stuck on it. */
		if (!object && BIO_tell(source) == position)
			break;
		if (object)
			key = key_in(object, file, private);
		OSSL_STORE_INFO_free(object);
	}
	OSSL_STORE_close(store);
	UI_destroy_method(prompt);
	BIO_free(source);
	return key;
}

_Noreturn static void explain_missing_key(const struct key_file *file, bool private)
{
	if (file->encrypted && file->passphrase)
		fail("%s: cannot be decrypted; the passphrase is wrong, "
		     "or the cipher is a legacy one such as RC2",
		     file->name);
	if (file->encrypted)
		fail("%s: is encrypted, and there is no terminal to ask on; "
		     "use --passphrase-file or --passphrase-env",
		     file->name);
	if (private && file->has_public_key)
		fail("%s: holds a public key or a certificate, but a private key is needed",
		     file->name);
	if (!file->size)
		fail("%s: is empty, but a key is needed", file->name);
	fail("%s: holds no valid %s in PEM or DER", file->name,
	     private ? "private key" : "key or certificate");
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
	struct key_file file = read_file(path);
	struct key *key = allocate_secret(sizeof(*key));

	if (file.size > MAX_KEY_FILE_BYTES)
		fail("%s: is larger than %zu bytes, too large for a key", file.name,
		     MAX_KEY_FILE_BYTES);
	file.passphrase = passphrase;
	file.may_prompt = true;

	EVP_PKEY *decoded = decode(&file, private);

	if (!decoded)
		explain_missing_key(&file, private);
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
	/* This also spares the keys that OpenSSL cannot read, such as OpenSSH's. */
	static const char label[] = "PRIVATE KEY";
	static const char utf16_label[] = "P\0R\0I\0V\0A\0T\0E\0 \0K\0E\0Y";
	struct key_file file = read_file(path);

	if (memmem(file.bytes, file.size, label, strlen(label)) ||
	    memmem(file.bytes, file.size, utf16_label, sizeof(utf16_label)))
		return true;

	EVP_PKEY *key = decode(&file, true);
	bool found = key || file.encrypted;

	EVP_PKEY_free(key);
	return found;
}
