// SPDX-License-Identifier: MIT
/* The GPUs' PCI functions. One that is removed while in use takes its clients' channels along. */
#include <linux/interrupt.h>
#include <linux/proc_fs.h>

#include "internal.h"

struct slot {
	struct mg_function function;
	struct mg_slot place;
	struct mg_gpu *gpu;
	struct mg_regs __iomem *regs;
	struct proc_dir_entry *folder;
};

static struct slot slots[MG_MAX_GPUS];
static unsigned int nr_slots;
static struct mg_regs __iomem *absent_regs;
static bool is_unloading;
/* One bind, unbind or reset at a time. */
static DEFINE_MUTEX(bus_lock);

const struct pci_device_id mg_pci_ids[] = {
	{ PCI_DEVICE(MG_IVSHMEM_VENDOR, MG_IVSHMEM_DEVICE) },
	{},
};

int mg_function_start(struct mg_function *function, struct pci_dev *pdev, irq_handler_t handler)
{
	int ret = pci_enable_device(pdev);

	if (ret)
		return ret;
	ret = pci_request_regions(pdev, KBUILD_MODNAME);
	if (ret)
		goto err_disable;
	function->pdev = pdev;
	function->control = pci_iomap(pdev, MG_IVSHMEM_CONTROL_BAR, 0);
	if (!function->control) {
		ret = -ENOMEM;
		goto err_release;
	}
	pci_set_master(pdev);
	ret = pci_alloc_irq_vectors(pdev, 1, 1, PCI_IRQ_MSIX);
	if (ret < 0)
		goto err_unmap;
	ret = request_irq(pci_irq_vector(pdev, 0), handler, 0, KBUILD_MODNAME, function);
	if (ret)
		goto err_free_vectors;
	return 0;

err_free_vectors:
	pci_free_irq_vectors(pdev);
err_unmap:
	pci_iounmap(pdev, function->control);
err_release:
	function->pdev = NULL;
	pci_release_regions(pdev);
err_disable:
	pci_disable_device(pdev);
	return ret;
}

void mg_function_stop(struct mg_function *function)
{
	struct pci_dev *pdev = function->pdev;

	free_irq(pci_irq_vector(pdev, 0), function);
	pci_free_irq_vectors(pdev);
	pci_iounmap(pdev, function->control);
	pci_release_regions(pdev);
	pci_disable_device(pdev);
	function->pdev = NULL;
}

void mg_function_ring(struct mg_function *function, unsigned int vector)
{
	writel(vector, function->control + MG_IVSHMEM_DOORBELL);
}

void mg_pci_bind_interrupt(void *host, unsigned int minor, struct mg_gpu *gpu)
{
	slots[minor].gpu = gpu;
}

/* The core rings only a GPU whose registers answer. */
void mg_pci_ring(void *host, unsigned int minor, enum mg_doorbell_id doorbell)
{
	mg_function_ring(&slots[minor].function, doorbell);
}

static irqreturn_t on_interrupt(int irq, void *function)
{
	mg_aperture_wake_all();
	mg_gpu_interrupt(container_of(function, struct slot, function)->gpu);
	return IRQ_HANDLED;
}

static int bind_locked(struct slot *slot)
{
	int ret = mg_driver_bind(mg_core, slot - slots);

	if (!ret)
		slot->folder = mg_procfs_add_gpu(pci_name(slot->function.pdev), slot - slots);
	return ret;
}

static void remove_folder_locked(struct slot *slot)
{
	proc_remove(slot->folder);
	slot->folder = NULL;
}

static void unplug_locked(struct slot *slot)
{
	mg_driver_wire(mg_core, slot - slots, absent_regs);
	iounmap(slot->regs);
	mg_function_stop(&slot->function);
}

static int plug_locked(struct slot *slot, struct pci_dev *pdev)
{
	int ret = mg_function_start(&slot->function, pdev, on_interrupt);

	if (ret)
		return ret;
	slot->regs =
		ioremap_cache(pci_resource_start(pdev, MG_IVSHMEM_MEMORY_BAR), sizeof(*slot->regs));
	if (!slot->regs) {
		mg_function_stop(&slot->function);
		return -ENOMEM;
	}
	mg_driver_wire(mg_core, slot - slots, slot->regs);
	ret = bind_locked(slot);
	if (ret)
		unplug_locked(slot);
	return ret;
}

static int probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	int ret = -ENODEV;

	mutex_lock(&bus_lock);
	for (struct slot *slot = slots; slot < slots + nr_slots; slot++) {
		if (pci_dev_id(pdev) !=
		    PCI_DEVID(slot->place.bus, PCI_DEVFN(slot->place.device, 0)))
			continue;
		pci_set_drvdata(pdev, slot);
		ret = plug_locked(slot, pdev);
	}
	mutex_unlock(&bus_lock);
	return ret;
}

static void on_remove(struct pci_dev *pdev)
{
	struct slot *slot = pci_get_drvdata(pdev);
	unsigned int minor = slot - slots;

	mutex_lock(&bus_lock);
	remove_folder_locked(slot);
	if (mg_driver_unbind(mg_core, minor) == -EBUSY) {
		pr_err("NVRM: Attempting to remove device %s with non-zero usage count!\n",
		       pci_name(pdev));
		mg_driver_evict(mg_core, minor);
		mg_files_revoke(minor);
	}
	unplug_locked(slot);
	if (!is_unloading)
		mg_note("remedy", "unbind %u", minor);
	mutex_unlock(&bus_lock);
}

/* The bus has reset the function, which is not the board. It is too late to refuse. */
static void reset_done(struct pci_dev *pdev)
{
	unsigned int minor = (struct slot *)pci_get_drvdata(pdev) - slots;

	mutex_lock(&bus_lock);
	mg_note("%s", "reset %u", mg_driver_function_reset(mg_core, minor) ? "refused" : "remedy",
		minor);
	mutex_unlock(&bus_lock);
}

void mg_pci_probe_again(unsigned int minor)
{
	mutex_lock(&bus_lock);
	if (!mg_driver_unbind(mg_core, minor)) {
		remove_folder_locked(&slots[minor]);
		bind_locked(&slots[minor]);
	}
	mutex_unlock(&bus_lock);
}

static const struct pci_error_handlers error_handlers = { .reset_done = reset_done };

static struct pci_driver driver = {
	.name = KBUILD_MODNAME,
	.id_table = mg_pci_ids,
	.probe = probe,
	.remove = on_remove,
	.err_handler = &error_handlers,
};

int mg_pci_init(void)
{
	return pci_register_driver(&driver);
}

void mg_pci_fini(void)
{
	mutex_lock(&bus_lock);
	is_unloading = true;
	mutex_unlock(&bus_lock);
	pci_unregister_driver(&driver);
}

int mg_slots_init(struct mg_driver_config *config)
{
	void *ones = kvmalloc(sizeof(*absent_regs), GFP_KERNEL);

	if (!ones)
		return -ENOMEM;
	absent_regs = (struct mg_regs __force __iomem *)memset(ones, 0xff, sizeof(*absent_regs));
	for (nr_slots = 0; nr_slots < config->nr_slots; nr_slots++) {
		config->slots[nr_slots].regs = absent_regs;
		slots[nr_slots].place = config->slots[nr_slots];
	}
	return 0;
}

void mg_slots_fini(void)
{
	kvfree((void __force *)absent_regs);
}
