// SPDX-License-Identifier: MIT
/*
 * The process's open files, from the first init to the last shutdown. Indices are fixed when the
 * session connects. A handle stands for a minor, so it outlives a reboot of the node: the first
 * call that finds its file dead connects again.
 */
#include <errno.h>
#include <pthread.h>

#include "internal.h"
#include "runtime/transport/transport.h"

struct nvmlDevice_st {
	struct mg_gpu_info info;
	bool wanted; /* its handle was looked up, so @file should be open */
	struct mg_dev *file;
};

static struct {
	/** @lock: Guards all of this. Nests outside the locks of events.c. */
	pthread_mutex_t lock;
	unsigned int users;
	struct mg_dev *control; /* NULL while the node cannot be reached */
	unsigned int probed, indexed; /* a bit for each minor */
	struct nvmlDevice_st devices[MG_MAX_GPUS];
} session = { .lock = PTHREAD_MUTEX_INITIALIZER };

nvmlReturn_t error_from_errno(int error)
{
	switch (-error) {
	case 0:
		return NVML_SUCCESS;
	case ENODEV:
		return NVML_ERROR_DRIVER_NOT_LOADED;
	case EIO:
	case ENXIO:
		return NVML_ERROR_GPU_IS_LOST;
	case EINVAL:
		return NVML_ERROR_INVALID_ARGUMENT;
	case EOPNOTSUPP:
		return NVML_ERROR_NOT_SUPPORTED;
	case ENOENT:
		return NVML_ERROR_NOT_FOUND;
	case EBUSY:
		return NVML_ERROR_IN_USE;
	case EPERM:
	case EACCES:
		return NVML_ERROR_NO_PERMISSION;
	case ENOMEM:
		return NVML_ERROR_MEMORY;
	case ETIMEDOUT:
		return NVML_ERROR_TIMEOUT;
	default:
		return NVML_ERROR_UNKNOWN;
	}
}

static void close_file(struct mg_dev **file)
{
	if (*file)
		mg_dev_close(*file);
	*file = NULL;
}

static void disconnect_locked(void)
{
	for (unsigned int minor = 0; minor < MG_MAX_GPUS; minor++)
		close_file(&session.devices[minor].file);
	close_file(&session.control);
}

static int hold_locked(struct nvmlDevice_st *device)
{
	struct mg_dev *file;
	int ret;

	if (device->file)
		return 0;
	ret = mg_dev_open(device->info.minor, &file);
	if (!ret)
		device->file = file;
	return ret;
}

static nvmlReturn_t probe_locked(void)
{
	struct mg_version version = { .client = MG_DRIVER_VERSION, .uapi = MG_UAPI_VERSION };
	struct mg_node_info node = { 0 };

	if (mg_dev_ioctl(session.control, MG_IOCTL_VERSION, &version))
		return NVML_ERROR_DRIVER_NOT_LOADED;
	if (!version.compatible)
		return NVML_ERROR_LIB_RM_VERSION_MISMATCH;
	if (mg_dev_ioctl(session.control, MG_IOCTL_NODE_INFO, &node))
		return NVML_ERROR_DRIVER_NOT_LOADED;
	session.probed = 0;
	for (unsigned int minor = 0; minor < MG_MAX_GPUS; minor++) {
		struct nvmlDevice_st *device = &session.devices[minor];
		struct mg_gpu_info info = { .minor = minor };

		/* One that was removed meanwhile is left out. */
		if (!(node.gpus & BIT(minor)) ||
		    mg_dev_ioctl(session.control, MG_IOCTL_GPU_INFO, &info) ||
		    !mg_model_by_pci_device(info.pci_device_id))
			continue;
		device->info = info;
		session.probed |= BIT(minor);
		if (device->wanted)
			hold_locked(device);
	}
	session.indexed = session.probed & ~node.drained;
	return NVML_SUCCESS;
}

static nvmlReturn_t connect_locked(void)
{
	struct mg_dev *control;
	nvmlReturn_t ret;

	disconnect_locked();
	if (mg_dev_open(MG_MINOR_CTL, &control))
		return NVML_ERROR_DRIVER_NOT_LOADED;
	session.control = control;
	ret = probe_locked();
	if (ret)
		disconnect_locked();
	return ret;
}

static nvmlReturn_t ioctl_locked(unsigned long command, void *argument)
{
	nvmlReturn_t ret;
	int error;

	if (!session.users)
		return NVML_ERROR_UNINITIALIZED;
	error = session.control ? mg_dev_ioctl(session.control, command, argument) : -ENODEV;
	if (error != -ENODEV)
		return error_from_errno(error);
	ret = connect_locked();
	return ret ?: error_from_errno(mg_dev_ioctl(session.control, command, argument));
}

