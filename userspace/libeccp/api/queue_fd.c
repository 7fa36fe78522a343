/* SPDX-License-Identifier: BSD-2-Clause */
/* The two kinds of descriptor with which an event loop waits for a queue. */
#include "queue.h"

static bool open_descriptor(struct eccp_queue *queue)
{
	if (!readiness_open(&queue->readiness))
		return false;
	queue_update_readiness(queue);
	if (queue->lease.is_held)
		port_set_poller(queue->lease.port, queue->readiness.poller);
	return true;
}

/* Only the service thread can tell which completions finish a request before it raises this. */
static void make_readiness_exact(struct eccp_queue *queue)
{
	queue->lease.wants_service = true;
	lease_delegate(&queue->lease);
	queue_drop_poller(queue);
}

static int get_descriptor(struct eccp_queue *queue, bool exact)
{
	int status = queue_check_owner(queue);

	if (status != ECCP_OK)
		return status;

	int cancel_state = queue_lock(queue);

	if (exact && !queue->lease.wants_service)
		make_readiness_exact(queue);
	if (descriptor_is_ours(&queue->readiness.poller) || open_descriptor(queue))
		status = queue->readiness.poller.number;
	else
		status = ECCP_ERR_NO_DESCRIPTOR;
	queue_unlock(queue, cancel_state);
	return status;
}

int eccp_queue_fd(struct eccp_queue *queue)
{
	return get_descriptor(queue, true);
}

int eccp_queue_direct_fd(struct eccp_queue *queue)
{
	return get_descriptor(queue, false);
}
