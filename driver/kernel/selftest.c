// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Runs the known-answer test, spread over all the queues. */

#include <linux/slab.h>

#include "kernel/device.h"
#include "core/known_answers.h"

/* The trials are judged together, once the queues are empty. */
static void eccp_kat_done(struct eccp_request *request)
{
}

static int eccp_judge(struct eccp_device *edev, const struct eccp_request *requests)
{
	int err;
	u32 i;

	for (i = 0; i < ECCP_KAT_COUNT; i++) {
		err = eccp_kat_judge(i, &requests[i].record);
		if (!err)
			continue;
		pci_err(edev->pdev, "self-test: wrong answer for %s on %s, with status %u\n",
			eccp_kat_name(i), eccp_kat_curve(i),
			eccp_record_status(&requests[i].record));
		return err;
	}
	return 0;
}

/*
 * Tests a card whose queues are paused and empty. Returns 0, -EBADMSG after a
 * wrong answer, -EIO if the card broke down first, or -ENOMEM.
 */
int eccp_selftest(struct eccp_device *edev)
{
	struct eccp_request *requests;
	const char *trouble;
	int err;
	u32 i;

	requests = kvcalloc(ECCP_KAT_COUNT, sizeof(*requests), GFP_KERNEL);
	if (!requests)
		return -ENOMEM;
	for (i = 0; i < ECCP_KAT_COUNT; i++) {
		eccp_kat_prepare(i, &requests[i].record);
		requests[i].done = eccp_kat_done;
		eccp_queue_inject(&edev->queues[i % edev->queue_count], &requests[i]);
	}

	trouble = eccp_drain(edev);
	if (trouble)
		pci_warn(edev->pdev, "self-test: %s\n", trouble);
	err = trouble ? -EIO : eccp_judge(edev, requests);
	kvfree(requests);
	return err;
}
