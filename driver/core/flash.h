/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The commands of the card's flash, a Cypress S25FL-S, through the card's SPI master.
 * None waits for the flash: a program or an erase goes on until eccp_flash_poll() says otherwise.
 */
#ifndef ECCP_FLASH_H
#define ECCP_FLASH_H

#include "core/card.h"

/* A series of commands. Once the card has missed a part of one, it sends nothing more. */
struct eccp_flash {
	struct eccp_bus *bus;
	bool lost;
};

enum eccp_flash_condition {
	ECCP_FLASH_READY,
	ECCP_FLASH_BUSY,
	ECCP_FLASH_FAILED, /* the last program or erase did; the flash is ready again */
};

/* Comes before any other command of an update. */
void eccp_flash_wake(struct eccp_flash *flash);
enum eccp_flash_condition eccp_flash_poll(struct eccp_flash *flash);

/* Returns its size in bytes, or 0 if it is a part that the driver does not know. */
u32 eccp_flash_identify(struct eccp_flash *flash);

void eccp_flash_read(struct eccp_flash *flash, u32 address, void *bytes, size_t size);
bool eccp_flash_holds(struct eccp_flash *flash, u32 address, const void *bytes, size_t size);
/* Clears bits, all within one page. */
void eccp_flash_program(struct eccp_flash *flash, u32 address, const void *bytes, size_t size);
void eccp_flash_erase_sector(struct eccp_flash *flash, u32 address);

#endif
