/* SPDX-License-Identifier: BSD-2-Clause */
/* Keys and signatures, between OpenSSL's forms and libeccp's. */
#ifndef KEY_H
#define KEY_H

#include <stdbool.h>

#include <openssl/evp.h>

#include <eccp.h>

/* A key, a digest, a signature or a secret. */
struct value {
	size_t size;
	uint8_t bytes[ECCP_MAX_VALUE_SIZE + 16]; /* room for a signature's DER headers */
};

/* An output for a libeccp call, which takes the capacity and leaves the size. */
static inline size_t *value_room(struct value *value)
{
	value->size = sizeof(value->bytes);
	return &value->size;
}

static inline struct eccp_bytes value_bytes(const struct value *value)
{
	return (struct eccp_bytes){ value->bytes, value->size };
}

/* An RSA signature, ciphertext or padded block, of a size that the card has. */
struct residue {
	size_t size;
	uint8_t bytes[ECCP_MAX_RSA_SIZE];
};

static inline size_t *residue_room(struct residue *residue)
{
	residue->size = sizeof(residue->bytes);
	return &residue->size;
}

/* OpenSSL's types of key. Those of X25519 and Ed25519 are plain strings. */
enum family { FAMILY_EC, FAMILY_X25519, FAMILY_ED25519, FAMILY_RSA, FAMILIES };

struct key {
	enum eccp_curve curve; /* ECCP_CURVE_NONE for RSA of a size that the card lacks */
	bool explicit_parameters; /* its file spelled the curve out instead of naming it */
	struct value private_key; /* empty in a public key and in a wrapped key's file */
	struct value public_key;
	EVP_PKEY *rsa; /* in the place of those two; it lasts until the program ends */
	const struct eccp_key *wrapped; /* NULL unless the card is to use it wrapped */
};

/* Of a key's `curve`. */
enum family family_of(enum eccp_curve curve);

/* Its curve's, or for any RSA key its type and size. */
const char *key_kind(const struct key *key);

/* These take a part of a key on a curve. False if it is absent or out of range. */
bool key_take_private(struct key *key, const EVP_PKEY *from);
bool key_take_public(struct key *key, const EVP_PKEY *from);

/* A new one from OpenSSL, or NULL. */
EVP_PKEY *generate_with_openssl(enum eccp_curve curve);

/* Takes the curve and the public key. `wrapped` must outlive the result. */
struct key key_from_wrapped(const struct eccp_key *wrapped);

EVP_PKEY *key_to_openssl(const struct key *key);

/* libeccp's form of a plain key, which runs only on a card. Returns a status; the caller frees it. */
int key_to_libeccp(const struct key *key, struct eccp_key **converted);

void key_free_at_exit(struct eccp_key *key);

/* Of ECDSA. */
void signature_to_der(const struct value *signature, struct value *der);

/* False unless it is strict DER, with numbers that fit the curve. */
bool signature_from_der(enum eccp_curve curve, struct eccp_bytes der, struct value *signature);

#endif
