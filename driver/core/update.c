// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/flash.h"
#include "core/update.h"

/* The FPGA's configuration packets (UG470). */
#define ECCP_SYNC_WORD 0xaa995566
#define ECCP_NOOP 0x20000000
#define ECCP_WRITE_TO(reg) (0x30000001 | (reg) << 13)
#define ECCP_CMD 0x04
#define ECCP_WBSTAR 0x10
#define ECCP_TIMER 0x11
#define ECCP_BSPI 0x1f
#define ECCP_CMD_IPROG 0x0f
#define ECCP_CMD_BSPI_READ 0x12
#define ECCP_BSPI_FAST_READ_4_BYTES 0x0c
#define ECCP_TIMER_CFG_MON BIT(30)
/* With 4-byte addresses, WBSTAR lacks the lowest byte. So an image starts after a blank page. */
#define ECCP_WBSTAR_SHIFT 8
#define ECCP_IMAGE_PADDING BIT(ECCP_WBSTAR_SHIFT)

/* The flash corrects errors in units of 16 bytes. The switch ends one, and the jump follows. */
#define ECCP_SWITCH_ADDRESS 0x2c
#define ECCP_JUMP_ADDRESS 0x30
#define ECCP_JUMP_WORDS 20

static_assert(ECCP_FLASH_PAGE_BYTES == ECCP_BOOT_PAGE_BYTES, "a record holds one page");

static void eccp_make_jump(u32 slot, __be32 jump[ECCP_JUMP_WORDS])
{
	const u32 packets[] = {
		ECCP_NOOP,
		ECCP_WRITE_TO(ECCP_BSPI), ECCP_BSPI_FAST_READ_4_BYTES,
		ECCP_WRITE_TO(ECCP_CMD), ECCP_CMD_BSPI_READ,
		ECCP_NOOP,
		ECCP_WRITE_TO(ECCP_TIMER), ECCP_TIMER_CFG_MON | ECCP_BOOT_TIMEOUT,
		ECCP_WRITE_TO(ECCP_WBSTAR), slot >> ECCP_WBSTAR_SHIFT,
		ECCP_WRITE_TO(ECCP_CMD), ECCP_CMD_IPROG,
	};
	size_t i;

	for (i = 0; i < ECCP_JUMP_WORDS; i++)
		jump[i] = cpu_to_be32(i < ARRAY_SIZE(packets) ? packets[i] : ECCP_NOOP);
}

/* Returns where the update goes, or 0 if the flash does not hold a factory image. */
static u32 eccp_read_label(struct eccp_flash *flash)
{
	__be32 label[3];
	u32 slot;

	eccp_flash_read(flash, ECCP_BOOT_LABEL_ADDRESS, label, sizeof(label));
	slot = be32_to_cpu(label[1]);
	if (be32_to_cpu(label[0]) != ECCP_BOOT_LABEL_MAGIC || be32_to_cpu(label[2]) != ~slot ||
	    slot <= ECCP_BOOT_LABEL_ADDRESS || slot % ECCP_BOOT_SECTOR_BYTES)
		return 0;
	return slot;
}

/* Returns why the update cannot be written, or ECCP_FLASH_STATE_WRITING. */
static enum eccp_flash_state eccp_update_plan(struct eccp_update *update, struct eccp_flash *flash)
{
	u32 size = eccp_flash_identify(flash);

	if (!size)
		return ECCP_FLASH_STATE_UNKNOWN_PART;
	update->slot = eccp_read_label(flash);
	if (!update->slot)
		return ECCP_FLASH_STATE_NO_FALLBACK;
	if (!update->length || (u64)update->slot + ECCP_IMAGE_PADDING + update->length > size)
		return ECCP_FLASH_STATE_NO_ROOM;
	return ECCP_FLASH_STATE_WRITING;
}

static u32 eccp_page_address(const struct eccp_update *update)
{
	return update->slot + ECCP_IMAGE_PADDING + update->offset;
}

static u32 eccp_page_size(const struct eccp_update *update)
{
	return min(update->length - update->offset, (u32)ECCP_FLASH_PAGE_BYTES);
}

/* Returns false, and goes back to the first page, if that was the last. */
static bool eccp_turn_page(struct eccp_update *update)
{
	update->offset = (update->offset + eccp_page_size(update)) % update->length;
	return update->offset;
}

static bool eccp_expect(struct eccp_update *update, struct eccp_flash *flash, u32 address,
			const void *bytes, size_t size)
{
	bool holds = eccp_flash_holds(flash, address, bytes, size);

	if (!holds)
		update->state = ECCP_FLASH_STATE_MISMATCH;
	return holds;
}

/*
 * Each step starts at most one program or erase. The switch is cleared by programming, since a
 * half-erased sector could keep its switch and lose its jump.
 */
