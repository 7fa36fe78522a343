/* SPDX-License-Identifier: BSD-2-Clause */
#include "eddsa_software.h"

#include <errno.h>

#include <openssl/bn.h>
#include <openssl/core_names.h>
#include <openssl/params.h>

#include "builtin.h"
#include "eccp_records.h"

#define NAME "ED25519"
#define SIGN_BIT 255

struct call {
	int (*use)(const struct call *call, void *key, void *signer);
	const uint8_t *seed, *public_key; /* NULL if it is not given */
	struct eccp_bytes message;
	const uint8_t *signature;
	uint8_t *output;
	const OSSL_DISPATCH *keymgmt, *signer;
};

static int get_public_key(const struct call *call, void *key, void *signer __attribute__((unused)))
{
	OSSL_PARAM half[] = {
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, call->output, ED25519_BYTES),
		OSSL_PARAM_END,
	};

	return BUILTIN(call->keymgmt, keymgmt_get_params, KEYMGMT_GET_PARAMS)(key, half) ?
		       ECCP_OK :
		       ECCP_ERR_SOFTWARE;
}

static int sign(const struct call *call, void *key, void *signer)
{
	size_t size = EDDSA_SIGNATURE_BYTES;
	bool is_signed =
		BUILTIN(call->signer, signature_digest_sign_init, SIGNATURE_DIGEST_SIGN_INIT)(
			signer, NULL, key, NULL) &&
		BUILTIN(call->signer, signature_digest_sign, SIGNATURE_DIGEST_SIGN)(
			signer, call->output, &size, size, call->message.data, call->message.size);

	return is_signed ? ECCP_OK : ECCP_ERR_SOFTWARE;
}

/*
 * OpenSSL does not say why it rejects a signature. A key decodes if x^2 = (y^2 - 1) / (d y^2 + 1)
 * has a root, which it has if the product of the two has one.
 */
static int explain_rejection(const uint8_t *public_key)
{
	BN_CTX *numbers = BN_CTX_new();

	if (!numbers)
		return ECCP_ERR_SOFTWARE;
	BN_CTX_start(numbers);

	BIGNUM *p = BN_CTX_get(numbers);
	BIGNUM *v = BN_CTX_get(numbers);
	BIGNUM *u = BN_CTX_get(numbers);
	bool is_computed = u && BN_hex2bn(&p, ECCP_ED25519_P) && BN_hex2bn(&v, ECCP_ED25519_D) &&
			   BN_lebin2bn(public_key, ED25519_BYTES, u) && BN_set_bit(u, SIGN_BIT) &&
			   BN_clear_bit(u, SIGN_BIT) && BN_mod_sqr(u, u, p, numbers) &&
			   BN_mul(v, v, u, numbers) && BN_add_word(v, 1) && BN_sub_word(u, 1) &&
			   BN_mod_mul(u, u, v, p, numbers);
	int symbol = is_computed ? BN_kronecker(u, p, numbers) : -2;

	BN_CTX_end(numbers);
	BN_CTX_free(numbers);
	if (symbol == -2)
		return ECCP_ERR_SOFTWARE;
	return symbol == -1 ? ECCP_ERR_BAD_POINT : ECCP_ERR_BAD_SIGNATURE;
}

static int verify(const struct call *call, void *key, void *signer)
{
	if (!BUILTIN(call->signer, signature_digest_verify_init, SIGNATURE_DIGEST_VERIFY_INIT)(
		    signer, NULL, key, NULL))
		return ECCP_ERR_SOFTWARE;
	errno = 0;
	if (BUILTIN(call->signer, signature_digest_verify, SIGNATURE_DIGEST_VERIFY)(
		    signer, call->signature, EDDSA_SIGNATURE_BYTES, call->message.data,
		    call->message.size) == 1)
		return ECCP_OK;
	return errno == ENOMEM ? ECCP_ERR_SOFTWARE : explain_rejection(call->public_key);
}

static OSSL_PARAM half_named(const char *name, const uint8_t *bytes)
{
	return OSSL_PARAM_construct_octet_string(name, (void *)bytes, ED25519_BYTES);
}

static int run(const struct openssl *openssl, void *argument)
{
	static builtin_hint last_keymgmt;
	static builtin_hint last_signer;
	struct call *call = argument;
	void *provider = OSSL_PROVIDER_get0_provider_ctx(openssl->provider);
	OSSL_PARAM halves[3] = { OSSL_PARAM_END };
	size_t count = 0;
	int status = ECCP_ERR_SOFTWARE;

	if (call->seed)
		halves[count++] = half_named(OSSL_PKEY_PARAM_PRIV_KEY, call->seed);
	if (call->public_key)
		halves[count++] = half_named(OSSL_PKEY_PARAM_PUB_KEY, call->public_key);
	call->keymgmt = builtin_find(openssl, OSSL_OP_KEYMGMT, NAME, &last_keymgmt);
	call->signer = builtin_find(openssl, OSSL_OP_SIGNATURE, NAME, &last_signer);
	if (!call->keymgmt || !call->signer)
		return status;

	void *key = BUILTIN(call->keymgmt, keymgmt_new, KEYMGMT_NEW)(provider);
	void *signer = BUILTIN(call->signer, signature_newctx, SIGNATURE_NEWCTX)(provider, NULL);

	if (key && signer &&
	    BUILTIN(call->keymgmt, keymgmt_import, KEYMGMT_IMPORT)(key, OSSL_KEYMGMT_SELECT_KEYPAIR, halves))
		status = call->use(call, key, signer);
	if (signer)
		BUILTIN(call->signer, signature_freectx, SIGNATURE_FREECTX)(signer);
	if (key)
		BUILTIN(call->keymgmt, keymgmt_free, KEYMGMT_FREE)(key);
	return status;
}

int eddsa_software_public_key(const uint8_t seed[ED25519_BYTES], uint8_t public_key[ED25519_BYTES])
{
	return openssl_run(run, &(struct call){ get_public_key, seed, .output = public_key });
}

int eddsa_software_sign(const uint8_t seed[ED25519_BYTES], const uint8_t public_key[ED25519_BYTES],
			struct eccp_bytes message, uint8_t signature[EDDSA_SIGNATURE_BYTES])
{
	return openssl_run(run, &(struct call){ sign, seed, public_key, message, .output = signature });
}

int eddsa_software_verify(const uint8_t public_key[ED25519_BYTES], struct eccp_bytes message,
			  const uint8_t signature[EDDSA_SIGNATURE_BYTES])
{
	return openssl_run(run, &(struct call){ verify, NULL, public_key, message, .signature = signature });
}
