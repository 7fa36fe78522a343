/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Starts and stops a card, watches it, and resets it when it fails.
 *
 * Nothing here waits for a request. A self-test goes on while dev->testing is set, and it is
 * eccp_watchdog() that ends it. Callers take turns, except for those of the first two functions.
 */
#ifndef ECCP_RECOVERY_H
#define ECCP_RECOVERY_H

#include "core/device.h"

/*
 * Ends what the card has reported, and refills the rings. Returns true if it has just found
 * trouble. It suits a hard interrupt: it reads no register, and visits each ring once.
 */
bool eccp_handle_interrupt(struct eccp_device *dev);
/* Whether eccp_watchdog() should run before its time. */
bool eccp_needs_watchdog(const struct eccp_device *dev);

/*
 * Resets a card in trouble, judges a finished self-test, or tests a failed card again. Call it
 * periodically, and dev->retry_seconds after a failure.
 */
void eccp_watchdog(struct eccp_device *dev);

/* Brings a card into service after a probe, a suspend or a PCI error. */
void eccp_start(struct eccp_device *dev);
/* The same with no self-test, for a simulated card that has just been made. */
int eccp_start_untested(struct eccp_device *dev);
/* Resets a card that is running, or gives one that has failed another chance. Else -EBUSY. */
int eccp_reset(struct eccp_device *dev);

/* Whether the card has failed in a way that may pass. */
bool eccp_may_retry(const struct eccp_device *dev);
/* Tests such a card now. Unlike with the watchdog's retries, new requests wait for the outcome. */
void eccp_retry(struct eccp_device *dev);

/* Keeps further requests from the card. Poll eccp_is_drained(), and then call eccp_suspend(). */
void eccp_begin_suspend(struct eccp_device *dev);
/* Whether the requests in flight have finished, or never will. */
bool eccp_is_drained(struct eccp_device *dev);
void eccp_suspend(struct eccp_device *dev);

/* Ends every request, since the link may never come back. Undone by eccp_start(). */
void eccp_freeze(struct eccp_device *dev);
/* Ends every request. Afterwards the card does no DMA, and nothing touches it. */
void eccp_stop(struct eccp_device *dev);

/* The OS layer supplies the rest. */

/* Sets up again whatever a card loses with its power, or in a reset from its slot. */
void eccp_os_restore_config(struct eccp_bus *bus);
void eccp_os_set_bus_master(struct eccp_bus *bus, bool enabled);
/* Once this has blocked it, eccp_handle_interrupt() is not running. */
void eccp_os_block_interrupt(struct eccp_bus *bus, bool blocked);
/* Waits for a thousandth of the time that a reset may take. */
void eccp_os_pause(struct eccp_bus *bus);
/* The most that a request may spend in the card, in microseconds of the card's time. */
unsigned int eccp_os_request_timeout_us(void);

#endif
