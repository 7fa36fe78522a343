/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * OpenSSL offers each PEM block to each decoder in turn, so one that is not ours returns success
 * with no object. It takes two steps because OSSL_STORE's file loader accepts only DER from them.
 */
#include "decoder.h"

#include <stdio.h>
#include <string.h>

#include <openssl/core_object.h>
#include <openssl/pem.h>

#include "core/error.h"
#include "core/program.h"
#include "host.h"
#include "thin_key.h"
#include "wrapped.h"

#define STRUCTURE "EccpWrappedKey"
#define BEGIN "-----BEGIN "
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { NOT_OURS = 1 };

static const char *type_of(const struct eccp_key *wrapped)
{
	const struct key_type *type = key_type_named(eccp_curve_openssl_name(eccp_key_curve(wrapped)));

	return type ? type->name : "EC";
}

/* A server would report only a missing key, or nothing until its first handshake. */
static void warn_in_server(int status)
{
	char cause[CAUSE_SIZE];

	if (status != ECCP_OK && program_is_tls_server())
		fprintf(stderr, "eccp: warning: a wrapped key cannot be used: %s\n",
			eccp_explain(status, cause, sizeof(cause)));
}

/* It is loaded all the same: the server then needs no restart once the card has the wrapping key. */
static void check_in_server(const struct eccp_key *wrapped)
{
	if (program_is_tls_server())
		warn_in_server(eccp_key_wrapped_uses(wrapped) & ECCP_USE_SIGN ? wrapped_try(wrapped) :
										ECCP_ERR_WRONG_USE);
}

/* OpenSSH shows nothing of the error stack. */
static int refuse_in_openssh(void)
{
	static const char cause[] = "OpenSSH can use a wrapped key only through the PKCS #11 module";

	fprintf(stderr, "eccp: %s\n", cause);
	RAISE(REASON_UNREADABLE_KEY, "%s", cause);
	return 0;
}

static const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/*
 * Goes to the start of the next block if that has our label. PEM_read_bio() alone would copy
 * every plain key once more, and does not tell whose block it has found damaged.
 */
static bool seek_our_block(BIO *input)
{
	char line[256];
	const char *label = NULL;
	long start = 0;

	while (!label && (start = BIO_tell(input)) >= 0 && BIO_gets(input, line, sizeof(line)) > 0) {
		const char *unmarked = after(line, BYTE_ORDER_MARK);

		label = after(unmarked ? unmarked : line, BEGIN);
	}

	bool is_ours = label && after(label, ECCP_WRAPPED_KEY_LABEL "-----");

	OPENSSL_cleanse(line, sizeof(line)); /* the input may be a plain key in DER */
	return is_ours && BIO_seek(input, start) >= 0;
}

static int pass_on(const char *type, OSSL_PARAM content, OSSL_CALLBACK *receive, void *argument)
{
	int kind = OSSL_OBJECT_PKEY;
	const OSSL_PARAM object[] = {
		OSSL_PARAM_construct_int(OSSL_OBJECT_PARAM_TYPE, &kind),
		OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_TYPE, (char *)type, 0),
		OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_STRUCTURE, STRUCTURE, 0),
		content,
		OSSL_PARAM_END,
	};

	return receive(object, argument);
}

/* The blob is parsed in this step too, since OSSL_STORE discards the errors of the next. */
static int decode_our_block(BIO *input, OSSL_CALLBACK *receive, void *argument)
{
	char *label = NULL;
	char *headers = NULL;
	unsigned char *der = NULL;
	long size = 0;
	struct eccp_key *wrapped = NULL;
	int done = 0;

	ERR_set_mark();

	int status = PEM_read_bio(input, &label, &headers, &der, &size) ?
			     eccp_key_new_wrapped(&wrapped, der, (size_t)size) :
			     ECCP_ERR_BAD_BLOB;

	ERR_pop_to_mark();
	warn_in_server(status);
	if (status == ECCP_OK)
		done = pass_on(type_of(wrapped),
			       OSSL_PARAM_construct_octet_string(OSSL_OBJECT_PARAM_DATA, der, (size_t)size),
			       receive, argument);
	else
		error_raise_status(REASON_UNREADABLE_KEY, status);
	eccp_key_free(wrapped);
	OPENSSL_free(der);
	OPENSSL_free(headers);
	OPENSSL_free(label);
	return done;
}

