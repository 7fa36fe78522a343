// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Runs core/recovery.c under Linux: its lock, its timer, its interrupt and its waits. */

#include <linux/delay.h>
#include <linux/moduleparam.h>
#include <linux/timekeeping.h>

#include "core/recovery.h"
#include "kernel/adapter.h"

#define ECCP_WATCHDOG_PERIOD HZ
#define ECCP_BUDGET_WINDOW_NS (10 * NSEC_PER_MSEC)
#define ECCP_BUDGET_MIN_RUNS 8

static unsigned int request_timeout_us = ECCP_REQUEST_TIMEOUT_US;
module_param(request_timeout_us, uint, 0644);
MODULE_PARM_DESC(request_timeout_us, "How long the card may hold a request, in its own time");

static bool health_checks = true;
module_param(health_checks, bool, 0644);
MODULE_PARM_DESC(health_checks, "Check each running card once a second; off only for measurements");

static unsigned int hard_irq_percent = 50;
module_param(hard_irq_percent, uint, 0644);
MODULE_PARM_DESC(hard_irq_percent, "Share of a CPU past which a thread handles the interrupts");

unsigned int eccp_os_request_timeout_us(void)
{
	return READ_ONCE(request_timeout_us);
}

void eccp_os_restore_config(struct eccp_bus *bus)
{
	u16 command;

	if (pci_read_config_word(bus->pdev, PCI_COMMAND, &command) || command & PCI_COMMAND_MEMORY)
		return;
	if (!pci_load_saved_state(bus->pdev, bus->config))
		pci_restore_state(bus->pdev);
}

void eccp_os_set_bus_master(struct eccp_bus *bus, bool enabled)
{
	if (enabled)
		pci_set_master(bus->pdev);
	else
		pci_clear_master(bus->pdev);
}

void eccp_os_block_interrupt(struct eccp_bus *bus, bool blocked)
{
	if (blocked)
		disable_irq(pci_irq_vector(bus->pdev, 0));
	else
		enable_irq(pci_irq_vector(bus->pdev, 0));
}

void eccp_os_pause(struct eccp_bus *bus)
{
	fsleep(USEC_PER_MSEC);
}

irqreturn_t eccp_service_completions(int irq, void *data)
{
	struct eccp_adapter *adapter = data;

	if (eccp_handle_interrupt(&adapter->dev))
		mod_delayed_work(eccp_workqueue, &adapter->watchdog, 0);
	if (wq_has_sleeper(&adapter->interrupted))
		wake_up(&adapter->interrupted);
	return IRQ_HANDLED;
}

/* A few slow runs are no flood. */
static bool eccp_budget_is_spent(const struct eccp_irq_budget *budget)
{
	u64 allowed_ns = (u64)READ_ONCE(hard_irq_percent) * (ECCP_BUDGET_WINDOW_NS / 100);

	return !allowed_ns ||
	       (budget->runs >= ECCP_BUDGET_MIN_RUNS && budget->spent_ns > allowed_ns);
}

/*
 * The hard handler does the work, so that the waiter is the only thread to wake. But it refills
 * the rings, so a flood of quick requests could keep a CPU in it. That is left to the thread.
 */
irqreturn_t eccp_service_interrupt(int irq, void *data)
{
	struct eccp_adapter *adapter = data;
	struct eccp_irq_budget *budget = &adapter->irq_budget;
	u64 start_ns = ktime_get_ns();

	if (start_ns - budget->window_start_ns > ECCP_BUDGET_WINDOW_NS)
		*budget = (struct eccp_irq_budget){ .window_start_ns = start_ns };
	if (eccp_budget_is_spent(budget))
		return IRQ_WAKE_THREAD;
	eccp_service_completions(irq, adapter);
	budget->runs++;
	budget->spent_ns += ktime_get_ns() - start_ns;
	return IRQ_HANDLED;
}

static void eccp_schedule_watchdog(struct eccp_adapter *adapter)
{
	struct eccp_device *dev = &adapter->dev;

	if (eccp_may_retry(dev)) {
		mod_delayed_work(eccp_workqueue, &adapter->watchdog, dev->retry_seconds * HZ);
	} else if (dev->state == ECCP_STATE_RUNNING) {
		mod_delayed_work(eccp_workqueue, &adapter->watchdog, ECCP_WATCHDOG_PERIOD);
		/* That may have put off a run that the interrupt asked for. */
		if (eccp_needs_watchdog(dev))
			mod_delayed_work(eccp_workqueue, &adapter->watchdog, 0);
	}
}

/* Sees a change of state through, self-test and all. Returns why the card has failed, or 0. */
static int eccp_settle_and_unlock(struct eccp_adapter *adapter)
{
	struct eccp_device *dev = &adapter->dev;
	int failure;

	while (dev->testing) {
		wait_event_timeout(adapter->interrupted, eccp_needs_watchdog(dev),
				   ECCP_WATCHDOG_PERIOD);
		eccp_watchdog(dev);
	}
	eccp_schedule_watchdog(adapter);
	if (!eccp_device_in_service(dev))
		eccp_chardev_wake_all(adapter);
	failure = dev->failure;
	mutex_unlock(&adapter->lock);
	return failure;
}

static int eccp_change_state(struct eccp_adapter *adapter, void (*change)(struct eccp_device *))
{
	mutex_lock(&adapter->lock);
	change(&adapter->dev);
	return eccp_settle_and_unlock(adapter);
}

static void eccp_tick(struct eccp_device *dev)
{
	if (READ_ONCE(health_checks) || dev->state != ECCP_STATE_RUNNING ||
	    eccp_needs_watchdog(dev))
		eccp_watchdog(dev);
}

static void eccp_watchdog_work(struct work_struct *work)
{
	eccp_change_state(container_of(work, struct eccp_adapter, watchdog.work), eccp_tick);
}

void eccp_service_init(struct eccp_adapter *adapter)
{
	mutex_init(&adapter->lock);
	INIT_DELAYED_WORK(&adapter->watchdog, eccp_watchdog_work);
	init_waitqueue_head(&adapter->interrupted);
}

int eccp_service_start(struct eccp_adapter *adapter)
{
	return eccp_change_state(adapter, eccp_start);
}

void eccp_service_freeze(struct eccp_adapter *adapter)
{
	eccp_change_state(adapter, eccp_freeze);
}

void eccp_service_stop(struct eccp_adapter *adapter)
{
	eccp_change_state(adapter, eccp_stop);
}

int eccp_service_reset(struct eccp_adapter *adapter)
{
	int err, failure;

	mutex_lock(&adapter->lock);
	err = eccp_reset(&adapter->dev);
	failure = eccp_settle_and_unlock(adapter);
	return err ?: failure;
}

/* Lets the requests in flight finish. Those of user space that wait are kept for later. */
void eccp_service_suspend(struct eccp_adapter *adapter)
{
	struct eccp_device *dev = &adapter->dev;

	mutex_lock(&adapter->lock);
	if (dev->state == ECCP_STATE_RUNNING) {
		eccp_begin_suspend(dev);
		while (!eccp_is_drained(dev))
			wait_event_timeout(adapter->interrupted,
					   eccp_device_is_idle(dev) || eccp_needs_watchdog(dev),
					   ECCP_WATCHDOG_PERIOD);
	}
	eccp_suspend(dev);
	mutex_unlock(&adapter->lock);
}
