/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * EVP would lead back to eccp's engine or provider when they are the default. An EC_KEY
 * with the built-in method cannot, so this file uses the older interface.
 */
#include <string.h>

#include "ec_keys.h"
#include "families.h"
#include "operation.h"
#include "scalar.h"

/* An operation, and its key operands as OpenSSL takes them. */
struct work {
	const struct operation *operation;
	const struct curve *curve;
	EC_KEY *key;
	const EC_GROUP *group;
	BN_CTX *numbers; /* owns the temporary ones, and wipes them */
};

/* NULL without memory. */
static BIGNUM *operand(const struct work *work, enum eccp_operand id, size_t size)
{
	BIGNUM *number = BN_CTX_get(work->numbers);

	return number ? BN_bin2bn(operation_operand(work->operation, id), (int)size, number) : NULL;
}

static bool put_result(const struct work *work, enum eccp_operand id, const BIGNUM *number,
		       size_t size)
{
	return BN_bn2binpad(number, operation_result(work->operation, id), (int)size) == (int)size;
}

static int status_of(bool done)
{
	return done ? ECCP_OK : ECCP_ERR_SOFTWARE;
}

static int set_private_key(const struct work *work)
{
	const uint8_t *scalar = operation_operand(work->operation, ECCP_OPERAND_KEY);

	if (!scalar_in_range(work->curve, scalar))
		return ECCP_ERR_BAD_KEY;
	return status_of(EC_KEY_oct2priv(work->key, scalar, work->curve->order_bytes));
}

/* OpenSSL's own decoder says "not on the curve" also when it runs out of memory. */
static int check_and_set_point(const struct work *work)
{
	const BIGNUM *prime = EC_GROUP_get0_field(work->group);
	const BIGNUM *x = operand(work, ECCP_OPERAND_X, work->curve->field_bytes);
	const BIGNUM *y = operand(work, ECCP_OPERAND_Y, work->curve->field_bytes);
	int on_curve = -1;

	if (!x || !y)
		return ECCP_ERR_SOFTWARE;
	if (BN_cmp(x, prime) >= 0 || BN_cmp(y, prime) >= 0)
		return ECCP_ERR_BAD_POINT;

	EC_POINT *point = EC_POINT_new(work->group);

	if (point && EC_POINT_set_Jprojective_coordinates_GFp(work->group, point, x, y, BN_value_one(),
							      work->numbers))
		on_curve = EC_POINT_is_on_curve(work->group, point, work->numbers);

	int status = on_curve ? status_of(on_curve > 0 && EC_KEY_set_public_key(work->key, point)) :
				ECCP_ERR_BAD_POINT;

	EC_POINT_free(point);
	return status;
}

/* A verifier's next key is often its last. */
static int set_public_key(const struct work *work, struct ec_key *kept)
{
	const uint8_t *x = operation_operand(work->operation, ECCP_OPERAND_X);
	const uint8_t *y = operation_operand(work->operation, ECCP_OPERAND_Y);
	size_t size = work->curve->field_bytes;

	if (kept->has_point && !memcmp(kept->point.x, x, size) && !memcmp(kept->point.y, y, size))
		return ECCP_OK;

	int status = check_and_set_point(work);

	kept->has_point = status == ECCP_OK;
	memcpy(kept->point.x, x, size);
	memcpy(kept->point.y, y, size);
	return status;
}

/* The operand is already cut to the order's bits, and OpenSSL will cut it again. */
static int left_aligned_digest(const struct work *work, uint8_t *digest)
{
	const uint8_t *cut = operation_operand(work->operation, ECCP_OPERAND_DIGEST);
	size_t size = work->curve->order_bytes;
	size_t surplus = 8 * size - work->curve->order_bits;
	unsigned int window = 0;

	for (size_t i = size; i-- > 0;) {
		window = window >> 8 | (unsigned int)cut[i] << surplus;
		digest[i] = (uint8_t)window;
	}
	return (int)size;
}

/* `y` may be NULL. */
static bool multiply_generator(const struct work *work, const BIGNUM *scalar, BIGNUM *x, BIGNUM *y)
{
	EC_POINT *point = EC_POINT_new(work->group);
	bool done = point && EC_POINT_mul(work->group, point, scalar, NULL, NULL, work->numbers) &&
		    EC_POINT_get_affine_coordinates(work->group, point, x, y, work->numbers);

	EC_POINT_clear_free(point);
	return done;
}

/* What ECDSA_sign_setup() gives, for the operation's own nonce. */
static bool set_up_nonce(const struct work *work, BIGNUM **inverse, BIGNUM **r)
{
	const BIGNUM *order = EC_GROUP_get0_order(work->group);
	BIGNUM *nonce = operand(work, ECCP_OPERAND_NONCE, work->curve->order_bytes);
	BIGNUM *exponent = BN_CTX_get(work->numbers);

	*inverse = BN_CTX_get(work->numbers);
	*r = BN_CTX_get(work->numbers);
	if (!nonce || !*r)
		return false;
	BN_set_flags(nonce, BN_FLG_CONSTTIME);
	return BN_copy(exponent, order) && BN_sub_word(exponent, 2) &&
	       BN_mod_exp_mont_consttime(*inverse, nonce, exponent, order, work->numbers, NULL) &&
	       multiply_generator(work, nonce, *r, NULL) && BN_nnmod(*r, *r, order, work->numbers);
}

