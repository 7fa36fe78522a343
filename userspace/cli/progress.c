/* SPDX-License-Identifier: BSD-2-Clause */
#include "progress.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define TERMINAL_SECONDS 0.5
#define LOG_SECONDS 10.0
#define CLEAR_LINE "\r\033[K"

static struct {
	const char *activity;
	const char *unit;
	uint64_t total;
	double last_shown;
	bool on_terminal;
	bool on_screen;
} progress;

double seconds_on(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void progress_begin(const char *activity, uint64_t total, const char *unit)
{
	progress.activity = activity;
	progress.total = total;
	progress.unit = unit;
	progress.on_terminal = isatty(STDERR_FILENO);
	progress.last_shown = seconds_on(CLOCK_MONOTONIC);
}

void progress_update(uint64_t done)
{
	double now = seconds_on(CLOCK_MONOTONIC);

	if (now - progress.last_shown < (progress.on_terminal ? TERMINAL_SECONDS : LOG_SECONDS))
		return;
	progress.last_shown = now;
	progress.on_screen = progress.on_terminal;
	fprintf(stderr, "%s%s: %" PRIu64, progress.on_terminal ? CLEAR_LINE : "", progress.activity,
		done);
	if (progress.total)
		fprintf(stderr, " of %" PRIu64, progress.total);
	fprintf(stderr, " %s%s", progress.unit, progress.on_terminal ? "" : "\n");
}

void progress_end(void)
{
	if (progress.on_screen)
		fputs(CLEAR_LINE, stderr);
	progress.on_screen = false;
}