static int decode_pem(void *name, OSSL_CORE_BIO *core_input, int selection, OSSL_CALLBACK *receive,
		      void *argument, OSSL_PASSPHRASE_CALLBACK *ask, void *ask_argument)
{
	BIO *input = host_open_bio(core_input);
	int done = NOT_OURS;

	if (input && seek_our_block(input))
		done = program_is_openssh() ? refuse_in_openssh() :
					      decode_our_block(input, receive, argument);
	BIO_free(input);
	return done;
}

static void *d2i_wrapped_key(void **unused, const unsigned char **der, long size)
{
	struct eccp_key *wrapped = NULL;

	eccp_key_new_wrapped(&wrapped, *der, (size_t)size);
	return wrapped;
}

static int decode_der(void *name, OSSL_CORE_BIO *core_input, int selection, OSSL_CALLBACK *receive,
		      void *argument, OSSL_PASSPHRASE_CALLBACK *ask, void *ask_argument)
{
	BIO *input = host_open_bio(core_input);
	struct eccp_key *wrapped = input ? ASN1_d2i_bio(NULL, d2i_wrapped_key, input, NULL) : NULL;
	int done = NOT_OURS;

	if (wrapped && strcmp(type_of(wrapped), name) == 0) {
		check_in_server(wrapped);
		done = pass_on(name,
			       OSSL_PARAM_construct_octet_string(OSSL_OBJECT_PARAM_REFERENCE,
								 (void *)&wrapped, sizeof(void *)),
			       receive, argument);
	}
	eccp_key_free(wrapped);
	BIO_free(input);
	return done;
}

/* Zero asks for whatever is there. */
static int does_selection(void *provider, int selection)
{
	return selection == 0 || (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY);
}

static void freectx(void *name)
{
}

/* A decoder's context is the name of what it makes. */
#define DECODER(kind, name, decode)                                                      \
	static void *new_##kind(void *provider)                                          \
	{                                                                                \
		return name;                                                             \
	}                                                                                \
	static const OSSL_DISPATCH kind##_functions[] = {                                \
		DISPATCH(DECODER_NEWCTX, decoder_newctx, new_##kind)                     \
		DISPATCH(DECODER_FREECTX, decoder_freectx, freectx)                      \
		DISPATCH(DECODER_DOES_SELECTION, decoder_does_selection, does_selection) \
		DISPATCH(DECODER_DECODE, decoder_decode, decode)                         \
		DISPATCH_END                                                             \
	};
DECODER(der, "DER", decode_pem)
DECODER(ec, "EC", decode_der)
DECODER(x25519, "X25519", decode_der)
DECODER(ed25519, "ED25519", decode_der)
DECODER(rsa, "RSA", decode_der)

#define FROM_DER PROPERTIES ",input=der,structure=" STRUCTURE

const OSSL_ALGORITHM decoder_algorithms[] = {
	{ "DER", PROPERTIES ",input=pem", der_functions, "eccp wrapped keys" },
	{ EC_NAMES, FROM_DER, ec_functions, "eccp wrapped EC keys" },
	{ X25519_NAMES, FROM_DER, x25519_functions, "eccp wrapped X25519 keys" },
	{ ED25519_NAMES, FROM_DER, ed25519_functions, "eccp wrapped Ed25519 keys" },
	{ RSA_NAMES, FROM_DER, rsa_functions, "eccp wrapped RSA keys" },
	{ 0 }
};
