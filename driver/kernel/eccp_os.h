/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the portable files need from the kernel. eccp-sim has its own copy of this header. */
#ifndef ECCP_OS_H
#define ECCP_OS_H

#include <linux/bits.h>
#include <linux/build_bug.h>
#include <linux/errno.h>
#include <linux/io.h>
#include <linux/kernel.h>
#include <linux/random.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/types.h>

struct eccp_bus {
	void __iomem *registers;
};

static inline u32 eccp_read32(struct eccp_bus *bus, u32 reg)
{
	return readl(bus->registers + reg);
}

static inline void eccp_write32(struct eccp_bus *bus, u32 reg, u32 value)
{
	writel(value, bus->registers + reg);
}

#endif
