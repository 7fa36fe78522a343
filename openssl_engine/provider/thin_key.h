/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * X25519, Ed25519 and RSA keys. Each is a key of the default provider, with libeccp's beside it.
 * EC keys have a form of their own in key.h, because their stock keys are costly to make.
 */
#ifndef THIN_KEY_H
#define THIN_KEY_H

#include <stdatomic.h>

#include "core/offload.h"
#include "provider.h"

struct key_type {
	const char *name; /* OpenSSL's */
	const struct stock_functions *stock;
	enum eccp_curve curve; /* none for RSA, whose keys the card does not make */
	/* A stock key's halves as libeccp takes them. NULL if the card has no use for them. */
	struct eccp_key *(*parse)(void *stock_key);
	bool (*import_public_half)(const struct key_type *type, void *stock_key,
				   const struct eccp_key *wrapped);
};

extern const struct key_type x25519_type, ed25519_type, rsa_type;

/* By OpenSSL's name. NULL for any other, such as an EC curve's. */
const struct key_type *key_type_named(const char *name);

struct thin_key {
	atomic_uint references;
	const struct key_type *type;
	void *stock;
	struct eccp_key *parsed; /* the plain halves; NULL leaves the key to OpenSSL */
	struct eccp_key *wrapped; /* in place of a private half; NULL for a plain key */
};

/* Takes over a key of the default provider. NULL, and the key is freed, if either is missing. */
struct thin_key *thin_key_from_stock(const struct key_type *type, void *stock_key);

/* Takes over a wrapped key. NULL, and the key is freed, if either is missing. */
struct thin_key *thin_key_from_wrapped(struct eccp_key *wrapped);

/* Follows a change of the stock key. */
void thin_key_refresh(struct thin_key *key);

/* Drops one reference. */
void thin_key_free(struct thin_key *key);

static inline void *thin_key_stock(const struct thin_key *key)
{
	return key ? key->stock : NULL;
}

static inline const struct eccp_key *thin_key_wrapped(const struct thin_key *key)
{
	return key ? key->wrapped : NULL;
}

/* For a private operation on the card. NULL leaves it to OpenSSL. */
static inline const struct eccp_key *thin_key_private(const struct thin_key *key)
{
	if (!key)
		return NULL;
	return key->wrapped ? key->wrapped : key->parsed;
}

#endif
