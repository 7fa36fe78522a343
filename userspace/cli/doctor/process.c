/* SPDX-License-Identifier: BSD-2-Clause */
#include "process.h"

#include <glob.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "failure.h"
#include "status/host.h"
#include "text.h"

static bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static bool contains(const char *text, const char *part)
{
	return strstr(text, part);
}

/* The first entry of a file in the process's folder that matches, or NULL. */
static const char *first_entry(int process, const char *name, int separator,
			       bool (*matches)(const char *entry, const char *sought),
			       const char *sought)
{
	char path[PATH_MAX];
	const char *found = NULL;
	char *entry = NULL;
	size_t size = 0;

	snprintf(path, sizeof(path), "/proc/%d/%s", process, name);

	FILE *file = fopen(path, "re");

	if (!file)
		return NULL;
	while (!found && getdelim(&entry, &size, separator, file) > 0)
		if (matches(entry, sought))
			found = lasting_text("%s", entry);
	free(entry);
	fclose(file);
	return found;
}

/* The numbers on a line of the process's status. */
static const char *status_numbers(int process, const char *label)
{
	const char *line = first_entry(process, "status", '\n', starts_with, label);

	return line ? line + strlen(label) : "";
}

static bool lists_number(const char *numbers, unsigned long sought)
{
	for (char *end = NULL;; numbers = end) {
		unsigned long number = strtoul(numbers, &end, 10);

		if (end == numbers || number == sought)
			return end != numbers;
	}
}

/* Of the real, effective and other ids, the second. */
static uid_t effective_user(int process)
{
	char *rest = NULL;

	strtoul(status_numbers(process, "Uid:"), &rest, 10);
	return (uid_t)strtoul(rest, NULL, 10);
}

int *process_family(int process, size_t *count)
{
	size_t total;
	int *all = host_processes(&total);
	int *parents = must_have(calloc(total, sizeof(int)));
	int *family = must_have(calloc(total + 1, sizeof(int)));

	for (size_t i = 0; i < total; i++)
		parents[i] = (int)strtol(status_numbers(all[i], "PPid:"), NULL, 10);
	family[0] = process;
	*count = 1;
	for (size_t member = 0; member < *count; member++)
		for (size_t i = 0; i < total; i++)
			if (parents[i] == family[member] && all[i] != process && all[i] != getpid())
				family[(*count)++] = all[i];
	free(parents);
	free(all);
	return family;
}

const char *process_title(int process)
{
	return lasting_text("%s (%d)", host_command(process), process);
}

const char *process_variable(int process, const char *name)
{
	const char *start = lasting_text("%s=", name);
	const char *entry = first_entry(process, "environ", '\0', starts_with, start);

	return entry ? entry + strlen(start) : NULL;
}

const char *process_path(int process, const char *path)
{
	return *path == '/' ? path : lasting_text("/proc/%d/cwd/%s", process, path);
}

bool process_has_mapped(int process, const char *part)
{
	return first_entry(process, "maps", '\n', contains, part);
}

bool process_has_open(int process, const char *start)
{
	glob_t descriptors;
	bool found = false;

	glob(lasting_text("/proc/%d/fd/*", process), GLOB_NOSORT, NULL, &descriptors);
	for (size_t i = 0; i < descriptors.gl_pathc && !found; i++) {
		char target[PATH_MAX] = { 0 };

		found = readlink(descriptors.gl_pathv[i], target, sizeof(target) - 1) > 0 &&
			starts_with(target, start);
	}
	globfree(&descriptors);
	return found;
}

bool process_may_write(int process, const char *path)
{
	uid_t user = effective_user(process);
	struct stat file;

	if (stat(path, &file) != 0)
		return false;
	if (user == 0 || user == file.st_uid)
		return user == 0 || file.st_mode & S_IWUSR;
	if (lists_number(status_numbers(process, "Gid:"), file.st_gid) ||
	    lists_number(status_numbers(process, "Groups:"), file.st_gid))
		return file.st_mode & S_IWGRP;
	return file.st_mode & S_IWOTH;
}

const char *process_user(int process)
{
	uid_t id = effective_user(process);
	const struct passwd *user = getpwuid(id);

	return user ? lasting_text("%s", user->pw_name) : lasting_text("%u", id);
}
