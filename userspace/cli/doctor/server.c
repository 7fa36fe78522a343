/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Whether a running process and its workers use a card. The evidence is their own counts in
 * libeccp. Nothing of theirs is run or loaded here, since the doctor may be root.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "doctor.h"
#include "failure.h"
#include "installed.h"
#include "names.h"
#include "process.h"
#include "programs.h"
#include "status/host.h"
#include "status/survey.h"
#include "text.h"

#define WATCH_SECONDS 3

struct server {
	int *processes;
	size_t count;
};

struct tally {
	uint64_t on_card;
	uint64_t in_software;
	size_t users; /* processes with work on a card */
	int worst; /* the one with the most in software */
};

static uint64_t sum(const uint64_t *counts)
{
	uint64_t total = 0;

	for (size_t op = 0; op < ECCP_OP_LIMIT; op++)
		total += counts[op];
	return total;
}

static struct tally count_work(const struct server *server)
{
	struct tally tally = { 0 };
	uint64_t most = 0;

	for (size_t i = 0; i < server->count; i++) {
		struct eccp_usage usage = { .size = sizeof(usage) };

		if (eccp_read_usage(server->processes[i], &usage) != ECCP_OK)
			continue;
		tally.on_card += sum(usage.on_card);
		tally.in_software += sum(usage.in_software);
		tally.users += sum(usage.on_card) > 0;
		if (sum(usage.in_software) > most) {
			most = sum(usage.in_software);
			tally.worst = server->processes[i];
		}
	}
	return tally;
}

/* The last such process, which is a worker if there are any; else 0. */
static int one_that_has_mapped(const struct server *server, const char *file)
{
	for (size_t i = server->count; i > 0; i--)
		if (process_has_mapped(server->processes[i - 1], file))
			return server->processes[i - 1];
	return 0;
}

/* The first, since the later ones may be other programs, as in a session of sshd's. */
static int one_that_has_openssl(const struct server *server)
{
	for (size_t i = 0; i < server->count; i++)
		if (program_of(server->processes[i]))
			return server->processes[i];
	return 0;
}

/* The first card of those that its environment names, or else of the host's; NULL if none. */
static const char *card_of(int process)
{
	const char *list = process_variable(process, "ECCP_DEVICE");

	if (list && *list)
		return process_path(process, lasting_text("%.*s", (int)strcspn(list, ","), list));
	unsetenv("ECCP_DEVICE");

	struct survey survey = survey_find_cards();
	const char *path = survey.count ? lasting_text("%s", survey.readings[0].path) : NULL;

	free(survey.readings);
	return path;
}

/* A worker needs no right to a node that its parent opened. An open socket shows no path. */
static bool is_locked_out(int process, const char *card)
{
	return card && strncmp(card, NODE_PREFIX, strlen(NODE_PREFIX)) == 0 && is_node(card) &&
	       !process_has_open(process, NODE_PREFIX) && !process_may_write(process, card);
}

static void explain_lockout(struct findings *findings, int process, const char *card)
{
	find(findings, VERDICT_BROKEN, "%s runs as user %s, who may not open %s.",
	     process_title(process), process_user(process), card);
	advise(findings, "Run `sudo usermod -aG eccp %s`, and restart the server.",
	       quoted(process_user(process)));
}

static void explain_fallback(struct findings *findings, int process)
{
	const char *title = process_title(process);
	const char *card = card_of(process);

	if (is_locked_out(process, card)) {
		explain_lockout(findings, process, card);
	} else if (card && !exists(card)) {
		find(findings, VERDICT_BROKEN, "%s looks for a card at %s, and there is none.",
		     title, card);
		advise(findings, "Correct its ECCP_DEVICE, and restart it.");
	} else {
		find(findings, VERDICT_BROKEN, "%s found no card, or its card failed.", title);
		advise(findings,
		       "The system log has the cause. Run `eccp doctor` in its environment, see "
		       "that its unit has no PrivateDevices, and restart it.");
	}
}

