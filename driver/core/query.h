/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The requests that the driver answers itself: queries, and those that it must not pass on. */
#ifndef ECCP_QUERY_H
#define ECCP_QUERY_H

#include "core/device.h"

/* Reading registers is slow, so one reading serves a whole write. It starts as zeros. */
struct eccp_query_cache {
	bool has_counters;
	struct eccp_counters_record counters;
	bool has_sensors;
	struct eccp_sensors_record sensors;
};

/* Turns such a request into its completion. Returns false if it is for the card. */
bool eccp_answer_locally(struct eccp_device *dev, struct eccp_request *request,
			 struct eccp_query_cache *cache);

/* Whether the @size bytes are exactly one well-formed ATTACH, which a socket must act on. */
bool eccp_is_attach(const void *bytes, size_t size);

#endif
