/* SPDX-License-Identifier: BSD-2-Clause */
#include "ec_keys.h"

#include <pthread.h>
#include <stdlib.h>

#include <openssl/objects.h>

/* No fork finds this held: it waits for openssl_run(). */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ec_key *idle;

static void destroy(struct ec_key *entry)
{
	EC_KEY_free(entry->key);
	free(entry);
}

static struct ec_key *create(const struct openssl *openssl, const struct algorithm *algorithm)
{
	struct ec_key *entry = calloc(1, sizeof(*entry));

	if (!entry)
		return NULL;
	entry->algorithm = algorithm;
	entry->key =
		EC_KEY_new_by_curve_name_ex(openssl->library, NULL, OBJ_sn2nid(algorithm->openssl_name));
	if (entry->key && EC_KEY_set_method(entry->key, EC_KEY_OpenSSL()))
		return entry;
	destroy(entry);
	return NULL;
}

struct ec_key *ec_key_take(const struct openssl *openssl, const struct algorithm *algorithm)
{
	struct ec_key **link = &idle;

	pthread_mutex_lock(&lock);
	while (*link && (*link)->algorithm != algorithm)
		link = &(*link)->next_idle;

	struct ec_key *entry = *link;

	if (entry)
		*link = entry->next_idle;
	pthread_mutex_unlock(&lock);
	return entry ? entry : create(openssl, algorithm);
}

void ec_key_return(struct ec_key *taken)
{
	const struct curve *curve = taken->algorithm->curve;

	/* OpenSSL reads a number over the old one, and the order is as wide as any key. */
	if (EC_KEY_get0_private_key(taken->key) &&
	    !EC_KEY_oct2priv(taken->key, curve->order, curve->order_bytes)) {
		destroy(taken);
		return;
	}
	pthread_mutex_lock(&lock);
	taken->next_idle = idle;
	idle = taken;
	pthread_mutex_unlock(&lock);
}
