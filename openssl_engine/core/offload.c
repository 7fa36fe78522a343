/* SPDX-License-Identifier: BSD-2-Clause */
#include "offload.h"

#include <stdatomic.h>
#include <string.h>

#include "error.h"
#include "key_reserve.h"
#include "settings.h"
#include "wait.h"

#define DECLINED ((struct offload){ .status = ECCP_ERR_UNSUPPORTED })

enum eccp_curve offload_find_curve(const char *name)
{
	enum eccp_curve curve;

	for (size_t i = 0; name && (curve = eccp_curve_at(i)); i++)
		if (strcmp(name, eccp_curve_openssl_name(curve)) == 0)
			return curve;
	return ECCP_CURVE_NONE;
}

struct eccp_key *offload_new_key(enum eccp_curve curve, struct value *private_key,
				 const struct value *public_key)
{
	size_t private_size = private_key ? private_key->size : 0;
	size_t public_size = public_key ? public_key->size : 0;
	struct eccp_key *key = NULL;

	if (private_size || public_size)
		eccp_key_new(&key, curve, private_size ? private_key->bytes : NULL, private_size,
			     public_size ? public_key->bytes : NULL, public_size);
	if (private_key)
		explicit_bzero(private_key, sizeof(*private_key));
	return key;
}

/* An empty request, kept because one is too large for malloc()'s fast paths. */
static struct eccp_request *_Atomic spare;

/* NULL without memory. */
static struct eccp_request *empty_request(void)
{
	struct eccp_request *request = atomic_exchange(&spare, NULL);

	return request ? request : eccp_request_new();
}

static struct offload new_request(enum eccp_op op, enum eccp_curve curve)
{
	if (!settings_offload(op, curve))
		return DECLINED;

	struct eccp_request *request = empty_request();

	return (struct offload){ .request = request, .status = request ? ECCP_OK : ECCP_ERR_NO_MEMORY };
}

static void retire(struct eccp_request *request)
{
	/* A preparation without a key wipes the results. */
	if (eccp_request_status(request) == ECCP_OK) {
		eccp_prepare(request, ECCP_OP_SIGN, NULL, NULL, 0);
		request = atomic_exchange(&spare, request);
	}
	eccp_request_free(request);
}

/* OpenSSL has its own words for a key that lacks the half that is needed. */
static int decline_if_refused(int status)
{
	return status == ECCP_OK ? ECCP_OK : ECCP_ERR_UNSUPPORTED;
}

static struct offload prepare_wrapped(enum eccp_op op, const struct eccp_key *key,
				      const struct eccp_bytes *inputs, size_t count)
{
	struct eccp_request *request = empty_request();
	int status = request ? eccp_prepare(request, op, key, inputs, count) : ECCP_ERR_NO_MEMORY;

	return (struct offload){ .request = request, .status = status, .is_wrapped = true };
}

static struct offload prepare(enum eccp_op op, const struct eccp_key *key,
			      const struct eccp_bytes *inputs, size_t count)
{
	if (key && eccp_key_wrapped_uses(key))
		return prepare_wrapped(op, key, inputs, count);

	struct offload offload = new_request(op, eccp_key_curve(key));

	if (offload.status == ECCP_OK)
		offload.status = decline_if_refused(eccp_prepare(offload.request, op, key, inputs, count));
	return offload;
}

static struct offload prepare_once(enum eccp_op op, __typeof__(eccp_prepare_sign) *prepare_with_bytes,
				   enum eccp_curve curve, struct value *private_key,
				   struct eccp_bytes input)
{
	struct offload offload = private_key->size ? new_request(op, curve) : DECLINED;

	if (offload.status != ECCP_OK) {
		eccp_wipe(private_key, sizeof(*private_key));
		return offload;
	}
	/* libeccp wipes the stack and the registers. */
	offload.status = decline_if_refused(prepare_with_bytes(
		offload.request, curve, private_key->bytes, private_key->size, input.data, input.size));
	explicit_bzero(private_key, sizeof(*private_key));
	return offload;
}

struct offload offload_sign_once(enum eccp_curve curve, struct value *private_key,
				 const uint8_t *digest, size_t digest_size)
{
	return prepare_once(ECCP_OP_SIGN, eccp_prepare_sign, curve, private_key,
			    (struct eccp_bytes){ digest, digest_size });
}

struct offload offload_agree_once(enum eccp_curve curve, struct value *private_key,
				  const struct value *peer)
{
	return prepare_once(ECCP_OP_ECDH, eccp_prepare_ecdh, curve, private_key,
			    (struct eccp_bytes){ peer->bytes, peer->size });
}

struct offload offload_sign(const struct eccp_key *key, const uint8_t *digest, size_t digest_size)
{
	return prepare(ECCP_OP_SIGN, key, &(struct eccp_bytes){ digest, digest_size }, 1);
}

