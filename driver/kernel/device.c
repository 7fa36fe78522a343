// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The lifetime of struct eccp_device, and what a card tells about itself. */

#include <linux/idr.h>
#include <linux/slab.h>

#include "kernel/device.h"

static DEFINE_MUTEX(eccp_devices_lock);
static LIST_HEAD(eccp_devices);
static DEFINE_IDA(eccp_numbers);

static struct eccp_device *eccp_device_create(const char *slot, u32 queue_count)
{
	struct eccp_device *edev;
	u32 i;

	edev = kvzalloc(struct_size(edev, queues, queue_count), GFP_KERNEL);
	if (!edev)
		return NULL;
	edev->slot = kstrdup(slot, GFP_KERNEL);
	if (!edev->slot)
		goto err_free_device;
	edev->number = ida_alloc(&eccp_numbers, GFP_KERNEL);
	if (edev->number < 0)
		goto err_free_slot;

	snprintf(edev->name, sizeof(edev->name), "eccp%d", edev->number);
	kref_init(&edev->kref);
	mutex_init(&edev->lock);
	mutex_init(&edev->info_lock);
	eccp_health_init(edev);
	edev->queue_count = queue_count;
	for (i = 0; i < queue_count; i++)
		eccp_queue_init(&edev->queues[i]);
	list_add(&edev->node, &eccp_devices);
	return edev;

err_free_slot:
	kfree(edev->slot);
err_free_device:
	kvfree(edev);
	return NULL;
}

/* Returns the device that open files still hold for this slot, a new one, or NULL. */
struct eccp_device *eccp_device_claim(struct pci_dev *pdev, u32 queue_count)
{
	struct eccp_device *edev;

	mutex_lock(&eccp_devices_lock);
	list_for_each_entry(edev, &eccp_devices, node) {
		if (!strcmp(edev->slot, pci_name(pdev)) && edev->queue_count == queue_count) {
			kref_get(&edev->kref);
			goto out;
		}
	}
	edev = eccp_device_create(pci_name(pdev), queue_count);
out:
	mutex_unlock(&eccp_devices_lock);
	return edev;
}

static void eccp_device_release(struct kref *kref)
{
	struct eccp_device *edev = container_of(kref, struct eccp_device, kref);

	list_del(&edev->node);
	ida_free(&eccp_numbers, edev->number);
	kfree(edev->slot);
	kvfree(edev);
}

void eccp_device_put(struct eccp_device *edev)
{
	mutex_lock(&eccp_devices_lock);
	kref_put(&edev->kref, eccp_device_release);
	mutex_unlock(&eccp_devices_lock);
}

void eccp_device_describe(struct eccp_device *edev, struct eccp_description_record *description)
{
	mutex_lock(&edev->info_lock);
	*description = edev->description;
	mutex_unlock(&edev->info_lock);
}

u32 eccp_device_pending(struct eccp_device *edev)
{
	u32 pending = 0, i;

	for (i = 0; i < edev->queue_count; i++)
		pending += eccp_queue_pending(&edev->queues[i]);
	return pending;
}

/* Returns 0, or -ENODEV if the card is out of reach. */
int eccp_device_read_counters(struct eccp_device *edev, struct eccp_counters_record *counters)
{
	int err = -ENODEV;

	mutex_lock(&edev->info_lock);
	if (edev->powered)
		err = eccp_card_read_counters(&edev->bus, counters);
	mutex_unlock(&edev->info_lock);
	counters->pending = cpu_to_le32(eccp_device_pending(edev));
	counters->resets = cpu_to_le32(READ_ONCE(edev->resets));
	return err;
}
