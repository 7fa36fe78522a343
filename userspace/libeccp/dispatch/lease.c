/* SPDX-License-Identifier: BSD-2-Clause */
#include "lease.h"

#include <eccp.h>

#include "pool.h"
#include "service.h"

/* What is held back must go out as room is made, whether or not the queue is being reaped. */
static bool would_overflow(const struct port *port, size_t count)
{
	return port->load + count > CHANNEL_SLOTS * eccp_card_count();
}

void lease_leave_served_port(struct lease *lease, size_t count)
{
	if (lease->is_held && lease->port->served && !lease->wants_service &&
	    !would_overflow(lease->port, count))
		lease_end(lease);
}

struct port *lease_add_tasks(struct lease *lease, size_t count, struct descriptor poller)
{
	bool shared = lease->wants_service;

	if (!lease->is_held)
		lease->port = shared ? pool_share() : pool_borrow(lease->port, &shared);

	struct port *port = lease->port;

	lease->is_held = port != NULL;
	if (!port)
		return NULL;
	if (!port->served && eccp_card_count() && (shared || would_overflow(port, count)))
		service_take(port);
	else
		port_set_poller(port, poller);
	port->load += count;
	return port;
}

struct port *lease_direct_port(const struct lease *lease)
{
	return lease->is_held && lease->port->load && !lease->port->served ? lease->port : NULL;
}

void lease_delegate(struct lease *lease)
{
	if (lease_direct_port(lease) && eccp_card_count())
		service_take(lease->port);
}

void lease_end(struct lease *lease)
{
	if (!lease->is_held)
		return;
	lease_delegate(lease);
	pool_return(lease->port);
	lease->is_held = false;
}
