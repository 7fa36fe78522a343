/* SPDX-License-Identifier: BSD-2-Clause */
#include "point.h"

#include <stdatomic.h>

/* An EC_KEY does not tell of every change, so the last point is known again by its value. */
struct encoding {
	enum eccp_curve curve;
	const EC_METHOD *method;
	EC_POINT *point;
	struct value value; /* absent while `point` means nothing */
};

/* A thread takes it out while it uses it. */
static struct encoding *_Atomic last;

/* A point that was read from bytes has z = 1, but OpenSSL would invert z all the same. */
static bool encode_if_affine(struct value *value, const EC_GROUP *group, const EC_POINT *point)
{
	int half = (int)value->size / 2;
	BIGNUM *x = BN_new();
	BIGNUM *y = BN_new();
	BIGNUM *z = BN_new();
	bool encoded = x && y && z &&
		       EC_POINT_get_Jprojective_coordinates_GFp(group, point, x, y, z, NULL) &&
		       BN_is_one(z) && BN_bn2binpad(x, value->bytes + 1, half) == half &&
		       BN_bn2binpad(y, value->bytes + 1 + half, half) == half;

	value->bytes[0] = POINT_CONVERSION_UNCOMPRESSED;
	BN_free(x);
	BN_free(y);
	BN_free(z);
	return encoded;
}

static struct value encode(const EC_GROUP *group, enum eccp_curve curve, const EC_POINT *point)
{
	struct value value = { .size = eccp_public_key_size(curve) };

	if (!encode_if_affine(&value, group, point))
		value.size = EC_POINT_point2oct(group, point, POINT_CONVERSION_UNCOMPRESSED,
						value.bytes, sizeof(value.bytes), NULL);
	return value;
}

static void destroy(struct encoding *encoding)
{
	if (encoding)
		EC_POINT_free(encoding->point);
	OPENSSL_free(encoding);
}

/* NULL without memory. */
static struct encoding *take_last(const EC_GROUP *group, enum eccp_curve curve)
{
	struct encoding *encoding = atomic_exchange(&last, NULL);

	if (encoding && encoding->curve == curve && encoding->method == EC_GROUP_method_of(group))
		return encoding;
	destroy(encoding);
	encoding = OPENSSL_malloc(sizeof(*encoding));
	if (encoding)
		*encoding = (struct encoding){ curve, EC_GROUP_method_of(group), EC_POINT_new(group), { 0 } };
	if (encoding && encoding->point)
		return encoding;
	destroy(encoding);
	return NULL;
}

struct value point_encode(const EC_GROUP *group, enum eccp_curve curve, const EC_POINT *point)
{
	if (!curve || !point || EC_POINT_is_at_infinity(group, point))
		return (struct value){ 0 };

	struct encoding *known = take_last(group, curve);

	if (!known)
		return encode(group, curve, point);

	bool is_same = known->value.size && EC_POINT_cmp(group, known->point, point, NULL) == 0;
	struct value value = is_same ? known->value : encode(group, curve, point);

	if (!is_same)
		known->value = EC_POINT_copy(known->point, point) ? value : (struct value){ 0 };
	destroy(atomic_exchange(&last, known));
	return value;
}
