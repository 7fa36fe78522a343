/* SPDX-License-Identifier: BSD-2-Clause */
#include "bitstream.h"

#include <string.h>

#include "eccp_records.h"

#define WORD_BYTES 4
#define DUMMY_WORD 0xffffffff
#define BUS_WIDTH_FIRST 0x000000bb
#define BUS_WIDTH_SECOND 0x11220044
#define SYNC_WORD 0xaa995566
#define NOOP 0x20000000

/* The two kinds of packet that write. A long one goes to the register of the short one before it. */
#define SHORT_WRITE 0x30000000
#define SHORT_COUNT_MASK 0x7ff
#define REGISTER_SHIFT 13
#define REGISTER_BITS 5
#define REGISTER_MASK ((1U << REGISTER_BITS) - 1)
#define LONG_WRITE 0x50000000
#define LONG_COUNT_MASK 0x7ffffffU

enum config_register { REG_CRC = 0x00, REG_CMD = 0x04, REG_IDCODE = 0x0c, REG_AXSS = 0x0d, REG_BSPI = 0x1f };
enum config_command { CMD_START = 0x05, CMD_RCRC = 0x07, CMD_DESYNC = 0x0d, CMD_IPROG = 0x0f };

/* The flash's fast reads with a 4-byte address, over one, two and four lines. */
static const uint8_t long_reads[] = { 0x0c, 0x3c, 0x6c };

struct cursor {
	struct eccp_bytes left;
	bool overrun;
};

/* What the FPGA's configuration logic keeps while it reads. */
struct loader {
	struct bitstream *bitstream;
	uint32_t crc;
	bool started;
	bool checked; /* nothing but commands has been written since a right CRC */
	bool ended;
};

static const uint8_t *take(struct cursor *cursor, size_t size)
{
	const uint8_t *taken = cursor->left.data;

	cursor->overrun |= size > cursor->left.size;
	if (cursor->overrun)
		return NULL;
	cursor->left = (struct eccp_bytes){ taken + size, cursor->left.size - size };
	return taken;
}

/* Big-endian. Zero past the end. */
static uint32_t take_number(struct cursor *cursor, size_t size)
{
	const uint8_t *bytes = take(cursor, size);
	uint32_t number = 0;

	for (size_t i = 0; bytes && i < size; i++)
		number = number << 8 | bytes[i];
	return number;
}

/* After the magic come the texts a to d, and then e, the stream. */
static enum bitstream_verdict parse_header(struct eccp_bytes file, struct bitstream *bitstream)
{
	static const uint8_t magic[] = { 0, 9, 0x0f, 0xf0, 0x0f, 0xf0, 0x0f, 0xf0, 0x0f, 0xf0, 0, 0, 1 };
	struct cursor cursor = { file, false };
	bool sound = true;

	if (!take(&cursor, sizeof(magic)) || memcmp(file.data, magic, sizeof(magic)) != 0)
		return BITSTREAM_FOREIGN;
	for (uint32_t key = 'a'; sound && key < 'e'; key++) {
		sound = take_number(&cursor, 1) == key;

		size_t size = take_number(&cursor, 2);
		const uint8_t *text = take(&cursor, size);

		sound = sound && text && size && !text[size - 1];
		if (key == 'a')
			bitstream->design = (const char *)text;
	}
	sound = sound && take_number(&cursor, 1) == 'e';
	if (sound) {
		bitstream->stream.size = take_number(&cursor, WORD_BYTES);
		bitstream->stream.data = take(&cursor, bitstream->stream.size);
	}
	if (cursor.overrun)
		return BITSTREAM_TRUNCATED;
	return sound && !cursor.left.size ? BITSTREAM_WHOLE : BITSTREAM_CORRUPT;
}

/* CRC-32C of each word and then its register's number, lowest bit first. */
static uint32_t crc_after(uint32_t crc, uint32_t reg, uint32_t word)
{
	uint64_t remainder = ((uint64_t)reg << 32 | word) ^ crc;

	for (int bit = 0; bit < 32 + REGISTER_BITS; bit++)
		remainder = remainder >> 1 ^ (ECCP_CRC_POLYNOMIAL & -(remainder & 1));
	return (uint32_t)remainder;
}

static void obey(struct loader *loader, uint32_t command)
{
	if (command == CMD_RCRC)
		loader->crc = 0;
	loader->started |= command == CMD_START;
	loader->ended |= command == CMD_DESYNC;
	loader->bitstream->jumps |= command == CMD_IPROG;
}

/* False for a wrong CRC. */
static bool write_register(struct loader *loader, uint32_t reg, uint32_t word)
{
	struct bitstream *bitstream = loader->bitstream;

	if (reg == REG_CRC) {
		loader->checked = word == loader->crc;
		loader->crc = 0;
		return loader->checked;
	}
	loader->crc = crc_after(loader->crc, reg, word);
	if (reg == REG_CMD)
		obey(loader, word);
	else
		loader->checked = false;
	if (reg == REG_IDCODE)
		bitstream->idcode = word;
	if (reg == REG_AXSS)
		bitstream->user_access = word;
	if (reg == REG_BSPI)
		bitstream->has_4_byte_addresses = memchr(long_reads, (uint8_t)word, sizeof(long_reads));
	return true;
}

static bool skip_preamble(struct cursor *cursor)
{
	uint32_t word;

	do
		word = take_number(cursor, WORD_BYTES);
	while (word == DUMMY_WORD || word == BUS_WIDTH_FIRST || word == BUS_WIDTH_SECOND);
	return word == SYNC_WORD;
}

static bool parse_packets(struct bitstream *bitstream)
{
	struct cursor cursor = { bitstream->stream, false };
	struct loader loader = { .bitstream = bitstream };
	bool sound = skip_preamble(&cursor);
	uint32_t reg = REG_CRC;

	while (sound && cursor.left.size && !cursor.overrun) {
		uint32_t header = take_number(&cursor, WORD_BYTES);
		uint32_t count = 0;

		if ((header & ~(REGISTER_MASK << REGISTER_SHIFT | SHORT_COUNT_MASK)) == SHORT_WRITE) {
			reg = header >> REGISTER_SHIFT & REGISTER_MASK;
			count = header & SHORT_COUNT_MASK;
		} else if ((header & ~LONG_COUNT_MASK) == LONG_WRITE) {
			count = header & LONG_COUNT_MASK;
		} else {
			sound = header == NOOP;
		}
		for (; sound && count && !cursor.overrun; count--)
			sound = !loader.ended && write_register(&loader, reg, take_number(&cursor, WORD_BYTES));
	}
	return sound && !cursor.overrun && loader.started && loader.checked && loader.ended;
}

enum bitstream_verdict bitstream_parse(struct eccp_bytes file, struct bitstream *bitstream)
{
	*bitstream = (struct bitstream){ 0 };

	enum bitstream_verdict verdict = parse_header(file, bitstream);

	if (verdict != BITSTREAM_WHOLE)
		return verdict;
	return parse_packets(bitstream) ? BITSTREAM_WHOLE : BITSTREAM_CORRUPT;
}