static void eccp_update_advance(struct eccp_update *update, struct eccp_flash *flash,
				const u8 *page)
{
	const __be32 off = 0, on = cpu_to_be32(ECCP_SYNC_WORD);
	u32 address = eccp_page_address(update);
	__be32 jump[ECCP_JUMP_WORDS];

	eccp_make_jump(update->slot, jump);
	switch (update->step) {
	case ECCP_UPDATE_IDENTIFY:
		update->state = eccp_update_plan(update, flash);
		if (update->state == ECCP_FLASH_STATE_WRITING)
			eccp_flash_program(flash, ECCP_SWITCH_ADDRESS, &off, sizeof(off));
		break;
	case ECCP_UPDATE_CHECK_SWITCH_OFF:
		eccp_expect(update, flash, ECCP_SWITCH_ADDRESS, &off, sizeof(off));
		break;
	case ECCP_UPDATE_ERASE:
		eccp_flash_erase_sector(flash, address - address % ECCP_BOOT_SECTOR_BYTES);
		break;
	case ECCP_UPDATE_PROGRAM:
		eccp_flash_program(flash, address, page, eccp_page_size(update));
		if (!eccp_turn_page(update)) {
			update->state = ECCP_FLASH_STATE_VERIFYING;
			break;
		}
		if (eccp_page_address(update) % ECCP_BOOT_SECTOR_BYTES == 0)
			update->step = ECCP_UPDATE_ERASE;
		return;
	case ECCP_UPDATE_VERIFY:
		eccp_expect(update, flash, address, page, eccp_page_size(update));
		if (eccp_turn_page(update))
			return;
		break;
	case ECCP_UPDATE_ERASE_JUMP:
		eccp_flash_erase_sector(flash, 0);
		break;
	case ECCP_UPDATE_PROGRAM_JUMP:
		eccp_flash_program(flash, ECCP_JUMP_ADDRESS, jump, sizeof(jump));
		break;
	case ECCP_UPDATE_SWITCH_ON:
		if (eccp_expect(update, flash, ECCP_JUMP_ADDRESS, jump, sizeof(jump)))
			eccp_flash_program(flash, ECCP_SWITCH_ADDRESS, &on, sizeof(on));
		break;
	case ECCP_UPDATE_CHECK_SWITCH_ON:
		if (eccp_expect(update, flash, ECCP_SWITCH_ADDRESS, &on, sizeof(on)))
			update->state = ECCP_FLASH_STATE_DONE;
		return;
	}
	update->step++;
}

static void eccp_update_begin(struct eccp_update *update, struct eccp_flash *flash,
			      const struct eccp_flash_progress *asked)
{
	*update = (struct eccp_update){
		.session = le64_to_cpu(asked->session),
		.state = ECCP_FLASH_STATE_UNREACHABLE,
		.length = le32_to_cpu(asked->length),
	};
	if (!eccp_read32(flash->bus, ECCP_REG_IDENTITY_IDCODE))
		return;
	update->state = ECCP_FLASH_STATE_WRITING;
	eccp_flash_wake(flash);
}

/* Returns whether the flash is busy. An error before the first step was an earlier update's. */
static bool eccp_update_try(struct eccp_update *update, struct eccp_flash *flash, const u8 *page)
{
	enum eccp_flash_condition condition = eccp_flash_poll(flash);

	if (condition == ECCP_FLASH_BUSY)
		return true;
	if (condition == ECCP_FLASH_FAILED && update->step != ECCP_UPDATE_IDENTIFY)
		update->state = ECCP_FLASH_STATE_REFUSED;
	else
		eccp_update_advance(update, flash, page);
	return false;
}

int eccp_update_step(struct eccp_update *update, struct eccp_bus *bus,
		     const struct eccp_flash_record *request, struct eccp_flash_progress *progress)
{
	const struct eccp_flash_progress *asked = &request->progress;
	struct eccp_flash flash = { bus, false };
	bool busy = false;

	*progress = (struct eccp_flash_progress){
		.session = asked->session,
		.length = asked->length,
		.state = cpu_to_le32(ECCP_FLASH_STATE_SUPERSEDED),
	};
	if (le32_to_cpu(asked->state) == ECCP_FLASH_STATE_BEGIN)
		eccp_update_begin(update, &flash, asked);
	else if (update->state == ECCP_FLASH_STATE_BEGIN ||
		 le64_to_cpu(asked->session) != update->session)
		return 0;

	/* A request that is sent twice has the wrong page the second time. */
	if (eccp_flash_is_under_way(update->state) && le32_to_cpu(asked->offset) == update->offset)
		busy = eccp_update_try(update, &flash, request->page);
	if (flash.lost) {
		memset(update, 0, sizeof(*update));
		return -ENODEV;
	}
	progress->state = cpu_to_le32(update->state);
	progress->offset = cpu_to_le32(update->offset);
	progress->busy = cpu_to_le32(busy);
	return 0;
}
