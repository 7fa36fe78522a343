/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Whether a program that starts now, in this environment, gets its OpenSSL work to a card.
 * The evidence is this process's own count in libeccp, which nobody else's traffic moves.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <openssl/conf.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/provider.h>
#include <openssl/sha.h>

#include "commands.h"
#include "doctor.h"
#include "failure.h"
#include "installed.h"
#include "key.h"
#include "names.h"
#include "status/survey.h"
#include "text.h"

#define PROVIDER "ossl-modules/eccp.so"
#define ENGINE "engines-3/eccp.so"
#define PREFERENCE "provider=eccp"

/* What a configuration file says of eccp. */
struct configuration {
	const char *path;
	const char *defect; /* why it cannot be read; else NULL */
	const char *section; /* eccp's own; NULL if the file does not name eccp */
	bool is_engine;
	bool prefers_eccp;
	bool has_strays; /* another file's opening lines have landed in eccp's section */
};

static const char *openssl_reason(void)
{
	const char *detail = "";
	unsigned long error = ERR_peek_error_data(&detail, NULL);
	const char *reason = ERR_reason_error_string(error);

	return lasting_text("%s%s%s", reason ? reason : "no reason given", *detail ? ": " : "",
			    detail);
}

/* NCONF_get_string() would look in the default section when there is no such section. */
static const char *setting(const CONF *file, const char *section, const char *name)
{
	return section ? NCONF_get_string(file, section, name) : NULL;
}

static bool section_has(const CONF *file, const char *section, const char *name)
{
	STACK_OF(CONF_VALUE) *lines = NCONF_get_section(file, section);

	for (int i = 0; i < sk_CONF_VALUE_num(lines); i++)
		if (strcmp(sk_CONF_VALUE_value(lines, i)->name, name) == 0)
			return true;
	return false;
}

static void find_eccp(const CONF *file, struct configuration *configuration)
{
	const char *root = setting(file, "default", "openssl_conf");
	const char *provider = setting(file, setting(file, root, "providers"), "eccp");
	const char *engine = setting(file, setting(file, root, "engines"), "eccp");
	const char *properties =
		setting(file, setting(file, root, "alg_section"), "default_properties");

	if (provider) {
		configuration->section = lasting_text("%s", provider);
		configuration->prefers_eccp = properties && strstr(properties, PREFERENCE);
	} else if (engine) {
		configuration->section = lasting_text("%s", engine);
		configuration->is_engine = true;
		configuration->prefers_eccp = setting(file, engine, "default_algorithms");
	}
	configuration->has_strays =
		configuration->section && section_has(file, configuration->section, "openssl_conf");
}

static struct configuration read_configuration(const char *path)
{
	struct configuration configuration = { .path = path };
	CONF *file = must_have(NCONF_new(NULL));
	long line = 0;

	if (access(path, R_OK) != 0)
		configuration.defect = strerror(errno);
	else if (NCONF_load(file, path, &line) <= 0)
		configuration.defect = lasting_text("line %ld cannot be parsed", line);
	else
		find_eccp(file, &configuration);
	NCONF_free(file);
	ERR_clear_error();
	return configuration;
}

static const char *system_configuration(void)
{
	return lasting_text("%s/openssl.cnf", OPENSSL_info(OPENSSL_INFO_CONFIG_DIR));
}

static bool openssl_has_the_provider(void)
{
	return exists(lasting_text("%s/eccp.so", OPENSSL_info(OPENSSL_INFO_MODULES_DIR)));
}

static bool is_installed(void)
{
	return exists(beside_library(PROVIDER)) || openssl_has_the_provider();
}

const char *openssl_variables(void)
{
	const char *variable =
		lasting_text("OPENSSL_CONF=%s", quoted(in_share("eccp/provider.cnf")));

	if (openssl_has_the_provider() && !getenv("OPENSSL_MODULES"))
		return variable;
	return lasting_text("%s OPENSSL_MODULES=%s", variable,
			    quoted(beside_library("ossl-modules")));
}

