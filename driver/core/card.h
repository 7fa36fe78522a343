/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The card's registers, apart from those of its queues.
 *
 * This is portable, as is all of this folder.
 * Its user supplies eccp_os.h, with the kernel's basic types and helpers,
 * struct eccp_bus, eccp_read32() and eccp_write32(). Those two order memory
 * accesses as readl() and writel() do.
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
 * Completions share an interrupt, up to this many. Each waits at most this long for every request
 * left in its queue. The benchmark's paced card goes by these too.
 */
#define ECCP_INTERRUPT_BATCH 32
#define ECCP_INTERRUPT_DELAY_NS 500

#define ECCP_NO_ANSWER "the card does not answer"
#define ECCP_WAS_RESET "the card has lost its settings"

/* What the card writes to host memory before each interrupt, behind the completions it counts. */
struct eccp_status_block {
	__le16 halted;
	__le16 completion_tails[ECCP_MAX_QUEUES];
};

static_assert(sizeof(struct eccp_status_block) <= ECCP_STATUS_BLOCK_BYTES, "it fits its memory");

/* Coherent memory, whose bus address is aligned to its size. */
struct eccp_dma_memory {
	u8 *cpu;
	u64 dma;
};

struct eccp_progress {
	u64 busy_cycles;
	u64 products;
};

/* A series of register reads, which is void if the card missed any of them. */
struct eccp_reading {
	struct eccp_bus *bus;
	int err;
};

u32 eccp_get32(struct eccp_reading *reading, u32 reg);

static inline void eccp_write64(struct eccp_bus *bus, u32 reg, u64 value)
{
	eccp_write32(bus, reg, (u32)value);
	eccp_write32(bus, reg + sizeof(u32), (u32)(value >> 32));
}

static inline bool eccp_has_operation(const struct eccp_description_record *card,
				      enum eccp_record_op op)
{
	return le32_to_cpu(card->operations) & BIT(op);
}

bool eccp_card_is_present(struct eccp_bus *bus);

/*
 * Fills in all but the header and the flag for a simulation. Returns 0, -ENODEV if this is no
 * eccp card, or -EPROTO if it follows another contract.
 */
int eccp_card_describe(struct eccp_bus *bus, struct eccp_description_record *description);

/* Fills in the card's own counts. Returns 0 or -ENODEV. Callers take turns. */
int eccp_card_read_counters(struct eccp_bus *bus, struct eccp_counters_record *counters);
/* The same for two of them. */
int eccp_card_read_progress(struct eccp_bus *bus, struct eccp_progress *progress);

/*
 * Drops every request, and disables the queues and the interrupt. The card may
 * use host memory until eccp_card_is_resetting() returns false.
 */
void eccp_card_begin_reset(struct eccp_bus *bus);
bool eccp_card_is_resetting(struct eccp_bus *bus);

/* From now on the card reports its completions, in the block at bus address @status_block. */
void eccp_card_enable_interrupt(struct eccp_bus *bus, u64 status_block);
/* Whether a reset, which need not be the caller's, has undone that. */
bool eccp_card_was_reset(struct eccp_bus *bus);

/*
 * Returns why the card needs a reset, or NULL if it is healthy. @reap_err is
 * non-zero if its status block or a ring has shown trouble.
 */
const char *eccp_card_error(struct eccp_bus *bus, int reap_err);

#endif
