// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/flash.h"

/* Those with an address take four bytes of it, whatever mode the FPGA left the flash in. */
enum eccp_flash_command {
	ECCP_FLASH_WRITE_DISABLE = 0x04,
	ECCP_FLASH_READ_STATUS = 0x05,
	ECCP_FLASH_WRITE_ENABLE = 0x06,
	ECCP_FLASH_PAGE_PROGRAM = 0x12,
	ECCP_FLASH_READ = 0x13,
	ECCP_FLASH_CLEAR_STATUS = 0x30,
	ECCP_FLASH_READ_ID = 0x9f,
	ECCP_FLASH_SECTOR_ERASE = 0xdc,
};

#define ECCP_FLASH_STATUS_BUSY BIT(0)
#define ECCP_FLASH_STATUS_ERRORS (BIT(5) | BIT(6))

#define ECCP_FLASH_ID_BYTES 6
#define ECCP_SPI_WORD_BYTES sizeof(u32)
#define ECCP_SPI_POLLS 1000 /* a transfer lasts a few */

/* A lost write could turn data into an address, so each is read back before anything follows. */
static void eccp_spi_set(struct eccp_flash *flash, u32 reg, u32 value)
{
	if (flash->lost)
		return;
	eccp_write32(flash->bus, reg, value);
	flash->lost = eccp_read32(flash->bus, reg) != value;
}

static void eccp_spi_wait(struct eccp_flash *flash)
{
	u32 busy = 1;
	int polls;

	for (polls = 0; busy && !flash->lost; polls++) {
		busy = eccp_read32(flash->bus, ECCP_REG_FLASH_BUSY);
		flash->lost = busy == ECCP_REG_GONE || polls == ECCP_SPI_POLLS;
	}
}

/* Shifts @size bytes out of @out, or into @in. One of them is NULL. */
static void eccp_spi_shift(struct eccp_flash *flash, const u8 *out, u8 *in, size_t size)
{
	size_t done, bytes = 0;

	for (done = 0; done < size; done += bytes) {
		size_t next = min(size - done, ECCP_SPI_WORD_BYTES);
		__be32 word = 0;

		if (next != bytes)
			eccp_spi_set(flash, ECCP_REG_FLASH_BITS, 8 * next);
		bytes = next;
		if (out)
			memcpy(&word, out + done, bytes);
		eccp_spi_set(flash, ECCP_REG_FLASH_SEND, be32_to_cpu(word));
		eccp_spi_wait(flash);
		if (!in)
			continue;
		word = cpu_to_be32(eccp_read32(flash->bus, ECCP_REG_FLASH_RECEIVED));
		memcpy(in + done, (u8 *)&word + sizeof(word) - bytes, bytes);
	}
}

static void eccp_flash_begin(struct eccp_flash *flash, u8 command)
{
	eccp_spi_set(flash, ECCP_REG_FLASH_SELECT, 1);
	eccp_spi_shift(flash, &command, NULL, sizeof(command));
}

static void eccp_flash_begin_at(struct eccp_flash *flash, u8 command, u32 address)
{
	__be32 bytes = cpu_to_be32(address);

	eccp_flash_begin(flash, command);
	eccp_spi_shift(flash, (u8 *)&bytes, NULL, sizeof(bytes));
}

static void eccp_flash_end(struct eccp_flash *flash)
{
	eccp_spi_set(flash, ECCP_REG_FLASH_SELECT, 0);
}

static void eccp_flash_send(struct eccp_flash *flash, u8 command)
{
	eccp_flash_begin(flash, command);
	eccp_flash_end(flash);
}

/* Ends whatever command was cut short. The FPGA also swallows the first three clocks (UG470). */
void eccp_flash_wake(struct eccp_flash *flash)
{
	const u8 idle = 0xff;

	eccp_flash_end(flash);
	eccp_spi_shift(flash, &idle, NULL, sizeof(idle));
}

enum eccp_flash_condition eccp_flash_poll(struct eccp_flash *flash)
{
	u8 status = 0;

	eccp_flash_begin(flash, ECCP_FLASH_READ_STATUS);
	eccp_spi_shift(flash, NULL, &status, sizeof(status));
	eccp_flash_end(flash);
	if (!(status & ECCP_FLASH_STATUS_ERRORS))
		return status & ECCP_FLASH_STATUS_BUSY ? ECCP_FLASH_BUSY : ECCP_FLASH_READY;

	/* It would stay busy for ever, and the FPGA could not read it. */
	eccp_flash_send(flash, ECCP_FLASH_CLEAR_STATUS);
	eccp_flash_send(flash, ECCP_FLASH_WRITE_DISABLE);
	return ECCP_FLASH_FAILED;
}

u32 eccp_flash_identify(struct eccp_flash *flash)
{
	/* The fifth byte says that the sectors have 64 KiB. */
	static const struct {
		u8 id[ECCP_FLASH_ID_BYTES];
		u32 size;
	} parts[] = {
		{ { 0x01, 0x20, 0x18, 0x4d, 0x01, 0x80 }, 16 << 20 }, /* S25FL128S */
		{ { 0x01, 0x02, 0x19, 0x4d, 0x01, 0x80 }, 32 << 20 }, /* S25FL256S */
	};
	u8 id[ECCP_FLASH_ID_BYTES];
	size_t i;

	eccp_flash_begin(flash, ECCP_FLASH_READ_ID);
	eccp_spi_shift(flash, NULL, id, sizeof(id));
	eccp_flash_end(flash);
	for (i = 0; i < ARRAY_SIZE(parts); i++)
		if (!memcmp(id, parts[i].id, sizeof(id)))
			return parts[i].size;
	return 0;
}

void eccp_flash_read(struct eccp_flash *flash, u32 address, void *bytes, size_t size)
{
	eccp_flash_begin_at(flash, ECCP_FLASH_READ, address);
	eccp_spi_shift(flash, NULL, bytes, size);
	eccp_flash_end(flash);
}

bool eccp_flash_holds(struct eccp_flash *flash, u32 address, const void *bytes, size_t size)
{
	u8 held[ECCP_FLASH_PAGE_BYTES];

	if (size > sizeof(held))
		return false;
	eccp_flash_read(flash, address, held, size);
	return !memcmp(held, bytes, size);
}

void eccp_flash_program(struct eccp_flash *flash, u32 address, const void *bytes, size_t size)
{
	eccp_flash_send(flash, ECCP_FLASH_WRITE_ENABLE);
	eccp_flash_begin_at(flash, ECCP_FLASH_PAGE_PROGRAM, address);
	eccp_spi_shift(flash, bytes, NULL, size);
	eccp_flash_end(flash);
}

void eccp_flash_erase_sector(struct eccp_flash *flash, u32 address)
{
	eccp_flash_send(flash, ECCP_FLASH_WRITE_ENABLE);
	eccp_flash_begin_at(flash, ECCP_FLASH_SECTOR_ERASE, address);
	eccp_flash_end(flash);
}
