/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * EVP would lead back to eccp's engine or provider when they are the default. An EC_KEY
 * with the built-in method cannot, so this file uses the older interface.
 */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "software.h"

#include <pthread.h>
#include <string.h>

#include <openssl/crypto.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/objects.h>

#include "nonce.h"
#include "scalar.h"
#include "software_xdh.h"
#include "wipe.h"

/* Our own, so that the program's providers and properties have no say in the nonces. */
static OSSL_LIB_CTX *library;
static OSSL_PROVIDER *builtin;

/* It may fail for want of memory, and is then tried again. */
static bool load_library(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&lock);
	if (!library)
		library = OSSL_LIB_CTX_new();
	if (library && !builtin)
		builtin = OSSL_PROVIDER_load(library, "default");

	bool loaded = builtin != NULL;

	pthread_mutex_unlock(&lock);
	return loaded;
}

static EC_KEY *new_key(const struct curve *curve)
{
	EC_KEY *key = EC_KEY_new_by_curve_name_ex(library, NULL, OBJ_sn2nid(curve->openssl_name));

	if (key && !EC_KEY_set_method(key, EC_KEY_OpenSSL())) {
		EC_KEY_free(key);
		return NULL;
	}
	return key;
}

static int set_private_key(EC_KEY *key, const struct eccp_request *request)
{
	const uint8_t *scalar = request->values.private_key;

	if (!scalar_in_range(request->curve, scalar))
		return ECCP_ERR_BAD_KEY;
	return EC_KEY_oct2priv(key, scalar, request->curve->order_bytes) ? ECCP_OK :
									   ECCP_ERR_SOFTWARE;
}

/* OpenSSL's own decoder says "not on the curve" also when it runs out of memory. */
static int decode_point(const EC_GROUP *group, EC_POINT *point, const uint8_t *coordinates, int size)
{
	const BIGNUM *prime = EC_GROUP_get0_field(group);
	BIGNUM *x = BN_bin2bn(coordinates, size, NULL);
	BIGNUM *y = BN_bin2bn(coordinates + size, size, NULL);
	int on_curve = -1;

	if (x && y && (BN_cmp(x, prime) >= 0 || BN_cmp(y, prime) >= 0))
		on_curve = 0;
	else if (x && y &&
		 EC_POINT_set_Jprojective_coordinates_GFp(group, point, x, y, BN_value_one(), NULL))
		on_curve = EC_POINT_is_on_curve(group, point, NULL);
	BN_free(x);
	BN_free(y);
	if (on_curve < 0)
		return ECCP_ERR_SOFTWARE;
	return on_curve ? ECCP_OK : ECCP_ERR_BAD_POINT;
}

static int set_public_key(EC_KEY *key, const struct eccp_request *request)
{
	const EC_GROUP *group = EC_KEY_get0_group(key);
	EC_POINT *point = EC_POINT_new(group);
	int status = point ? decode_point(group, point, request->values.public_key + 1,
					  (int)request->curve->field_bytes) :
			     ECCP_ERR_SOFTWARE;

	if (status == ECCP_OK && !EC_KEY_set_public_key(key, point))
		status = ECCP_ERR_SOFTWARE;
	EC_POINT_free(point);
	return status;
}

/* The request's digest is already cut to the order's bits, and OpenSSL will cut it again. */
static int left_aligned_digest(const struct eccp_request *request, uint8_t *digest)
{
	size_t size = request->curve->order_bytes;
	size_t surplus = 8 * size - request->curve->order_bits;
	unsigned int window = 0;

	for (size_t i = size; i-- > 0;) {
		window = window >> 8 | (unsigned int)request->values.digest[i] << surplus;
		digest[i] = (uint8_t)window;
	}
	return (int)size;
}

