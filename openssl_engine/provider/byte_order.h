/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef BYTE_ORDER_H
#define BYTE_ORDER_H

#include <endian.h>
#include <stdint.h>

#include <openssl/buffer.h>

/* Between libeccp's big-endian numbers and an OSSL_PARAM's native ones, in either direction. */
static inline void convert_byte_order(uint8_t *number, size_t size)
{
	if (BYTE_ORDER == LITTLE_ENDIAN)
		BUF_reverse(number, NULL, size);
}

#endif
