/* SPDX-License-Identifier: BSD-2-Clause */
#include "board.h"

static void check_heat(struct findings *findings, const char *path)
{
	struct eccp_card_sensors sensors = { .size = sizeof(sensors) };

	if (eccp_card_read_sensors(0, &sensors) != ECCP_OK)
		return;
	if (sensors.flags & ECCP_SENSORS_SHEDDING_LOAD)
		find(findings, VERDICT_NOTE,
		     "%s is too hot, at %.0f C. It works slowly until it is below %.0f C.", path,
		     sensors.celsius, sensors.resume_celsius);
	else if (sensors.sheddings)
		find(findings, VERDICT_NOTE,
		     "%s has been too hot since it was switched on, and shed load. It is now at %.0f C.",
		     path, sensors.celsius);
	else
		return;
	advise(findings, "Check its heat sink and its fan, or build it with a lower CLOCK_MHZ.");
}

static void check_image(struct findings *findings, const char *path, const struct card *card)
{
	if (!(card->description.flags & ECCP_CARD_FALLBACK_IMAGE))
		return;
	find(findings, VERDICT_NOTE,
	     "%s runs its fallback image, the build %s. Its flash had no update that would load.", path,
	     build_text(card->description.build));
	advise(findings, "Run `sudo eccp flash eccp_card.bit`, and switch the host off and on.");
}

void check_board(struct findings *findings, const char *path, const struct card *card)
{
	check_heat(findings, path);
	check_image(findings, path, card);
}
