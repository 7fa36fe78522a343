// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Starts and stops a card, watches it, and resets it when it fails. */

#include <linux/delay.h>
#include <linux/moduleparam.h>

#include "kernel/device.h"

#define ECCP_INTERRUPT_BATCH 32
#define ECCP_INTERRUPT_DELAY_US 4
#define ECCP_RESET_POLLS 1000
#define ECCP_START_ATTEMPTS 3
#define ECCP_WATCHDOG_PERIOD HZ
#define ECCP_MAX_RETRY_DELAY (64UL * HZ)

static unsigned int request_timeout_us = ECCP_REQUEST_TIMEOUT_US;
module_param(request_timeout_us, uint, 0644);
MODULE_PARM_DESC(request_timeout_us, "How long the card may hold a request, in its own time");

static void eccp_set_state(struct eccp_device *edev, enum eccp_state state,
			   enum eccp_queue_state queues)
{
	u32 i;

	WRITE_ONCE(edev->state, state);
	for (i = 0; i < edev->queue_count; i++)
		eccp_queue_set_state(&edev->queues[i], queues);
}

static void eccp_set_powered(struct eccp_device *edev, bool powered)
{
	mutex_lock(&edev->info_lock);
	edev->powered = powered;
	mutex_unlock(&edev->info_lock);
}

/* A card that lost power or had a reset from its slot comes back unconfigured. */
static void eccp_restore_config(struct eccp_device *edev)
{
	struct pci_dev *pdev = edev->pdev;
	u16 command;

	if (pci_read_config_word(pdev, PCI_COMMAND, &command) || command & PCI_COMMAND_MEMORY)
		return;
	if (!pci_load_saved_state(pdev, edev->config))
		pci_restore_state(pdev);
}

/* Ends what has finished. Returns why the card needs a reset, if it does. */
static const char *eccp_reap(struct eccp_device *edev)
{
	int err = 0;
	u32 i;

	for (i = 0; i < edev->queue_count; i++)
		err = eccp_queue_reap(&edev->queues[i]) ?: err;
	return eccp_card_error(&edev->bus, err);
}

irqreturn_t eccp_interrupt(int irq, void *data)
{
	struct eccp_device *edev = data;
	const char *trouble = eccp_reap(edev);

	if (trouble && !cmpxchg(&edev->alarm, NULL, trouble))
		mod_delayed_work(eccp_workqueue, &edev->watchdog, 0);
	wake_up(&edev->reaped);
	return IRQ_HANDLED;
}

static bool eccp_is_idle(struct eccp_device *edev)
{
	u32 i;

	for (i = 0; i < edev->queue_count; i++)
		if (eccp_queue_oldest(&edev->queues[i]))
			return false;
	return true;
}

static const char *eccp_check_progress(struct eccp_device *edev)
{
	u32 cycles_per_us = le32_to_cpu(edev->description.clock_hz) / USEC_PER_SEC;
	u64 timeout = (u64)READ_ONCE(request_timeout_us) * cycles_per_us;
	u64 oldest[ECCP_MAX_QUEUES];
	const char *trouble;
	u32 i;

	for (i = 0; i < edev->queue_count; i++)
		oldest[i] = eccp_queue_oldest(&edev->queues[i]);
	mutex_lock(&edev->info_lock);
	trouble = eccp_hang_check(&edev->watch, &edev->bus, oldest, edev->queue_count, timeout);
	mutex_unlock(&edev->info_lock);
	return trouble;
}

/* Reaping here also makes up for a lost interrupt. */
static const char *eccp_diagnose(struct eccp_device *edev)
{
	return READ_ONCE(edev->alarm) ?: eccp_reap(edev) ?: eccp_check_progress(edev);
}

static int eccp_reset_card(struct eccp_device *edev)
{
	int polls;

	eccp_card_begin_reset(&edev->bus);
	for (polls = 0; polls < ECCP_RESET_POLLS; polls++) {
		if (!eccp_card_is_resetting(&edev->bus))
			return 0;
		if (!eccp_card_is_present(&edev->bus))
			return -ENODEV;
		fsleep(USEC_PER_MSEC);
	}
	return -ETIMEDOUT;
}

/* Takes the rings away from the card, whether or not it obeys, and aborts what they hold. */
static int eccp_halt(struct eccp_device *edev)
{
	int irq = pci_irq_vector(edev->pdev, 0);
	int err;
	u32 i;

	disable_irq(irq);
	err = eccp_reset_card(edev);
	pci_clear_master(edev->pdev);
	for (i = 0; i < edev->queue_count; i++)
		eccp_queue_abort(&edev->queues[i]);
	memset(&edev->watch, 0, sizeof(edev->watch));
	WRITE_ONCE(edev->alarm, NULL);
	enable_irq(irq);
	return err;
}

/*
 * Waits until the paused queues are empty, and returns NULL. If the card breaks
 * down first, halts it and returns why. Either way, every request has ended.
 */
const char *eccp_drain(struct eccp_device *edev)
{
	const char *trouble;
	bool idle;

	lockdep_assert_held(&edev->lock);
	do {
		wait_event_timeout(edev->reaped, eccp_is_idle(edev) || READ_ONCE(edev->alarm),
				   ECCP_WATCHDOG_PERIOD);
		idle = eccp_is_idle(edev);
		trouble = eccp_diagnose(edev);
	} while (!idle && !trouble);

	/* The interrupt's thread may still be in the last request's callback. */
	synchronize_irq(pci_irq_vector(edev->pdev, 0));
	if (trouble)
		eccp_halt(edev);
	return trouble;
}

