// SPDX-License-Identifier: MIT
/* Lets the driver API follow what the other APIs do to devices, and look into modules. */
#include "front.h"
#include "runtime.h"

__thread bool mg_thread_is_bound;
static bool kept;

int mg_thread_device(void)
{
	return mg_thread_is_bound ? mg_current_device : -1;
}

void mg_thread_bind(int device)
{
	mg_thread_is_bound = device >= 0;
	mg_current_device = max(device, 0);
}

unsigned int mg_device_resets(int device)
{
	return READ_ONCE(mg_runtime.contexts[device].resets);
}

bool mg_device_is_active(int device)
{
	return smp_load_acquire(&mg_runtime.active) & BIT(device);
}

size_t *mg_device_idle_limits(int device)
{
	static size_t limits[MG_MAX_GPUS][MG_NR_IDLE_LIMITS];

	return limits[device];
}

void mg_devices_keep(void)
{
	WRITE_ONCE(kept, true);
}

bool mg_devices_are_kept(void)
{
	return READ_ONCE(kept);
}

enum mg_error mg_module_count_kernels(struct mg_module *module, unsigned int *count)
{
	enum mg_error error = mg_handle_check(module, MG_HANDLE_MODULE);

	if (!error)
		*count = module->desc->nr_kernels;
	return error;
}

enum mg_error mg_module_check(struct mg_module *module)
{
	static const uint32_t one_thread[3] = { 1, 1, 1 };
	enum mg_error error = mg_handle_check(module, MG_HANDLE_MODULE);
	struct mg_kernel *kernel;
	uint32_t handle;

	for (uint32_t i = 0; !error && i < module->desc->nr_kernels; i++)
		if (mg_desc_kernels(module->desc)[i].flags & MG_KERNEL_IS_FLAWED)
			error = mg_module_get_kernel(module, mg_module_kernel_name(module, i), &kernel) ?:
					mg_kernel_compile(kernel, one_thread, &handle);
	return error;
}

const char *mg_module_kernel_name(struct mg_module *module, unsigned int index)
{
	return mg_desc_strings(module->desc) + mg_desc_kernels(module->desc)[index].name;
}
