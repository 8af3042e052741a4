// SPDX-License-Identifier: MIT
/* Loading the driver, probing its GPUs, and the reverse. */
#include "core.h"

static void interrupt_work(struct work_struct *work)
{
	struct mg_gpu *gpu = container_of(work, struct mg_gpu, interrupt_work);

	mutex_lock(&gpu->lock);
	mg_gpu_check_locked(gpu);
	mutex_unlock(&gpu->lock);
}

void mg_gpu_interrupt(struct mg_gpu *gpu)
{
	wake_up_all(&gpu->wait);
	queue_work(system_long_wq, &gpu->interrupt_work);
}

static void remove_gpu(struct mg_gpu *gpu)
{
	mg_host_call(gpu->driver, bind_interrupt, gpu->info.minor, NULL);
	cancel_delayed_work_sync(&gpu->watchdog);
	cancel_work_sync(&gpu->interrupt_work);
	mg_vram_online_all_locked(gpu);
	mutex_destroy(&gpu->lock);
	kvfree(gpu);
}

static struct mg_gpu *new_gpu(struct mg_driver *driver, unsigned int minor)
{
	const struct mg_slot *slot = &driver->config.slots[minor];
	struct mg_gpu *gpu = kvzalloc(sizeof(*gpu), GFP_KERNEL);

	if (!gpu)
		return NULL;
	gpu->driver = driver;
	gpu->slot = slot;
	gpu->regs = slot->regs;
	gpu->model = mg_model_by_pci_device(slot->pci_device_id);
	gpu->info = (struct mg_gpu_info){
		.minor = minor,
		.pci_device_id = slot->pci_device_id,
		.pci_domain = slot->domain,
		.pci_bus = slot->bus,
		.pci_slot = slot->device,
	};
	gpu->state = MG_GPU_RESETTING;
	mutex_init(&gpu->lock);
	init_waitqueue_head(&gpu->wait);
	INIT_WORK(&gpu->interrupt_work, interrupt_work);
	INIT_DELAYED_WORK(&gpu->watchdog, mg_watchdog_work);
	INIT_LIST_HEAD(&gpu->files);
	INIT_LIST_HEAD(&gpu->offline_pages);
	return gpu;
}

static int attach_locked(struct mg_gpu *gpu)
{
	int ret;

	for (int i = 0; i < MG_NR_DOORBELLS; i++)
		gpu->posted[i] = readl(&gpu->regs->mailbox[i].posted);
	ret = mg_board_locked(gpu, MG_BOARD_ATTACH, gpu->driver->config.id);
	if (ret)
		return ret;
	mg_ras_read_inforom_locked(gpu);
	if (!*gpu->info.serial) {
		gpu->info.nr_nvlinks = readl(&gpu->regs->nr_nvlinks);
		memcpy(gpu->info.uuid, gpu->ras.inforom.uuid, sizeof(gpu->info.uuid));
		memcpy(gpu->info.serial, gpu->ras.inforom.serial, sizeof(gpu->info.serial) - 1);
	}
	if (!mg_gpu_answers(gpu))
		return -EIO;
	gpu->recovery = MG_RECOVERY_NONE;
	gpu->compute_mode = MG_COMPUTE_DEFAULT;
	WRITE_ONCE(gpu->persistent, false);
	WRITE_ONCE(gpu->drained, false);
	mg_gpu_start_locked(gpu);
	return 0;
}

static void set_bound(struct mg_driver *driver, unsigned int minor, struct mg_gpu *gpu)
{
	mutex_lock(&driver->lock);
	/* Pairs with those who find the GPU without the lock. */
	smp_store_release(&driver->gpus[minor], gpu);
	mg_driver_publish_locked(driver);
	mutex_unlock(&driver->lock);
}

int mg_driver_bind(struct mg_driver *driver, unsigned int minor)
{
	struct mg_gpu *gpu = driver->slots[minor];
	int ret;

	if (mg_gpu_by_minor(driver, minor))
		return -EBUSY;
	mutex_lock(&gpu->lock);
	ret = attach_locked(gpu);
	if (!ret)
		set_bound(driver, minor, gpu);
	mutex_unlock(&gpu->lock);
	if (!ret)
		return 0;
	mg_log(driver, MG_LOG_ERROR, "NVRM: The NVIDIA GPU " MG_BDF_FORMAT, MG_BDF_ARGS(gpu->slot));
	mg_log(driver, MG_LOG_ERROR, "NVRM: (PCI ID: %04x:%04x) installed in this system has",
	       MG_PCI_VENDOR, gpu->slot->pci_device_id);
	mg_log(driver, MG_LOG_ERROR, "NVRM: fallen off the bus and is not responding to commands.");
	return -ENODEV;
}

