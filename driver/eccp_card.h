/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The card's registers, apart from those of its queues.
 *
 * This and eccp_ring.h are portable. Their user supplies eccp_os.h, with the
 * kernel's basic types and helpers, struct eccp_bus, eccp_read32() and
 * eccp_write32(). Those two order memory accesses as readl() and writel() do.
 */
#ifndef ECCP_CARD_H
#define ECCP_CARD_H

#include "eccp_channel.h"
#include "eccp_os.h"
#include "eccp_registers.h"

/* The PCI subsystem id of a card that eccp-sim plugs into a guest. */
#define ECCP_PCI_SUBSYSTEM_SIMULATED 0xecc5

/* What every register of a card that is gone reads as. */
#define ECCP_REG_GONE 0xffffffffU

/*
 * Fills in all but the header and the flags. Returns 0, -ENODEV if this is no
 * eccp card, or -EPROTO if it follows another contract.
 */
int eccp_card_describe(struct eccp_bus *bus, struct eccp_description_record *description);

/* Fills in the card's own counts. Returns 0 or -ENODEV. Callers take turns. */
int eccp_card_read_counters(struct eccp_bus *bus, struct eccp_counters_record *counters);

/*
 * Drops every request, and disables the queues and the interrupt. The card may
 * use the rings until eccp_card_is_resetting() returns false.
 */
void eccp_card_begin_reset(struct eccp_bus *bus);
bool eccp_card_is_resetting(struct eccp_bus *bus);

/* Asks for an interrupt once @batch completions wait, or one has for @delay_us. */
void eccp_card_enable_interrupt(struct eccp_bus *bus, u8 batch, u8 delay_us);

/* Returns why the card halted and needs a reset, or NULL if it is healthy. */
const char *eccp_card_error(struct eccp_bus *bus);

#endif
