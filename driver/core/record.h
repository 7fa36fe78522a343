/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Records of a fixed size, and how the driver builds its own from the contract's tables. */
#ifndef ECCP_RECORD_H
#define ECCP_RECORD_H

#include "eccp_channel.h"
#include "eccp_checksum.h"
#include "eccp_os.h"

/* Room for any record with no variable part, and the start of any other. */
union eccp_record {
	struct eccp_header header;
	struct eccp_description_record description;
	struct eccp_counters_record counters;
	struct eccp_sensors_record sensors;
	struct eccp_flash_record flash;
	u8 bytes[ECCP_MAX_FIXED_BYTES];
};

static inline size_t eccp_record_length(const union eccp_record *record)
{
	return le16_to_cpu(record->header.length);
}

static inline u16 eccp_record_status(const union eccp_record *record)
{
	return le16_to_cpu(record->header.status);
}

/* Starts a request whose operands are all zero. The algorithm must have the operation. */
void eccp_record_init(union eccp_record *record, enum eccp_record_op op, u16 algorithm);
/* Sizes its variable operand, which the record must have room for. */
void eccp_record_set_data_length(union eccp_record *record, u16 data_length);
/* Draws a new blinding value or new entropy, if the request has either. */
void eccp_record_randomize(union eccp_record *record);

/* The big-endian number in an operand or a result, without the zeros that pad it. */
u8 *eccp_operand(union eccp_record *request, unsigned int index);
u8 *eccp_result(union eccp_record *completion, unsigned int index);

#endif
