/* SPDX-License-Identifier: BSD-2-Clause */
#include "readiness.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/queue.h>

/*
 * Linux lets a file wake only 500 epoll sets through nested ones. Staying well below leaves the
 * program room to add a raised queue to sets of its own.
 */
#define QUEUES_PER_BEACON 48

/* An eventfd that is always readable. A set is raised by adding it, so queues can share one. */
struct beacon {
	LIST_ENTRY(beacon) link;
	unsigned int users; /* queues that are raised */
	struct descriptor event;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, beacon) beacons; /* one stays, and the others only while they have users */

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
	pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(take_lock, release_lock, release_lock);
}

/* Makes its descriptor, again if the program has closed it. */
static bool light(struct beacon *beacon)
{
	return descriptor_is_ours(&beacon->event) ||
	       descriptor_adopt_high(&beacon->event, eventfd(1, EFD_CLOEXEC)) == 0;
}

static struct beacon *new_beacon(void)
{
	struct beacon *beacon = calloc(1, sizeof(*beacon));

	if (!beacon || !light(beacon)) {
		free(beacon);
		return NULL;
	}
	LIST_INSERT_HEAD(&beacons, beacon, link);
	return beacon;
}

static bool join(struct readiness *readiness, struct beacon *beacon)
{
	if (!beacon || !light(beacon) ||
	    epoll_ctl(readiness->poller.number, EPOLL_CTL_ADD, beacon->event.number,
		      &(struct epoll_event){ .events = EPOLLIN }) != 0)
		return false;
	beacon->users++;
	readiness->beacon = beacon;
	return true;
}

static void leave(struct readiness *readiness)
{
	struct beacon *beacon = readiness->beacon;

	readiness->beacon = NULL;
	if (--beacon->users || !LIST_NEXT(LIST_FIRST(&beacons), link))
		return;
	LIST_REMOVE(beacon, link);
	descriptor_release(&beacon->event);
	free(beacon);
}

/* Without a descriptor for another beacon, a crowded one must do. */
static void raise_poller(struct readiness *readiness)
{
	struct beacon *beacon;

	LIST_FOREACH(beacon, &beacons, link)
		if (beacon->users < QUEUES_PER_BEACON && join(readiness, beacon))
			return;
	if (join(readiness, new_beacon()))
		return;
	LIST_FOREACH(beacon, &beacons, link)
		if (join(readiness, beacon))
			return;
}

static void lower_poller(struct readiness *readiness)
{
	const struct descriptor *event = &readiness->beacon->event;

	if (descriptor_is_ours(event))
		epoll_ctl(readiness->poller.number, EPOLL_CTL_DEL, event->number, NULL);
	leave(readiness);
}

bool readiness_open(struct readiness *readiness)
{
	readiness_close(readiness);
	take_lock();

	bool has_beacon = !LIST_EMPTY(&beacons) || new_beacon();

	release_lock();
	return has_beacon && descriptor_adopt(&readiness->poller, epoll_create1(EPOLL_CLOEXEC)) == 0;
}

void readiness_set(struct readiness *readiness, bool raised)
{
	if (raised == (readiness->beacon != NULL) || !descriptor_is_ours(&readiness->poller))
		return;
	take_lock();
	if (raised)
		raise_poller(readiness);
	else
		lower_poller(readiness);
	release_lock();
}

void readiness_close(struct readiness *readiness)
{
	descriptor_release(&readiness->poller);
	if (readiness->beacon) {
		take_lock();
		leave(readiness);
		release_lock();
	}
}