/* Without the nonce's `inverse` and its `r`, OpenSSL draws a nonce of its own. */
static int sign(EC_KEY *key, const struct eccp_request *request, const BIGNUM *inverse,
		const BIGNUM *r, uint8_t *pair)
{
	uint8_t digest[MAX_NUMBER_BYTES];
	int size = left_aligned_digest(request, digest);
	ECDSA_SIG *signature = ECDSA_do_sign_ex(digest, size, inverse, r, key);
	bool done = signature && BN_bn2binpad(ECDSA_SIG_get0_r(signature), pair, size) == size &&
		    BN_bn2binpad(ECDSA_SIG_get0_s(signature), pair + size, size) == size;

	ECDSA_SIG_free(signature);
	return done ? ECCP_OK : ECCP_ERR_SOFTWARE;
}

/* What ECDSA_sign_setup() gives, for a nonce of our choice. */
static bool set_up_nonce(const EC_GROUP *group, const BIGNUM *nonce, BIGNUM *inverse, BIGNUM *r)
{
	const BIGNUM *order = EC_GROUP_get0_order(group);
	BN_CTX *context = BN_CTX_secure_new_ex(library);
	EC_POINT *point = EC_POINT_new(group);
	BIGNUM *exponent = BN_dup(order);
	bool done = context && point && exponent && BN_sub_word(exponent, 2) &&
		    BN_mod_exp_mont_consttime(inverse, nonce, exponent, order, context, NULL) &&
		    EC_POINT_mul(group, point, nonce, NULL, NULL, context) &&
		    EC_POINT_get_affine_coordinates(group, point, r, NULL, context) &&
		    BN_nnmod(r, r, order, context);

	BN_free(exponent);
	EC_POINT_clear_free(point);
	BN_CTX_free(context);
	return done;
}

static int sign_as_rfc6979(EC_KEY *key, const struct eccp_request *request, uint8_t *pair)
{
	const struct values *values = &request->values;
	uint8_t bytes[MAX_NUMBER_BYTES];
	BIGNUM *nonce = BN_secure_new();
	BIGNUM *inverse = BN_secure_new();
	BIGNUM *r = BN_new();
	int status = ECCP_ERR_SOFTWARE;

	nonce_deterministic(request->curve, bytes, values->private_key, values->digest,
			    request->hash, 0);
	if (nonce && inverse && r && BN_bin2bn(bytes, (int)request->curve->order_bytes, nonce)) {
		BN_set_flags(nonce, BN_FLG_CONSTTIME);
		if (set_up_nonce(EC_KEY_get0_group(key), nonce, inverse, r))
			status = sign(key, request, inverse, r, pair);
	}
	explicit_bzero(bytes, sizeof(bytes));
	BN_free(r);
	BN_clear_free(inverse);
	BN_clear_free(nonce);
	return status;
}

/* A faulty signature beside the right one would give the key away, so it is made twice. */
static int sign_deterministic(EC_KEY *key, struct eccp_request *request)
{
	uint8_t *first = request->values.signature;
	uint8_t second[sizeof(request->values.signature)];
	int status = set_private_key(key, request);

	if (status == ECCP_OK)
		status = sign_as_rfc6979(key, request, first);
	if (status == ECCP_OK)
		status = set_private_key(key, request);
	if (status == ECCP_OK)
		status = sign_as_rfc6979(key, request, second);
	if (status == ECCP_OK && CRYPTO_memcmp(first, second, 2 * request->curve->order_bytes))
		status = ECCP_ERR_SOFTWARE;
	explicit_bzero(second, sizeof(second));
	return status;
}

/* Whether eG + rQ is surely at infinity. Verification's sum is then too, whatever s is. */
static bool sums_to_infinity(const EC_KEY *key, const struct eccp_request *request, const BIGNUM *r)
{
	const EC_GROUP *group = EC_KEY_get0_group(key);
	BIGNUM *e = BN_bin2bn(request->values.digest, (int)request->curve->order_bytes, NULL);
	EC_POINT *sum = EC_POINT_new(group);
	bool at_infinity = e && sum &&
			   EC_POINT_mul(group, sum, e, EC_KEY_get0_public_key(key), r, NULL) &&
			   EC_POINT_is_at_infinity(group, sum);

	EC_POINT_free(sum);
	BN_free(e);
	return at_infinity;
}