static int eccp_try_start(struct eccp_device *edev)
{
	int err;
	u32 i;

	eccp_restore_config(edev);
	err = eccp_halt(edev);
	if (err)
		return err;
	pci_set_master(edev->pdev);
	for (i = 0; i < edev->queue_count; i++)
		eccp_ring_start(&edev->queues[i].ring);
	eccp_card_enable_interrupt(&edev->bus, ECCP_INTERRUPT_BATCH, ECCP_INTERRUPT_DELAY_US);
	return eccp_selftest(edev);
}

/* A fault on the link may pass, but a card that gave a wrong answer is not trusted again. */
static bool eccp_may_retry(const struct eccp_device *edev)
{
	return edev->state == ECCP_STATE_FAILED && edev->failure != -EBADMSG;
}

static void eccp_fail(struct eccp_device *edev, int err)
{
	eccp_set_state(edev, ECCP_STATE_FAILED, ECCP_QUEUE_CLOSED);
	eccp_halt(edev);
	if (err != edev->failure)
		pci_err(edev->pdev, "out of service: %pe\n", ERR_PTR(err));

	/* Looking for an absent card costs nothing, but testing a sick one holds requests up. */
	if (edev->failure && err != -ENODEV)
		edev->retry_delay = min(2 * edev->retry_delay, ECCP_MAX_RETRY_DELAY);
	else
		edev->retry_delay = ECCP_WATCHDOG_PERIOD;
	edev->failure = err;
	mod_delayed_work(eccp_workqueue, &edev->watchdog, edev->retry_delay);
}

/* Requests that have not reached the card wait until it has passed its test. */
static int eccp_restart(struct eccp_device *edev)
{
	int attempts = ECCP_START_ATTEMPTS;
	int err;

	/* Nobody is made to wait for a card that has failed before. */
	if (edev->state != ECCP_STATE_FAILED)
		eccp_set_state(edev, ECCP_STATE_STARTING, ECCP_QUEUE_PAUSED);
	do {
		err = eccp_try_start(edev);
	} while (err == -EIO && --attempts);
	if (err) {
		eccp_fail(edev, err);
		return err;
	}

	if (edev->failure)
		pci_info(edev->pdev, "back in service\n");
	edev->failure = 0;
	eccp_set_state(edev, ECCP_STATE_RUNNING, ECCP_QUEUE_OPEN);
	mod_delayed_work(eccp_workqueue, &edev->watchdog, ECCP_WATCHDOG_PERIOD);
	return 0;
}

static int eccp_recover(struct eccp_device *edev)
{
	int err = eccp_restart(edev);

	WRITE_ONCE(edev->resets, edev->resets + 1);
	return err;
}

static void eccp_look_after(struct eccp_device *edev)
{
	const char *trouble = eccp_diagnose(edev);

	if (trouble) {
		pci_warn(edev->pdev, "resetting: %s\n", trouble);
		eccp_recover(edev);
	} else {
		queue_delayed_work(eccp_workqueue, &edev->watchdog, ECCP_WATCHDOG_PERIOD);
	}
}

static void eccp_watchdog(struct work_struct *work)
{
	struct eccp_device *edev = container_of(work, struct eccp_device, watchdog.work);

	mutex_lock(&edev->lock);
	if (edev->state == ECCP_STATE_RUNNING)
		eccp_look_after(edev);
	else if (eccp_may_retry(edev))
		eccp_restart(edev);
	mutex_unlock(&edev->lock);
}

void eccp_health_init(struct eccp_device *edev)
{
	INIT_DELAYED_WORK(&edev->watchdog, eccp_watchdog);
	init_waitqueue_head(&edev->reaped);
}

/* Brings a card into service after a probe, a suspend or a PCI error. */
int eccp_start(struct eccp_device *edev)
{
	int err;

	mutex_lock(&edev->lock);
	edev->failure = 0;
	eccp_set_powered(edev, true);
	err = eccp_restart(edev);
	mutex_unlock(&edev->lock);
	return err;
}

/* Resets a card that is running, or gives one that has failed another chance. */
int eccp_reset(struct eccp_device *edev)
{
	int err = -EBUSY;

	mutex_lock(&edev->lock);
	if (edev->state == ECCP_STATE_RUNNING || edev->state == ECCP_STATE_FAILED)
		err = eccp_recover(edev);
	mutex_unlock(&edev->lock);
	return err;
}

/* Lets the requests in flight finish. Those of user space that wait are kept for later. */
void eccp_suspend(struct eccp_device *edev)
{
	mutex_lock(&edev->lock);
	if (edev->state == ECCP_STATE_RUNNING) {
		eccp_set_state(edev, ECCP_STATE_SUSPENDED, ECCP_QUEUE_PAUSED);
		/* Another driver may need an answer before it can suspend or resume. */
		eccp_queue_set_state(&edev->queues[ECCP_KERNEL_QUEUE], ECCP_QUEUE_CLOSED);
		eccp_drain(edev);
		eccp_halt(edev);
	}
	WRITE_ONCE(edev->state, ECCP_STATE_SUSPENDED);
	eccp_set_powered(edev, false);
	mutex_unlock(&edev->lock);
}

static void eccp_shut(struct eccp_device *edev, enum eccp_state state)
{
	mutex_lock(&edev->lock);
	eccp_set_state(edev, state, ECCP_QUEUE_CLOSED);
	eccp_halt(edev);
	eccp_set_powered(edev, false);
	mutex_unlock(&edev->lock);
}

/* Ends every request, since the PCI core may never get the link back. Undone by eccp_start(). */
void eccp_freeze(struct eccp_device *edev)
{
	eccp_shut(edev, ECCP_STATE_SUSPENDED);
	WRITE_ONCE(edev->resets, edev->resets + 1);
}

/* Ends every request. Afterwards the card does no DMA, and only an interrupt touches it. */
void eccp_stop(struct eccp_device *edev)
{
	eccp_shut(edev, ECCP_STATE_REMOVED);
}
