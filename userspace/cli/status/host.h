/* SPDX-License-Identifier: BSD-2-Clause */
/* What the kernel says of this host's cards and processes, in /sys and /proc. */
#ifndef HOST_H
#define HOST_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define PCI_DEVICES "/sys/bus/pci/devices"
#define NODE_PREFIX "/dev/eccp"

struct pci_card {
	char address[NAME_MAX + 1];
	char driver[NAME_MAX + 1]; /* empty if none is bound */
	char name[NAME_MAX + 1]; /* of its node; empty unless our driver has it */
};

/* Each returns an array to free. */
struct pci_card *host_pci_cards(size_t *count);
int *host_processes(size_t *count);

/* A process's name, as ps shows it. It lasts until the program ends. */
const char *host_command(int process);

/* The first line of the file that the format names; empty if it cannot be read. */
__attribute__((format(printf, 3, 4))) char *host_read_line(char *line, size_t size,
							   const char *format, ...);

#endif
