/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * One card, as the portable core sees it. The kernel module and eccp-sim both run this folder.
 * Each supplies eccp_os.h, and the eccp_os_*() functions that recovery.h and channel.h declare.
 *
 * A request goes from a channel to a queue to a ring, and RSA first through the quota. Locks nest
 * in this order: the one that recovery.h asks of its caller, info_lock, the quota's, and then a
 * queue's or a channel's, but never both.
 */
#ifndef ECCP_DEVICE_H
#define ECCP_DEVICE_H

#include "core/hang.h"
#include "core/quota.h"
#include "core/selftest.h"
#include "core/sensors.h"
#include "core/update.h"

/* The card serves its queues in turn, so no load from user space delays this one for long. */
#define ECCP_KERNEL_QUEUE 0
#define ECCP_FIRST_USER_QUEUE 1

enum eccp_state {
	ECCP_STATE_REMOVED,
	ECCP_STATE_STARTING,
	ECCP_STATE_RUNNING,
	ECCP_STATE_SUSPENDED,
	ECCP_STATE_FAILED,
};

struct eccp_device {
	struct eccp_bus *bus;
	struct eccp_queue *queues;
	u32 queue_count;
	struct eccp_quota quota;
	struct eccp_dma_memory status_block;

	struct mutex info_lock; /* guards the next three, and the card's counter latch */
	bool powered;
	struct eccp_description_record description;
	struct eccp_update update;

	/* The rest belongs to recovery.c. */
	enum eccp_state state;
	bool alarm; /* the interrupt handler saw trouble */
	struct eccp_hang_detector hang;
	struct eccp_heat_log heat_log;
	bool testing;
	unsigned int attempts_left;
	struct eccp_selftest selftest;
	bool resetting; /* the test follows a reset, which is counted once it is over */
	unsigned int resets;
	int failure; /* why the card is out of service, or 0 */
	unsigned int retry_seconds;
};

/* Sets up a device in zeroed memory, all but its description and its DMA memory. */
void eccp_device_init(struct eccp_device *dev, struct eccp_bus *bus, struct eccp_queue *queues,
		      u32 queue_count);

static inline struct eccp_status_block *eccp_device_status(const struct eccp_device *dev)
{
	return (struct eccp_status_block *)dev->status_block.cpu;
}

void eccp_device_describe(struct eccp_device *dev, struct eccp_description_record *description);
/* These three return 0, or -ENODEV if the card is out of reach. */
int eccp_device_read_counters(struct eccp_device *dev, struct eccp_counters_record *counters);
int eccp_device_read_sensors(struct eccp_device *dev, bool with_supplies,
			     struct eccp_sensors_record *sensors);
int eccp_device_update(struct eccp_device *dev, const struct eccp_flash_record *request,
		       struct eccp_flash_progress *progress);

/* How many requests wait or are in flight. */
u32 eccp_device_pending(const struct eccp_device *dev);
/* How often a request or its completion was corrupted between the driver and a core. */
u64 eccp_device_checksum_errors(const struct eccp_device *dev);
/* Whether no request is in flight. */
bool eccp_device_is_idle(const struct eccp_device *dev);
/* Whether channels' requests reach the card, now or after a pause. Otherwise they are aborted. */
bool eccp_device_in_service(const struct eccp_device *dev);
/* Of the queues that channels use, the one with the fewest requests pending. */
struct eccp_queue *eccp_device_quietest_queue(const struct eccp_device *dev);

#endif
