// SPDX-License-Identifier: MIT
/* The driver's text files. */
#include "core.h"

size_t mg_sysfs_version(struct mg_driver *driver, char *text, size_t size)
{
	size_t length;

	mutex_lock(&driver->lock);
	length = scnprintf(text, size, "%s\n", driver->version);
	mutex_unlock(&driver->lock);
	return length;
}

size_t mg_proc_version(struct mg_driver *driver, char *text, size_t size)
{
	size_t length;

	mutex_lock(&driver->lock);
	length = scnprintf(
		text, size,
		"NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  %s  Release Build  (mockgpu)  \n"
		"GCC version:  gcc version %d.%d.%d\n",
		driver->version, __GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__);
	mutex_unlock(&driver->lock);
	return length;
}

size_t mg_proc_information(struct mg_driver *driver, unsigned int minor, char *text, size_t size)
{
	struct mg_gpu *gpu = mg_gpu_by_minor(driver, minor);
	char version[MG_VERSION_SIZE + 1];

	if (!gpu)
		return 0;
	mg_sysfs_version(driver, version, sizeof(version));
	return scnprintf(text, size,
			 "Model: \t\t %s\n"
			 "IRQ:   \t\t %u\n"
			 "GPU UUID: \t " MG_UUID_FORMAT "\n"
			 "Bus Type: \t PCIe\n"
			 "DMA Size: \t 52 bits\n"
			 "DMA Mask: \t 0xfffffffffffff\n"
			 "Bus Location: \t " MG_BDF_FORMAT "\n"
			 "Device Minor: \t %u\n"
			 "GPU Firmware: \t %s"
			 "GPU Excluded:\t No\n",
			 mg_gpu_answers(gpu) ? gpu->model->name : "Unknown", MG_FIRST_IRQ + minor,
			 MG_UUID_ARGS(gpu->info.uuid), MG_BDF_ARGS(gpu->slot), minor, version);
}
