/* SPDX-License-Identifier: BSD-2-Clause */
#include "builtin.h"

#include <string.h>

static bool is_called(const OSSL_ALGORITHM *entry, const char *name)
{
	size_t size = strlen(name);

	return strncmp(entry->algorithm_names, name, size) == 0 &&
	       (entry->algorithm_names[size] == ':' || !entry->algorithm_names[size]);
}

const OSSL_DISPATCH *builtin_find(const struct openssl *openssl, int operation, const char *name,
				  builtin_hint *hint)
{
	const OSSL_ALGORITHM *entry = *hint;
	int no_cache = 0;

	if (entry && is_called(entry, name))
		return entry->implementation;
	entry = OSSL_PROVIDER_query_operation(openssl->provider, operation, &no_cache);
	for (; entry && entry->algorithm_names; entry++) {
		if (is_called(entry, name)) {
			*hint = entry;
			return entry->implementation;
		}
	}
	return NULL;
}

const OSSL_DISPATCH *builtin_function(const OSSL_DISPATCH *table, int id)
{
	while (table->function_id && table->function_id != id)
		table++;
	return table;
}
