/* SPDX-License-Identifier: BSD-2-Clause */
/* A small event loop for ASYNC_JOBs. */
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "client.h"

#define MAX_EVENTS 64

struct job *new_jobs(size_t count, void (*work)(struct job *job), void *data)
{
	CHECK(count > 0);

	struct job *jobs = calloc(count, sizeof(*jobs));

	CHECK(jobs);
	for (size_t i = 0; i < count; i++)
		jobs[i] = (struct job){ NULL, ASYNC_WAIT_CTX_new(), work, data, i };
	return jobs;
}

void free_jobs(struct job *jobs, size_t count)
{
	for (size_t i = 0; i < count; i++)
		ASYNC_WAIT_CTX_free(jobs[i].wait);
	free(jobs);
}

static int enter(void *argument)
{
	struct job *job = *(struct job **)argument;

	job->work(job);
	return 0;
}

bool step(struct job *job)
{
	int result;
	int state = ASYNC_start_job(&job->job, job->wait, &result, enter, &job, sizeof(void *));

	CHECK(state == ASYNC_PAUSE || state == ASYNC_FINISH);
	return state == ASYNC_PAUSE;
}

int wait_descriptor(const struct job *job)
{
	size_t count;
	int fd;

	CHECK(ASYNC_WAIT_CTX_get_all_fds(job->wait, NULL, &count) && count == 1);
	CHECK(ASYNC_WAIT_CTX_get_all_fds(job->wait, &fd, &count));
	return fd;
}

void finish_jobs(struct job *jobs, size_t count)
{
	int poller = epoll_create1(0);
	size_t running = 0;

	for (size_t i = 0; i < count; i++) {
		struct epoll_event interest = { EPOLLIN, { .ptr = &jobs[i] } };

		if (jobs[i].job) {
			CHECK(epoll_ctl(poller, EPOLL_CTL_ADD, wait_descriptor(&jobs[i]), &interest) == 0);
			running++;
		}
	}
	while (running) {
		struct epoll_event events[MAX_EVENTS];
		int ready = epoll_wait(poller, events, MAX_EVENTS, -1);

		CHECK(ready > 0);
		for (int i = 0; i < ready; i++)
			running -= !step(events[i].data.ptr);
	}
	close(poller);
}
