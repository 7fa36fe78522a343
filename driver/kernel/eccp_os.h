/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What core/ needs from the kernel. eccp-sim has its own copy of this header. */
#ifndef ECCP_OS_H
#define ECCP_OS_H

#include <linux/atomic.h>
#include <linux/bits.h>
#include <linux/build_bug.h>
#include <linux/errno.h>
#include <linux/io.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/minmax.h>
#include <linux/mutex.h>
#include <linux/pci.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/types.h>
#include <linux/uio.h>

/* Valid while the card is bound. */
struct eccp_bus {
	struct pci_dev *pdev;
	void __iomem *registers;
	struct pci_saved_state *config; /* as it was set up, for a card that loses it */
};

#define eccp_err(bus, ...) pci_err((bus)->pdev, __VA_ARGS__)
#define eccp_warn(bus, ...) pci_warn((bus)->pdev, __VA_ARGS__)
#define eccp_info(bus, ...) pci_info((bus)->pdev, __VA_ARGS__)

static inline u32 eccp_read32(struct eccp_bus *bus, u32 reg)
{
	return readl(bus->registers + reg);
}

static inline void eccp_write32(struct eccp_bus *bus, u32 reg, u32 value)
{
	writel(value, bus->registers + reg);
}

/* Zeroed, and charged to the caller's cgroup. */
static inline void *eccp_os_alloc(size_t size)
{
	return kzalloc(size, GFP_KERNEL_ACCOUNT);
}

static inline void eccp_os_free(void *memory)
{
	kfree(memory);
}

#endif
