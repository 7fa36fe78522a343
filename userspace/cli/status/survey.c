/* SPDX-License-Identifier: BSD-2-Clause */
#include "survey.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cards.h"
#include "failure.h"
#include "host.h"
#include "isolate.h"
#include "key_unit.h"
#include "progress.h"

#define PATIENCE_SECONDS 10
#define NO_DEVICES ","

const char *chosen_devices(void)
{
	const char *list = getenv("ECCP_DEVICE");

	return list ? list : "";
}

const struct reading *survey_lookup(const struct survey *survey, const char *path)
{
	for (size_t i = 0; i < survey->count; i++)
		if (strcmp(survey->readings[i].path, path) == 0)
			return &survey->readings[i];
	return NULL;
}

static struct reading *add(struct survey *survey)
{
	survey->readings = must_have(
		reallocarray(survey->readings, survey->count + 1, sizeof(struct reading)));
	return memset(&survey->readings[survey->count++], 0, sizeof(struct reading));
}

struct survey survey_find_cards(void)
{
	struct survey survey = { 0 };

	must_succeed(eccp_set_devices(chosen_devices()));
	for (size_t card = 0; card < eccp_card_count(); card++)
		if (!survey_lookup(&survey, eccp_card_path(card)))
			snprintf(add(&survey)->path, PATH_MAX, "%s", eccp_card_path(card));
	/* An open node would keep the driver from being unloaded. */
	must_succeed(eccp_set_devices(NO_DEVICES));
	return survey;
}

static void read_card(void *state)
{
	struct reading *reading = state;
	int status = eccp_set_devices(reading->path);

	reading->description.size = sizeof(reading->description);
	reading->counters.size = sizeof(reading->counters);
	reading->sensors.size = sizeof(reading->sensors);
	if (status == ECCP_OK)
		status = eccp_card_describe(0, &reading->description);
	if (status == ECCP_OK)
		status = eccp_card_read_counters(0, &reading->counters);
	reading->seconds = seconds_on(CLOCK_MONOTONIC);
	reading->has_sensors = status == ECCP_OK && eccp_card_read_sensors(0, &reading->sensors) == ECCP_OK;
	if (status != ECCP_OK)
		snprintf(reading->error, sizeof(reading->error), "%s",
			 eccp_card_trouble(0) ? eccp_card_trouble(0) : eccp_strerror(status));
}

static void read_card_and_key_status(void *state)
{
	struct reading *reading = state;

	read_card(reading);
	reading->has_key_status = !*reading->error && card_has_key_unit(&reading->description) &&
				  key_status_promptly(0, &reading->key_status);
}

static void add_cards_without_nodes(struct survey *survey)
{
	size_t count;
	struct pci_card *cards = host_pci_cards(&count);

	for (const struct pci_card *card = cards; card < cards + count; card++) {
		if (*card->name)
			continue;

		struct reading *reading = add(survey);

		snprintf(reading->path, sizeof(reading->path), PCI_DEVICES "/%s", card->address);
		snprintf(reading->error, sizeof(reading->error), "the driver does not have it");
	}
	free(cards);
}

struct survey survey_read_cards(bool with_key_status)
{
	struct survey survey = survey_find_cards();

	for (size_t i = 0; i < survey.count; i++) {
		struct reading *reading = &survey.readings[i];

		if (!isolate(with_key_status ? read_card_and_key_status : read_card, reading,
			     sizeof(*reading), PATIENCE_SECONDS))
			snprintf(reading->error, sizeof(reading->error),
				 "no answer in %d seconds", PATIENCE_SECONDS);
	}
	if (!*chosen_devices())
		add_cards_without_nodes(&survey);
	return survey;
}
