/* SPDX-License-Identifier: BSD-2-Clause */
#include "wait.h"

#include <stdbool.h>
#include <stdlib.h>

#include <openssl/async.h>

#include "pause_budget.h"

#define NO_WAIT 0
#define NO_LIMIT (-1)

/*
 * Under ASYNC_block_pause(), pausing returns at once, and nothing tells us so. After this
 * many resumes for nothing, each further one takes a short nap, so that it cannot spin.
 */
#define PLAUSIBLE_RESUMES 1000
#define NAP_MS 1

/* What we keep in a wait context. */
struct waiter {
	struct eccp_queue *queue;
	bool paused;
};

/* Its address is our key in a wait context. */
static const char context_key;

static struct waiter *new_waiter(void)
{
	struct waiter *waiter = calloc(1, sizeof(*waiter));

	if (waiter)
		waiter->queue = eccp_queue_new();
	if (waiter && waiter->queue)
		return waiter;
	free(waiter);
	return NULL;
}

static void free_waiter(struct waiter *waiter)
{
	if (waiter->paused)
		pause_budget_forfeit();
	eccp_queue_free(waiter->queue);
	free(waiter);
}

static void on_context_freed(ASYNC_WAIT_CTX *context, const void *key, OSSL_ASYNC_FD fd, void *waiter)
{
	free_waiter(waiter);
}

/* NULL if there is none. One from before a fork, or whose descriptor was closed, is dropped. */
static struct waiter *attached_waiter(ASYNC_WAIT_CTX *context)
{
	OSSL_ASYNC_FD fd;
	void *data;

	if (!ASYNC_WAIT_CTX_get_fd(context, &context_key, &fd, &data))
		return NULL;

	struct waiter *waiter = data;

	if (eccp_queue_direct_fd(waiter->queue) == fd)
		return waiter;
	ASYNC_WAIT_CTX_clear_fd(context, &context_key);
	free_waiter(waiter);
	return NULL;
}

/*
 * The context keeps the waiter for life: a descriptor that we closed sooner could be reused
 * before the server has dropped it from its poller. The job must pause next, since HAProxy
 * learns of descriptors at a pause, and crashes at the close over one that it never saw.
 */
static bool attach(ASYNC_WAIT_CTX *context, struct waiter *waiter)
{
	int fd = eccp_queue_direct_fd(waiter->queue);

	return fd >= 0 &&
	       ASYNC_WAIT_CTX_set_wait_fd(context, &context_key, fd, waiter, on_context_freed);
}

static bool is_back(const struct waiter *waiter, const struct eccp_request *request, int timeout_ms)
{
	struct eccp_request *reaped;

	if (eccp_request_status(request) == ECCP_ERR_PENDING &&
	    eccp_reap(waiter->queue, &reaped, 1, timeout_ms) == ECCP_ERR_FORKED)
		return true;
	return eccp_request_status(request) != ECCP_ERR_PENDING;
}

static void pause_until_back(struct waiter *waiter, const struct eccp_request *request)
{
	uint64_t resumes = 0;

	waiter->paused = true;
	do
		ASYNC_pause_job();
	while (!is_back(waiter, request, ++resumes > PLAUSIBLE_RESUMES ? NAP_MS : NO_WAIT));
	waiter->paused = false;
}

int run_and_wait(struct eccp_request *request)
{
	ASYNC_JOB *job = ASYNC_get_current_job();
	ASYNC_WAIT_CTX *context = job ? ASYNC_get_wait_ctx(job) : NULL;

	if (!context)
		return eccp_run(request);

	struct waiter *waiter = attached_waiter(context);
	bool attached = waiter != NULL;

	if (!attached)
		waiter = new_waiter();
	if (!waiter)
		return ECCP_ERR_NO_MEMORY;

	int status = eccp_submit(waiter->queue, &request, 1);

	if (status == ECCP_OK && !eccp_queue_ready(waiter->queue) && pause_budget_take()) {
		attached = attached || attach(context, waiter);
		if (attached)
			pause_until_back(waiter, request);
		pause_budget_return();
	}
	/* Where the job cannot pause, sleeping is better than failing. */
	if (status == ECCP_OK)
		is_back(waiter, request, NO_LIMIT);
	if (!attached)
		free_waiter(waiter);
	return status == ECCP_OK ? eccp_request_status(request) : status;
}
