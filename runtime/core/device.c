// SPDX-License-Identifier: MIT
/* Choosing a device, and asking about it. */
#include "runtime.h"

#define STACK_UNIT 16

enum mg_error mg_check_device(int device)
{
	return mg_start()					     ?:
		       device >= 0 && device < mg_runtime.nr_devices ? MG_SUCCESS :
								       MG_ERROR_INVALID_DEVICE;
}

static enum mg_error read_status(const struct mg_context *context, struct mg_gpu_status *status)
{
	*status = (struct mg_gpu_status){ .minor = context->gpu.minor };
	return mg_ioctl(mg_runtime.control, MG_IOCTL_GPU_STATUS, status);
}

enum mg_error mg_device_count(int *count)
{
	enum mg_error error = mg_start();

	if (!count)
		return MG_ERROR_INVALID_VALUE;
	*count = error ? 0 : mg_runtime.nr_devices;
	return error;
}

enum mg_error mg_device_get_info(int device, struct mg_device_info *info)
{
	enum mg_error error = info ? mg_check_device(device) : MG_ERROR_INVALID_VALUE;
	const struct mg_context *context;
	struct mg_gpu_status status;

	if (error)
		return error;
	context = &mg_runtime.contexts[device];
	error = read_status(context, &status);
	*info = (struct mg_device_info){
		.pci_domain = context->gpu.pci_domain,
		.pci_bus = context->gpu.pci_bus,
		.pci_slot = context->gpu.pci_slot,
		.pci_device_id = context->gpu.pci_device_id,
		.cc_major = context->model->cc_major,
		.cc_minor = context->model->cc_minor,
		.sms = context->model->sms,
		.threads_per_sm = context->model->threads_per_sm,
		.memory_size = context->model->memory_size,
		.ecc_enabled = !!(status.flags & MG_GPU_ECC_ON),
		.compute_mode = status.compute_mode,
		.kernel_limit_ms = status.kernel_limit_ms,
	};
	snprintf(info->name, sizeof(info->name), "%s", context->model->name);
	snprintf(info->model, sizeof(info->model), "%s", context->model->id);
	memcpy(info->uuid, context->gpu.uuid, sizeof(info->uuid));
	return error;
}

enum mg_error mg_device_set(int device)
{
	enum mg_error error = mg_check_device(device);
	struct mg_context *context;

	if (error)
		return error;
	mg_current_device = device;
	return mg_context_current(&context);
}

enum mg_error mg_device_get(int *device)
{
	if (!device)
		return MG_ERROR_INVALID_VALUE;
	*device = mg_current_device;
	return mg_start();
}

enum mg_error mg_device_synchronize(void)
{
	struct mg_context *context;
	enum mg_error error = mg_context_current(&context);

	error = error ?: mg_capture_refuse_unsafe(context);
	return mg_synchronized(error ?: mg_context_wait(context));
}

enum mg_error mg_device_get_cache(enum mg_cache_preference *preference)
{
	struct mg_context *context;
	enum mg_error error = preference ? mg_context_current(&context) : MG_ERROR_INVALID_VALUE;

	if (!error)
		*preference = READ_ONCE(context->cache);
	return error;
}

enum mg_error mg_device_set_cache(enum mg_cache_preference preference)
{
	struct mg_context *context;
	enum mg_error error = preference <= MG_PREFER_EQUAL ? mg_context_current(&context) :
							      MG_ERROR_INVALID_VALUE;

	if (!error)
		WRITE_ONCE(context->cache, preference);
	return error;
}

enum mg_error mg_device_get_limit(enum mg_limit limit, size_t *value)
{
	struct mg_context *context;
	enum mg_error error = value && limit <= MG_LIMIT_HEAP_SIZE ? mg_context_current(&context) :
								     MG_ERROR_INVALID_VALUE;

	if (!error)
		*value = limit == MG_LIMIT_STACK_SIZE ? READ_ONCE(context->stack_size) :
			 limit == MG_LIMIT_HEAP_SIZE  ? READ_ONCE(context->heap_size) :
							MG_PRINT_SIZE;
	return error;
}

enum mg_error mg_device_set_limit(enum mg_limit limit, size_t value)
{
	struct mg_context *context;
	enum mg_error error =
		limit <= MG_LIMIT_HEAP_SIZE ? mg_context_current(&context) : MG_ERROR_INVALID_VALUE;

	if (error || limit == MG_LIMIT_PRINT_SIZE)
		return error;
	if (limit == MG_LIMIT_HEAP_SIZE)
		return mg_heap_set_size(context, value);
	if (value > MG_MAX_STACK_SIZE)
		return mg_refuse(MG_ERROR_INVALID_VALUE, "a thread's stack has at most %u bytes",
				 MG_MAX_STACK_SIZE);
	WRITE_ONCE(context->stack_size, ALIGN(value, STACK_UNIT));
	return MG_SUCCESS;
}

enum mg_error mg_memory_get_info(size_t *free_bytes, size_t *total_bytes)
{
	struct mg_gpu_status status;
	struct mg_context *context;
	enum mg_error error =
		free_bytes && total_bytes ? mg_context_current(&context) : MG_ERROR_INVALID_VALUE;

	error = error ?: read_status(context, &status);
	if (error)
		return error;
	*total_bytes = context->model->memory_size;
	*free_bytes = *total_bytes - status.memory_used;
	return MG_SUCCESS;
}
