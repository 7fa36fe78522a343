/* SPDX-License-Identifier: BSD-2-Clause */
#include <stdlib.h>
#include <string.h>

#include <openssl/pem.h>

#include "cards.h"
#include "failure.h"
#include "key.h"
#include "names.h"
#include "output.h"
#include "passphrase.h"

/* Empties the memory BIO into the output. */
static void write_pem(struct output *output, BIO *pem)
{
	char *text = NULL;
	long size = BIO_get_mem_data(pem, &text);

	output_write(output, text, (size_t)size);
	must(BIO_reset(pem) > 0);
}

static void write_key(const struct key *key, const char *passphrase, struct output *private_file,
		      struct output *public_file)
{
	EVP_PKEY *pair = key_to_openssl(key);
	BIO *pem = must_have(BIO_new(BIO_s_secmem()));

	must(PEM_write_bio_PKCS8PrivateKey(pem, pair, passphrase ? EVP_aes_256_cbc() : NULL,
					   passphrase, passphrase ? (int)strlen(passphrase) : 0,
					   NULL, NULL));
	write_pem(private_file, pem);
	if (public_file) {
		must(PEM_write_bio_PUBKEY(pem, pair));
		write_pem(public_file, pem);
	}
	BIO_free(pem);
	EVP_PKEY_free(pair);

	output_commit(private_file);
	if (public_file)
		output_commit(public_file);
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

	struct output *private_file = output_plan(private_path, OUTPUT_PRIVATE_KEY);
	struct output *public_file = public_path ? output_plan(public_path, OUTPUT_PUBLIC) : NULL;

	if (public_file && outputs_collide(private_file, public_file))
		fail("--out and --pubout name the same file");
	cards_require(key->curve, ECCP_OP_KEYGEN);
	must_succeed(eccp_generate_key(key->curve, key->private_key.bytes,
				       value_room(&key->private_key), key->public_key.bytes,
				       value_room(&key->public_key)));
	write_key(key, passphrase, private_file, public_file);
	return EXIT_SUCCESS;
}
