/* SPDX-License-Identifier: BSD-2-Clause */
#include "readiness.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/queue.h>

/* Linux lets a file wake only 500 epoll sets through nested ones, and 50 at a depth of four. */
#define QUEUES_PER_BEACON 48

/* An eventfd that is always readable. A set is raised by adding it, so queues can share one. */
struct beacon {
	LIST_ENTRY(beacon) link;
	unsigned int users;
	struct descriptor event;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, beacon) with_room;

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

/* Returns its descriptor, a new one if the program has closed the last, or -1. */
static int light(struct beacon *beacon)
{
	if (descriptor_is_ours(&beacon->event) ||
	    descriptor_adopt_high(&beacon->event, eventfd(1, EFD_CLOEXEC)) == 0)
		return beacon->event.number;
	return -1;
}

static struct beacon *join_beacon(void)
{
	struct beacon *beacon = LIST_FIRST(&with_room);

	if (!beacon) {
		beacon = calloc(1, sizeof(*beacon));
		if (!beacon)
			return NULL;
		LIST_INSERT_HEAD(&with_room, beacon, link);
	}
	if (light(beacon) < 0)
		return NULL;
	if (++beacon->users == QUEUES_PER_BEACON)
		LIST_REMOVE(beacon, link);
	return beacon;
}

/* The last one with room stays, for the next queue. */
static void leave_beacon(struct beacon *beacon)
{
	if (beacon->users-- == QUEUES_PER_BEACON)
		LIST_INSERT_HEAD(&with_room, beacon, link);
	if (beacon->users || !LIST_NEXT(LIST_FIRST(&with_room), link))
		return;
	LIST_REMOVE(beacon, link);
	descriptor_release(&beacon->event);
	free(beacon);
}

bool readiness_open(struct readiness *readiness)
{
	readiness_close(readiness);
	take_lock();
	readiness->beacon = join_beacon();
	release_lock();
	return readiness->beacon && descriptor_adopt(&readiness->poller, epoll_create1(EPOLL_CLOEXEC)) == 0;
}

void readiness_set(struct readiness *readiness, bool raised)
{
	if (raised == readiness->is_raised || !descriptor_is_ours(&readiness->poller))
		return;
	readiness->is_raised = raised;
	take_lock();

	int beacon = light(readiness->beacon);

	release_lock();
	epoll_ctl(readiness->poller.number, raised ? EPOLL_CTL_ADD : EPOLL_CTL_DEL, beacon,
		  &(struct epoll_event){ .events = EPOLLIN });
}

void readiness_close(struct readiness *readiness)
{
	descriptor_release(&readiness->poller);
	if (readiness->beacon) {
		take_lock();
		leave_beacon(readiness->beacon);
		release_lock();
	}
	*readiness = (struct readiness){ 0 };
}