int mg_driver_unbind(struct mg_driver *driver, unsigned int minor)
{
	struct mg_gpu *gpu = mg_gpu_by_minor(driver, minor);
	bool in_use;

	if (!gpu)
		return -ENODEV;
	mutex_lock(&gpu->lock);
	in_use = !list_empty(&gpu->files) || mg_holders(driver) & BIT(MG_HOLDER_DCGM);
	if (!in_use) {
		mg_gpu_retire_locked(gpu);
		set_bound(driver, minor, NULL);
	}
	mutex_unlock(&gpu->lock);
	return in_use ? -EBUSY : 0;
}

void mg_driver_evict(struct mg_driver *driver, unsigned int minor)
{
	struct mg_gpu *gpu = driver->slots[minor];
	struct mg_channel *channel;

	mutex_lock(&gpu->lock);
	mg_gpu_retire_locked(gpu);
	gpu->error = MG_CHANNEL_FAILURE;
	mg_for_each_channel(channel, gpu)
		mg_channel_fail_locked(channel, MG_CHANNEL_FAILURE);
	set_bound(driver, minor, NULL);
	mutex_unlock(&gpu->lock);
}

void mg_driver_wire(struct mg_driver *driver, unsigned int minor, struct mg_regs __iomem *regs)
{
	struct mg_gpu *gpu = driver->slots[minor];

	mutex_lock(&gpu->lock);
	gpu->regs = regs;
	mutex_unlock(&gpu->lock);
}

int mg_driver_function_reset(struct mg_driver *driver, unsigned int minor)
{
	struct mg_gpu *gpu = driver->slots[minor];
	const struct mg_channel *channel;
	int ret = 0;

	mutex_lock(&gpu->lock);
	mg_for_each_channel(channel, gpu)
		ret = -EBUSY;
	ret = ret ?: mg_gpu_reset_locked(gpu);
	mutex_unlock(&gpu->lock);
	return ret;
}

static int add_slot(struct mg_driver *driver, unsigned int minor)
{
	struct mg_gpu *gpu;

	if (!mg_model_by_pci_device(driver->config.slots[minor].pci_device_id))
		return -ENODEV;
	gpu = new_gpu(driver, minor);
	if (!gpu)
		return -ENOMEM;
	driver->slots[minor] = gpu;
	/* With room for the gaps between buffers, and once over for a hole as large as a GPU. */
	driver->vm_size += gpu->model->memory_size * (minor ? 5 : 9) / 4;
	mg_host_call(driver, bind_interrupt, minor, gpu);
	if (driver->config.enumerated & BIT(minor))
		mg_driver_bind(driver, minor);
	return 0;
}

int mg_driver_load(const struct mg_driver_config *config, struct mg_driver **result)
{
	struct mg_driver *driver = kvzalloc(sizeof(*driver), GFP_KERNEL);
	int ret = 0;

	if (!driver)
		return -ENOMEM;
	driver->config = *config;
	driver->vm_size = config->aperture_size;
	mutex_init(&driver->lock);
	INIT_LIST_HEAD(&driver->files);
	mg_driver_set_version(driver, MG_DRIVER_VERSION);
	mg_arena_init(&driver->aperture, MG_APERTURE_RESERVED,
		      config->aperture_size - MG_APERTURE_RESERVED);
	mg_log(driver, MG_LOG_WARNING, "NVRM: loading mockgpu, as kernel module %s",
	       MG_DRIVER_VERSION);
	for (unsigned int minor = 0; !ret && minor < config->nr_slots; minor++)
		ret = add_slot(driver, minor);
	if (ret) {
		mg_driver_unload(driver);
		return ret;
	}
	driver->vm_size = ALIGN(driver->vm_size, MG_VM_ALIGN);
	*result = driver;
	return 0;
}

void mg_driver_halt(struct mg_driver *driver)
{
	struct mg_channel *channel;
	struct mg_gpu *gpu;

	WRITE_ONCE(driver->halted, true);
	mg_for_each_gpu(gpu, driver) {
		wake_up_all(&gpu->wait);
		mutex_lock(&gpu->lock);
		mg_firmware_down_locked(gpu);
		gpu->error = MG_CHANNEL_FAILURE;
		mg_for_each_channel(channel, gpu)
			mg_channel_fail_locked(channel, MG_CHANNEL_FAILURE);
		mutex_unlock(&gpu->lock);
	}
}

void mg_driver_unload(struct mg_driver *driver)
{
	struct mg_gpu *gpu;

	mg_driver_halt(driver);
	mg_for_each_present(gpu, driver->slots)
		remove_gpu(gpu);
	mg_log(driver, MG_LOG_INFO, "NVRM: unloaded");
	mutex_destroy(&driver->lock);
	kvfree(driver);
}

void mg_driver_catch_up(struct mg_driver *driver, unsigned int minor)
{
	struct mg_gpu *gpu = mg_gpu_by_minor(driver, minor);

	if (gpu)
		interrupt_work(&gpu->interrupt_work);
}

void mg_driver_set_version(struct mg_driver *driver, const char *version)
{
	mutex_lock(&driver->lock);
	scnprintf(driver->version, sizeof(driver->version), "%s", version);
	mutex_unlock(&driver->lock);
}
