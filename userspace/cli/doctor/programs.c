/* SPDX-License-Identifier: BSD-2-Clause */
#include "programs.h"

#include "doctor.h"
#include "installed.h"
#include "openssl_file.h"
#include "process.h"

/* The first that matches counts. Node and PyPI's cryptography may have OpenSSL built in. */
static const struct program programs[] = {
	{ "bin/sshd", .engine_only = "all its work",
	  .to_wake = "Each connection counts for itself, so keep one open that uses an ECDSA host "
		     "key" },
	{ "bin/ssh\n", .engine_only = "all its work" },
	{ "/cryptography/hazmat/bindings/_openssl", .engine_only = "cryptography's EC keys" },
	{ "bin/stunnel", .own_section = "replaces ?" PREFERENCE " with a query of its own" },
	{ "bin/node\n", .own_section = "reads nodejs_conf in place of openssl_conf" },
	{ .file = "/cryptography/hazmat/bindings/_rust" },
	{ .file = "/libcrypto.so" },
	{ 0 },
};

const struct program *program_of(int process)
{
	for (const struct program *program = programs; program->file; program++)
		if (process_has_mapped(process, program->file))
			return program;
	return NULL;
}

const char *module_for(const struct program *program)
{
	return program->engine_only ? "engine" : "provider";
}

static bool blame_provider(struct findings *findings, int process, const struct program *program)
{
	if (!program->engine_only || !process_has_mapped(process, "/ossl-modules/eccp.so"))
		return false;
	find(findings, VERDICT_BROKEN,
	     "%s has the provider, but uses OpenSSL's older calls for %s, and those reach only "
	     "the engine.",
	     process_title(process), program->engine_only);
	advise(findings, "Restart it with `%s` in its environment.", openssl_variable("engine"));
	return true;
}

static bool blame_own_section(struct findings *findings, int process, const struct program *program)
{
	const char *path = process_variable(process, "OPENSSL_CONF");
	struct configuration configuration =
		read_configuration(path ? process_path(process, path) : NULL);

	if (!program->own_section || !configuration.section || configuration.module)
		return false;
	find(findings, VERDICT_BROKEN, "%s %s, so the lines for eccp in %s do not reach it.",
	     process_title(process), program->own_section, configuration.path);
	advise(findings, "Put `.include %s` in their place, and restart it.",
	       in_share("eccp/provider.cnf"));
	return true;
}

bool blame_module(struct findings *findings, int process, bool uses_a_card)
{
	const struct program *program = program_of(process);

	return program && (blame_provider(findings, process, program) ||
			   (!uses_a_card && blame_own_section(findings, process, program)));
}
