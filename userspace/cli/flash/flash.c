/* SPDX-License-Identifier: BSD-2-Clause */
/* eccp flash: writes an update to a card's flash, if it is one for that card. */
#include <stdlib.h>
#include <string.h>

#include "bitstream.h"
#include "cards.h"
#include "eccp_registers.h"
#include "failure.h"
#include "keys/input.h"
#include "progress.h"
#include "text.h"

#define DESIGN "eccp_card;"
#define WHICH_FILE "give the eccp_card.bit that `make bitstream` makes"
#define MAX_FILE_BYTES ((size_t)32 << 20) /* the largest flash */
#define IDCODE_WITHOUT_REVISION 0x0fffffff

static const char *part_name(uint32_t idcode)
{
	if (idcode == ECCP_IDCODE_XC7A100T)
		return "an XC7A100T";
	if (idcode == ECCP_IDCODE_XC7A200T)
		return "an XC7A200T";
	return lasting_text("the FPGA with the IDCODE 0x%08x", idcode);
}

static struct card find_card(const struct arguments *arguments)
{
	struct card_range chosen = cards_chosen(arguments);
	struct card card;

	if (chosen.end - chosen.first > 1)
		fail("there are %zu cards; choose one with --card", cards_count());
	if (!card_find(chosen.first, &card))
		leave();
	if (!card.description.idcode)
		fail("card %zu cannot write its own flash; program it over JTAG", card.number);
	return card;
}

/* The copy cannot change between its check and its use. */
static struct eccp_bytes read_file(const struct input *input)
{
	static uint8_t *bytes; /* lasts as the program does */

	bytes = must_have(malloc(MAX_FILE_BYTES + 1));

	size_t size = input_read(input, bytes, MAX_FILE_BYTES + 1);

	if (size > MAX_FILE_BYTES)
		fail("%s: is larger than any card's flash; " WHICH_FILE, input->name);
	return (struct eccp_bytes){ bytes, size };
}

static struct bitstream read_update(const char *path, const struct card *card)
{
	struct input input = input_open(path);
	struct bitstream image;
	enum bitstream_verdict verdict = bitstream_parse(read_file(&input), &image);
	uint32_t idcode = image.idcode & IDCODE_WITHOUT_REVISION;
	uint32_t kind = image.user_access & ~(uint32_t)ECCP_IMAGE_BUILD_MASK;

	input_close(&input);
	if (verdict == BITSTREAM_FOREIGN)
		fail("%s: is not a .bit file; " WHICH_FILE, input.name);
	if (verdict == BITSTREAM_TRUNCATED)
		fail("%s: is truncated", input.name);
	if (verdict == BITSTREAM_CORRUPT)
		fail("%s: is corrupt, or is not for a 7-series FPGA", input.name);
	if (idcode != card->description.idcode)
		fail("%s: is for %s, but card %zu has %s", input.name, part_name(idcode), card->number,
		     part_name(card->description.idcode));
	if (strncmp(image.design, DESIGN, strlen(DESIGN)) != 0 || kind != ECCP_IMAGE_UPDATE ||
	    !image.has_4_byte_addresses || image.jumps)
		fail("%s: is not an eccp update image; " WHICH_FILE, input.name);
	return image;
}

struct watch {
	size_t size;
	int verifying; /* -1 before the first step */
};

static void show_progress(void *context, int verifying, size_t done)
{
	struct watch *watch = context;

	if (verifying != watch->verifying)
		progress_begin(verifying ? "Verifying" : "Writing", watch->size, "bytes");
	watch->verifying = verifying;
	progress_update(done);
}

static const char *aftermath(int status, const struct watch *watch)
{
	switch (status) {
	case ECCP_ERR_FORBIDDEN:
		return "run this as root";
	case ECCP_ERR_FLASH_PART:
		return "nothing was written; program it over JTAG";
	case ECCP_ERR_FLASH_LAYOUT:
		return "nothing was written; first program eccp_factory.bin over JTAG";
	case ECCP_ERR_FLASH_FULL:
		return "nothing was written; a factory image with fewer CORES leaves more room";
	default:
		return watch->verifying < 0 ? "try again" :
					      "until an update succeeds, it may boot its fallback image";
	}
}

int run_flash(const struct arguments *arguments)
{
	struct card card = find_card(arguments);
	struct bitstream image = read_update(arguments->operands[0], &card);
	struct watch watch = { image.stream.size, -1 };
	int status = eccp_card_flash(card.number, image.stream, show_progress, &watch);

	if (status != ECCP_OK)
		fail("card %zu: %s; %s", card.number, eccp_strerror(status), aftermath(status, &watch));
	progress_end();
	say("card %zu: wrote and verified the build %s; switch the host off and on to run it",
	    card.number, build_text(image.user_access & ECCP_IMAGE_BUILD_MASK));
	return EXIT_SUCCESS;
}
