/* SPDX-License-Identifier: BSD-2-Clause */
#include "openssl_file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include <openssl/conf.h>
#include <openssl/err.h>

#include "failure.h"
#include "text.h"

/* NCONF_get_string() would go on to look in the default section. */
static const char *setting(const CONF *file, const char *section, const char *name)
{
	STACK_OF(CONF_VALUE) *lines = section ? NCONF_get_section(file, section) : NULL;

	for (int i = 0; i < sk_CONF_VALUE_num(lines); i++)
		if (strcmp(sk_CONF_VALUE_value(lines, i)->name, name) == 0)
			return lasting_text("%s", sk_CONF_VALUE_value(lines, i)->value);
	return NULL;
}

static void find_eccp(const CONF *file, struct configuration *configuration)
{
	const char *root = setting(file, "default", "openssl_conf");
	const char *module = setting(file, root, "eccp_provider.openssl_conf");

	configuration->properties =
		setting(file, setting(file, root, "alg_section"), "default_properties");
	if (!module)
		module = setting(file, root, "eccp_engine.openssl_conf");
	if (module)
		root = setting(file, "default", "eccp_conf");

	const char *provider = setting(file, setting(file, root, "providers"), "eccp");
	const char *engine = setting(file, setting(file, root, "engines"), "eccp");
	const char *properties =
		setting(file, setting(file, root, "alg_section"), "default_properties");

	configuration->module = setting(file, module, "path");
	if (provider) {
		configuration->section = provider;
		configuration->activates_eccp = setting(file, provider, "activate");
		configuration->prefers_eccp = module || (properties && strstr(properties, PREFERENCE));
	} else if (engine) {
		configuration->section = engine;
		configuration->is_engine = true;
		configuration->activates_eccp = true;
		configuration->prefers_eccp = setting(file, engine, "default_algorithms");
	}
	configuration->has_strays = setting(file, configuration->section, "openssl_conf") ||
				    setting(file, provider, "default_algorithms");
}

struct configuration read_configuration(const char *path)
{
	if (!path)
		path = lasting_text("%s/openssl.cnf", OPENSSL_info(OPENSSL_INFO_CONFIG_DIR));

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
