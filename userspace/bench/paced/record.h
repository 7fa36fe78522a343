// Like the driver's eccp_record, but with room for a key table.
#pragma once

#include "contract.h"

union Record {
    eccp_header header;
    eccp_description_record description;
    eccp_counters_record counters;
    uint8_t bytes[ECCP_MAX_TABLE_RECORD_BYTES];

    size_t length() const { return le16toh(header.length); }
};

static_assert(sizeof(Record) >= ECCP_MAX_FIXED_BYTES);
