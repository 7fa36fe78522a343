// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The module, and its PCI driver. */

#include <linux/dma-mapping.h>
#include <linux/module.h>

#include "crypto_api/crypto_api.h"

struct workqueue_struct *eccp_workqueue;

static int eccp_identify(struct pci_dev *pdev, struct eccp_bus *bus,
			 struct eccp_description_record *description)
{
	struct device *dev = &pdev->dev;
	int err;

	if (pci_resource_len(pdev, 0) < ECCP_BAR_BYTES)
		return dev_err_probe(dev, -ENODEV, "BAR 0 is too small for an eccp card\n");
	bus->registers = devm_ioremap_resource(dev, &pdev->resource[0]);
	if (IS_ERR(bus->registers))
		return PTR_ERR(bus->registers);

	err = eccp_card_describe(bus, description);
	if (err == -ENODEV)
		return dev_err_probe(dev, err, "not an eccp card, or another release's\n");
	if (err || le32_to_cpu(description->queues) <= ECCP_FIRST_USER_QUEUE)
		return dev_err_probe(dev, -EPROTO, "the gateware does not follow contract %d\n",
				     ECCP_CONTRACT_VERSION);
	if (pdev->subsystem_device == ECCP_PCI_SUBSYSTEM_SIMULATED)
		description->flags |= cpu_to_le32(ECCP_DESCRIPTION_SIMULATED);
	return 0;
}

/* The DMA API aligns a coherent buffer to its size, as the card requires. */
static struct eccp_dma_memory eccp_alloc_dma(struct pci_dev *pdev, size_t size)
{
	dma_addr_t dma = 0;
	u8 *cpu = dmam_alloc_coherent(&pdev->dev, size, &dma, GFP_KERNEL);

	return (struct eccp_dma_memory){ cpu, dma };
}

static int eccp_set_up_rings(struct eccp_adapter *adapter)
{
	struct pci_dev *pdev = adapter->bus.pdev;
	int err;
	u32 i;

	err = dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	if (err)
		return err;
	adapter->dev.status_block = eccp_alloc_dma(pdev, ECCP_STATUS_BLOCK_BYTES);
	if (!adapter->dev.status_block.cpu)
		return -ENOMEM;
	for (i = 0; i < adapter->dev.queue_count; i++) {
		struct eccp_dma_memory requests = eccp_alloc_dma(pdev, ECCP_RING_BYTES);
		struct eccp_dma_memory completions = eccp_alloc_dma(pdev, ECCP_RING_BYTES);

		if (!requests.cpu || !completions.cpu)
			return -ENOMEM;
		eccp_ring_init(&adapter->queues[i].ring, &adapter->bus, i, requests, completions,
			       eccp_device_status(&adapter->dev));
		pci_dbg(pdev, "queue %u: rings at %#llx and %#llx\n", i, requests.dma,
			completions.dma);
	}
	return 0;
}

static int eccp_request_interrupt(struct eccp_adapter *adapter)
{
	struct pci_dev *pdev = adapter->bus.pdev;
	int err;

	err = pci_alloc_irq_vectors(pdev, 1, 1, PCI_IRQ_MSI);
	if (err < 0)
		return dev_err_probe(&pdev->dev, err, "cannot enable MSI\n");
	err = request_threaded_irq(pci_irq_vector(pdev, 0), eccp_service_interrupt,
				   eccp_service_completions, 0, adapter->name, adapter);
	if (err)
		pci_free_irq_vectors(pdev);
	return err;
}

static int eccp_save_config(struct eccp_adapter *adapter)
{
	int err = pci_save_state(adapter->bus.pdev);

	adapter->bus.config = pci_store_saved_state(adapter->bus.pdev);
	return err ?: adapter->bus.config ? 0 : -ENOMEM;
}

static void eccp_release_card(struct eccp_adapter *adapter)
{
	eccp_service_stop(adapter);
	free_irq(pci_irq_vector(adapter->bus.pdev, 0), adapter);
	cancel_delayed_work_sync(&adapter->watchdog);
	pci_free_irq_vectors(adapter->bus.pdev);
	kfree(adapter->bus.config);
}

