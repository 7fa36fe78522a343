/* SPDX-License-Identifier: BSD-2-Clause */
#include "method.h"

#include <pthread.h>

#include <openssl/objects.h>

#include "core/offload.h"
#include "core/settings.h"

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

static void take_private_key(struct raw_key *raw, const EC_KEY *key)
{
	const BIGNUM *scalar = EC_KEY_get0_private_key(key);
	size_t size = eccp_private_key_size(raw->curve);

	if (size && scalar && !BN_is_negative(scalar) &&
	    BN_bn2binpad(scalar, raw->private_key, (int)size) >= 0)
		raw->private_size = size;
}

/* A point that was read from bytes has z = 1, but OpenSSL would invert z all the same. */
static bool take_if_affine(struct raw_key *raw, const EC_GROUP *group, const EC_POINT *point)
{
	size_t size = eccp_public_key_size(raw->curve);
	int half = (int)size / 2;
	BIGNUM *x = BN_new();
	BIGNUM *y = BN_new();
	BIGNUM *z = BN_new();
	bool taken = x && y && z &&
		     EC_POINT_get_Jprojective_coordinates_GFp(group, point, x, y, z, NULL) &&
		     BN_is_one(z) && BN_bn2binpad(x, raw->public_key + 1, half) == half &&
		     BN_bn2binpad(y, raw->public_key + 1 + half, half) == half;

	raw->public_key[0] = POINT_CONVERSION_UNCOMPRESSED;
	raw->public_size = taken ? size : 0;
	BN_free(x);
	BN_free(y);
	BN_free(z);
	return taken;
}

static void take_point(struct raw_key *raw, const EC_KEY *key, const EC_POINT *point)
{
	const EC_GROUP *group = EC_KEY_get0_group(key);

	if (raw->curve && point && !EC_POINT_is_at_infinity(group, point) &&
	    !take_if_affine(raw, group, point))
		raw->public_size = EC_POINT_point2oct(group, point, POINT_CONVERSION_UNCOMPRESSED,
						      raw->public_key, sizeof(raw->public_key), NULL);
}

static ECDSA_SIG *sign(const unsigned char *digest, int digest_size, const BIGNUM *k_inverse,
		       const BIGNUM *r, EC_KEY *key)
{
	struct raw_key raw = { .curve = offloaded_curve(key, ECCP_OP_SIGN) };
	ECDSA_SIG *signature = NULL;
	enum outcome outcome = OUTCOME_DECLINED;

	/* A caller that brings its own nonce has done the heavy part already. */
	if (!(k_inverse && r) && digest_size >= 0) {
		take_private_key(&raw, key);
		outcome = offload_sign(&raw, digest, (size_t)digest_size, &signature);
	}
	return outcome == OUTCOME_DECLINED ? stock.sign(digest, digest_size, k_inverse, r, key) :
					     signature;
}

static int verify(const unsigned char *digest, int digest_size, const ECDSA_SIG *signature,
		  EC_KEY *key)
{
	struct raw_key raw = { .curve = offloaded_curve(key, ECCP_OP_VERIFY) };
	enum outcome outcome = OUTCOME_DECLINED;

	if (signature && digest_size >= 0) {
		take_point(&raw, key, EC_KEY_get0_public_key(key));
		outcome = offload_verify(&raw, digest, (size_t)digest_size, signature);
	}
	if (outcome == OUTCOME_DECLINED)
		return stock.verify(digest, digest_size, signature, key);
	return outcome == OUTCOME_FAILED ? -1 : outcome == OUTCOME_DONE;
}

/* Not EC_KEY_oct2key(), which would also reset the key's point format. */
static bool give_key_pair(EC_KEY *key, const struct raw_key *raw)
{
	const EC_GROUP *group = EC_KEY_get0_group(key);
	EC_POINT *point = EC_POINT_new(group);
	BIGNUM *scalar = BN_secure_new();
	bool done = point && scalar &&
		    BN_bin2bn(raw->private_key, (int)raw->private_size, scalar) &&
		    EC_POINT_oct2point(group, point, raw->public_key, raw->public_size, NULL) &&
		    EC_KEY_set_private_key(key, scalar) && EC_KEY_set_public_key(key, point);

	BN_clear_free(scalar);
	EC_POINT_free(point);
	return done;
}

static int generate(EC_KEY *key)
{
	struct raw_key raw = { .curve = offloaded_curve(key, ECCP_OP_KEYGEN) };
	enum outcome outcome = offload_generate(&raw);
	bool done = outcome == OUTCOME_DONE && give_key_pair(key, &raw);

	eccp_wipe(&raw, sizeof(raw));
	return outcome == OUTCOME_DECLINED ? stock.generate(key) : done;
}

static int agree(unsigned char **secret, size_t *secret_size, const EC_POINT *peer,
		 const EC_KEY *key)
{
	struct raw_key raw = { .curve = offloaded_curve(key, ECCP_OP_ECDH) };
	uint8_t shared[ECCP_MAX_VALUE_SIZE];

	take_private_key(&raw, key);
	take_point(&raw, key, peer);

	enum outcome outcome = offload_agree(&raw, &raw, shared);

	*secret_size = eccp_secret_size(raw.curve);
	*secret = outcome == OUTCOME_DONE ? OPENSSL_memdup(shared, *secret_size) : NULL;
	eccp_wipe(shared, sizeof(shared));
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
