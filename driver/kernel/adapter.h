/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * One card, as Linux sees it. The structure lasts while the card is bound or any file is open on
 * it, so a card that comes back to its slot serves the same files again.
 */
#ifndef ECCP_ADAPTER_H
#define ECCP_ADAPTER_H

#include <linux/completion.h>
#include <linux/hw_random.h>
#include <linux/interrupt.h>
#include <linux/kref.h>
#include <linux/miscdevice.h>
#include <linux/workqueue.h>

#include "core/device.h"

/* The hard handler's own account of its time. */
struct eccp_irq_budget {
	u64 window_start_ns;
	u64 spent_ns;
	unsigned int runs;
};

/* All zeros while the card is not bound. */
struct eccp_hwrng {
	struct hwrng rng;
	bool registered;
	struct eccp_client client;
	struct eccp_request request;
	struct completion answered;
	bool asked; /* the request is sent, and its completion not yet judged */
	size_t unread; /* the completion's first random bytes; the others are wiped */
	u8 health; /* as the card last reported it */
};

struct eccp_adapter {
	struct kref kref;
	struct list_head node;
	const char *slot; /* the PCI address */
	int number;
	char name[16];

	struct eccp_bus bus;
	struct miscdevice misc;

	struct mutex lock; /* held through every change of state, and by the watchdog */
	struct delayed_work watchdog;
	wait_queue_head_t interrupted;
	struct eccp_irq_budget irq_budget;

	struct mutex files_lock; /* guards the next one */
	struct list_head files;

	struct eccp_client kernel_client;
	struct list_head kernel_node;
	struct eccp_hwrng hwrng;
	struct device *hwmon;

	struct eccp_device dev;
	struct eccp_queue queues[];
};

extern struct workqueue_struct *eccp_workqueue;

/* adapter.c */
struct eccp_adapter *eccp_adapter_claim(struct pci_dev *pdev, u32 queue_count);
void eccp_adapter_put(struct eccp_adapter *adapter);

/* service.c */
void eccp_service_init(struct eccp_adapter *adapter);
irqreturn_t eccp_service_interrupt(int irq, void *data);
irqreturn_t eccp_service_completions(int irq, void *data);
int eccp_service_start(struct eccp_adapter *adapter);
int eccp_service_reset(struct eccp_adapter *adapter);
void eccp_service_suspend(struct eccp_adapter *adapter);
void eccp_service_freeze(struct eccp_adapter *adapter);
void eccp_service_stop(struct eccp_adapter *adapter);

/* chardev.c */
int eccp_chardev_init(void);
void eccp_chardev_exit(void);
int eccp_chardev_add(struct eccp_adapter *adapter);
void eccp_chardev_remove(struct eccp_adapter *adapter);
void eccp_chardev_wake_all(struct eccp_adapter *adapter);

/* hwmon.c */
void eccp_hwmon_add(struct eccp_adapter *adapter);
void eccp_hwmon_remove(struct eccp_adapter *adapter);

/* hwrng.c */
void eccp_hwrng_add(struct eccp_adapter *adapter);
void eccp_hwrng_remove(struct eccp_adapter *adapter);

/* sysfs.c */
extern const struct attribute_group *eccp_sysfs_groups[];

#endif
