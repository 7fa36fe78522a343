// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The lifetime of struct eccp_adapter. */

#include <linux/idr.h>
#include <linux/slab.h>

#include "kernel/adapter.h"

static DEFINE_MUTEX(eccp_adapters_lock);
static LIST_HEAD(eccp_adapters);
static DEFINE_IDA(eccp_numbers);

static struct eccp_adapter *eccp_adapter_create(const char *slot, u32 queue_count)
{
	struct eccp_adapter *adapter;

	adapter = kvzalloc(struct_size(adapter, queues, queue_count), GFP_KERNEL);
	if (!adapter)
		return NULL;
	adapter->slot = kstrdup(slot, GFP_KERNEL);
	if (!adapter->slot)
		goto err_free_adapter;
	adapter->number = ida_alloc(&eccp_numbers, GFP_KERNEL);
	if (adapter->number < 0)
		goto err_free_slot;

	snprintf(adapter->name, sizeof(adapter->name), "eccp%d", adapter->number);
	kref_init(&adapter->kref);
	mutex_init(&adapter->files_lock);
	INIT_LIST_HEAD(&adapter->files);
	eccp_service_init(adapter);
	eccp_device_init(&adapter->dev, &adapter->bus, adapter->queues, queue_count);
	list_add(&adapter->node, &eccp_adapters);
	return adapter;

err_free_slot:
	kfree(adapter->slot);
err_free_adapter:
	kvfree(adapter);
	return NULL;
}

/* Returns the adapter that open files still hold for this slot, a new one, or NULL. */
struct eccp_adapter *eccp_adapter_claim(struct pci_dev *pdev, u32 queue_count)
{
	struct eccp_adapter *adapter;

	mutex_lock(&eccp_adapters_lock);
	list_for_each_entry(adapter, &eccp_adapters, node) {
		if (!strcmp(adapter->slot, pci_name(pdev)) &&
		    adapter->dev.queue_count == queue_count) {
			kref_get(&adapter->kref);
			goto out;
		}
	}
	adapter = eccp_adapter_create(pci_name(pdev), queue_count);
out:
	mutex_unlock(&eccp_adapters_lock);
	return adapter;
}

static void eccp_adapter_release(struct kref *kref)
{
	struct eccp_adapter *adapter = container_of(kref, struct eccp_adapter, kref);

	list_del(&adapter->node);
	ida_free(&eccp_numbers, adapter->number);
	kfree(adapter->slot);
	kvfree(adapter);
}

void eccp_adapter_put(struct eccp_adapter *adapter)
{
	mutex_lock(&eccp_adapters_lock);
	kref_put(&adapter->kref, eccp_adapter_release);
	mutex_unlock(&eccp_adapters_lock);
}
