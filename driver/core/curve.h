/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The contract's curves, and its sizes of RSA. */
#ifndef ECCP_CURVE_H
#define ECCP_CURVE_H

#include "core/record.h"

#define ECCP_CURVE_INDEX(symbol, ...) ECCP_##symbol,
enum { ECCP_FOR_EACH_CURVE(ECCP_CURVE_INDEX) ECCP_CURVE_COUNT };

#define ECCP_MAX_CURVE_BYTES 66

struct eccp_curve {
	const char *name;
	const char *openssl_name;
	u16 id;
	u16 bytes; /* of a coordinate */
	u16 order_bits;
	const u8 *order; /* big-endian */
};

extern const struct eccp_curve eccp_curves[ECCP_CURVE_COUNT];

static inline bool eccp_has_curve(const struct eccp_description_record *card,
				  const struct eccp_curve *curve)
{
	return le64_to_cpu(card->curves) & BIT_ULL(curve->id);
}

enum { ECCP_FOR_EACH_RSA_SIZE(ECCP_CURVE_INDEX) ECCP_RSA_SIZE_COUNT };

struct eccp_rsa_size {
	const char *name;
	u16 id;
};

extern const struct eccp_rsa_size eccp_rsa_sizes[ECCP_RSA_SIZE_COUNT];

#endif
