/* SPDX-License-Identifier: BSD-2-Clause */
#include "key_reserve.h"

#include <pthread.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

#define BATCH 16
#define LOW_WATER 8
#define CURVE_LIMIT 64 /* as in a card's description */

/* A stream is this many keys, with no longer pause between two. */
#define STREAM_KEYS 32
#define STREAM_PAUSE_SECONDS 1

/* The keys wait in a queue, which wipes them when it is freed. */
struct reserve {
	struct eccp_queue *queue;
	size_t count; /* in the queue, finished or not */
	size_t batches;
	time_t last_taken;
	unsigned int streak;
	pid_t owner;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t forks_are_watched = PTHREAD_ONCE_INIT;
static struct reserve reserves[CURVE_LIMIT];

static void discard(struct reserve *reserve)
{
	eccp_queue_free(reserve->queue);
	*reserve = (struct reserve){ 0 };
}

/* In the parent, before the fork: a child must not even see a key that the parent will use. */
static void discard_all(void)
{
	pthread_mutex_lock(&lock);
	for (size_t curve = 0; curve < CURVE_LIMIT; curve++)
		discard(&reserves[curve]);
}

static void release_lock(void)
{
	pthread_mutex_unlock(&lock);
}

static void watch_forks(void)
{
	pthread_atfork(discard_all, release_lock, release_lock);
}

/* Bound to a card, since software gains nothing by working ahead, and would do so under the lock. */
static void replenish(struct reserve *reserve, enum eccp_curve curve)
{
	struct eccp_request *requests[BATCH] = { NULL };
	size_t card = reserve->batches++ % eccp_card_count();

	if (!reserve->queue) {
		reserve->queue = eccp_queue_new();
		reserve->owner = getpid();
	}

	bool is_prepared = true;

	for (size_t i = 0; i < BATCH && is_prepared; i++) {
		requests[i] = eccp_request_new();
		is_prepared = eccp_prepare_generate_key(requests[i], curve) == ECCP_OK &&
			      eccp_request_set_card(requests[i], card) == ECCP_OK;
	}
	if (is_prepared && eccp_submit(reserve->queue, requests, BATCH) == ECCP_OK) {
		reserve->count += BATCH;
		return;
	}
	for (size_t i = 0; i < BATCH; i++)
		eccp_request_free(requests[i]);
}

static struct eccp_request *take(struct reserve *reserve, enum eccp_curve curve)
{
	struct eccp_request *request = NULL;
	time_t now = time(NULL);

	/* By the wall clock, which also jumps when a machine is restored from a snapshot. */
	if (now < reserve->last_taken || now > reserve->last_taken + STREAM_PAUSE_SECONDS)
		discard(reserve);
	reserve->last_taken = now;
	if (reserve->streak < STREAM_KEYS) {
		reserve->streak++;
		return NULL;
	}
	/* _Fork() and clone() run no handlers. The queue is the parent's, and is left alone. */
	if (reserve->queue && reserve->owner != getpid()) {
		*reserve = (struct reserve){ 0 };
		return NULL;
	}
	if (reserve->count && eccp_reap(reserve->queue, &request, 1, 0) == 1)
		reserve->count--;
	if (request && eccp_request_status(request) != ECCP_OK) {
		eccp_request_free(request);
		discard(reserve);
		return NULL;
	}
	if (reserve->count <= LOW_WATER)
		replenish(reserve, curve);
	return request;
}

struct eccp_request *key_reserve_take(enum eccp_curve curve)
{
	if ((size_t)curve >= CURVE_LIMIT || !eccp_card_count())
		return NULL;
	pthread_once(&forks_are_watched, watch_forks);
	pthread_mutex_lock(&lock);

	struct eccp_request *request = take(&reserves[curve], curve);

	pthread_mutex_unlock(&lock);
	return request;
}
