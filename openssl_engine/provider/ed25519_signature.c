/* SPDX-License-Identifier: BSD-2-Clause */
/* Ed25519. The card has the pure form. Ed25519ctx and Ed25519ph, from OpenSSL 3.2 on, are OpenSSL's. */
#include <string.h>
#include <strings.h>

#include <openssl/evp.h>

#include "algorithms.h"
#include "core/error.h"
#include "operation.h"
#include "wrapped.h"

#define INSTANCE_PARAM "instance"
#define CONTEXT_PARAM "context-string"
#define PURE_INSTANCE "Ed25519"

/* What EVP's calls return for an operation that a type of key lacks. */
#define UNSUPPORTED (-2)

/* OpenSSL's context does not give its settings back, so we follow them. */
struct signer {
	struct operation operation;
	bool takes_digest;
	bool has_other_instance;
	bool has_context;
};

static bool is_pure(const struct signer *signer)
{
	return !signer->takes_digest && !signer->has_other_instance && !signer->has_context;
}

static void *signature_newctx(void *provider, const char *properties)
{
	return operation_new(sizeof(struct signer), stock.ed25519.signature_newctx(stock.context, NULL),
			     stock.ed25519.signature_freectx);
}

static void signature_freectx(void *context)
{
	operation_free(context);
}

static void *signature_dupctx(void *context)
{
	return operation_dup(context, sizeof(struct signer), stock.ed25519.signature_dupctx);
}

static bool names_pure_instance(const OSSL_PARAM *instance)
{
	char name[NAME_SIZE];

	return OSSL_PARAM_get_utf8_string(instance, &(char *){ name }, sizeof(name)) &&
	       strcasecmp(name, PURE_INSTANCE) == 0;
}

static void follow_settings(struct signer *signer, const OSSL_PARAM params[])
{
	const OSSL_PARAM *instance = OSSL_PARAM_locate_const(params, INSTANCE_PARAM);
	const OSSL_PARAM *context = OSSL_PARAM_locate_const(params, CONTEXT_PARAM);

	if (instance)
		signer->has_other_instance = !names_pure_instance(instance);
	if (context)
		signer->has_context = context->data_size > 0;
}

/* Without a key, OpenSSL keeps the last one and its settings. */
static void follow_start(struct signer *signer, bool takes_digest, struct thin_key *key,
			 const OSSL_PARAM params[])
{
	if (key)
		*signer = (struct signer){ .operation = signer->operation, .takes_digest = takes_digest };
	operation_take_key(&signer->operation, key);
	follow_settings(signer, params);
}

static int signature_digest_sign_init(void *context, const char *hash, void *key,
				      const OSSL_PARAM params[])
{
	follow_start(context, false, key, params);
	return stock.ed25519.signature_digest_sign_init(operation_stock(context), hash,
							thin_key_stock(key), params);
}

static int signature_digest_verify_init(void *context, const char *hash, void *key,
					const OSSL_PARAM params[])
{
	follow_start(context, false, key, params);
	return stock.ed25519.signature_digest_verify_init(operation_stock(context), hash,
							  thin_key_stock(key), params);
}

/* By a function that OpenSSL has from 3.4 on. */
static int start(OSSL_FUNC_signature_sign_init_fn *init, struct signer *signer, bool takes_digest,
		 struct thin_key *key, const OSSL_PARAM params[])
{
	if (!init) {
		ERR_raise(ERR_LIB_EVP, EVP_R_OPERATION_NOT_SUPPORTED_FOR_THIS_KEYTYPE);
		return UNSUPPORTED;
	}
	follow_start(signer, takes_digest, key, params);
	return init(operation_stock(signer), thin_key_stock(key), params);
}

static int signature_sign_init(void *context, void *key, const OSSL_PARAM params[])
{
	return start(stock.ed25519.signature_sign_init, context, true, key, params);
}

static int signature_verify_init(void *context, void *key, const OSSL_PARAM params[])
{
	return start(stock.ed25519.signature_verify_init, context, true, key, params);
}

static int signature_sign_message_init(void *context, void *key, const OSSL_PARAM params[])
{
	return start(stock.ed25519.signature_sign_message_init, context, false, key, params);
}

static int signature_verify_message_init(void *context, void *key, const OSSL_PARAM params[])
{
	return start(stock.ed25519.signature_verify_message_init, context, false, key, params);
}

