/* SPDX-License-Identifier: BSD-2-Clause */
#include "settings.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <openssl/conf.h>

#include "error.h"
#include "program.h"

#define ALL UINT64_MAX
#define BIT(number) (UINT64_C(1) << (number))

static _Atomic uint64_t operations = ALL; /* by enum eccp_op */
static _Atomic uint64_t curves = ALL; /* by enum eccp_curve */
static atomic_bool read_wrapped_keys = true;
static atomic_bool connect_early;

__attribute__((constructor)) static void choose_defaults(void)
{
	connect_early = program_forbids_late_threads();
}

/* A variable speaks for one program and openssl.cnf for all, so the variable wins. */
static bool overridden_by(const char *variable)
{
	const char *value = secure_getenv(variable);

	return value && *value;
}

static bool parse_switch(const char *key, const char *value, bool *on)
{
	*on = strcasecmp(value, "on") == 0;
	if (*on || strcasecmp(value, "off") == 0)
		return true;
	RAISE(REASON_BAD_SETTING, "%s must be on or off, not '%.64s'", key, value);
	return false;
}

static bool set_switch(const char *key, const char *value, atomic_bool *setting)
{
	bool on;

	if (!parse_switch(key, value, &on))
		return false;
	*setting = on;
	return true;
}

static int operation_number(const char *name)
{
	for (enum eccp_op op = 0; op < ECCP_OP_LIMIT; op++)
		if (eccp_op_name(op) && strcasecmp(name, eccp_op_name(op)) == 0)
			return (int)op;
	return 0;
}

/* RSA's sizes are numbered among the curves, but have a setting of their own. */
static uint64_t all_but_curves(void)
{
	uint64_t others = ALL;

	for (size_t i = 0; eccp_curve_at(i); i++)
		others &= ~BIT(eccp_curve_at(i));
	return others;
}

static int curve_number(const char *name)
{
	enum eccp_curve curve = eccp_curve_by_name(name);

	return all_but_curves() & BIT(curve) ? 0 : (int)curve;
}

struct name_list {
	const char *key;
	int (*number_of)(const char *name); /* 0 for an unknown name */
	uint64_t members;
};

static int add_name(const char *text, int length, void *argument)
{
	struct name_list *list = argument;
	char name[64];

	snprintf(name, sizeof(name), "%.*s", length, text ? text : "");

	int number = list->number_of(name);

	if (number) {
		list->members |= BIT(number);
	} else if (strcasecmp(name, "all") == 0) {
		list->members = ALL;
	} else if (strcasecmp(name, "none") != 0) {
		RAISE(REASON_BAD_SETTING, "%s has the unknown name '%s'; commas separate names",
		      list->key, name);
		return 0;
	}
	return 1;
}

static bool parse_names(struct name_list list, const char *value, _Atomic uint64_t *setting)
{
	if (CONF_parse_list(value, ',', 1, add_name, &list) <= 0)
		return false;
	*setting = list.members;
	return true;
}

bool settings_set_devices(const char *value)
{
	if (overridden_by("ECCP_DEVICE") || eccp_set_devices(value) == ECCP_OK)
		return true;
	RAISE(REASON_BAD_SETTING, "devices cannot change once this process has used a card");
	return false;
}

bool settings_set_fallback(const char *value)
{
	bool on;

	if (!parse_switch("fallback", value, &on))
		return false;
	if (!overridden_by("ECCP_FALLBACK"))
		eccp_set_fallback(on);
	return true;
}

bool settings_set_operations(const char *value)
{
	return parse_names((struct name_list){ "operations", operation_number, 0 }, value,
			   &operations);
}

bool settings_set_curves(const char *value)
{
	return parse_names((struct name_list){ "curves", curve_number, all_but_curves() }, value, &curves);
}

bool settings_set_plain_rsa(const char *value)
{
	bool on_card = strcasecmp(value, "card") == 0;

	if (!on_card && strcasecmp(value, "cpu") != 0) {
		RAISE(REASON_BAD_SETTING, "plain_rsa must be card or cpu, not '%.64s'", value);
		return false;
	}
	if (!overridden_by("ECCP_PLAIN_RSA"))
		eccp_set_plain_rsa_on_card(on_card);
	return true;
}

bool settings_set_read_wrapped_keys(const char *value)
{
	return set_switch("read_wrapped_keys", value, &read_wrapped_keys);
}

bool settings_set_connect_early(const char *value)
{
	return set_switch("connect_early", value, &connect_early);
}

/* libeccp registered its handlers first, so it is ready for the child by the time ours runs. */
static void connect_after_each_fork(void)
{
	pthread_atfork(NULL, NULL, eccp_connect);
}

void settings_take_effect(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (connect_early && !program_sandboxes_its_children()) {
		pthread_once(&once, connect_after_each_fork);
		eccp_connect();
	}
}

bool settings_offload(enum eccp_op op, enum eccp_curve curve)
{
	return curve != ECCP_CURVE_NONE && (operations & BIT(op)) && (curves & BIT(curve));
}

bool settings_read_wrapped_keys(void)
{
	return read_wrapped_keys;
}