/* Unless the nonce is fixed, OpenSSL draws its own: a card may have seen the operand. */
static int sign(const struct work *work)
{
	uint8_t digest[MAX_NUMBER_BYTES];
	int size = left_aligned_digest(work, digest);
	BIGNUM *inverse = NULL;
	BIGNUM *r = NULL;

	if (work->operation->has_fixed_nonce && !set_up_nonce(work, &inverse, &r))
		return ECCP_ERR_SOFTWARE;

	ECDSA_SIG *signature = ECDSA_do_sign_ex(digest, size, inverse, r, work->key);
	bool done = signature &&
		    put_result(work, ECCP_OPERAND_R, ECDSA_SIG_get0_r(signature), (size_t)size) &&
		    put_result(work, ECCP_OPERAND_S, ECDSA_SIG_get0_s(signature), (size_t)size);

	ECDSA_SIG_free(signature);
	return status_of(done);
}

/* Whether eG + rQ is surely at infinity. Verification's sum is then too, whatever s is. */
static bool sums_to_infinity(const struct work *work, const BIGNUM *r)
{
	const BIGNUM *e = operand(work, ECCP_OPERAND_DIGEST, work->curve->order_bytes);
	EC_POINT *sum = EC_POINT_new(work->group);
	bool at_infinity = e && sum &&
			   EC_POINT_mul(work->group, sum, e, EC_KEY_get0_public_key(work->key), r,
					work->numbers) &&
			   EC_POINT_is_at_infinity(work->group, sum);

	EC_POINT_free(sum);
	return at_infinity;
}

static int verify(const struct work *work)
{
	uint8_t digest[MAX_NUMBER_BYTES];
	int size = left_aligned_digest(work, digest);
	ECDSA_SIG *signature = ECDSA_SIG_new();
	BIGNUM *r = BN_bin2bn(operation_operand(work->operation, ECCP_OPERAND_R), size, NULL);
	BIGNUM *s = BN_bin2bn(operation_operand(work->operation, ECCP_OPERAND_S), size, NULL);
	int status = ECCP_ERR_SOFTWARE;

	if (signature && ECDSA_SIG_set0(signature, r, s)) {
		int valid = ECDSA_do_verify(digest, size, signature, work->key);

		/* To OpenSSL, a sum at infinity is an error like a lack of memory. */
		if (valid == 1)
			status = ECCP_OK;
		else if (valid == 0 || sums_to_infinity(work, r))
			status = ECCP_ERR_BAD_SIGNATURE;
	} else {
		BN_free(r);
		BN_free(s);
	}
	ECDSA_SIG_free(signature);
	return status;
}

static int derive_public_key(const struct work *work)
{
	BIGNUM *x = BN_CTX_get(work->numbers);
	BIGNUM *y = BN_CTX_get(work->numbers);

	return status_of(y && multiply_generator(work, EC_KEY_get0_private_key(work->key), x, y) &&
			 put_result(work, ECCP_OPERAND_X, x, work->curve->field_bytes) &&
			 put_result(work, ECCP_OPERAND_Y, y, work->curve->field_bytes));
}

/* The key holds our private key and the peer's point. */
static int agree(const struct work *work)
{
	size_t size = work->curve->field_bytes;

	return status_of(ECDH_compute_key(operation_result(work->operation, ECCP_OPERAND_X), size,
					  EC_KEY_get0_public_key(work->key), work->key,
					  NULL) == (int)size);
}

static int (*const fallbacks[ECCP_OP_LIMIT])(const struct work *work) = {
	[ECCP_OP_SIGN] = sign,
	[ECCP_OP_VERIFY] = verify,
	[ECCP_OP_KEYGEN] = derive_public_key,
	[ECCP_OP_ECDH] = agree,
};

static int load_key_and_run(const struct work *work, struct ec_key *kept)
{
	const struct operation *operation = work->operation;
	int status = fallbacks[operation->op] ? ECCP_OK : ECCP_ERR_UNSUPPORTED;

	if (status == ECCP_OK && operation_operand(operation, ECCP_OPERAND_KEY))
		status = set_private_key(work);
	if (status == ECCP_OK && operation_operand(operation, ECCP_OPERAND_X))
		status = set_public_key(work, kept);
	return status == ECCP_OK ? fallbacks[operation->op](work) : status;
}

static int compute(const struct openssl *openssl, void *argument)
{
	const struct operation *operation = argument;
	struct ec_key *kept = ec_key_take(openssl, operation->algorithm);

	if (!kept)
		return ECCP_ERR_SOFTWARE;

	const struct work work = {
		.operation = operation,
		.curve = operation->algorithm->curve,
		.key = kept->key,
		.group = EC_KEY_get0_group(kept->key),
		.numbers = BN_CTX_secure_new_ex(openssl->library),
	};
	int status = ECCP_ERR_SOFTWARE;

	if (work.numbers) {
		BN_CTX_start(work.numbers);
		status = load_key_and_run(&work, kept);
		BN_CTX_end(work.numbers);
	}
	BN_CTX_free(work.numbers);
	ec_key_return(kept);
	return status;
}

int weierstrass_fall_back(struct operation *operation)
{
	return openssl_run(compute, operation);
}