static void find_unreadable(struct findings *findings, const struct configuration *configuration)
{
	find(findings, VERDICT_BROKEN, "OpenSSL ignores %s, and works in software: %s.",
	     quoted(configuration->path), configuration->defect);
	advise(findings, "Correct the file, or use eccp's own: `export %s`.", openssl_variables());
}

static void find_unpreferred(struct findings *findings, const struct configuration *configuration)
{
	find(findings, VERDICT_BROKEN,
	     "%s loads eccp but does not prefer it, so OpenSSL works in software.",
	     configuration->path);
	if (configuration->is_engine)
		advise(findings, "End [%s] with `default_algorithms = EC`.",
		       configuration->section);
	else
		advise(findings, "Put `default_properties = ?" PREFERENCE "` in the section that "
				 "alg_section names, as %s does.", in_share("eccp/provider.cnf"));
}

static void find_rejected(struct findings *findings, const struct configuration *configuration)
{
	find(findings, VERDICT_BROKEN, "OpenSSL rejects %s: %s.", configuration->path,
	     openssl_reason());
	if (configuration->has_strays)
		advise(findings, "Include eccp's file after every other, and only one of "
				 "provider.cnf and engine.cnf.");
	else
		advise(findings, "Correct the file. With config_diagnostics, no program starts.");
}

static void find_unloaded(struct findings *findings, const struct configuration *configuration)
{
	const char *module = beside_library(configuration->is_engine ? ENGINE : PROVIDER);

	find(findings, VERDICT_BROKEN, "%s names eccp, but OpenSSL does not load it%s.",
	     configuration->path, ERR_peek_error() ? lasting_text(": %s", openssl_reason()) : "");
	if (!exists(module))
		advise(findings, "Install eccp-openssl.");
	else if (configuration->is_engine)
		advise(findings, "Begin [%s] with `dynamic_path = %s`, and check its settings.",
		       configuration->section, module);
	else
		advise(findings, "Put `module = %s` and `activate = 1` in [%s].", module,
		       configuration->section);
}

bool blame_openssl_configuration(struct findings *findings, const char *path)
{
	struct configuration configuration = read_configuration(path);

	if (configuration.defect)
		find_unreadable(findings, &configuration);
	else if (configuration.section && !configuration.prefers_eccp)
		find_unpreferred(findings, &configuration);
	else
		return false;
	return true;
}

/* Hashing fails where a configuration has shut the default provider out. */
static bool sign_and_verify(EVP_PKEY_CTX *context)
{
	uint8_t digest[SHA256_DIGEST_LENGTH];
	struct value der;

	return EVP_Q_digest(NULL, "SHA256", NULL, "", 0, digest, NULL) &&
	       EVP_PKEY_sign_init(context) > 0 &&
	       EVP_PKEY_sign(context, der.bytes, value_room(&der), digest, sizeof(digest)) > 0 &&
	       EVP_PKEY_verify_init(context) > 0 &&
	       EVP_PKEY_verify(context, der.bytes, der.size, digest, sizeof(digest)) > 0;
}

/* Each operation once, with the calls that any program makes. */
static bool exercise(enum eccp_curve curve)
{
	const char *name = eccp_curve_openssl_name(curve);
	EVP_PKEY *key = is_ec(curve) ? EVP_EC_gen(name) : EVP_PKEY_Q_keygen(NULL, NULL, name);
	EVP_PKEY_CTX *context = key ? EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL) : NULL;
	struct value secret;
	bool worked = context && (!is_ec(curve) || sign_and_verify(context)) &&
		      EVP_PKEY_derive_init(context) > 0 &&
		      EVP_PKEY_derive_set_peer_ex(context, key, 0) > 0 &&
		      EVP_PKEY_derive(context, secret.bytes, value_room(&secret)) > 0;

	EVP_PKEY_CTX_free(context);
	EVP_PKEY_free(key);
	return worked;
}

