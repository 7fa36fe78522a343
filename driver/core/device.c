// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/device.h"

void eccp_device_init(struct eccp_device *dev, struct eccp_bus *bus, struct eccp_queue *queues,
		      u32 queue_count)
{
	u32 i;

	dev->bus = bus;
	dev->queues = queues;
	dev->queue_count = queue_count;
	eccp_quota_init(&dev->quota, &dev->description, queues, queue_count);
	mutex_init(&dev->info_lock);
	for (i = 0; i < queue_count; i++)
		eccp_queue_init(&queues[i]);
}

void eccp_device_describe(struct eccp_device *dev, struct eccp_description_record *description)
{
	mutex_lock(&dev->info_lock);
	*description = dev->description;
	mutex_unlock(&dev->info_lock);
}

int eccp_device_read_counters(struct eccp_device *dev, struct eccp_counters_record *counters)
{
	int err = -ENODEV;

	mutex_lock(&dev->info_lock);
	if (dev->powered)
		err = eccp_card_read_counters(dev->bus, counters);
	mutex_unlock(&dev->info_lock);
	counters->pending = cpu_to_le32(eccp_device_pending(dev));
	counters->checksum_errors = cpu_to_le64(eccp_device_checksum_errors(dev));
	counters->resets = cpu_to_le32(READ_ONCE(dev->resets));
	return err;
}

int eccp_device_read_sensors(struct eccp_device *dev, bool with_supplies,
			     struct eccp_sensors_record *sensors)
{
	int err = -ENODEV;

	mutex_lock(&dev->info_lock);
	if (dev->powered)
		err = eccp_sensors_read(dev->bus, with_supplies, sensors);
	mutex_unlock(&dev->info_lock);
	return err;
}

int eccp_device_update(struct eccp_device *dev, const struct eccp_flash_record *request,
		       struct eccp_flash_progress *progress)
{
	int err = -ENODEV;

	mutex_lock(&dev->info_lock);
	if (dev->powered)
		err = eccp_update_step(&dev->update, dev->bus, request, progress);
	mutex_unlock(&dev->info_lock);
	return err;
}

u32 eccp_device_pending(const struct eccp_device *dev)
{
	u32 pending = READ_ONCE(dev->quota.waiting), i;

	for (i = 0; i < dev->queue_count; i++)
		pending += eccp_queue_pending(&dev->queues[i]);
	return pending;
}

u64 eccp_device_checksum_errors(const struct eccp_device *dev)
{
	u64 errors = 0;
	u32 i;

	for (i = 0; i < dev->queue_count; i++)
		errors += READ_ONCE(dev->queues[i].checksum_errors);
	return errors;
}

bool eccp_device_is_idle(const struct eccp_device *dev)
{
	u32 i;

	for (i = 0; i < dev->queue_count; i++)
		if (eccp_queue_in_flight(&dev->queues[i]))
			return false;
	return true;
}

/* Queues open in order, so the last one answers for all. */
bool eccp_device_in_service(const struct eccp_device *dev)
{
	return eccp_queue_state(&dev->queues[dev->queue_count - 1]) != ECCP_QUEUE_CLOSED;
}

struct eccp_queue *eccp_device_quietest_queue(const struct eccp_device *dev)
{
	struct eccp_queue *quietest = &dev->queues[ECCP_FIRST_USER_QUEUE];
	u32 i;

	for (i = ECCP_FIRST_USER_QUEUE + 1; i < dev->queue_count; i++)
		if (eccp_queue_pending(&dev->queues[i]) < eccp_queue_pending(quietest))
			quietest = &dev->queues[i];
	return quietest;
}
