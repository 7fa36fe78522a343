/* SPDX-License-Identifier: BSD-2-Clause */
#include "entropy.h"

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

/* One page. After any kind of fork, the child finds it zeroed: unlocked and empty. */
struct pool {
	atomic_bool locked;
	uint32_t left;
	uint8_t bytes[4032];
};

/* NULL if the kernel cannot wipe it. */
static struct pool *pool;

/* At load, since a sandbox may forbid these calls later. */
__attribute__((constructor)) static void map_pool(void)
{
	void *page = mmap(NULL, sizeof(*pool), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		return;
	if (madvise(page, sizeof(*pool), MADV_WIPEONFORK) == 0)
		pool = page;
	else
		munmap(page, sizeof(*pool));
}

static bool take_from_pool(void *bytes, size_t size)
{
	if (pool->left < size) {
		ssize_t drawn = getrandom(pool->bytes, sizeof(pool->bytes), 0);

		if (drawn < (ssize_t)size)
			return false;
		pool->left = (uint32_t)drawn;
	}
	pool->left -= (uint32_t)size;
	memcpy(bytes, pool->bytes + pool->left, size);
	explicit_bzero(pool->bytes + pool->left, size);
	return true;
}

/* Nobody waits for the pool: a thread that finds it locked asks the kernel. */
bool entropy_take(void *bytes, size_t size)
{
	bool taken = false;

	if (pool && !atomic_exchange_explicit(&pool->locked, true, memory_order_acquire)) {
		taken = take_from_pool(bytes, size);
		atomic_store_explicit(&pool->locked, false, memory_order_release);
	}
	return taken || getentropy(bytes, size) == 0;
}
