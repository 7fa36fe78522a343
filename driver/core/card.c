// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/card.h"

bool eccp_card_is_present(struct eccp_bus *bus)
{
	return eccp_read32(bus, ECCP_REG_IDENTITY_MAGIC) == ECCP_MAGIC;
}

/* All ones may be the true value, so they count only if a card that answers repeats them. */
u32 eccp_get32(struct eccp_reading *reading, u32 reg)
{
	u32 value = eccp_read32(reading->bus, reg);

	if (value != ECCP_REG_GONE)
		return value;
	if (!eccp_card_is_present(reading->bus))
		reading->err = -ENODEV;
	return eccp_read32(reading->bus, reg);
}

static u64 eccp_get64(struct eccp_reading *reading, u32 reg)
{
	u64 low = eccp_get32(reading, reg);

	return low | (u64)eccp_get32(reading, reg + sizeof(u32)) << 32;
}

static void eccp_describe_image(u32 image, struct eccp_description_record *description)
{
	u32 kind = image & ~ECCP_IMAGE_BUILD_MASK;

	if (kind == ECCP_IMAGE_FALLBACK)
		description->flags = cpu_to_le32(ECCP_DESCRIPTION_FALLBACK);
	if (kind == ECCP_IMAGE_FALLBACK || kind == ECCP_IMAGE_UPDATE)
		description->build = cpu_to_le32(image & ECCP_IMAGE_BUILD_MASK);
}

int eccp_card_describe(struct eccp_bus *bus, struct eccp_description_record *description)
{
	struct eccp_reading card = { bus, 0 };
	u32 queues;

	if (!eccp_card_is_present(bus))
		return -ENODEV;
	if (eccp_get32(&card, ECCP_REG_IDENTITY_CONTRACT_VERSION) != ECCP_CONTRACT_VERSION)
		return -EPROTO;
	queues = eccp_get32(&card, ECCP_REG_IDENTITY_QUEUES);
	if (!queues || queues > ECCP_MAX_QUEUES)
		return -EPROTO;

	*description = (struct eccp_description_record){
		.contract_version = cpu_to_le32(ECCP_CONTRACT_VERSION),
		.cores = cpu_to_le32(eccp_get32(&card, ECCP_REG_IDENTITY_CORES)),
		.queues = cpu_to_le32(queues),
		.clock_hz = cpu_to_le32(eccp_get32(&card, ECCP_REG_IDENTITY_CLOCK_HZ)),
		.operations = cpu_to_le32(eccp_get32(&card, ECCP_REG_IDENTITY_OPERATIONS)),
		.curves = cpu_to_le64(eccp_get64(&card, ECCP_REG_IDENTITY_ALGORITHMS)),
		.contexts = cpu_to_le32(eccp_get32(&card, ECCP_REG_IDENTITY_CONTEXTS)),
		.engines = cpu_to_le32(eccp_get32(&card, ECCP_REG_IDENTITY_ENGINES)),
		.idcode = cpu_to_le32(eccp_get32(&card, ECCP_REG_IDENTITY_IDCODE)),
	};
	eccp_describe_image(eccp_get32(&card, ECCP_REG_IDENTITY_IMAGE), description);
	return card.err;
}

