/* SPDX-License-Identifier: BSD-2-Clause */
/* X25519 and Ed25519 keys, which OpenSSL calls ECX. Each half is a string of bytes. */
#ifndef ECX_KEY_H
#define ECX_KEY_H

#include "thin_key.h"

/* A half that the key lacks stays absent, which leaves the refusal to OpenSSL. */
void ecx_read_private_half(const struct key_type *type, void *stock_key, struct value *half);
void ecx_read_public_half(const struct key_type *type, void *stock_key, struct value *half);

/* A stock key with both halves, for which OpenSSL computes nothing. NULL without memory. */
void *ecx_new_stock_key(const struct key_type *type, struct value *private_key,
			struct value *public_key);

#endif
