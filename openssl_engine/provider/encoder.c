/* SPDX-License-Identifier: BSD-2-Clause */
#include "encoder.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include <openssl/pem.h>

#include "host.h"
#include "key.h"
#include "thin_key.h"
#include "wrapped.h"

/* OpenSSL does not tell a new context which algorithm it serves, so each has a slot of its own. */
#define FOR_EACH_SLOT(X) \
	X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) \
	X(16) X(17) X(18) X(19) X(20) X(21) X(22) X(23) X(24) X(25) X(26) X(27) X(28) X(29)
#define SLOT_NAME(number) SLOT_##number,
enum { FOR_EACH_SLOT(SLOT_NAME) SLOT_COUNT };

#define MAX_FUNCTIONS 16

static struct slot {
	OSSL_FUNC_encoder_newctx_fn *newctx;
	OSSL_FUNC_encoder_freectx_fn *freectx;
	OSSL_FUNC_encoder_set_ctx_params_fn *set_ctx_params;
	OSSL_FUNC_encoder_encode_fn *encode;
	OSSL_DISPATCH functions[MAX_FUNCTIONS + 1];
	char properties[128];
	bool is_ec; /* or else for a thin key */
} slots[SLOT_COUNT];

static OSSL_ALGORITHM algorithms[SLOT_COUNT + 1];

struct encoding {
	const struct slot *slot;
	void *stock;
	bool has_cipher;
};

static void *new_encoding(const struct slot *slot)
{
	struct encoding *encoding = OPENSSL_zalloc(sizeof(*encoding));

	if (!encoding)
		return NULL;
	encoding->slot = slot;
	encoding->stock = slot->newctx(stock.context);
	if (encoding->stock)
		return encoding;
	OPENSSL_free(encoding);
	return NULL;
}

#define SLOT_FUNCTION(number)                        \
	static void *newctx_##number(void *provider) \
	{                                            \
		return new_encoding(&slots[number]); \
	}
FOR_EACH_SLOT(SLOT_FUNCTION)

static void encoder_freectx(void *context)
{
	struct encoding *encoding = context;

	if (encoding)
		encoding->slot->freectx(encoding->stock);
	OPENSSL_free(encoding);
}

static int encoder_set_ctx_params(void *context, const OSSL_PARAM params[])
{
	struct encoding *encoding = context;
	const OSSL_PARAM *cipher = OSSL_PARAM_locate_const(params, OSSL_ENCODER_PARAM_CIPHER);

	if (cipher)
		encoding->has_cipher = cipher->data != NULL;
	return encoding->slot->set_ctx_params(encoding->stock, params);
}

static bool write_pem(BIO *output, const struct eccp_key *wrapped)
{
	uint8_t blob[ECCP_MAX_BLOB_SIZE];
	size_t size = sizeof(blob);

	return eccp_key_blob(wrapped, blob, &size) == ECCP_OK &&
	       PEM_write_bio(output, ECCP_WRAPPED_KEY_LABEL, "", blob, (long)size) > 0;
}

static bool write_description(BIO *output, const struct eccp_key *wrapped)
{
	unsigned int uses = eccp_key_wrapped_uses(wrapped);
	uint8_t id[ECCP_WRAPPING_KEY_ID_SIZE];
	char hex[2 * sizeof(id) + 1];

	if (eccp_key_wrapping_key_id(wrapped, id) != ECCP_OK)
		return false;
	for (size_t i = 0; i < sizeof(id); i++)
		snprintf(hex + 2 * i, sizeof(hex) - 2 * i, "%02x", id[i]);
	return BIO_printf(output, "Wrapped Private-Key:\nuses:%s%s\nwrapping key: %s\n",
			  uses & ECCP_USE_SIGN ? " sign" : "", uses & ECCP_USE_DERIVE ? " derive" : "",
			  hex) > 0;
}

static bool write_with(bool (*write)(BIO *output, const struct eccp_key *wrapped),
		       OSSL_CORE_BIO *core_output, const struct eccp_key *wrapped)
{
	BIO *output = host_open_bio(core_output);
	bool done = output && write(output, wrapped);

	BIO_free(output);
	return done;
}

/* DER has no label, so its callers would pass the blob off as PKCS #8 or SEC 1. */
static bool is_plain_pem(const struct encoding *encoding)
{
	const char *properties = encoding->slot->properties;

	return strstr(properties, "output=pem") && !strstr(properties, "Encrypted") &&
	       !encoding->has_cipher;
}

static int encoder_encode(void *context, OSSL_CORE_BIO *output, const void *keydata,
			  const OSSL_PARAM abstract[], int selection, OSSL_PASSPHRASE_CALLBACK *ask,
			  void *argument)
{
	const struct encoding *encoding = context;
	const struct slot *slot = encoding->slot;
	const struct eccp_key *wrapped = slot->is_ec ? key_wrapped(keydata) : thin_key_wrapped(keydata);
	const void *theirs = slot->is_ec ? key_stock(keydata) : thin_key_stock(keydata);

	if (wrapped_is_selected(wrapped, selection)) {
		if (is_plain_pem(encoding))
			return write_with(write_pem, output, wrapped);
		if (!strstr(slot->properties, "output=text"))
			return wrapped_refuse_export();
		if (!write_with(write_description, output, wrapped))
			return 0;
	}
	return slot->encode(encoding->stock, output, theirs, abstract,
			    wrapped_stock_selection(wrapped, selection), ask, argument);
}

