// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What ECDSA verification shares between the akcipher and sig_alg interfaces. */

#include "crypto_api/crypto_api.h"

#define ECCP_POINT_UNCOMPRESSED 0x04

/* The card checks that the point is on the curve, in every verification. */
int eccp_ecdsa_set_key(struct eccp_public_key *key, const u8 *point, unsigned int size)
{
	key->size = 0;
	if (size != 1 + 2 * key->curve->bytes || point[0] != ECCP_POINT_UNCOMPRESSED)
		return -EINVAL;
	memcpy(key->point, point, size);
	key->size = size;
	return 0;
}

/* ECDSA uses as many of a digest's leftmost bits as the group order has. */
static void eccp_cut_digest(u8 *number, const struct eccp_curve *curve, const u8 *digest,
			    size_t size)
{
	size_t kept = min_t(size_t, size, curve->bytes);
	int excess = (int)kept * BITS_PER_BYTE - curve->order_bits;
	size_t i;

	number += curve->bytes - kept;
	memcpy(number, digest, kept);
	if (excess <= 0)
		return;
	for (i = kept - 1; i > 0; i--)
		number[i] = (number[i - 1] << BITS_PER_BYTE | number[i]) >> excess;
	number[0] >>= excess;
}

/* Fills in all but r and s. Reads at most curve->bytes of the digest. */
int eccp_ecdsa_prepare(struct eccp_job *job, const struct eccp_public_key *key, const u8 *digest,
		       size_t digest_size)
{
	size_t bytes = key->curve->bytes;

	if (!key->size)
		return -EINVAL;
	memcpy(eccp_job_operand(job, ECCP_VERIFY_IN_X), key->point + 1, bytes);
	memcpy(eccp_job_operand(job, ECCP_VERIFY_IN_Y), key->point + 1 + bytes, bytes);
	eccp_cut_digest(eccp_job_operand(job, ECCP_VERIFY_IN_DIGEST), key->curve, digest,
			digest_size);
	return 0;
}