/* OpenSSL refuses a number that is out of range at no cost, and in its own words. */
static bool put_number(const BIGNUM *number, const EC_GROUP *group, uint8_t *bytes, size_t size)
{
	return number && !BN_is_negative(number) && !BN_is_zero(number) &&
	       BN_ucmp(number, EC_GROUP_get0_order(group)) < 0 &&
	       BN_bn2binpad(number, bytes, (int)size) >= 0;
}

struct offload offload_verify(const struct eccp_key *key, const uint8_t *digest, size_t digest_size,
			      const ECDSA_SIG *signature, const EC_GROUP *group)
{
	uint8_t pair[ECCP_MAX_VALUE_SIZE];
	size_t half = eccp_signature_size(eccp_key_curve(key)) / 2;
	const struct eccp_bytes inputs[] = { { pair, 2 * half }, { digest, digest_size } };

	if (!key || !put_number(ECDSA_SIG_get0_r(signature), group, pair, half) ||
	    !put_number(ECDSA_SIG_get0_s(signature), group, pair + half, half))
		return DECLINED;
	return prepare(ECCP_OP_VERIFY, key, inputs, 2);
}

struct offload offload_agree(const struct eccp_key *key, const struct value *peer)
{
	return prepare(ECCP_OP_ECDH, key, &(struct eccp_bytes){ peer->bytes, peer->size }, 1);
}

static bool is_left_to_openssl(int status)
{
	switch (status) {
	case ECCP_ERR_UNSUPPORTED: /* also a curve that this card was built without */
	case ECCP_ERR_SANDBOXED: /* sshd's key exchange: failing would lock its users out */
	case ECCP_ERR_BAD_KEY: /* OpenSSL works with a private key that is past the order */
		return true;
	default:
		return false;
	}
}

static enum outcome conclude(struct offload offload)
{
	retire(offload.request);
	if (offload.status == ECCP_OK)
		return OUTCOME_DONE;
	if (offload.status == ECCP_ERR_BAD_SIGNATURE)
		return OUTCOME_BAD_SIGNATURE;
	if (!offload.is_wrapped && is_left_to_openssl(offload.status))
		return OUTCOME_DECLINED;
	error_raise_status(REASON_REQUEST_FAILED, offload.status);
	return OUTCOME_FAILED;
}

enum outcome offload_finish_into(struct offload offload, uint8_t *result, size_t *size)
{
	if (offload.status == ECCP_OK)
		offload.status = run_and_wait(offload.request);
	if (offload.status == ECCP_OK && result)
		offload.status = eccp_request_result(offload.request, result, size);
	return conclude(offload);
}

enum outcome offload_verify_message(const struct eccp_key *key, struct eccp_bytes signature,
				    struct eccp_bytes message)
{
	struct offload offload =
		prepare(ECCP_OP_VERIFY, key, (const struct eccp_bytes[]){ signature, message }, 2);

	if (offload.status == ECCP_OK)
		offload.status = run_and_wait(offload.request);
	if (offload.status == ECCP_ERR_BAD_POINT)
		offload.status = ECCP_ERR_BAD_SIGNATURE;
	return conclude(offload);
}

enum outcome offload_finish(struct offload offload, struct value *result)
{
	size_t size = sizeof(result->bytes);
	enum outcome outcome = offload_finish_into(offload, result ? result->bytes : NULL, &size);

	if (result)
		result->size = outcome == OUTCOME_DONE ? size : 0;
	return outcome;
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

enum outcome offload_finish_signature(struct offload offload, ECDSA_SIG **signature)
{
	struct value pair = { 0 };
	enum outcome outcome = offload_finish(offload, &pair);

	if (outcome != OUTCOME_DONE)
		return outcome;
	*signature = signature_from_pair(pair.bytes, (int)pair.size / 2);
	return *signature ? OUTCOME_DONE : OUTCOME_FAILED;
}

static int generate_now(struct eccp_request **request, enum eccp_curve curve)
{
	*request = empty_request();

	int status = *request ? eccp_prepare_generate_key(*request, curve) : ECCP_ERR_NO_MEMORY;

	return status == ECCP_OK ? run_and_wait(*request) : status;
}

enum outcome offload_generate(enum eccp_curve curve, struct value *private_key,
			      struct value *public_key)
{
	if (!settings_offload(ECCP_OP_KEYGEN, curve))
		return OUTCOME_DECLINED;

	struct eccp_request *request = key_reserve_take(curve);
	int status = request ? ECCP_OK : generate_now(&request, curve);

	public_key->size = sizeof(public_key->bytes);
	private_key->size = sizeof(private_key->bytes);
	if (status == ECCP_OK)
		status = eccp_request_result(request, public_key->bytes, &public_key->size);
	if (status == ECCP_OK)
		status = eccp_request_private_key(request, private_key->bytes, &private_key->size);
	return conclude((struct offload){ .request = request, .status = status });
}
