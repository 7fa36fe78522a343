// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/curve.h"

#define ECCP_CURVE_ROW(symbol, id, name, openssl_name, bits, order_bits, order, ...) \
	[ECCP_##symbol] = { name, openssl_name, id, DIV_ROUND_UP(bits, 8), order_bits, \
			    (const u8 *)(order) },

const struct eccp_curve eccp_curves[] = { ECCP_FOR_EACH_CURVE(ECCP_CURVE_ROW) };

#define ECCP_RSA_ROW(symbol, id, name, ...) \
	[ECCP_##symbol] = { name, id },

const struct eccp_rsa_size eccp_rsa_sizes[] = { ECCP_FOR_EACH_RSA_SIZE(ECCP_RSA_ROW) };
