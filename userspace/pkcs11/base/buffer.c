/* SPDX-License-Identifier: BSD-2-Clause */
#include "buffer.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

CK_RV buffer_allocate(struct buffer *buffer, size_t size)
{
	buffer->data = calloc(size ? size : 1, 1);
	buffer->size = buffer->data ? size : 0;
	return buffer->data ? CKR_OK : CKR_HOST_MEMORY;
}

CK_RV buffer_set(struct buffer *buffer, struct eccp_bytes bytes)
{
	buffer_free(buffer);

	CK_RV rv = buffer_allocate(buffer, bytes.size);

	if (rv == CKR_OK && bytes.size)
		memcpy(buffer->data, bytes.data, bytes.size);
	return rv;
}

void buffer_free(struct buffer *buffer)
{
	if (buffer->data)
		explicit_bzero(buffer->data, buffer->size);
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

uint64_t number_load(const uint8_t bytes[NUMBER_SIZE])
{
	uint64_t number;

	memcpy(&number, bytes, NUMBER_SIZE);
	return be64toh(number);
}

void number_store(uint8_t bytes[NUMBER_SIZE], uint64_t number)
{
	number = htobe64(number);
	memcpy(bytes, &number, NUMBER_SIZE);
}
