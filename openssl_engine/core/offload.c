/* SPDX-License-Identifier: BSD-2-Clause */
#include "offload.h"

#include <string.h>

#include "error.h"
#include "settings.h"
#include "wait.h"

enum eccp_curve offload_find_curve(const char *name)
{
	enum eccp_curve curve;

	for (size_t i = 0; name && (curve = eccp_curve_at(i)); i++)
		if (strcmp(name, eccp_curve_openssl_name(curve)) == 0)
			return curve;
	return ECCP_CURVE_NONE;
}

/* Runs a request whose preparation gave `status`, and copies out its result. */
static int run(struct eccp_request *request, int status, uint8_t *result, size_t *result_size)
{
	if (status == ECCP_OK)
		status = run_and_wait(request);
	*result_size = ECCP_MAX_VALUE_SIZE;
	return status == ECCP_OK ? eccp_request_result(request, result, result_size) : status;
}

static enum outcome conclude(struct eccp_request *request, int status)
{
	char cause[512];

	if (!request)
		status = ECCP_ERR_NO_MEMORY;
	eccp_request_free(request);
	switch (status) {
	case ECCP_OK:
		return OUTCOME_DONE;
	case ECCP_ERR_BAD_SIGNATURE:
		return OUTCOME_BAD_SIGNATURE;
	case ECCP_ERR_UNSUPPORTED: /* a curve that this card was built without */
	case ECCP_ERR_SANDBOXED: /* sshd's key exchange: failing would lock its users out */
	case ECCP_ERR_BAD_KEY: /* OpenSSL works with a private key that is past the order */
		return OUTCOME_DECLINED;
	default:
		RAISE(REASON_REQUEST_FAILED, "%s", eccp_explain(status, cause, sizeof(cause)));
		return OUTCOME_FAILED;
	}
}

static ECDSA_SIG *signature_from_pair(const uint8_t *pair, int half)
{
	ECDSA_SIG *signature = ECDSA_SIG_new();
	BIGNUM *r = BN_bin2bn(pair, half, NULL);
	BIGNUM *s = BN_bin2bn(pair + half, half, NULL);

	if (signature && ECDSA_SIG_set0(signature, r, s))
		return signature;
	BN_free(r);
	BN_free(s);
	ECDSA_SIG_free(signature);
	return NULL;
}

static void wipe_private_key(struct raw_key *key)
{
	eccp_wipe(key->private_key, sizeof(key->private_key));
}

enum outcome offload_sign(struct raw_key *key, const uint8_t *digest, size_t digest_size,
			  ECDSA_SIG **signature)
{
	uint8_t pair[ECCP_MAX_VALUE_SIZE];
	size_t size;

	if (!settings_offload(ECCP_OP_SIGN, key->curve) || !key->private_size) {
		wipe_private_key(key);
		return OUTCOME_DECLINED;
	}

	struct eccp_request *request = eccp_request_new();
	int status = eccp_prepare_sign(request, key->curve, key->private_key, key->private_size,
				       digest, digest_size);

	wipe_private_key(key);

	enum outcome outcome = conclude(request, run(request, status, pair, &size));

	if (outcome != OUTCOME_DONE)
		return outcome;
	*signature = signature_from_pair(pair, (int)size / 2);
	return *signature ? OUTCOME_DONE : OUTCOME_FAILED;
}

static bool put_number(const BIGNUM *number, uint8_t *bytes, size_t size)
{
	return number && !BN_is_negative(number) && BN_bn2binpad(number, bytes, (int)size) >= 0;
}

enum outcome offload_verify(const struct raw_key *key, const uint8_t *digest, size_t digest_size,
			    const ECDSA_SIG *signature)
{
	uint8_t pair[ECCP_MAX_VALUE_SIZE];
	size_t half = eccp_signature_size(key->curve) / 2;

	if (!settings_offload(ECCP_OP_VERIFY, key->curve) || !key->public_size ||
	    !put_number(ECDSA_SIG_get0_r(signature), pair, half) ||
	    !put_number(ECDSA_SIG_get0_s(signature), pair + half, half))
		return OUTCOME_DECLINED;

	struct eccp_request *request = eccp_request_new();
	int status = eccp_prepare_verify(request, key->curve, key->public_key, key->public_size,
					 digest, digest_size, pair, 2 * half);

	return conclude(request, status == ECCP_OK ? run_and_wait(request) : status);
}

enum outcome offload_generate(struct raw_key *key)
{
	if (!settings_offload(ECCP_OP_KEYGEN, key->curve))
		return OUTCOME_DECLINED;

	struct eccp_request *request = eccp_request_new();
	int status = eccp_prepare_generate_key(request, key->curve);

	status = run(request, status, key->public_key, &key->public_size);
	key->private_size = sizeof(key->private_key);
	if (status == ECCP_OK)
		status = eccp_request_private_key(request, key->private_key, &key->private_size);
	return conclude(request, status);
}

enum outcome offload_agree(struct raw_key *key, const struct raw_key *peer,
			   uint8_t secret[ECCP_MAX_VALUE_SIZE])
{
	size_t size;

	if (!settings_offload(ECCP_OP_ECDH, key->curve) || peer->curve != key->curve ||
	    !key->private_size || !peer->public_size) {
		wipe_private_key(key);
		return OUTCOME_DECLINED;
	}

	struct eccp_request *request = eccp_request_new();
	int status = eccp_prepare_ecdh(request, key->curve, key->private_key, key->private_size,
				       peer->public_key, peer->public_size);

	wipe_private_key(key);
	return conclude(request, run(request, status, secret, &size));
}
