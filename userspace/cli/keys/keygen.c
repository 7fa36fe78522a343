/* SPDX-License-Identifier: BSD-2-Clause */
#include <stdlib.h>
#include <string.h>

#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include "cards.h"
#include "failure.h"
#include "key_file.h"
#include "names.h"
#include "options.h"
#include "passphrase.h"
#include "rsa_key.h"
#include "wrapped_key.h"

/* OWASP's cost for PBKDF2-HMAC-SHA256. Its cost for scrypt takes more memory than OpenSSL allows. */
#define PBKDF2_ITERATIONS 600000
#define SALT_BYTES 16 /* NIST SP 800-132 */

static void put_encrypted(BIO *pem, const EVP_PKEY *pair, const char *passphrase)
{
	PKCS8_PRIV_KEY_INFO *plain = EVP_PKEY2PKCS8(pair);
	/* OpenSSL draws the salt and the IV. */
	X509_ALGOR *scheme = PKCS5_pbe2_set_iv(EVP_aes_256_cbc(), PBKDF2_ITERATIONS, NULL,
					       SALT_BYTES, NULL, NID_hmacWithSHA256);

	must(plain && scheme);

	X509_SIG *encrypted = PKCS8_set0_pbe(passphrase, (int)strlen(passphrase), plain, scheme);

	PKCS8_PRIV_KEY_INFO_free(plain);
	must(encrypted && PEM_write_bio_PKCS8(pem, encrypted));
	X509_SIG_free(encrypted);
}

/* These two fill in the key, and return the private file's text. */
static BIO *generate_plain(struct key *key, const char *passphrase)
{
	if (family_of(key->curve) == FAMILY_RSA) {
		*key = rsa_key(generate_with_openssl(key->curve));
	} else {
		cards_require(key->curve, ECCP_OP_KEYGEN);
		must_succeed(eccp_generate_key(key->curve, key->private_key.bytes,
					       value_room(&key->private_key), key->public_key.bytes,
					       value_room(&key->public_key)));
	}

	EVP_PKEY *pair = key_to_openssl(key);
	BIO *pem = must_have(BIO_new(BIO_s_secmem()));

	if (passphrase)
		put_encrypted(pem, pair, passphrase);
	else
		must(PEM_write_bio_PKCS8PrivateKey(pem, pair, NULL, NULL, 0, NULL, NULL));
	EVP_PKEY_free(pair);
	return pem;
}

static BIO *generate_wrapped(struct key *key, unsigned int uses)
{
	struct blob blob = EMPTY_BLOB;

	require_wrapping_on(key->curve);
	must_succeed(eccp_generate_wrapped_key(key->curve, uses, blob.bytes, &blob.size));
	*key = blob_key(&blob);
	return blob_pem(&blob);
}

int run_keygen(const struct arguments *arguments)
{
	const char *curve_name = arguments->option[OPTION_CURVE];
	const char *private_path = arguments->option[OPTION_OUT];
	const char *public_path = arguments->option[OPTION_PUBOUT];
	const char *passphrase = passphrase_from_options(arguments);
	struct key *key = allocate_secret(sizeof(*key));

	key->curve = curve_by_name(curve_name ? curve_name : DEFAULT_CURVE);
	if (passphrase && !*passphrase)
		fail("the passphrase is empty");
	option_needs(arguments, OPTION_USE, OPTION_WRAPPED);
	options_exclude(arguments, OPTION_PASSPHRASE_FILE, OPTION_WRAPPED);
	options_exclude(arguments, OPTION_PASSPHRASE_ENV, OPTION_WRAPPED);

	unsigned int uses = uses_from_options(arguments, key->curve);
	struct output *private_file = output_plan(private_path, OUTPUT_PRIVATE_KEY);
	struct output *public_file = public_path ? output_plan(public_path, OUTPUT_PUBLIC) : NULL;

	if (public_file && outputs_collide(private_file, public_file))
		fail("--out and --pubout name the same file");
	output_write_bio(private_file, arguments->option[OPTION_WRAPPED] ?
					       generate_wrapped(key, uses) :
					       generate_plain(key, passphrase));
	if (public_file)
		key_file_write_public(public_file, key);
	output_commit(private_file);
	if (public_file)
		output_commit(public_file);
	return EXIT_SUCCESS;
}
