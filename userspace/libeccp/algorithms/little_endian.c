/* SPDX-License-Identifier: BSD-2-Clause */
/* Montgomery and Edwards curves: the little-endian strings of RFC 7748 and 8032. Any is a key. */
#include <string.h>
#include <unistd.h>

#include "families.h"
#include "key.h"
#include "scalar.h"

static int decode_scalar(struct eccp_key *key, struct eccp_bytes string)
{
	if (string.size != key->algorithm->curve->order_bytes)
		return ECCP_ERR_BAD_KEY;
	copy_reversed(key->scalar, string.data, string.size);
	return ECCP_OK;
}

static int decode_seed(struct eccp_key *key, struct eccp_bytes seed)
{
	if (seed.size != ED25519_BYTES)
		return ECCP_ERR_BAD_KEY;
	for (size_t i = 0; i < EDDSA_COPIES; i++)
		eddsa_expand(&key->eddsa[i], seed.data);
	return ECCP_OK;
}

static size_t public_key_size(const struct curve *curve)
{
	return curve->field_bytes;
}

static int decode_public_key(const struct curve *curve, struct point *point, struct eccp_bytes key)
{
	if (key.size != curve->field_bytes)
		return ECCP_ERR_POINT_FORMAT;
	copy_reversed(point->x, key.data, key.size);
	memset(point->y, 0, key.size);
	return ECCP_OK;
}

static bool draw_private_key(const struct curve *curve, uint8_t *scalar)
{
	return getentropy(scalar, curve->order_bytes) == 0;
}

static void encode_public_key(const struct curve *curve, uint8_t *key, const uint8_t *x,
			      const uint8_t *y __attribute__((unused)))
{
	copy_reversed(key, x, curve->field_bytes);
}

const struct family FAMILY_MONTGOMERY = {
	.id = ECCP_FAMILY_MONTGOMERY,
	.decode_private_key = decode_scalar,
	.decode_public_key = decode_public_key,
	.draw_private_key = draw_private_key,
	.public_key_size = public_key_size,
	.encode_public_key = encode_public_key,
	.encode_number = copy_reversed,
	.fall_back = montgomery_fall_back,
};

const struct family FAMILY_EDWARDS = {
	.id = ECCP_FAMILY_EDWARDS,
	.decode_private_key = decode_seed,
	.decode_public_key = decode_public_key,
	.draw_private_key = draw_private_key,
	.public_key_size = public_key_size,
	.encode_public_key = encode_public_key,
	.encode_number = copy_reversed,
	.prepare = eddsa_prepare,
};