/* "sign, verify", or nothing. */
static const char *operations_in(const uint64_t *counts)
{
	const char *names = "";

	for (size_t i = 0; i < OP_COUNT; i++)
		if (counts[all_ops[i]])
			names = lasting_text("%s%s%s", names, *names ? ", " : "",
					     op_name(all_ops[i]));
	return names;
}

/* False, with no finding, if nothing on this curve came to libeccp. */
static bool check_curve(struct findings *findings, const struct configuration *configuration,
			enum eccp_curve curve)
{
	struct eccp_usage usage = { .size = sizeof(usage) };
	bool worked = exercise(curve);
	char cause[FINDING_BYTES];

	must_succeed(eccp_read_usage(0, &usage));
	if (!worked) {
		find(findings, VERDICT_BROKEN, "With %s, OpenSSL fails on %s: %s.",
		     configuration->path, eccp_curve_name(curve), openssl_reason());
		advise(findings, "Mend the card first, then the settings in [%s]. Keep the default "
				 "provider active, and the ? in default_properties.",
		       configuration->section);
	} else if (*operations_in(usage.in_software)) {
		find(findings, VERDICT_BROKEN,
		     "OpenSSL loads eccp, which falls back to software: %s.",
		     eccp_explain(ECCP_ERR_NO_CARD, cause, sizeof(cause)));
		advise(findings, "Mend the card first, then any devices line in [%s]. With "
				 "`fallback = off` there, this would be an error.",
		       configuration->section);
	} else if (*operations_in(usage.on_card)) {
		find(findings, VERDICT_OK, "With %s, the card did %s on %s.", configuration->path,
		     operations_in(usage.on_card), eccp_curve_name(curve));
	} else {
		return false;
	}
	return true;
}

/* The settings may leave curves out on purpose, so any curve will do. */
static void check_loaded(struct findings *findings, const struct configuration *configuration)
{
	if (check_curve(findings, configuration, curve_by_name(DEFAULT_CURVE)))
		return;
	if (!configuration->prefers_eccp) {
		find_unpreferred(findings, configuration);
		return;
	}
	for (size_t i = 0; eccp_curve_at(i); i++)
		if (check_curve(findings, configuration, eccp_curve_at(i)))
			return;
	find(findings, VERDICT_BROKEN, "%s leaves every operation to software.",
	     configuration->path);
	advise(findings, "Remove the lines for operations and curves from [%s].",
	       configuration->section);
}

void check_openssl(struct findings *findings)
{
	const char *chosen = getenv("OPENSSL_CONF");
	struct configuration configuration =
		read_configuration(chosen ? chosen : system_configuration());

	/* libeccp's settings as a new program has them, but with fallback on so that it shows. */
	must_succeed(eccp_set_devices(chosen_devices()));
	eccp_set_fallback(1);

	bool is_rejected = !configuration.defect &&
			   CONF_modules_load_file(configuration.path, NULL,
						  CONF_MFLAGS_DEFAULT_SECTION) <= 0;
	bool is_loaded = OSSL_PROVIDER_available(NULL, "eccp") ||
			 OSSL_PROVIDER_available(NULL, "eccp-engine");

	if (is_rejected && (is_loaded || configuration.has_strays)) {
		find_rejected(findings, &configuration);
	} else if (is_loaded) {
		if (!configuration.section)
			configuration.section = "eccp's section";
		ERR_clear_error();
		check_loaded(findings, &configuration);
	} else if (configuration.section) {
		find_unloaded(findings, &configuration);
	} else if (!is_installed()) {
		find(findings, VERDICT_ABSENT, "The OpenSSL provider is not installed.");
		advise(findings, "For TLS servers and the openssl command, install eccp-openssl.");
	} else if (configuration.defect) {
		find_unreadable(findings, &configuration);
	} else {
		find(findings, VERDICT_BROKEN,
		     "%s does not load eccp, so OpenSSL works in software.", configuration.path);
		advise(findings, "Run `export %s`, or set that in a service's unit.%s",
		       openssl_variables(),
		       chosen ? " Or check the file: OpenSSL skips a missing .include." : "");
	}
}
