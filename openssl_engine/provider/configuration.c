/* SPDX-License-Identifier: BSD-2-Clause */
#include "configuration.h"

#include <string.h>
#include <sys/stat.h>

#include "core/error.h"
#include "core/settings.h"
#include "provider.h"

struct core {
	const OSSL_CORE_HANDLE *handle;
	OSSL_FUNC_core_get_params_fn *get_params;
};

/*
 * OpenSSL drops a provider that fails to load, silently, and a server would then run
 * in software for good. So we load despite a bad setting, and refuse to work, naming it.
 */
static char bad_setting[256];

bool configuration_is_good(void)
{
	return !bad_setting[0];
}

bool provider_is_usable(void)
{
	if (bad_setting[0])
		RAISE(REASON_BAD_SETTING, "%s", bad_setting);
	return configuration_is_good();
}

static void keep_last_error(void)
{
	const char *cause;

	ERR_peek_last_error_data(&cause, NULL);
	snprintf(bad_setting, sizeof(bad_setting), "%s", cause);
	eccp_log("bad setting in openssl.cnf: %s", bad_setting);
}

/* NULL if our section lacks the key. */
static const char *value_of(const struct core *core, const char *key)
{
	char *value = NULL;
	OSSL_PARAM request[] = { OSSL_PARAM_utf8_ptr(key, &value, 0), OSSL_PARAM_END };

	return core->get_params && core->get_params(core->handle, request) ? value : NULL;
}

static void apply(const struct core *core, const char *key, bool (*set)(const char *value))
{
	const char *value = value_of(core, key);

	if (value && !set(value))
		keep_last_error();
}

static bool is_known(const char *key)
{
#define NAME(key, meaning) #key,
	/* The last four are OpenSSL's own. */
	static const char *const known[] = {
		FOR_EACH_SETTING(NAME) "activate", "identity", "module", "soft_load"
	};

	for (size_t i = 0; i < sizeof(known) / sizeof(known[0]); i++)
		if (strcmp(key, known[i]) == 0)
			return true;
	return false;
}

static void refuse(const char *key)
{
	RAISE(REASON_BAD_SETTING, "there is no setting '%.64s'", key);
	keep_last_error();
}

void configuration_refuse_unknown_keys(STACK_OF(CONF_VALUE) *section)
{
	ERR_set_mark();
	for (int i = 0; i < sk_CONF_VALUE_num(section); i++)
		if (!is_known(sk_CONF_VALUE_value(section, i)->name))
			refuse(sk_CONF_VALUE_value(section, i)->name);
	ERR_pop_to_mark();
}

static STACK_OF(CONF_VALUE) *our_section(const CONF *file)
{
	const char *start = NCONF_get_string(file, NULL, "openssl_conf");
	const char *providers = NCONF_get_string(file, start, "providers");

	return NCONF_get_section(file, NCONF_get_string(file, providers, "eccp"));
}

/*
 * A provider gets the value of any key that it names, but no list of keys. So take the names from
 * the default file, and let OpenSSL confirm each: the program may have loaded another file.
 */
static void refuse_unknown_keys_of_default_file(const struct core *core)
{
	char *path = CONF_get1_default_config_file();
	CONF *file = NCONF_new(NULL);
	struct stat status;

	/* A pipe cannot be read twice. */
	if (path && file && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	    NCONF_load(file, path, NULL) > 0) {
		STACK_OF(CONF_VALUE) *section = our_section(file);

		for (int i = 0; i < sk_CONF_VALUE_num(section); i++) {
			const char *key = sk_CONF_VALUE_value(section, i)->name;

			if (!is_known(key) && value_of(core, key))
				refuse(key);
		}
	}
	NCONF_free(file);
	OPENSSL_free(path);
}

static struct core find_core(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *offered)
{
	while (offered->function_id && offered->function_id != OSSL_FUNC_CORE_GET_PARAMS)
		offered++;
	return (struct core){ handle, OSSL_FUNC_core_get_params(offered) };
}

bool configuration_activates(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *offered)
{
	const struct core core = find_core(handle, offered);

	return value_of(&core, "activate");
}

void configuration_apply(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *offered)
{
	const struct core core = find_core(handle, offered);

	ERR_set_mark();
#define APPLY(key, meaning) apply(&core, #key, settings_set_##key);
	FOR_EACH_SETTING(APPLY)
	if (configuration_is_good())
		refuse_unknown_keys_of_default_file(&core);
	ERR_pop_to_mark();
	settings_take_effect();
}
