/* SPDX-License-Identifier: BSD-2-Clause */
/* A 7-series .bit file from Vivado, checked as the FPGA would check it (UG470). */
#ifndef BITSTREAM_H
#define BITSTREAM_H

#include <stdbool.h>

#include <eccp.h>

struct bitstream {
	const char *design; /* its name, a semicolon and Vivado's options */
	struct eccp_bytes stream; /* what goes into the flash */
	uint32_t idcode;
	uint32_t user_access;
	bool has_4_byte_addresses; /* so it loads from anywhere in the flash */
	bool jumps; /* to another image */
};

enum bitstream_verdict { BITSTREAM_WHOLE, BITSTREAM_FOREIGN, BITSTREAM_TRUNCATED, BITSTREAM_CORRUPT };

/* The result points into `file`. */
enum bitstream_verdict bitstream_parse(struct eccp_bytes file, struct bitstream *bitstream);

#endif
