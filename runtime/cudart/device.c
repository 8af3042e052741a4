// SPDX-License-Identifier: MIT
/* Choosing, configuring and resetting devices. */
#include "cudart.h"

/* They change nothing in the mock, and are kept so that they read back. Zero is the default. */
static unsigned int flags_of[CUDART_MAX_DEVICES];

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
	WRITE_ONCE(flags_of[device], 0);
	return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned int *flags)
{
	int device;
	cudaError_t ret = cudart_require(flags) ?: cudart_current_device(&device);

	if (!ret)
		*flags = READ_ONCE(flags_of[device]) | cudaDeviceMapHost;
	return ret;
}

cudaError_t cudaSetDeviceFlags(unsigned int flags)
{
	int device;
	cudaError_t ret = FIRST_ERROR(cudart_require(front_are_device_flags(flags)),
				      cudart_current_device(&device));

	if (!ret)
		WRITE_ONCE(flags_of[device], flags);
	return ret;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference)
{
	return cudart_core(mg_device_get_cache((enum mg_cache_preference *)preference));
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference)
{
	return cudart_core(mg_device_set_cache((int)preference));
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *banks)
{
	if (banks)
		*banks = cudaSharedMemBankSizeFourByte;
	return cudart_require(banks) ?: cudart_check_device(0);
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig banks)
{
	/* The width of a bank is fixed on every model. */
	return cudart_require(banks <= cudaSharedMemBankSizeEightByte) ?: cudart_check_device(0);
}

cudaError_t cudaCtxResetPersistingL2Cache(void)
{
	/* No line of the cache persists here. */
	return cudart_check_device(0);
}

cudaError_t cudaInitDevice(int device, unsigned int device_flags, unsigned int flags)
{
	int current;
	cudaError_t ret = FIRST_ERROR(cudart_require(flags <= cudaInitDeviceFlagsAreValid),
				      cudart_current_device(&current));

	if (ret)
		return ret;
	ret = cudaSetDevice(device) ?: flags ? cudaSetDeviceFlags(device_flags) : cudaSuccess;
	mg_thread_bind(current);
	return ret;
}

cudaError_t cudaSetValidDevices(int *devices, int count)
{
	cudaError_t ret = cudart_require(count >= 0 && (devices || !count));

	for (int i = 0; !ret && i < count; i++)
		ret = cudart_check_device(devices[i]);
	if (!ret && count && mg_thread_device() < 0)
		mg_thread_bind(devices[0]);
	return ret;
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int from,
				      int to)
{
	cudaError_t ret = FIRST_ERROR(cudart_check_device(from), cudart_check_device(to));

	if (ret || from == to)
		return ret ?: cudart_fail(cudaErrorInvalidDevice);
	if (!value || !attribute || attribute > cudaDevP2PAttrOnlyPartialNativeAtomicSupported)
		return cudart_fail(cudaErrorInvalidValue);
	*value = attribute >= cudaDevP2PAttrAccessSupported &&
		 attribute <= cudaDevP2PAttrCudaArrayAccessSupported;
	return cudaSuccess;
}

static cudaError_t check_limit(enum cudaLimit limit)
{
	return front_has_limit(limit) ? cudaSuccess : cudart_fail(cudaErrorUnsupportedLimit);
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
	return FIRST_ERROR(cudart_require(value), cudart_check_device(0), check_limit(limit),
			   cudart_core(front_get_limit(limit, value)));
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
	return FIRST_ERROR(cudart_check_device(0), check_limit(limit),
			   cudart_core(front_set_limit(limit, value)));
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
