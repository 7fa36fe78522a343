/* SPDX-License-Identifier: BSD-2-Clause */
/* Whether each card on the PCI bus has the driver, passed its test and got a node. */
#include <stdlib.h>
#include <string.h>

#include "doctor.h"
#include "installed.h"
#include "status/host.h"
#include "text.h"

#define DRIVER "/sys/bus/pci/drivers/eccp"
#define MISC "/sys/class/misc"
#define SEE_THE_LOG "If that fails, the kernel's log (dmesg) says why."

static void check_unbound(struct findings *findings, const struct pci_card *card)
{
	if (*card->driver) {
		find(findings, VERDICT_BROKEN, "The card at %s belongs to the driver %s.",
		     card->address, card->driver);
		advise(findings,
		       "Unless it is meant for a virtual machine, run "
		       "`echo %s | sudo tee " PCI_DEVICES "/%s/driver/unbind`, and ask again.",
		       card->address, card->address);
	} else if (!exists(DRIVER)) {
		find(findings, VERDICT_BROKEN,
		     "There is a card at %s, but the driver is not loaded.", card->address);
		advise(findings, "Run `sudo modprobe eccp`. If there is no such module, install "
				 "eccp-dkms and this kernel's headers. With Secure Boot, sign it.");
	} else {
		find(findings, VERDICT_BROKEN,
		     "The driver is loaded, but not bound to the card at %s.", card->address);
		advise(findings,
		       "Run `echo | sudo tee " PCI_DEVICES "/%s/driver_override` and "
		       "`echo %s | sudo tee " DRIVER "/bind`. " SEE_THE_LOG,
		       card->address, card->address);
	}
}

static void check_bound(struct findings *findings, const struct pci_card *card)
{
	char state[32];
	char numbers[32];

	host_read_line(state, sizeof(state), MISC "/%s/state", card->name);
	host_read_line(numbers, sizeof(numbers), MISC "/%s/dev", card->name);
	if (strcmp(state, "running") != 0) {
		find(findings, VERDICT_BROKEN, "The state of %s at %s is: %s.", card->name,
		     card->address, state);
		advise(findings,
		       "If it stays so, run `echo 1 | sudo tee " MISC "/%s/reset`. " SEE_THE_LOG,
		       card->name);
	} else if (!exists(lasting_text("/dev/%s", card->name))) {
		/* A container sees all the host's cards, and may have been given just some. */
		find(findings, VERDICT_NOTE, "The card at %s runs, but /dev/%s is missing here.",
		     card->address, card->name);
		numbers[strcspn(numbers, ":")] = ' ';
		advise(findings,
		       "Pass it to a container as a device. On a host, run "
		       "`sudo mknod -m 660 /dev/%s c %s` and `sudo chgrp eccp /dev/%s`.",
		       card->name, numbers, card->name);
	} else {
		find(findings, VERDICT_OK, "The card at %s runs as /dev/%s.", card->address,
		     card->name);
	}
}

void check_driver(struct findings *findings)
{
	size_t count;
	struct pci_card *cards = host_pci_cards(&count);

	if (!count)
		find(findings, VERDICT_ABSENT,
		     "No card is on the PCI bus. A simulated one needs no driver.");
	for (const struct pci_card *card = cards; card < cards + count; card++) {
		if (*card->name)
			check_bound(findings, card);
		else
			check_unbound(findings, card);
	}
	free(cards);
}
