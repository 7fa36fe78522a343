/* SPDX-License-Identifier: BSD-2-Clause */
#include "encoder.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "key.h"

/* OpenSSL does not tell a function which algorithm it serves, so each has a slot of its own. */
#define FOR_EACH_SLOT(X) \
	X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) \
	X(16) X(17) X(18) X(19)
#define SLOT_NAME(number) SLOT_##number,
enum { FOR_EACH_SLOT(SLOT_NAME) SLOT_COUNT };

#define MAX_FUNCTIONS 16

static struct slot {
	OSSL_FUNC_encoder_newctx_fn *newctx;
	OSSL_FUNC_encoder_encode_fn *encode;
	OSSL_DISPATCH functions[MAX_FUNCTIONS + 1];
	char properties[128];
} slots[SLOT_COUNT];

static OSSL_ALGORITHM algorithms[SLOT_COUNT + 1];

#define SLOT_FUNCTIONS(number)                                                                   \
	static void *newctx_##number(void *provider)                                             \
	{                                                                                        \
		return slots[number].newctx(stock.context);                                      \
	}                                                                                        \
	static int encode_##number(void *context, OSSL_CORE_BIO *output, const void *keydata,    \
				   const OSSL_PARAM abstract[], int selection,                   \
				   OSSL_PASSPHRASE_CALLBACK *ask, void *argument)                \
	{                                                                                        \
		return slots[number].encode(context, output, key_stock(keydata), abstract,       \
					    selection, ask, argument);                           \
	}
FOR_EACH_SLOT(SLOT_FUNCTIONS)

/* For the key of a third provider. */
static void *import_object(void *context, int selection, const OSSL_PARAM params[])
{
	struct key *key = key_wrap(stock.keymgmt_new(stock.context));

	if (key && stock.keymgmt_import(key->stock, selection, params))
		return key;
	key_free(key);
	return NULL;
}

static void free_object(void *key)
{
	key_free(key);
}

/* Ours in place of each function that takes a provider's context or a key. */
static OSSL_DISPATCH wrap(size_t number, const OSSL_DISPATCH *theirs)
{
#define NEWCTX(number) DISPATCH(ENCODER_NEWCTX, encoder_newctx, newctx_##number)
#define ENCODE(number) DISPATCH(ENCODER_ENCODE, encoder_encode, encode_##number)
	static const OSSL_DISPATCH newctx[] = { FOR_EACH_SLOT(NEWCTX) };
	static const OSSL_DISPATCH encode[] = { FOR_EACH_SLOT(ENCODE) };
	static const OSSL_DISPATCH object[] = {
		DISPATCH(ENCODER_IMPORT_OBJECT, encoder_import_object, import_object)
		DISPATCH(ENCODER_FREE_OBJECT, encoder_free_object, free_object)
	};

	switch (theirs->function_id) {
	case OSSL_FUNC_ENCODER_NEWCTX:
		slots[number].newctx = OSSL_FUNC_encoder_newctx(theirs);
		return newctx[number];
	case OSSL_FUNC_ENCODER_ENCODE:
		slots[number].encode = OSSL_FUNC_encoder_encode(theirs);
		return encode[number];
	case OSSL_FUNC_ENCODER_IMPORT_OBJECT:
		return object[0];
	case OSSL_FUNC_ENCODER_FREE_OBJECT:
		return object[1];
	default: /* the rest describe the encoder, or set up its own context */
		return *theirs;
	}
}

static void fill_slot(size_t number, const OSSL_ALGORITHM *theirs, const char *format)
{
	struct slot *slot = &slots[number];

	for (size_t i = 0; i < MAX_FUNCTIONS && theirs->implementation[i].function_id; i++)
		slot->functions[i] = wrap(number, &theirs->implementation[i]);
	snprintf(slot->properties, sizeof(slot->properties), PROPERTIES ",%s", format);
	algorithms[number] = (OSSL_ALGORITHM){ theirs->algorithm_names, slot->properties,
					       slot->functions, "eccp EC keys" };
}

static void fill_slots(void)
{
	int no_cache;
	const OSSL_ALGORITHM *theirs =
		OSSL_PROVIDER_query_operation(stock.provider, OSSL_OP_ENCODER, &no_cache);

	for (size_t count = 0; count < SLOT_COUNT && theirs && theirs->algorithm_names; theirs++) {
		/* As in "provider=default,fips=yes,output=der,structure=type-specific". */
		const char *format = strstr(theirs->property_definition, "output=");

		if (format && strcmp(theirs->algorithm_names, "EC") == 0)
			fill_slot(count++, theirs, format);
	}
}

const OSSL_ALGORITHM *encoder_algorithms(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, fill_slots);
	return algorithms;
}
