/* SPDX-License-Identifier: BSD-2-Clause */
/* A wrapped key as the card's records hold it: a label, and the private key under AES-SIV. */
#ifndef BLOB_H
#define BLOB_H

#include "operation.h"

#define SIV_BYTES 16

/* A record pads each number on the left, to whole chunks. */
#define PADDED(bytes) (((bytes) + ECCP_CHUNK_BYTES - 1) / ECCP_CHUNK_BYTES * ECCP_CHUNK_BYTES)

struct blob {
	struct eccp_label label;
	uint8_t siv[SIV_BYTES];
	uint8_t encrypted_key[PADDED(MAX_NUMBER_BYTES)]; /* on a curve */
};

size_t blob_encrypted_key_size(const struct algorithm *algorithm);

/* Where a wrapped key of any family has it. */
uint8_t *blob_encrypted_key(const struct eccp_key *key);

/* Every ECCP_USE_* that a key on this curve can have. */
unsigned int blob_possible_uses(const struct algorithm *algorithm);

/* Gives a key's blob the label that a card gives a key with its public half. */
void blob_set_label(struct eccp_key *key, unsigned int uses, const uint8_t id[ECCP_WRAPPING_KEY_ID_SIZE]);

unsigned int blob_uses(const struct blob *blob);

/* The id of its wrapping key, as a big-endian number. */
uint64_t blob_wrapping_key(const struct blob *blob);

void blob_to_operands(const struct eccp_key *key, const struct operation *operation);

/* Takes the blob from a completion. False unless its label is that of this key and these uses. */
bool blob_from_results(struct eccp_key *key, const struct operation *operation, unsigned int uses);

#endif
