/* SPDX-License-Identifier: BSD-2-Clause */
#include "overwritten.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <openssl/conf.h>
#include <openssl/err.h>

/* NULL for a pipe too, which cannot be read twice. */
static char *read_text(const char *path)
{
	struct stat status;
	FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
	char *text = NULL;
	size_t capacity = 0;

	if (!file)
		return NULL;
	if (getdelim(&text, &capacity, '\0', file) < 0) {
		free(text);
		text = NULL;
	}
	fclose(file);
	return text;
}

/* NULL if the text has a syntax error, or includes our file. */
static CONF *parse_without_eccp(const char *text)
{
	BIO *source = BIO_new_mem_buf(text, -1);
	CONF *file = NCONF_new(NULL);

	if (!source || !file || NCONF_load_bio(file, source, NULL) <= 0 ||
	    NCONF_get_section(file, "eccp_module")) {
		NCONF_free(file);
		file = NULL;
	}
	BIO_free(source);
	return file;
}

static bool cut_at_last_include(char *text)
{
	char *last = NULL;

	for (char *next = text; (next = strstr(next, ".include")); next++)
		last = next;
	if (last)
		*last = '\0';
	return last;
}

static char *value_in(const char *path, const char *key)
{
	char *text = path ? read_text(path) : NULL;
	CONF *file = text ? parse_without_eccp(text) : NULL;

	while (text && !file && cut_at_last_include(text))
		file = parse_without_eccp(text);

	char *value = file ? OPENSSL_strdup(NCONF_get_string(file, NULL, key)) : NULL;

	NCONF_free(file);
	free(text);
	return value;
}

char *overwritten_value(const char *key)
{
	char *chosen = CONF_get1_default_config_file();
	char *systems = NULL;

	ERR_set_mark();

	char *value = value_in(chosen, key);

	if (!value && asprintf(&systems, "%s/openssl.cnf", OPENSSL_info(OPENSSL_INFO_CONFIG_DIR)) > 0) {
		value = value_in(systems, key);
		free(systems);
	}
	ERR_pop_to_mark();
	OPENSSL_free(chosen);
	return value;
}
