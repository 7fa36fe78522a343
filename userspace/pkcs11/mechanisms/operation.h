/* SPDX-License-Identifier: BSD-2-Clause */
/* One signature, verification, encryption, decryption or digest, from its C_*Init to its result. */
#ifndef OPERATION_H
#define OPERATION_H

#include <openssl/buffer.h>
#include <openssl/evp.h>

#include "base/buffer.h"
#include "mechanism.h"

struct operation {
	const struct mechanism *mechanism;
	enum direction direction;
	bool needs_login;

	/* Set by the scheme. An input is a digest, a whole message or a plaintext. */
	size_t min_input_size, max_input_size;
	size_t output_size; /* of a signature, a ciphertext or a digest */
	struct eccp_key *key;
	EVP_PKEY_CTX *public_rsa; /* in place of `key` and `padding` */
	struct padding {
		const char *hash, *mgf1_hash;
		int salt_size;
		struct buffer label;
	} padding;

	/* Parts go into one of these. With neither, the input must come whole. */
	EVP_MD_CTX *hash;
	BUF_MEM *message;
	bool has_parts;

	struct buffer ciphertext, plaintext; /* of the latest decryption */
};

/* The key is one that mechanism_check_key() has passed. A digest has none. */
CK_RV operation_new(const struct mechanism *mechanism, enum direction direction, const void *parameter,
		    const struct attributes *key, struct operation **made);
void operation_free(struct operation *operation);

CK_RV operation_add_part(struct operation *operation, struct eccp_bytes part);

/* These may wait for the card. With no `message` they take the parts so far. */
CK_RV operation_produce(struct operation *operation, const struct eccp_bytes *message, uint8_t *output);
CK_RV operation_verify(struct operation *operation, const struct eccp_bytes *message,
		       struct eccp_bytes signature);

/* Sets `plaintext`. It waits for the card, unless the ciphertext is the same as last time. */
CK_RV operation_decrypt(struct operation *operation, struct eccp_bytes ciphertext);

#endif
