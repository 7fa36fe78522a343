/* SPDX-License-Identifier: BSD-2-Clause */
/* What we must know of some host programs before they show it. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <errno.h>
#include <stdbool.h>
#include <string.h>

static inline bool program_name_starts_with(const char *name)
{
	return strncmp(program_invocation_short_name, name, strlen(name)) == 0;
}

/* HAProxy does so once it runs, and a channel to a card needs a thread. */
static inline bool program_forbids_late_threads(void)
{
	return program_name_starts_with("haproxy");
}

static inline bool program_abandons_jobs(void)
{
	return program_name_starts_with("haproxy");
}

/* These load their keys long before they use them, and have a command that checks a configuration. */
static inline bool program_is_tls_server(void)
{
	return program_name_starts_with("nginx") || program_name_starts_with("haproxy");
}

/* sshd's filter binds only the thread that installs it, so one of ours would be a way around. */
static inline bool program_sandboxes_its_children(void)
{
	return program_name_starts_with("sshd");
}

/*
 * OpenSSH needs a key's private half. Debian 12's crashes if EVP_PKEY_get1_RSA() or
 * EVP_PKEY_get1_EC_KEY() fails, so it must not get a wrapped key at all.
 */
static inline bool program_is_openssh(void)
{
	return strcmp(program_invocation_short_name, "ssh") == 0 || program_name_starts_with("ssh-") ||
	       program_name_starts_with("sshd") || program_name_starts_with("slogin");
}

#endif
