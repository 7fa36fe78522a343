/* SPDX-License-Identifier: BSD-2-Clause */
#include "method.h"

#include <pthread.h>

#include <openssl/objects.h>

#include "core/offload.h"
#include "core/settings.h"
#include "point.h"

static EC_KEY_METHOD *method;

/* What OpenSSL would have called. */
static struct {
	ECDSA_SIG *(*sign)(const unsigned char *digest, int digest_size, const BIGNUM *k_inverse,
			   const BIGNUM *r, EC_KEY *key);
	int (*verify)(const unsigned char *digest, int digest_size, const ECDSA_SIG *signature,
		      EC_KEY *key);
	int (*generate)(EC_KEY *key);
	int (*agree)(unsigned char **secret, size_t *secret_size, const EC_POINT *peer,
		     const EC_KEY *key);
} stock;

/* ECCP_CURVE_NONE if the operation stays with OpenSSL, as it does for explicit parameters. */
static enum eccp_curve offloaded_curve(const EC_KEY *key, enum eccp_op op)
{
	const EC_GROUP *group = EC_KEY_get0_group(key);

	if (!group || EC_GROUP_get_asn1_flag(group) != OPENSSL_EC_NAMED_CURVE)
		return ECCP_CURVE_NONE;

	enum eccp_curve curve = offload_find_curve(OBJ_nid2sn(EC_GROUP_get_curve_name(group)));

	return settings_offload(op, curve) ? curve : ECCP_CURVE_NONE;
}

static void encode_scalar(struct value *value, const EC_KEY *key, enum eccp_curve curve)
{
	const BIGNUM *scalar = EC_KEY_get0_private_key(key);

	value->size = eccp_private_key_size(curve);
	if (!curve || !scalar || BN_is_negative(scalar) ||
	    BN_bn2binpad(scalar, value->bytes, (int)value->size) < 0)
		value->size = 0;
}

static ECDSA_SIG *sign(const unsigned char *digest, int digest_size, const BIGNUM *k_inverse,
		       const BIGNUM *r, EC_KEY *key)
{
	ECDSA_SIG *signature = NULL;
	enum outcome outcome = OUTCOME_DECLINED;

	/* A caller that brings its own nonce has done the heavy part already. */
	if (!(k_inverse && r) && digest_size >= 0) {
		enum eccp_curve curve = offloaded_curve(key, ECCP_OP_SIGN);
		struct value scalar;

		encode_scalar(&scalar, key, curve);
		outcome = offload_finish_signature(
			offload_sign_once(curve, &scalar, digest, (size_t)digest_size), &signature);
	}
	return outcome == OUTCOME_DECLINED ? stock.sign(digest, digest_size, k_inverse, r, key) :
					     signature;
}

static int verify(const unsigned char *digest, int digest_size, const ECDSA_SIG *signature,
		  EC_KEY *key)
{
	enum eccp_curve curve = offloaded_curve(key, ECCP_OP_VERIFY);
	enum outcome outcome = OUTCOME_DECLINED;

	if (signature && digest_size >= 0) {
		const EC_GROUP *group = EC_KEY_get0_group(key);
		struct value point = point_encode(group, curve, EC_KEY_get0_public_key(key));
		struct eccp_key *temporary = offload_new_key(curve, NULL, &point);
		struct offload offload =
			offload_verify(temporary, digest, (size_t)digest_size, signature, group);

		eccp_key_free(temporary);
		outcome = offload_finish(offload, NULL);
	}
	if (outcome == OUTCOME_DECLINED)
		return stock.verify(digest, digest_size, signature, key);
	return outcome == OUTCOME_FAILED ? -1 : outcome == OUTCOME_DONE;
}

/* Not EC_KEY_oct2key(), which would also reset the key's point format. */
static bool give_key_pair(EC_KEY *key, const struct value *private_key,
			  const struct value *public_key)
{
	const EC_GROUP *group = EC_KEY_get0_group(key);
	EC_POINT *point = EC_POINT_new(group);
	BIGNUM *scalar = BN_secure_new();
	bool done = point && scalar && BN_bin2bn(private_key->bytes, (int)private_key->size, scalar) &&
		    EC_POINT_oct2point(group, point, public_key->bytes, public_key->size, NULL) &&
		    EC_KEY_set_private_key(key, scalar) && EC_KEY_set_public_key(key, point);

	BN_clear_free(scalar);
	EC_POINT_free(point);
	return done;
}

static int generate(EC_KEY *key)
{
	struct value private_key;
	struct value public_key;
	enum outcome outcome =
		offload_generate(offloaded_curve(key, ECCP_OP_KEYGEN), &private_key, &public_key);
	bool done = outcome == OUTCOME_DONE && give_key_pair(key, &private_key, &public_key);

	eccp_wipe(&private_key, sizeof(private_key));
	return outcome == OUTCOME_DECLINED ? stock.generate(key) : done;
}

static int agree(unsigned char **secret, size_t *secret_size, const EC_POINT *peer,
		 const EC_KEY *key)
{
	enum eccp_curve curve = offloaded_curve(key, ECCP_OP_ECDH);
	struct value point = point_encode(EC_KEY_get0_group(key), curve, peer);
	struct value shared = { 0 };
	struct value scalar;

	encode_scalar(&scalar, key, curve);

	enum outcome outcome = offload_finish(offload_agree_once(curve, &scalar, &point), &shared);

	*secret_size = shared.size;
	*secret = outcome == OUTCOME_DONE ? OPENSSL_memdup(shared.bytes, shared.size) : NULL;
	eccp_wipe(&shared, sizeof(shared));
	return outcome == OUTCOME_DECLINED ? stock.agree(secret, secret_size, peer, key) :
					     *secret != NULL;
}

/* OpenSSL's steps that read and write DER stay; they call the inner ones through the method. */
static void create_method(void)
{
	int (*sign_der)(int, const unsigned char *, int, unsigned char *, unsigned int *,
			const BIGNUM *, const BIGNUM *, EC_KEY *);
	int (*draw_nonce)(EC_KEY *, BN_CTX *, BIGNUM **, BIGNUM **);
	int (*verify_der)(int, const unsigned char *, int, const unsigned char *, int, EC_KEY *);

	method = EC_KEY_METHOD_new(EC_KEY_OpenSSL());
	if (!method)
		return;
	EC_KEY_METHOD_get_sign(method, &sign_der, &draw_nonce, &stock.sign);
	EC_KEY_METHOD_set_sign(method, sign_der, draw_nonce, sign);
	EC_KEY_METHOD_get_verify(method, &verify_der, &stock.verify);
	EC_KEY_METHOD_set_verify(method, verify_der, verify);
	EC_KEY_METHOD_get_keygen(method, &stock.generate);
	EC_KEY_METHOD_set_keygen(method, generate);
	EC_KEY_METHOD_get_compute_key(method, &stock.agree);
	EC_KEY_METHOD_set_compute_key(method, agree);
}

const EC_KEY_METHOD *card_method(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, create_method);
	return method;
}
