// SPDX-License-Identifier: MIT
/* Device files, and which ioctls each of them takes. */
#include "core.h"

#define ON_CTL 0x1u
#define ON_UVM 0x2u
#define ON_GPU 0x4u

static const struct {
	unsigned int command;
	unsigned int files;
	int (*handle)(struct mg_file *file, void *argument);
} ioctls[] = {
	{ MG_IOCTL_VERSION, ON_CTL, mg_ioctl_version },
	{ MG_IOCTL_NODE_INFO, ON_CTL, mg_ioctl_node_info },
	{ MG_IOCTL_GPU_INFO, ON_CTL, mg_ioctl_gpu_info },
	{ MG_IOCTL_VM_CREATE, ON_UVM, mg_ioctl_vm_create },
	{ MG_IOCTL_RESERVE, ON_UVM, mg_ioctl_reserve },
	{ MG_IOCTL_MAP, ON_UVM, mg_ioctl_map },
	{ MG_IOCTL_ALLOC, ON_UVM | ON_GPU, mg_ioctl_alloc },
	{ MG_IOCTL_FREE, ON_UVM | ON_GPU, mg_ioctl_free },
	{ MG_IOCTL_EXPORT, ON_UVM | ON_GPU, mg_ioctl_export },
	{ MG_IOCTL_IMPORT, ON_UVM | ON_GPU, mg_ioctl_import },
	{ MG_IOCTL_CHANNEL_CREATE, ON_GPU, mg_ioctl_channel_create },
	{ MG_IOCTL_CHANNEL_DESTROY, ON_GPU, mg_ioctl_channel_destroy },
	{ MG_IOCTL_PEER, ON_GPU, mg_ioctl_peer },
	{ MG_IOCTL_GPU_STATUS, ON_CTL, mg_ioctl_gpu_status },
	{ MG_IOCTL_BAD_ROW, ON_CTL, mg_ioctl_bad_row },
	{ MG_IOCTL_GPU_SET, ON_CTL, mg_ioctl_gpu_set },
	{ MG_IOCTL_GPU_RESET, ON_CTL, mg_ioctl_gpu_reset },
	{ MG_IOCTL_EVENT_SUBSCRIBE, ON_CTL, mg_ioctl_event_subscribe },
	{ MG_IOCTL_EVENT_READ, ON_CTL, mg_ioctl_event_read },
};

int mg_file_ioctl(struct mg_file *file, unsigned int command, void *argument)
{
	unsigned int kind = file->gpu ? ON_GPU : file->minor == MG_MINOR_UVM ? ON_UVM : ON_CTL;
	int ret;

	for (size_t i = 0; i < ARRAY_SIZE(ioctls); i++) {
		if (ioctls[i].command != command || !(ioctls[i].files & kind))
			continue;
		/* A call that stalls on one GPU must not hold up a monitor's calls about the others. */
		if (kind == ON_CTL)
			return ioctls[i].handle(file, argument);
		mutex_lock(&file->lock);
		ret = ioctls[i].handle(file, argument);
		mutex_unlock(&file->lock);
		return ret;
	}
	return -ENOTTY;
}

/* Fails if the GPU has been unbound meanwhile. */
static bool hold_gpu(struct mg_file *file)
{
	bool is_bound;

	mutex_lock(&file->gpu->lock);
	is_bound = mg_gpu_by_minor(file->driver, file->minor);
	if (is_bound)
		list_add_tail(&file->gpu_node, &file->gpu->files);
	mutex_unlock(&file->gpu->lock);
	return is_bound;
}

int mg_file_open(struct mg_driver *driver, unsigned int minor, const struct mg_task *task,
		 void *cookie, struct mg_file **result)
{
	struct mg_gpu *gpu = mg_gpu_by_minor(driver, minor);
	struct mg_file *file;

	if (!gpu && minor != MG_MINOR_CTL && minor != MG_MINOR_UVM)
		return -ENXIO;
	file = kvzalloc(sizeof(*file), GFP_KERNEL);
	if (!file)
		return -ENOMEM;
	file->driver = driver;
	file->gpu = gpu;
	file->minor = minor;
	file->task = *task;
	file->cookie = cookie;
	mutex_init(&file->lock);

	if (gpu && !hold_gpu(file)) {
		kvfree(file);
		return -ENXIO;
	}
	mutex_lock(&driver->lock);
	list_add_tail(&file->node, &driver->files);
	mutex_unlock(&driver->lock);
	/* As on a real node, CUDA's first use loads it. */
	if (minor == MG_MINOR_UVM)
		mg_holder_add(driver, MG_HOLDER_UVM);
	*result = file;
	return 0;
}

void mg_file_release(struct mg_file *file)
{
	if (file->channel)
		mg_ioctl_channel_destroy(file, NULL);
	if (file->gpu) {
		mutex_lock(&file->gpu->lock);
		list_del(&file->gpu_node);
		mutex_unlock(&file->gpu->lock);
	}
	mutex_lock(&file->driver->lock);
	list_del(&file->node);
	mutex_unlock(&file->driver->lock);
	if (file->vm)
		mg_vm_put(file->vm);
	mutex_destroy(&file->lock);
	kvfree(file);
}
