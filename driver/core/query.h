/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The requests that the driver answers itself. */
#ifndef ECCP_QUERY_H
#define ECCP_QUERY_H

#include "core/device.h"

/* Reading the counters is slow, so one reading serves a whole write. It starts as zeros. */
struct eccp_query_cache {
	bool has_counters;
	struct eccp_counters_record counters;
};

/* Turns a query into its completion. Returns false, and does nothing, for any other request. */
bool eccp_answer_query(struct eccp_device *dev, struct eccp_request *request,
		       struct eccp_query_cache *cache);

/* Whether the @size bytes are exactly one well-formed ATTACH, which a socket must act on. */
bool eccp_is_attach(const void *bytes, size_t size);

#endif
