/* SPDX-License-Identifier: BSD-2-Clause */
#include "hash.h"

#include <stdatomic.h>
#include <string.h>

#include "stock.h"

static struct {
	const char *name, *short_name;
	EVP_MD *_Atomic fetched;
} hashes[] = {
	{ "SHA2-256", "SHA256", NULL },
	{ "SHA2-384", "SHA384", NULL },
	{ "SHA2-512", "SHA512", NULL },
};

static const EVP_MD *fetch_once(EVP_MD *_Atomic *fetched, const char *name)
{
	EVP_MD *first = *fetched;

	if (first)
		return first;

	EVP_MD *ours = EVP_MD_fetch(stock.library, name, NULL);

	if (atomic_compare_exchange_strong(fetched, &first, ours))
		return ours;
	EVP_MD_free(ours);
	return first;
}

const EVP_MD *hash_if_common(const char *name)
{
	for (size_t i = 0; name && i < sizeof(hashes) / sizeof(hashes[0]); i++)
		if (strcmp(name, hashes[i].name) == 0 || strcmp(name, hashes[i].short_name) == 0)
			return fetch_once(&hashes[i].fetched, name);
	return NULL;
}
