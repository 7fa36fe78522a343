/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Writes a new bitstream to the flash, so that a power cut at any moment leaves one that boots.
 *
 * The FPGA reads the flash from its start, up to the first sync word. If that is the switch word
 * in the first page, it jumps to the update; if not, it comes to the fallback image (XAPP1081).
 * So the switch is cleared first, and set last. The caller never names an address.
 */
#ifndef ECCP_UPDATE_H
#define ECCP_UPDATE_H

#include "core/card.h"

enum eccp_update_step {
	ECCP_UPDATE_IDENTIFY,
	ECCP_UPDATE_CHECK_SWITCH_OFF,
	ECCP_UPDATE_ERASE,
	ECCP_UPDATE_PROGRAM,
	ECCP_UPDATE_VERIFY,
	ECCP_UPDATE_ERASE_JUMP,
	ECCP_UPDATE_PROGRAM_JUMP,
	ECCP_UPDATE_SWITCH_ON,
	ECCP_UPDATE_CHECK_SWITCH_ON,
};

/* All zeros if there is none. */
struct eccp_update {
	u64 session;
	enum eccp_flash_state state;
	enum eccp_update_step step;
	u32 slot; /* where the fallback image ends */
	u32 length;
	u32 offset; /* of the page that is due */
};

/*
 * Takes one short step, if the flash is ready for it, and fills in @progress. Returns 0, or
 * -ENODEV if the card did not answer, which ends the update. Callers take turns.
 */
int eccp_update_step(struct eccp_update *update, struct eccp_bus *bus,
		     const struct eccp_flash_record *request, struct eccp_flash_progress *progress);

#endif