int eccp_card_read_counters(struct eccp_bus *bus, struct eccp_counters_record *counters)
{
	struct eccp_reading card = { bus, 0 };
	u32 operations = eccp_get32(&card, ECCP_REG_IDENTITY_OPERATIONS);
	u32 op;

	eccp_write32(bus, ECCP_REG_COUNTER_LATCH, 1);
	*counters = (struct eccp_counters_record){
		.busy_cycles = cpu_to_le64(eccp_get64(&card, ECCP_REG_COUNTER_BUSY_CYCLES)),
		.products = cpu_to_le64(eccp_get64(&card, ECCP_REG_COUNTER_PRODUCTS)),
		.refused = cpu_to_le64(eccp_get64(&card, ECCP_REG_COUNTER_REFUSED)),
		.faults = cpu_to_le64(eccp_get64(&card, ECCP_REG_COUNTER_FAULTS)),
		.additions = cpu_to_le64(eccp_get64(&card, ECCP_REG_ACTIVITY_ADDITIONS)),
		.stall_empty = cpu_to_le64(eccp_get64(&card, ECCP_REG_ACTIVITY_STALL_EMPTY)),
		.stall_port = cpu_to_le64(eccp_get64(&card, ECCP_REG_ACTIVITY_STALL_PORT)),
		.stall_adder = cpu_to_le64(eccp_get64(&card, ECCP_REG_ACTIVITY_STALL_ADDER)),
		.stall_latency = cpu_to_le64(eccp_get64(&card, ECCP_REG_ACTIVITY_STALL_LATENCY)),
		.corrupted = cpu_to_le64(eccp_get64(&card, ECCP_REG_COUNTER_CORRUPTED)),
	};
	for (op = 0; op < ARRAY_SIZE(counters->completed); op++) {
		u32 reg = ECCP_REG_COUNTER_COMPLETED_NOP + op * sizeof(u64);

		if (operations & BIT(op))
			counters->completed[op] = cpu_to_le64(eccp_get64(&card, reg));
	}
	return card.err;
}

int eccp_card_read_progress(struct eccp_bus *bus, struct eccp_progress *progress)
{
	struct eccp_reading card = { bus, 0 };

	eccp_write32(bus, ECCP_REG_COUNTER_LATCH, 1);
	progress->busy_cycles = eccp_get64(&card, ECCP_REG_COUNTER_BUSY_CYCLES);
	progress->products = eccp_get64(&card, ECCP_REG_COUNTER_PRODUCTS);
	return card.err;
}

void eccp_card_begin_reset(struct eccp_bus *bus)
{
	eccp_write32(bus, ECCP_REG_CONTROL_RESET, 1);
}

bool eccp_card_is_resetting(struct eccp_bus *bus)
{
	return eccp_read32(bus, ECCP_REG_CONTROL_RESETTING) != 0;
}

void eccp_card_enable_interrupt(struct eccp_bus *bus, u64 status_block)
{
	u32 cycles_per_us = eccp_read32(bus, ECCP_REG_IDENTITY_LINK_HZ) / USEC_PER_SEC;

	eccp_write64(bus, ECCP_REG_INTERRUPT_STATUS_BLOCK, status_block);
	eccp_write32(bus, ECCP_REG_INTERRUPT_BATCH, ECCP_INTERRUPT_BATCH);
	eccp_write32(bus, ECCP_REG_INTERRUPT_DELAY,
		     ECCP_INTERRUPT_DELAY_NS * cycles_per_us / NSEC_PER_USEC);
	eccp_write32(bus, ECCP_REG_INTERRUPT_ENABLE, 1);
}

bool eccp_card_was_reset(struct eccp_bus *bus)
{
	return !eccp_read32(bus, ECCP_REG_INTERRUPT_ENABLE);
}

const char *eccp_card_error(struct eccp_bus *bus, int reap_err)
{
#define ECCP_ERROR_ROW(bit, meaning) { bit, meaning },
	static const struct {
		u32 bit;
		const char *meaning;
	} known[] = { ECCP_FOR_EACH_ERROR(ECCP_ERROR_ROW) };
#undef ECCP_ERROR_ROW
	u32 errors = eccp_read32(bus, ECCP_REG_CONTROL_ERRORS);
	size_t i;

	if (errors == ECCP_REG_GONE)
		return ECCP_NO_ANSWER;
	/* No other error may hide the one that an administrator must act on. */
	if (errors & ECCP_CONTROL_ERRORS_KEY_UNIT_FAULT)
		errors = ECCP_CONTROL_ERRORS_KEY_UNIT_FAULT;
	for (i = 0; i < ARRAY_SIZE(known); i++)
		if (errors & known[i].bit)
			return known[i].meaning;
	if (errors)
		return "the card reports an unknown error";
	if (!reap_err)
		return NULL;
	if (eccp_card_was_reset(bus))
		return ECCP_WAS_RESET;
	return "the card wrote a completion that makes no sense";
}
