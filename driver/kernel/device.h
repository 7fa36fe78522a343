/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * One card. The structure lasts while the card is bound or any file is open on
 * it, so a card that comes back to its slot serves the same files again.
 *
 * Locks nest in this order: lock, info_lock, the lock of job.c, a queue's.
 */
#ifndef ECCP_DEVICE_H
#define ECCP_DEVICE_H

#include <linux/interrupt.h>
#include <linux/kref.h>
#include <linux/miscdevice.h>
#include <linux/mutex.h>
#include <linux/pci.h>
#include <linux/workqueue.h>

#include "kernel/queue.h"
#include "core/hang.h"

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
	struct kref kref;
	struct list_head node;
	const char *slot; /* the PCI address */
	int number;
	char name[16];

	/* Valid while the card is bound. */
	struct pci_dev *pdev;
	struct pci_saved_state *config; /* as it was set up, for a card that loses it */
	struct eccp_bus bus;
	struct miscdevice misc;

	struct mutex lock; /* held through every change of state, and by the watchdog */
	enum eccp_state state;
	unsigned int resets;
	struct delayed_work watchdog;
	wait_queue_head_t reaped;
	struct eccp_hang_detector watch;
	const char *alarm; /* trouble that the interrupt's thread saw */
	int failure; /* why the card is out of service, or 0 */
	unsigned long retry_delay;

	struct mutex info_lock; /* guards the next two, and the card's counter latch */
	bool powered;
	struct eccp_description_record description;

	struct eccp_client kernel_client;
	struct list_head kernel_node;

	atomic_t channels_opened;
	u32 queue_count;
	struct eccp_queue queues[];
};

extern struct workqueue_struct *eccp_workqueue;

/* device.c */
struct eccp_device *eccp_device_claim(struct pci_dev *pdev, u32 queue_count);
void eccp_device_put(struct eccp_device *edev);
void eccp_device_describe(struct eccp_device *edev, struct eccp_description_record *description);
u32 eccp_device_pending(struct eccp_device *edev);
int eccp_device_read_counters(struct eccp_device *edev, struct eccp_counters_record *counters);

/* recovery.c */
void eccp_health_init(struct eccp_device *edev);
irqreturn_t eccp_interrupt(int irq, void *data);
int eccp_start(struct eccp_device *edev);
int eccp_reset(struct eccp_device *edev);
void eccp_suspend(struct eccp_device *edev);
void eccp_freeze(struct eccp_device *edev);
void eccp_stop(struct eccp_device *edev);
const char *eccp_drain(struct eccp_device *edev);

/* selftest.c */
int eccp_selftest(struct eccp_device *edev);

/* chardev.c */
int eccp_chardev_init(void);
void eccp_chardev_exit(void);
int eccp_chardev_add(struct eccp_device *edev);
void eccp_chardev_remove(struct eccp_device *edev);

/* sysfs.c */
extern const struct attribute_group *eccp_sysfs_groups[];

#endif