/* The stock key has no private half, so what the card does not sign is refused here. */
static bool suits_wrapped_key(const struct signer *signer, size_t capacity, size_t message_size)
{
	if (!is_pure(signer))
		RAISE(REASON_WRAPPED_KEY, "it signs only by pure Ed25519, with no context and no prehash");
	else if (message_size > ECCP_MAX_WRAPPED_MESSAGE_SIZE)
		RAISE(REASON_WRAPPED_KEY, "it signs at most %d bytes, and this message has %zu",
		      ECCP_MAX_WRAPPED_MESSAGE_SIZE, message_size);
	else if (capacity < eccp_signature_size(ECCP_CURVE_ED25519))
		wrapped_refuse_short_buffer();
	else
		return true;
	return false;
}

static int sign(OSSL_FUNC_signature_sign_fn *stock_sign, const struct signer *signer,
		unsigned char *signature, size_t *signature_size, size_t capacity,
		const unsigned char *message, size_t message_size)
{
	const struct thin_key *key = signer->operation.key;
	size_t size = eccp_signature_size(ECCP_CURVE_ED25519);
	enum outcome outcome = OUTCOME_DECLINED;

	if (!provider_is_usable() ||
	    (signature && thin_key_wrapped(key) && !suits_wrapped_key(signer, capacity, message_size)))
		return 0;
	if (signature && capacity >= size && is_pure(signer))
		outcome = offload_finish_into(offload_sign(thin_key_private(key), message, message_size),
					      signature, &size);
	if (outcome == OUTCOME_DECLINED)
		return stock_sign(operation_stock(signer), signature, signature_size, capacity, message,
				  message_size);
	if (outcome == OUTCOME_DONE)
		*signature_size = size;
	return outcome == OUTCOME_DONE;
}

/* A failure is 0 too. OpenSSL's Ed25519 never gives less, so a caller may take that for "valid". */
static int verify(OSSL_FUNC_signature_verify_fn *stock_verify, const struct signer *signer,
		  struct eccp_bytes signature, struct eccp_bytes message)
{
	const struct thin_key *key = signer->operation.key;
	enum outcome outcome = OUTCOME_DECLINED;

	if (!provider_is_usable())
		return 0;
	if (key && is_pure(signer) && signature.size == eccp_signature_size(ECCP_CURVE_ED25519))
		outcome = offload_verify_message(key->parsed, signature, message);
	if (outcome == OUTCOME_DECLINED)
		return stock_verify(operation_stock(signer), signature.data, signature.size, message.data,
				    message.size);
	return outcome == OUTCOME_DONE;
}

static int signature_digest_sign(void *context, unsigned char *signature, size_t *signature_size,
				 size_t capacity, const unsigned char *message, size_t message_size)
{
	return sign(stock.ed25519.signature_digest_sign, context, signature, signature_size, capacity,
		    message, message_size);
}

static int signature_sign(void *context, unsigned char *signature, size_t *signature_size,
			  size_t capacity, const unsigned char *message, size_t message_size)
{
	return sign(stock.ed25519.signature_sign, context, signature, signature_size, capacity, message,
		    message_size);
}

static int signature_digest_verify(void *context, const unsigned char *signature,
				   size_t signature_size, const unsigned char *message,
				   size_t message_size)
{
	return verify(stock.ed25519.signature_digest_verify, context,
		      (struct eccp_bytes){ signature, signature_size },
		      (struct eccp_bytes){ message, message_size });
}

static int signature_verify(void *context, const unsigned char *signature, size_t signature_size,
			    const unsigned char *message, size_t message_size)
{
	return verify(stock.ed25519.signature_verify, context,
		      (struct eccp_bytes){ signature, signature_size },
		      (struct eccp_bytes){ message, message_size });
}

static int signature_get_ctx_params(void *context, OSSL_PARAM params[])
{
	return stock.ed25519.signature_get_ctx_params(operation_stock(context), params);
}

static const OSSL_PARAM *signature_gettable_ctx_params(void *context, void *provider)
{
	return stock.ed25519.signature_gettable_ctx_params(operation_stock(context), stock.context);
}

/* After a failure, the settings that OpenSSL has are unknown, so the work is left to it. */
static int signature_set_ctx_params(void *context, const OSSL_PARAM params[])
{
	struct signer *signer = context;

	if (!stock.ed25519.signature_set_ctx_params)
		return 0;

	int done = stock.ed25519.signature_set_ctx_params(operation_stock(signer), params);

	if (done)
		follow_settings(signer, params);
	else
		signer->has_other_instance = signer->has_context = true;
	return done;
}

static const OSSL_PARAM *signature_settable_ctx_params(void *context, void *provider)
{
	if (!stock.ed25519.signature_settable_ctx_params)
		return NULL;
	return stock.ed25519.signature_settable_ctx_params(operation_stock(context), stock.context);
}

const OSSL_DISPATCH ed25519_signature_functions[] = {
	ED25519_SIGNATURE(DISPATCH_BY_NAME)
	LATER_ED25519_SIGNATURE(DISPATCH_BY_NAME)
	DISPATCH_END
};
