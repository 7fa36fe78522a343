/* SPDX-License-Identifier: BSD-2-Clause */
/* Bytes on the heap that may be secret, and the big-endian numbers of the stored format. */
#ifndef BUFFER_H
#define BUFFER_H

#include "cryptoki.h"

struct buffer {
	uint8_t *data;
	size_t size;
};

CK_RV buffer_allocate(struct buffer *buffer, size_t size);

/* Replaces what it holds with a copy of these bytes. */
CK_RV buffer_set(struct buffer *buffer, struct eccp_bytes bytes);

/* Wipes it, and leaves it empty. */
void buffer_free(struct buffer *buffer);

#define NUMBER_SIZE sizeof(uint64_t)

uint64_t number_load(const uint8_t bytes[NUMBER_SIZE]);
void number_store(uint8_t bytes[NUMBER_SIZE], uint64_t number);

#endif