static nvmlReturn_t check_connection_locked(void)
{
	struct mg_node_info node = { 0 };

	return ioctl_locked(MG_IOCTL_NODE_INFO, &node);
}

nvmlReturn_t session_ioctl(unsigned long command, void *argument)
{
	nvmlReturn_t ret;

	pthread_mutex_lock(&session.lock);
	ret = ioctl_locked(command, argument);
	pthread_mutex_unlock(&session.lock);
	return ret;
}

nvmlReturn_t nvmlInitWithFlags(unsigned int flags)
{
	nvmlReturn_t ret;

	pthread_mutex_lock(&session.lock);
	ret = session.users ? check_connection_locked() : connect_locked();
	if (!ret)
		session.users++;
	pthread_mutex_unlock(&session.lock);
	return ret;
}

nvmlReturn_t nvmlInit_v2(void)
{
	return nvmlInitWithFlags(0);
}
ALIAS(nvmlInit, nvmlInit_v2);

nvmlReturn_t nvmlShutdown(void)
{
	nvmlReturn_t ret = NVML_SUCCESS;

	pthread_mutex_lock(&session.lock);
	if (!session.users) {
		ret = NVML_ERROR_UNINITIALIZED;
	} else if (!--session.users) {
		events_close_all();
		disconnect_locked();
		for (unsigned int minor = 0; minor < MG_MAX_GPUS; minor++)
			session.devices[minor].wanted = false;
	}
	pthread_mutex_unlock(&session.lock);
	return ret;
}

bool session_is_open(void)
{
	bool open;

	pthread_mutex_lock(&session.lock);
	open = session.users;
	pthread_mutex_unlock(&session.lock);
	return open;
}

nvmlDevice_t session_device(unsigned int minor)
{
	return &session.devices[minor];
}

nvmlReturn_t session_list(bool drained_too, nvmlDevice_t devices[MG_MAX_GPUS], unsigned int *count)
{
	nvmlReturn_t ret;

	*count = 0;
	pthread_mutex_lock(&session.lock);
	ret = check_connection_locked();
	for (unsigned int minor = 0; !ret && minor < MG_MAX_GPUS; minor++)
		if ((drained_too ? session.probed : session.indexed) & BIT(minor))
			devices[(*count)++] = session_device(minor);
	pthread_mutex_unlock(&session.lock);
	return ret;
}

nvmlReturn_t session_hold(nvmlDevice_t device)
{
	nvmlReturn_t ret = NVML_ERROR_UNINITIALIZED;

	pthread_mutex_lock(&session.lock);
	if (session.users) {
		ret = error_from_errno(hold_locked(device));
		device->wanted = !ret;
	}
	pthread_mutex_unlock(&session.lock);
	return ret;
}

static nvmlReturn_t read_locked(nvmlDevice_t device, enum need need, struct gpu *gpu)
{
	unsigned int minor = 0;
	nvmlReturn_t ret;

	while (minor < MG_MAX_GPUS && device != session_device(minor))
		minor++;
	if (minor == MG_MAX_GPUS || !device->info.pci_device_id)
		return NVML_ERROR_INVALID_ARGUMENT;
	gpu->status = (struct mg_gpu_status){ .minor = minor };
	ret = need == NEED_ADDRESS ? NVML_SUCCESS : ioctl_locked(MG_IOCTL_GPU_STATUS, &gpu->status);
	if (ret)
		return ret;
	gpu->handle = device;
	gpu->index = __builtin_popcount(session.indexed & (BIT(minor) - 1));
	gpu->info = device->info;
	gpu->model = mg_model_by_pci_device(gpu->info.pci_device_id);
	return gpu_meets(gpu, need);
}

nvmlReturn_t session_read(nvmlDevice_t device, enum need need, struct gpu *gpu)
{
	nvmlReturn_t ret = NVML_ERROR_UNINITIALIZED;

	pthread_mutex_lock(&session.lock);
	if (session.users)
		ret = read_locked(device, need, gpu);
	pthread_mutex_unlock(&session.lock);
	return ret;
}

nvmlReturn_t gpu_meets(const struct gpu *gpu, enum need need)
{
	if (need >= NEED_PRESENT && gpu->status.state == MG_GPU_GONE)
		return NVML_ERROR_GPU_IS_LOST;
	if (need >= NEED_RUNNING && gpu->status.state == MG_GPU_WEDGED)
		return NVML_ERROR_RESET_REQUIRED;
	return NVML_SUCCESS;
}