/* The counts run from the server's start, so watch whether the fallback is over. */
static void check_fallback(struct findings *findings, const struct server *server,
			   struct tally tally)
{
	bool is_over = false;

	if (tally.on_card) {
		sleep(WATCH_SECONDS);

		struct tally later = count_work(server);

		is_over = later.on_card > tally.on_card && later.in_software == tally.in_software;
	}
	find(findings, is_over ? VERDICT_NOTE : VERDICT_BROKEN,
	     "%s %s. Operations in software: %" PRIu64 ", on a card: %" PRIu64 ".",
	     process_title(server->processes[0]),
	     is_over ? "uses a card now, but fell back earlier" : "has fallen back",
	     tally.in_software, tally.on_card);
	if (!is_over)
		explain_fallback(findings, tally.worst);
}

static bool blame_configuration(struct findings *findings, int process)
{
	const char *path = process_variable(process, "OPENSSL_CONF");

	return path && blame_openssl_configuration(findings, process_path(process, path));
}

static void explain_idleness(struct findings *findings, int process)
{
	const struct program *program = program_of(process);
	const char *card = card_of(process);

	if (is_locked_out(process, card)) {
		explain_lockout(findings, process, card);
	} else if (!blame_configuration(findings, process)) {
		find(findings, VERDICT_UNKNOWN,
		     "%s has loaded eccp, but has done no operation with it.",
		     process_title(process));
		advise(findings,
		       "%s, and ask again. If that changes nothing, eccp is ruled out or not "
		       "preferred, or fails with fallback off: run `eccp doctor` in its "
		       "environment.",
		       program && program->to_wake ? program->to_wake : "Send it a request");
	}
}

static void explain_absence(struct findings *findings, const struct server *server)
{
	const char *title = process_title(server->processes[0]);
	int user_of_openssl = one_that_has_openssl(server);

	if (user_of_openssl) {
		find(findings, VERDICT_BROKEN, "%s runs OpenSSL without eccp, and so in software.",
		     title);
		advise(findings, "Restart it with `%s` in its environment; a reload is not enough.",
		       openssl_variable(module_for(program_of(user_of_openssl))));
		blame_configuration(findings, user_of_openssl);
	} else {
		find(findings, VERDICT_BROKEN,
		     "%s has loaded neither libeccp, nor OpenSSL, nor Java.", title);
		advise(findings,
		       "Check the process id. A program with its cryptography built in, as Go's "
		       "have, cannot use the card.");
	}
}

static void check_access(const struct server *server)
{
	for (size_t i = 0; i < server->count; i++) {
		int process = server->processes[i];
		char target[PATH_MAX];

		/* This link is guarded as its descriptors and its maps are. */
		if (readlink(lasting_text("/proc/%d/exe", process), target, sizeof(target)) >= 0)
			continue;
		if (errno == EACCES || errno == EPERM)
			fail("only root may inspect %s; use sudo", process_title(process));
		if (i == 0)
			fail("no program runs as process %d", process);
	}
}

static void judge(struct findings *findings, const struct server *server)
{
	struct tally tally = count_work(server);
	int user_of_libeccp = one_that_has_mapped(server, "/libeccp.so");
	int jvm = one_that_has_mapped(server, "/libjvm.so");

	if (blame_module(findings, one_that_has_openssl(server), tally.on_card || tally.in_software))
		return;
	if (tally.in_software)
		check_fallback(findings, server, tally);
	else if (tally.on_card)
		find(findings, VERDICT_OK,
		     "%s uses a card, with no fallback. Operations: %" PRIu64
		     ", by %zu of %zu processes.",
		     process_title(server->processes[0]), tally.on_card, tally.users, server->count);
	else if (jvm)
		explain_java(findings, jvm);
	else if (user_of_libeccp)
		explain_idleness(findings, user_of_libeccp);
	else
		explain_absence(findings, server);
}

void check_server(struct findings *findings, int process)
{
	struct server server;

	server.processes = process_family(process, &server.count);
	check_access(&server);
	judge(findings, &server);
	free(server.processes);
}
