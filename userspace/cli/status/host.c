/* SPDX-License-Identifier: BSD-2-Clause */
#include "host.h"

#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "eccp_registers.h"
#include "failure.h"
#include "text.h"

char *host_read_line(char *line, size_t size, const char *format, ...)
{
	char path[PATH_MAX];
	va_list values;

	va_start(values, format);
	vsnprintf(path, sizeof(path), format, values);
	va_end(values);

	FILE *file = fopen(path, "re");

	if (!file || !fgets(line, (int)size, file))
		*line = '\0';
	if (file)
		fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return line;
}

static bool has_id(const char *device, const char *kind, unsigned long id)
{
	char text[16];

	return strtoul(host_read_line(text, sizeof(text), "%s/%s", device, kind), NULL, 16) == id;
}

/* The last part of the real path of what the pattern matches under the device; else nothing. */
static void find_name(const char *device, const char *pattern, char name[NAME_MAX + 1])
{
	char path[PATH_MAX];
	glob_t found;

	snprintf(path, sizeof(path), "%s/%s", device, pattern);
	if (glob(path, 0, NULL, &found) == 0 && realpath(found.gl_pathv[0], path))
		snprintf(name, NAME_MAX + 1, "%s", basename(path));
	globfree(&found);
}

struct pci_card *host_pci_cards(size_t *count)
{
	glob_t devices;

	glob(PCI_DEVICES "/*", 0, NULL, &devices);

	struct pci_card *cards = must_have(calloc(devices.gl_pathc + 1, sizeof(*cards)));

	*count = 0;
	for (size_t i = 0; i < devices.gl_pathc; i++) {
		const char *device = devices.gl_pathv[i];

		if (!has_id(device, "vendor", ECCP_PCI_VENDOR_ID) ||
		    !has_id(device, "device", ECCP_PCI_DEVICE_ID))
			continue;

		struct pci_card *card = &cards[(*count)++];

		snprintf(card->address, sizeof(card->address), "%s", basename(device));
		find_name(device, "driver", card->driver);
		find_name(device, "misc/eccp*", card->name);
	}
	globfree(&devices);
	return cards;
}

static int by_number(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

int *host_processes(size_t *count)
{
	glob_t folders;

	if (glob("/proc/[1-9]*", GLOB_NOSORT, NULL, &folders) != 0)
		fail("/proc shows no process; is it mounted?");

	int *ids = must_have(calloc(folders.gl_pathc, sizeof(*ids)));

	for (*count = 0; *count < folders.gl_pathc; ++*count)
		ids[*count] = (int)strtol(basename(folders.gl_pathv[*count]), NULL, 10);
	globfree(&folders);
	qsort(ids, *count, sizeof(*ids), by_number);
	return ids;
}

const char *host_command(int process)
{
	char name[NAME_MAX];

	return lasting_text("%s", host_read_line(name, sizeof(name), "/proc/%d/comm", process));
}
