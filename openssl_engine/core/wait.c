/* SPDX-License-Identifier: BSD-2-Clause */
#include "wait.h"

#include <stdbool.h>

#include <openssl/async.h>

#define NO_WAIT 0
#define NO_LIMIT (-1)

/*
 * Under ASYNC_block_pause(), pausing returns at once, and nothing tells us so. After this
 * many resumes for nothing, each further one takes a short nap, so that it cannot spin.
 */
#define PLAUSIBLE_RESUMES 1000
#define NAP_MS 1

/* Its address is our key in a wait context. */
static const char context_key;

static void free_queue(ASYNC_WAIT_CTX *context, const void *key, OSSL_ASYNC_FD fd, void *queue)
{
	eccp_queue_free(queue);
}

/* NULL if there is none. One that came through a fork is the parent's, and is dropped. */
static struct eccp_queue *attached_queue(ASYNC_WAIT_CTX *context)
{
	OSSL_ASYNC_FD fd;
	void *queue;

	if (!context || !ASYNC_WAIT_CTX_get_fd(context, &context_key, &fd, &queue))
		return NULL;
	if (eccp_queue_fd(queue) != ECCP_ERR_FORKED)
		return queue;
	ASYNC_WAIT_CTX_clear_fd(context, &context_key);
	eccp_queue_free(queue);
	return NULL;
}

/*
 * The context keeps the queue for life: a descriptor that we closed sooner could be reused
 * before the server has dropped it from its poller. The job must pause next, since HAProxy
 * learns of descriptors at a pause, and crashes at the close over one that it never saw.
 */
static bool attach_queue(ASYNC_WAIT_CTX *context, struct eccp_queue *queue)
{
	int fd = eccp_queue_fd(queue);

	return fd >= 0 && ASYNC_WAIT_CTX_set_wait_fd(context, &context_key, fd, queue, free_queue);
}

static bool is_back(struct eccp_queue *queue, const struct eccp_request *request, int timeout_ms)
{
	struct eccp_request *reaped;

	if (eccp_request_status(request) == ECCP_ERR_PENDING &&
	    eccp_reap(queue, &reaped, 1, timeout_ms) == ECCP_ERR_FORKED)
		return true;
	return eccp_request_status(request) != ECCP_ERR_PENDING;
}

static void pause_until_back(struct eccp_queue *queue, const struct eccp_request *request)
{
	uint64_t resumes = 0;

	do
		ASYNC_pause_job();
	while (!is_back(queue, request, ++resumes > PLAUSIBLE_RESUMES ? NAP_MS : NO_WAIT));
}

int run_and_wait(struct eccp_request *request)
{
	ASYNC_JOB *job = ASYNC_get_current_job();
	ASYNC_WAIT_CTX *context = job ? ASYNC_get_wait_ctx(job) : NULL;
	struct eccp_queue *queue = attached_queue(context);
	bool attached = queue != NULL;

	if (!attached)
		queue = eccp_queue_new();

	int status = eccp_submit(queue, &request, 1);

	if (status == ECCP_OK && !is_back(queue, request, NO_WAIT)) {
		/* With no descriptor to spare, sleeping is better than failing. */
		attached = attached || (context && attach_queue(context, queue));
		if (attached)
			pause_until_back(queue, request);
		else
			is_back(queue, request, NO_LIMIT);
	}
	if (!attached)
		eccp_queue_free(queue);
	return status == ECCP_OK ? eccp_request_status(request) : status;
}
