/* SPDX-License-Identifier: BSD-2-Clause */
/* The signature schemes of sign and verify. The key chooses one. */
#ifndef SCHEME_H
#define SCHEME_H

#include <limits.h>

#include "message.h"
#include "rsa_key.h"

/* As its file holds it. One that fills the buffer is longer than any signature. */
struct signature {
	const char *name; /* of that file */
	size_t size;
	uint8_t bytes[MAX_RSA_BITS / CHAR_BIT + 1];
};

/* What one run of either command works on. */
struct signing {
	const struct arguments *arguments;
	const char *key_name;
	const struct key *key;
	struct message message;
	struct signature signature;
};

/* Both refuse the options that do not suit the key before they read the message. */
struct scheme {
	void (*sign)(struct signing *signing);
	bool (*verify)(struct signing *signing); /* complains if the signature is not valid */
};

extern const struct scheme ecdsa_scheme;
extern const struct scheme ed25519_scheme;
extern const struct scheme rsa_scheme;

/* Ends the program if the key has no signatures, or --pss is not for it. */
const struct scheme *scheme_for(const struct signing *signing, enum eccp_op op);

/* These two complain if the signature fails them. */
bool has_raw_size(const struct signing *signing, size_t size);
bool verify_on_card(const struct signing *signing, struct eccp_bytes message,
		    struct eccp_bytes signature);

#endif
