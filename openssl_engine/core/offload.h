/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Operations on the card, as the engine and the provider both need them. Each has two steps. A
 * program may abandon a job that waits, with all that its stack and its contexts hold, so the
 * caller frees a temporary key between the two.
 */
#ifndef OFFLOAD_H
#define OFFLOAD_H

#include <stdbool.h>

#include <openssl/ec.h>

#include <eccp.h>

/* A key, a point or a secret, as libeccp encodes it. One that is absent has size 0. */
struct value {
	size_t size;
	uint8_t bytes[ECCP_MAX_VALUE_SIZE];
};

enum outcome {
	OUTCOME_DONE,
	OUTCOME_BAD_SIGNATURE,
	OUTCOME_FAILED, /* the cause is on the error stack */
	OUTCOME_DECLINED, /* not the card's business: the caller lets OpenSSL do it, or refuse it */
};

/* A request that is prepared, or the reason why it is not. */
struct offload {
	struct eccp_request *request;
	int status;
	bool is_wrapped; /* OpenSSL cannot do it instead, so it is never declined */
};

/* By OpenSSL's short name. ECCP_CURVE_NONE for a curve that libeccp does not know. */
enum eccp_curve offload_find_curve(const char *name);

/* Either half may be NULL. It wipes the private one. NULL if the card cannot take the key. */
struct eccp_key *offload_new_key(enum eccp_curve curve, struct value *private_key,
				 const struct value *public_key);

/* The first step. A key that is NULL leaves it to OpenSSL. A wrapped one ignores the settings. */
struct offload offload_sign(const struct eccp_key *key, const uint8_t *digest, size_t digest_size);
struct offload offload_verify(const struct eccp_key *key, const uint8_t *digest, size_t digest_size,
			      const ECDSA_SIG *signature, const EC_GROUP *group);
struct offload offload_agree(const struct eccp_key *key, const struct value *peer);

/* The same with a private key that is used once, and wiped here. */
struct offload offload_sign_once(enum eccp_curve curve, struct value *private_key,
				 const uint8_t *digest, size_t digest_size);
struct offload offload_agree_once(enum eccp_curve curve, struct value *private_key,
				  const struct value *peer);

/* The second step, which waits. `result` is NULL for an operation that has none. */
enum outcome offload_finish(struct offload offload, struct value *result);
enum outcome offload_finish_signature(struct offload offload, ECDSA_SIG **signature);

/* Straight into a buffer of `size` bytes, which leaves no copy of a secret to wipe. */
enum outcome offload_finish_into(struct offload offload, uint8_t *result, size_t *size);

/* Ed25519's, with both steps at once. A key that is no point makes the signature a bad one. */
enum outcome offload_verify_message(const struct eccp_key *key, struct eccp_bytes signature,
				    struct eccp_bytes message);

/* Both steps at once, since it takes no key. */
enum outcome offload_generate(enum eccp_curve curve, struct value *private_key,
			      struct value *public_key);

#endif
