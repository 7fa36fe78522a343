/* SPDX-License-Identifier: BSD-2-Clause */
/* eccp decrypt: RSA-OAEP. PKCS#1 v1.5 is left out, since its errors are Bleichenbacher's oracle. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "failure.h"
#include "input.h"
#include "key_file.h"
#include "names.h"
#include "passphrase.h"
#include "private_key.h"
#include "rsa_key.h"

/* A ciphertext that fills it is longer than any modulus. */
struct text {
	size_t size;
	uint8_t bytes[MAX_RSA_BITS / CHAR_BIT + 1];
};

struct decryption {
	const char *key_name;
	const struct key *key;
	const EVP_MD *hash;
	const EVP_MD *mgf1_hash;
	struct eccp_bytes label;
	struct text ciphertext;
	struct residue padded;
	struct text plaintext;
};

static struct eccp_bytes label_from(const char *hex)
{
	size_t capacity = strlen(hex) / 2;
	uint8_t *bytes = allocate_secret(capacity);
	size_t size = 0;

	if (!OPENSSL_hexstr2buf_ex(bytes, capacity, &size, hex, ':'))
		fail("--label takes bytes in hexadecimal, not '%s'", hex);
	return (struct eccp_bytes){ bytes, size };
}

static void take_options(struct decryption *work, const struct arguments *arguments)
{
	const char *hash = arguments->option[OPTION_HASH];
	const char *mgf1_hash = arguments->option[OPTION_MGF1_HASH];

	work->key_name = arguments->option[OPTION_KEY];
	work->hash = hash_by_name(hash ? hash : DEFAULT_HASH);
	work->mgf1_hash = mgf1_hash ? hash_by_name(mgf1_hash) : work->hash;
	if (arguments->option[OPTION_LABEL])
		work->label = label_from(arguments->option[OPTION_LABEL]);
}

static void read_ciphertext(struct decryption *work, const struct input *input)
{
	struct text *ciphertext = &work->ciphertext;
	int size = EVP_PKEY_get_size(work->key->rsa);

	ciphertext->size = input_read(input, ciphertext->bytes, sizeof(ciphertext->bytes));
	if (ciphertext->size != (size_t)size)
		fail("%s: is not a ciphertext for an %s key, which is %d raw bytes", input->name,
		     key_kind(work->key), size);
}

/* These two are false for any wrong ciphertext alike, because the causes tell of the plaintext. */
static bool decrypt_on_cpu(struct decryption *work)
{
	EVP_PKEY_CTX *context = must_have(EVP_PKEY_CTX_new_from_pkey(NULL, work->key->rsa, NULL));
	const struct eccp_bytes *label = &work->label;

	must(EVP_PKEY_decrypt_init(context) > 0 &&
	     EVP_PKEY_CTX_set_rsa_padding(context, RSA_PKCS1_OAEP_PADDING) > 0 &&
	     EVP_PKEY_CTX_set_rsa_oaep_md(context, work->hash) > 0 &&
	     EVP_PKEY_CTX_set_rsa_mgf1_md(context, work->mgf1_hash) > 0);
	if (label->size)
		must(EVP_PKEY_CTX_set0_rsa_oaep_label(
			     context, must_have(OPENSSL_memdup(label->data, label->size)),
			     (int)label->size) > 0);

	bool decrypted = EVP_PKEY_decrypt(context, work->plaintext.bytes, &work->plaintext.size,
					  work->ciphertext.bytes, work->ciphertext.size) > 0;

	EVP_PKEY_CTX_free(context);
	return decrypted;
}

static bool decrypt_on_card(struct decryption *work, const struct eccp_key *key)
{
	struct residue *padded = &work->padded;
	int status = eccp_key_sign(key, work->ciphertext.bytes, work->ciphertext.size, padded->bytes,
				   residue_room(padded));

	if (status == ECCP_ERR_RSA_INPUT)
		return false;
	key_must_succeed(work->key, work->key_name, status);
	return eccp_rsa_unpad_oaep(EVP_MD_get0_name(work->hash), EVP_MD_get0_name(work->mgf1_hash),
				   work->label, (struct eccp_bytes){ padded->bytes, padded->size },
				   work->plaintext.bytes, &work->plaintext.size) == ECCP_OK;
}

int run_decrypt(const struct arguments *arguments)
{
	struct decryption *work = allocate_secret(sizeof(*work));
	struct input input = input_open(arguments->operands[0]);

	take_options(work, arguments);
	work->key = key_file_read_private(work->key_name, passphrase_from_options(arguments));
	if (!work->key->rsa)
		fail("%s: decrypt takes an RSA key, but this one is on %s", work->key_name,
		     key_kind(work->key));
	if (rsa_is_pss_only(work->key->rsa))
		fail("%s: an RSA-PSS key is only for signatures, and cannot decrypt", work->key_name);

	struct output *output = output_plan(arguments->option[OPTION_OUT], OUTPUT_SECRET);
	const struct eccp_key *on_card = key_on_card(work->key, work->key_name, ECCP_OP_SIGN);

	read_ciphertext(work, &input);
	work->plaintext.size = sizeof(work->plaintext.bytes);
	if (!(on_card ? decrypt_on_card(work, on_card) : decrypt_on_cpu(work)))
		fail("%s: is not an OAEP ciphertext for this key, --hash %s, --mgf1-hash %s and %s "
		     "label; PKCS#1 v1.5 encryption is not supported",
		     input.name, EVP_MD_get0_name(work->hash), EVP_MD_get0_name(work->mgf1_hash),
		     work->label.size ? "this" : "no");
	output_write(output, work->plaintext.bytes, work->plaintext.size);
	output_commit(output);
	return EXIT_SUCCESS;
}
