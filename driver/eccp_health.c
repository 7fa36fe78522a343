// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Starts and stops a card, watches it, and resets it when it fails. */

#include <linux/delay.h>

#include "eccp_device.h"

#define ECCP_INTERRUPT_BATCH 32
#define ECCP_INTERRUPT_DELAY_US 4
#define ECCP_RESET_POLLS 1000
#define ECCP_START_ATTEMPTS 3
#define ECCP_WATCHDOG_PERIOD HZ
/* Looks in a row at a card that has requests, and works on none. */
#define ECCP_MAX_STANDSTILLS 10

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

static bool eccp_is_gone(struct eccp_device *edev)
{
	return eccp_read32(&edev->bus, ECCP_REG_IDENTITY_MAGIC) == ECCP_REG_GONE;
}

/* Ends what has finished. Returns why the card needs a reset, if it does. */
static const char *eccp_reap(struct eccp_device *edev)
{
	const char *trouble = NULL;
	u32 i;

	for (i = 0; i < edev->queue_count; i++)
		if (eccp_queue_reap(&edev->queues[i]))
			trouble = "the card wrote a completion that makes no sense";
	return eccp_card_error(&edev->bus) ?: trouble;
}

irqreturn_t eccp_interrupt(int irq, void *data)
{
	struct eccp_device *edev = data;

	if (eccp_reap(edev))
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

/*
 * A request is stuck once the card has worked for a second without ending it.
 * That is the card's own time, which a simulation stretches.
 */
static const char *eccp_check_progress(struct eccp_device *edev)
{
	u32 patience = le32_to_cpu(edev->description.clock_hz);
	struct eccp_counters_record counters;
	u64 now;
	u32 i;

	if (eccp_is_idle(edev) || eccp_device_read_counters(edev, &counters)) {
		edev->standstills = 0;
		return NULL;
	}
	now = le64_to_cpu(counters.busy_cycles);
	edev->standstills = now == edev->busy_cycles ? edev->standstills + 1 : 0;
	edev->busy_cycles = now;
	if (edev->standstills >= ECCP_MAX_STANDSTILLS)
		return "the card takes no requests";

	for (i = 0; i < edev->queue_count; i++) {
		struct eccp_sighting *oldest = &edev->oldest[i];
		u64 serial = eccp_queue_oldest(&edev->queues[i]);

		if (!serial || serial != oldest->serial)
			*oldest = (struct eccp_sighting){ serial, now };
		else if (now - oldest->busy_cycles > patience)
			return "a request is stuck in the card";
	}
	return NULL;
}

/* Reaping here also makes up for a lost interrupt. */
static const char *eccp_diagnose(struct eccp_device *edev)
{
	return eccp_reap(edev) ?: eccp_check_progress(edev);
}

static int eccp_reset_card(struct eccp_device *edev)
{
	int polls;

	eccp_card_begin_reset(&edev->bus);
	for (polls = 0; polls < ECCP_RESET_POLLS; polls++) {
		if (!eccp_card_is_resetting(&edev->bus))
			return 0;
		if (eccp_is_gone(edev))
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
	edev->standstills = 0;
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

	lockdep_assert_held(&edev->lock);
	while (!wait_event_timeout(edev->reaped, eccp_is_idle(edev), ECCP_WATCHDOG_PERIOD)) {
		trouble = eccp_diagnose(edev);
		if (trouble) {
			eccp_halt(edev);
			return trouble;
		}
	}
	/* The interrupt's thread may still be in the last request's callback. */
	synchronize_irq(pci_irq_vector(edev->pdev, 0));
	return NULL;
}

static int eccp_try_start(struct eccp_device *edev)
{
	int err;
	u32 i;

	err = eccp_halt(edev);
	if (err)
		return err;
	pci_set_master(edev->pdev);
	for (i = 0; i < edev->queue_count; i++)
		eccp_ring_start(&edev->queues[i].ring);
	eccp_card_enable_interrupt(&edev->bus, ECCP_INTERRUPT_BATCH, ECCP_INTERRUPT_DELAY_US);
	return eccp_selftest(edev);
}

/* Requests that have not reached the card wait until it has passed its test. */
static int eccp_restart(struct eccp_device *edev)
{
	int attempts = ECCP_START_ATTEMPTS;
	int err;

	eccp_set_state(edev, ECCP_STATE_STARTING, ECCP_QUEUE_PAUSED);
	/* A fault on the link may pass, but a card that gave a wrong answer gets no second try. */
	do {
		err = eccp_try_start(edev);
	} while (err == -EIO && --attempts);

	if (err) {
		eccp_set_state(edev, ECCP_STATE_FAILED, ECCP_QUEUE_CLOSED);
		eccp_halt(edev);
		pci_err(edev->pdev, "out of service: %pe\n", ERR_PTR(err));
		return err;
	}
	eccp_set_state(edev, ECCP_STATE_RUNNING, ECCP_QUEUE_OPEN);
	queue_delayed_work(eccp_workqueue, &edev->watchdog, ECCP_WATCHDOG_PERIOD);
	return 0;
}

static int eccp_recover(struct eccp_device *edev)
{
	WRITE_ONCE(edev->resets, edev->resets + 1);
	return eccp_restart(edev);
}

static void eccp_watchdog(struct work_struct *work)
{
	struct eccp_device *edev = container_of(work, struct eccp_device, watchdog.work);
	const char *trouble;

	mutex_lock(&edev->lock);
	if (edev->state != ECCP_STATE_RUNNING)
		goto out;
	trouble = eccp_diagnose(edev);
	if (trouble) {
		pci_warn(edev->pdev, "resetting: %s\n", trouble);
		eccp_recover(edev);
	} else {
		queue_delayed_work(eccp_workqueue, &edev->watchdog, ECCP_WATCHDOG_PERIOD);
	}
out:
	mutex_unlock(&edev->lock);
}

void eccp_health_init(struct eccp_device *edev)
{
	INIT_DELAYED_WORK(&edev->watchdog, eccp_watchdog);
	init_waitqueue_head(&edev->reaped);
}

/* Brings a card into service after a probe or a suspend. */
int eccp_start(struct eccp_device *edev)
{
	int err;

	mutex_lock(&edev->lock);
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

/* Ends every request. Afterwards the card does no DMA, and only an interrupt touches it. */
void eccp_stop(struct eccp_device *edev)
{
	mutex_lock(&edev->lock);
	eccp_set_state(edev, ECCP_STATE_REMOVED, ECCP_QUEUE_CLOSED);
	eccp_halt(edev);
	eccp_set_powered(edev, false);
	mutex_unlock(&edev->lock);
}
