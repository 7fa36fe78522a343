// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* While it is loaded, the IOMMU gives the first card only `access` to the page at `address`. */

#include <linux/iommu.h>
#include <linux/module.h>
#include <linux/pci.h>

#include "uapi/eccp_registers.h"

static unsigned long address;
module_param(address, ulong, 0444);

/* IOMMU_READ, or 0 to leave the page unmapped. */
static int access;
module_param(access, int, 0444);

static struct iommu_domain *domain;
static phys_addr_t page;

static int remap(int from, int to)
{
	if (from && iommu_unmap(domain, address, PAGE_SIZE) != PAGE_SIZE)
		return -EFAULT;
	if (!to)
		return 0;
#ifdef IOMMU_MAP_WITHOUT_GFP /* before Linux 6.3 */
	return iommu_map(domain, address, page, PAGE_SIZE, to);
#else
	return iommu_map(domain, address, page, PAGE_SIZE, to, GFP_KERNEL);
#endif
}

static int __init protect_init(void)
{
	struct pci_dev *pdev = pci_get_device(ECCP_PCI_VENDOR_ID, ECCP_PCI_DEVICE_ID, NULL);

	domain = pdev ? iommu_get_domain_for_dev(&pdev->dev) : NULL;
	pci_dev_put(pdev);
	if (!domain)
		return -ENODEV;
	page = iommu_iova_to_phys(domain, address);
	return page ? remap(IOMMU_READ | IOMMU_WRITE, access) : -EFAULT;
}
module_init(protect_init);

static void __exit protect_exit(void)
{
	WARN_ON(remap(access, IOMMU_READ | IOMMU_WRITE));
}
module_exit(protect_exit);

MODULE_DESCRIPTION("Takes a page from an eccp card, for the tests");
MODULE_LICENSE("Dual BSD/GPL");