static int verify(EC_KEY *key, const struct eccp_request *request)
{
	uint8_t digest[MAX_NUMBER_BYTES];
	int size = left_aligned_digest(request, digest);
	ECDSA_SIG *signature = ECDSA_SIG_new();
	BIGNUM *r = BN_bin2bn(request->values.signature, size, NULL);
	BIGNUM *s = BN_bin2bn(request->values.signature + size, size, NULL);
	int status = ECCP_ERR_SOFTWARE;

	if (signature && ECDSA_SIG_set0(signature, r, s)) {
		int valid = ECDSA_do_verify(digest, size, signature, key);

		/* To OpenSSL, a sum at infinity is an error like a lack of memory. */
		if (valid == 1)
			status = ECCP_OK;
		else if (valid == 0 || sums_to_infinity(key, request, r))
			status = ECCP_ERR_BAD_SIGNATURE;
	} else {
		BN_free(r);
		BN_free(s);
	}
	ECDSA_SIG_free(signature);
	return status;
}

static int derive_public_key(EC_KEY *key, struct eccp_request *request)
{
	const EC_GROUP *group = EC_KEY_get0_group(key);
	size_t size = eccp_public_key_size(request->curve->id);
	EC_POINT *point = EC_POINT_new(group);
	/* The blinding would otherwise come from the program's providers, which may have none. */
	BN_CTX *context = BN_CTX_secure_new_ex(library);
	bool done = point && context &&
		    EC_POINT_mul(group, point, EC_KEY_get0_private_key(key), NULL, NULL, context) &&
		    EC_POINT_point2oct(group, point, POINT_CONVERSION_UNCOMPRESSED,
				       request->values.public_key, size, NULL) == size;

	BN_CTX_free(context);
	EC_POINT_clear_free(point);
	return done ? ECCP_OK : ECCP_ERR_SOFTWARE;
}

/* The key holds our private key and the peer's point. */
static int agree(EC_KEY *key, struct eccp_request *request)
{
	size_t size = request->curve->field_bytes;
	int written = ECDH_compute_key(request->values.secret, size, EC_KEY_get0_public_key(key),
				       key, NULL);

	return written == (int)size ? ECCP_OK : ECCP_ERR_SOFTWARE;
}

static int compute(EC_KEY *key, struct eccp_request *request)
{
	if (request->task == TASK_SIGN_DETERMINISTIC)
		return sign_deterministic(key, request);

	int status = request->op == ECCP_OP_VERIFY ? ECCP_OK : set_private_key(key, request);

	if (status == ECCP_OK && (request->op == ECCP_OP_VERIFY || request->op == ECCP_OP_ECDH))
		status = set_public_key(key, request);
	if (status != ECCP_OK)
		return status;
	switch (request->op) {
	case ECCP_OP_SIGN:
		return sign(key, request, NULL, NULL, request->values.signature);
	case ECCP_OP_VERIFY:
		return verify(key, request);
	case ECCP_OP_KEYGEN:
		return derive_public_key(key, request);
	case ECCP_OP_ECDH:
		return agree(key, request);
	default:
		return ECCP_ERR_UNSUPPORTED;
	}
}

static int run_weierstrass(struct eccp_request *request)
{
	EC_KEY *key = new_key(request->curve);
	int status = key ? compute(key, request) : ECCP_ERR_SOFTWARE;

	EC_KEY_free(key);
	return status;
}

int software_run(struct eccp_request *request)
{
	int status = ECCP_ERR_SOFTWARE;

	/* The thread's error stack is the program's. */
	ERR_set_mark();
	if (load_library())
		status = request->curve->montgomery ? software_xdh_run(builtin, request) :
						      run_weierstrass(request);
	ERR_pop_to_mark();
	wipe_scratch();
	return status;
}
