/* SPDX-License-Identifier: BSD-2-Clause */
/* Short Weierstrass curves: big-endian numbers, and the uncompressed points of SEC 1. */
#include <string.h>
#include <unistd.h>

#include "families.h"
#include "key.h"
#include "scalar.h"

#define UNCOMPRESSED_POINT 0x04

static int decode_private_key(struct eccp_key *key, struct eccp_bytes number)
{
	bool fits = scalar_from_number(key->algorithm->curve, key->scalar, number.data, number.size);

	return fits ? ECCP_OK : ECCP_ERR_BAD_KEY;
}

static size_t public_key_size(const struct curve *curve)
{
	return 1 + 2 * curve->field_bytes;
}

static int decode_public_key(const struct curve *curve, struct point *point, struct eccp_bytes key)
{
	if (key.size != public_key_size(curve) || key.data[0] != UNCOMPRESSED_POINT)
		return ECCP_ERR_POINT_FORMAT;
	memcpy(point->x, key.data + 1, curve->field_bytes);
	memcpy(point->y, key.data + 1 + curve->field_bytes, curve->field_bytes);
	return ECCP_OK;
}

/* By rejection, so it is uniform. Only a generator that is stuck uses up the tries. */
static bool draw_private_key(const struct curve *curve, uint8_t *scalar)
{
	for (int tries = 0; tries < 128 && getentropy(scalar, curve->order_bytes) == 0; tries++) {
		scalar_from_bits(curve, scalar, scalar, curve->order_bytes);
		if (scalar_in_range(curve, scalar))
			return true;
	}
	return false;
}

static void encode_public_key(const struct curve *curve, uint8_t *key, const uint8_t *x,
			      const uint8_t *y)
{
	key[0] = UNCOMPRESSED_POINT;
	memcpy(key + 1, x, curve->field_bytes);
	memcpy(key + 1 + curve->field_bytes, y, curve->field_bytes);
}

const struct family FAMILY_WEIERSTRASS = {
	.id = ECCP_FAMILY_WEIERSTRASS,
	.decode_private_key = decode_private_key,
	.decode_public_key = decode_public_key,
	.draw_private_key = draw_private_key,
	.public_key_size = public_key_size,
	.encode_public_key = encode_public_key,
	.encode_number = copy_number,
	.fall_back = weierstrass_fall_back,
};
