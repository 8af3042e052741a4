// SPDX-License-Identifier: MIT
/* Choosing, configuring and resetting devices. */
#include "cudart.h"
#include "runtime/core/front.h"

/* Settings that change nothing in the mock, kept so that they read back. Zero is the default. */
static struct settings {
	unsigned int flags;
	enum cudaFuncCache cache;
} settings[CUDART_MAX_DEVICES];

/* So that the driver API does not let go of a device that this one may be using. */
__attribute__((constructor)) static void keep_devices(void)
{
	mg_devices_keep();
}

cudaError_t cudart_current_device(int *device)
{
	return cudart_core(mg_device_get(device));
}

cudaError_t cudart_check_device(int device)
{
	int count;
	cudaError_t ret = cudart_core(mg_device_count(&count));

	if (!ret && (device < 0 || device >= min(count, CUDART_MAX_DEVICES)))
		return cudart_fail(cudaErrorInvalidDevice);
	return ret;
}

static cudaError_t current_settings(struct settings **current)
{
	int device;
	cudaError_t ret = cudart_current_device(&device);

	if (!ret)
		*current = &settings[device];
	return ret;
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
	if (version)
		*version = CUDART_VERSION;
	return cudart_require(version);
}

cudaError_t cudaDriverGetVersion(int *version)
{
	return cudaRuntimeGetVersion(version);
}

cudaError_t cudaGetDeviceCount(int *count)
{
	if (count)
		*count = 0;
	return cudart_require(count) ?: cudart_core(mg_device_count(count));
}

cudaError_t cudaGetDevice(int *device)
{
	return cudart_require(device) ?: cudart_check_device(0) ?: cudart_current_device(device);
}

cudaError_t cudaSetDevice(int device)
{
	return cudart_check_device(device) ?: cudart_core(mg_device_set(device));
}

cudaError_t cudaDeviceSynchronize(void)
{
	return cudart_core(mg_device_synchronize());
}

cudaError_t cudaDeviceReset(void)
{
	int device;
	cudaError_t ret = cudart_current_device(&device) ?: cudart_reset_and_unload(device);

	if (ret)
		return ret;
	cudart_forget_streams(device);
	settings[device] = (struct settings){};
	return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned int *flags)
{
	struct settings *current;
	cudaError_t ret = cudart_require(flags) ?: current_settings(&current);

	if (!ret)
		*flags = READ_ONCE(current->flags) | cudaDeviceMapHost;
	return ret;
}

cudaError_t cudaSetDeviceFlags(unsigned int flags)
{
	bool valid =
		flags <= cudaDeviceMask && __builtin_popcount(flags & cudaDeviceScheduleMask) < 2;
	struct settings *current;
	cudaError_t ret = cudart_require(valid) ?: current_settings(&current);

	if (!ret)
		WRITE_ONCE(current->flags, flags);
	return ret;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference)
{
	struct settings *current;
	cudaError_t ret = cudart_require(preference) ?: current_settings(&current);

	if (!ret)
		*preference = READ_ONCE(current->cache);
	return ret;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference)
{
	struct settings *current;
	cudaError_t ret = FIRST_ERROR(cudart_require(preference <= cudaFuncCachePreferEqual),
				      current_settings(&current));

	if (!ret)
		WRITE_ONCE(current->cache, preference);
	return ret;
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
	struct settings *current;
	cudaError_t ret = cudart_require(value) ?: current_settings(&current);

	if (ret)
		return ret;
	switch (limit) {
	case cudaLimitStackSize:
		return cudart_core(mg_device_get_limit(MG_LIMIT_STACK_SIZE, value));
	case cudaLimitPrintfFifoSize:
		return cudart_core(mg_device_get_limit(MG_LIMIT_PRINT_SIZE, value));
	case cudaLimitMallocHeapSize:
		return cudart_core(mg_device_get_limit(MG_LIMIT_HEAP_SIZE, value));
	default:
		return cudart_fail(cudaErrorUnsupportedLimit);
	}
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
	struct settings *current;
	cudaError_t ret = current_settings(&current);

	if (ret)
		return ret;
	switch (limit) {
	case cudaLimitStackSize:
		return cudart_core(mg_device_set_limit(MG_LIMIT_STACK_SIZE, value));
	case cudaLimitPrintfFifoSize:
		/* A limit may be clamped, and this one is fixed: reading it gives the real size. */
		return cudaSuccess;
	case cudaLimitMallocHeapSize:
		return cudart_core(mg_device_set_limit(MG_LIMIT_HEAP_SIZE, value));
	default:
		return cudart_fail(cudaErrorUnsupportedLimit);
	}
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer)
{
	cudaError_t ret = FIRST_ERROR(cudart_require(can), cudart_check_device(device),
				      cudart_check_device(peer));

	if (!ret)
		*can = device != peer;
	return ret;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned int flags)
{
	return cudart_require(!flags) ?: cudart_core(mg_peer_enable(peer));
}

cudaError_t cudaDeviceDisablePeerAccess(int peer)
{
	return cudart_core(mg_peer_disable(peer));
}

/* These mark a range for an attached profiler of NVIDIA's, and do nothing without one. */
cudaError_t cudaProfilerStart(void)
{
	return cudart_check_device(0);
}

cudaError_t cudaProfilerStop(void)
{
	return cudart_check_device(0);
}
