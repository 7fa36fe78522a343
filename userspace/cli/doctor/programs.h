/* SPDX-License-Identifier: BSD-2-Clause */
/* What programs need in order to reach a card through OpenSSL. docs/programs.md has the table. */
#ifndef PROGRAMS_H
#define PROGRAMS_H

#include <stdbool.h>

#include "findings.h"

struct program {
	const char *file; /* a part of the path of a file that it maps; a newline ends it */
	const char *engine_only; /* what it does through calls that no provider sees; else NULL */
	const char *own_section; /* how it slips past a section written by hand; else NULL */
	const char *to_wake; /* how to give it work that the doctor can count; NULL for a request */
};

/* NULL if the process has no OpenSSL. */
const struct program *program_of(int process);

/* "provider" or "engine". */
const char *module_for(const struct program *program);

/* True, with a finding, if the process has eccp in a way that misses some of its work. */
bool blame_module(struct findings *findings, int process, bool uses_a_card);

#endif