/* For the EC key of a third provider. */
static void *encoder_import_object(void *context, int selection, const OSSL_PARAM params[])
{
	struct key *key = key_from_stock(stock.keymgmt_new(stock.context));

	if (key && stock.keymgmt_import(key->stock, selection, params))
		return key;
	key_free(key);
	return NULL;
}

static void encoder_free_object(void *key)
{
	key_free(key);
}

#define OURS(number, name) (const OSSL_DISPATCH[]){ DISPATCH_BY_NAME(number, name) }[0]

/* Ours in place of each function that takes a context or a key. */
static OSSL_DISPATCH interpose(size_t number, const OSSL_DISPATCH *theirs)
{
#define NEWCTX(number) DISPATCH(ENCODER_NEWCTX, encoder_newctx, newctx_##number)
	static const OSSL_DISPATCH newctx[] = { FOR_EACH_SLOT(NEWCTX) };
	struct slot *slot = &slots[number];

	switch (theirs->function_id) {
	case OSSL_FUNC_ENCODER_NEWCTX:
		slot->newctx = OSSL_FUNC_encoder_newctx(theirs);
		return newctx[number];
	case OSSL_FUNC_ENCODER_FREECTX:
		slot->freectx = OSSL_FUNC_encoder_freectx(theirs);
		return OURS(ENCODER_FREECTX, encoder_freectx);
	case OSSL_FUNC_ENCODER_SET_CTX_PARAMS:
		slot->set_ctx_params = OSSL_FUNC_encoder_set_ctx_params(theirs);
		return OURS(ENCODER_SET_CTX_PARAMS, encoder_set_ctx_params);
	case OSSL_FUNC_ENCODER_ENCODE:
		slot->encode = OSSL_FUNC_encoder_encode(theirs);
		return OURS(ENCODER_ENCODE, encoder_encode);
	case OSSL_FUNC_ENCODER_IMPORT_OBJECT:
		return OURS(ENCODER_IMPORT_OBJECT, encoder_import_object);
	case OSSL_FUNC_ENCODER_FREE_OBJECT:
		return OURS(ENCODER_FREE_OBJECT, encoder_free_object);
	default: /* the rest describe the encoder */
		return *theirs;
	}
}

static bool is_for_foreign_keys(const OSSL_DISPATCH *function)
{
	return function->function_id == OSSL_FUNC_ENCODER_IMPORT_OBJECT ||
	       function->function_id == OSSL_FUNC_ENCODER_FREE_OBJECT;
}

static void fill_slot(size_t number, const OSSL_ALGORITHM *theirs, const char *format)
{
	struct slot *slot = &slots[number];
	size_t count = 0;

	slot->is_ec = strcmp(theirs->algorithm_names, "EC") == 0;
	for (const OSSL_DISPATCH *function = theirs->implementation;
	     function->function_id && count < MAX_FUNCTIONS; function++)
		if (slot->is_ec || !is_for_foreign_keys(function))
			slot->functions[count++] = interpose(number, function);
	snprintf(slot->properties, sizeof(slot->properties), PROPERTIES ",%s", format);
	algorithms[number] = (OSSL_ALGORITHM){ theirs->algorithm_names, slot->properties,
					       slot->functions, "eccp keys" };
}

static bool is_form_of_wrapped_key(const char *format)
{
	return strcasecmp(format, "output=pem,structure=PrivateKeyInfo") == 0 ||
	       strcasecmp(format, "output=pem,structure=pkcs1") == 0;
}

/*
 * Each encoder slows the writing of all keys, so a thin key's other forms go by way of an export.
 * Text cannot: EVP_PKEY_print_params() selects neither half, and such an export fails.
 */
static bool is_needed(const char *name, const char *format)
{
	if (strcmp(name, "EC") == 0)
		return provider_has_wrapped_keys;
	return key_type_named(name) && (strcmp(format, "output=text") == 0 ||
					(provider_has_wrapped_keys && is_form_of_wrapped_key(format)));
}

static void fill_slots(void)
{
	int no_cache;
	const OSSL_ALGORITHM *theirs =
		OSSL_PROVIDER_query_operation(stock.provider, OSSL_OP_ENCODER, &no_cache);

	for (size_t count = 0; count < SLOT_COUNT && theirs && theirs->algorithm_names; theirs++) {
		/* As in "provider=default,fips=yes,output=der,structure=type-specific". */
		const char *format = strstr(theirs->property_definition, "output=");

		if (format && is_needed(theirs->algorithm_names, format))
			fill_slot(count++, theirs, format);
	}
}

const OSSL_ALGORITHM *encoder_algorithms(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, fill_slots);
	return algorithms;
}
