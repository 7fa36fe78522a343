/* SPDX-License-Identifier: BSD-2-Clause */
#include "openssl.h"

#include <pthread.h>
#include <stdatomic.h>

#include <openssl/crypto.h>
#include <openssl/err.h>

static struct openssl openssl;

/* A fork waits for threads that are in OpenSSL, whose locks the child would find held. */
#define UNLOCKED PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP
static pthread_rwlock_t fork_lock = UNLOCKED;

static void before_fork(void)
{
	pthread_rwlock_wrlock(&fork_lock);
}

static void after_fork_in_parent(void)
{
	pthread_rwlock_unlock(&fork_lock);
}

static void after_fork_in_child(void)
{
	fork_lock = (pthread_rwlock_t)UNLOCKED;
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* It may fail for want of memory, and is then tried again. */
static bool load(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static atomic_bool loaded;

	if (loaded)
		return true;
	pthread_mutex_lock(&lock);
	if (!openssl.library)
		openssl.library = OSSL_LIB_CTX_new();
	if (openssl.library && !openssl.provider)
		openssl.provider = OSSL_PROVIDER_load(openssl.library, "default");
	loaded = openssl.provider != NULL;
	pthread_mutex_unlock(&lock);
	return loaded;
}

int openssl_run(int (*compute)(const struct openssl *openssl, void *argument), void *argument)
{
	pthread_rwlock_rdlock(&fork_lock);
	ERR_set_mark();

	int status = load() ? compute(&openssl, argument) : ECCP_ERR_SOFTWARE;

	ERR_pop_to_mark();
	pthread_rwlock_unlock(&fork_lock);
	return status;
}