static int eccp_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct eccp_description_record description;
	struct eccp_adapter *adapter;
	struct eccp_bus bus = { .pdev = pdev };
	int err;

	err = pci_enable_device_mem(pdev);
	if (err)
		return err;
	err = eccp_identify(pdev, &bus, &description);
	if (err)
		goto err_disable;

	adapter = eccp_adapter_claim(pdev, le32_to_cpu(description.queues));
	if (!adapter) {
		err = -ENOMEM;
		goto err_disable;
	}
	pci_set_drvdata(pdev, adapter);
	adapter->bus = bus;
	mutex_lock(&adapter->dev.info_lock);
	adapter->dev.description = description;
	mutex_unlock(&adapter->dev.info_lock);

	err = eccp_set_up_rings(adapter);
	if (err)
		goto err_put;
	err = eccp_request_interrupt(adapter);
	if (err)
		goto err_put;
	err = eccp_save_config(adapter);
	if (err)
		goto err_release;
	err = eccp_service_start(adapter);
	if (err)
		goto err_release;
	err = eccp_chardev_add(adapter);
	if (err)
		goto err_release;

	pci_info(pdev, "%s: %u cores, %u queues, self-test passed\n", adapter->name,
		 le32_to_cpu(description.cores), adapter->dev.queue_count);
	eccp_job_add_card(adapter);
	eccp_crypto_register(adapter);
	eccp_hwrng_add(adapter);
	eccp_hwmon_add(adapter);
	return 0;

err_release:
	eccp_release_card(adapter);
err_put:
	eccp_adapter_put(adapter);
err_disable:
	pci_disable_device(pdev);
	return err;
}

static void eccp_remove(struct pci_dev *pdev)
{
	struct eccp_adapter *adapter = pci_get_drvdata(pdev);

	eccp_hwmon_remove(adapter);
	eccp_job_remove_card(adapter);
	eccp_chardev_remove(adapter);
	eccp_release_card(adapter);
	eccp_hwrng_remove(adapter);
	eccp_adapter_put(adapter);
	pci_disable_device(pdev);
}

static void eccp_shutdown(struct pci_dev *pdev)
{
	eccp_service_stop(pci_get_drvdata(pdev));
}

static int eccp_pm_suspend(struct device *dev)
{
	eccp_service_suspend(dev_get_drvdata(dev));
	return 0;
}

static int eccp_pm_resume(struct device *dev)
{
	return eccp_service_start(dev_get_drvdata(dev));
}

static DEFINE_SIMPLE_DEV_PM_OPS(eccp_pm_ops, eccp_pm_suspend, eccp_pm_resume);

static void eccp_reset_prepare(struct pci_dev *pdev)
{
	eccp_service_suspend(pci_get_drvdata(pdev));
}

static void eccp_reset_done(struct pci_dev *pdev)
{
	eccp_service_start(pci_get_drvdata(pdev));
}

static pci_ers_result_t eccp_error_detected(struct pci_dev *pdev, pci_channel_state_t state)
{
	eccp_service_freeze(pci_get_drvdata(pdev));
	if (state == pci_channel_io_perm_failure) {
		pci_err(pdev, "out of service: the link is lost\n");
		return PCI_ERS_RESULT_DISCONNECT;
	}
	pci_warn(pdev, "resetting: the link reported an error\n");
	return PCI_ERS_RESULT_NEED_RESET;
}

static pci_ers_result_t eccp_slot_reset(struct pci_dev *pdev)
{
	struct eccp_adapter *adapter = pci_get_drvdata(pdev);

	return eccp_service_start(adapter) ? PCI_ERS_RESULT_DISCONNECT : PCI_ERS_RESULT_RECOVERED;
}

static const struct pci_error_handlers eccp_error_handlers = {
	.error_detected = eccp_error_detected,
	.slot_reset = eccp_slot_reset,
	.reset_prepare = eccp_reset_prepare,
	.reset_done = eccp_reset_done,
};

static const struct pci_device_id eccp_ids[] = {
	{ PCI_DEVICE(ECCP_PCI_VENDOR_ID, ECCP_PCI_DEVICE_ID) },
	{ }
};
MODULE_DEVICE_TABLE(pci, eccp_ids);

static struct pci_driver eccp_driver = {
	.name = KBUILD_MODNAME,
	.id_table = eccp_ids,
	.probe = eccp_probe,
	.remove = eccp_remove,
	.shutdown = eccp_shutdown,
	.err_handler = &eccp_error_handlers,
	.driver.pm = pm_sleep_ptr(&eccp_pm_ops),
};

static int __init eccp_init(void)
{
	int err;

	eccp_workqueue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND, 0);
	if (!eccp_workqueue)
		return -ENOMEM;
	err = eccp_chardev_init();
	if (err)
		goto err_workqueue;
	err = pci_register_driver(&eccp_driver);
	if (err)
		goto err_chardev;
	return 0;

err_chardev:
	eccp_chardev_exit();
err_workqueue:
	destroy_workqueue(eccp_workqueue);
	return err;
}
module_init(eccp_init);

static void __exit eccp_exit(void)
{
	pci_unregister_driver(&eccp_driver);
	eccp_crypto_unregister();
	eccp_job_exit();
	eccp_chardev_exit();
	destroy_workqueue(eccp_workqueue);
}
module_exit(eccp_exit);

MODULE_DESCRIPTION("Driver for the eccp public-key card");
MODULE_LICENSE("Dual BSD/GPL");
