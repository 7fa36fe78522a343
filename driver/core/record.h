/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Room for any request or completion. */
#ifndef ECCP_RECORD_H
#define ECCP_RECORD_H

#include "eccp_channel.h"
#include "eccp_os.h"

union eccp_record {
	struct eccp_header header;
	struct eccp_description_record description;
	struct eccp_counters_record counters;
	u8 bytes[ECCP_MAX_REQUEST_BYTES];
};

static inline size_t eccp_record_length(const union eccp_record *record)
{
	return le16_to_cpu(record->header.length);
}

static inline u16 eccp_record_status(const union eccp_record *record)
{
	return le16_to_cpu(record->header.status);
}

#endif
