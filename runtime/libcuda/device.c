// SPDX-License-Identifier: MIT
/* Starting the API, finding its calls, and asking about devices. A CUdevice is its ordinal. */
#include <stdio.h>
#include <string.h>

#include "entry.h"
#include "libcuda.h"

/* 0 until the API has started. */
static int nr_devices;

CUresult cuInit(unsigned int flags)
{
	int count;
	CUresult ret = libcuda_require(!flags) ?: libcuda_core(mg_device_count(&count));

	if (!ret)
		smp_store_release(&nr_devices, count);
	return ret;
}

/* The runtime API starts this one too. */
CUresult libcuda_ready(void)
{
	if (likely(smp_load_acquire(&nr_devices)))
		return CUDA_SUCCESS;
	return mg_devices_are_kept() ? cuInit(0) : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult libcuda_check_device(CUdevice device)
{
	CUresult ret = libcuda_ready();

	if (!ret && (device < 0 || device >= READ_ONCE(nr_devices)))
		return CUDA_ERROR_INVALID_DEVICE;
	return ret;
}

CUresult cuDriverGetVersion(int *version)
{
	if (version)
		*version = CUDA_VERSION;
	return libcuda_require(version);
}

CUresult cuGetProcAddress_v2(const char *name, void **function, int version, cuuint64_t flags,
			     CUdriverProcAddressQueryResult *status)
{
	bool is_known;

	if (!name || !function || version > CUDA_VERSION ||
	    flags > CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
		return CUDA_ERROR_INVALID_VALUE;
	is_known = libcuda_find_entry(
		name, version, flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, function);
	if (status)
		*status = *function ? CU_GET_PROC_ADDRESS_SUCCESS :
			  is_known  ? CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT :
				      CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
	return CUDA_SUCCESS;
}

OLD(cuGetProcAddress, (const char *name, void **function, int version, cuuint64_t flags))
{
	CUresult ret = cuGetProcAddress_v2(name, function, version, flags, NULL);

	return !ret && !*function ? CUDA_ERROR_NOT_FOUND : ret;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
	CUresult ret = libcuda_check_device(ordinal) ?: libcuda_require(device);

	if (!ret)
		*device = ordinal;
	return ret;
}

static CUresult describe(CUdevice device, bool valid, struct mg_device_info *info)
{
	return FIRST_ERROR(libcuda_check_device(device), libcuda_require(valid),
			   libcuda_core(mg_device_get_info(device, info)));
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
	struct mg_device_info info;
	CUresult ret = describe(device, name && size > 0, &info);

	if (!ret)
		snprintf(name, size, "%s", info.name);
	return ret;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device)
{
	struct mg_device_info info;
	CUresult ret = describe(device, uuid, &info);

	if (!ret)
		memcpy(uuid->bytes, info.uuid, sizeof(uuid->bytes));
	return ret;
}

CUresult cuDeviceTotalMem_v2(size_t *size, CUdevice device)
{
	struct mg_device_info info;
	CUresult ret = describe(device, size, &info);

	if (!ret)
		*size = info.memory_size;
	return ret;
}

/* clang-format off */
FORWARD(cuDeviceGetCount, (int *count), mg_device_count(count))
FORWARD(cuDeviceGetAttribute, (int *value, CUdevice_attribute attribute, CUdevice device),
	front_attribute(device, attribute, value))
FORWARD(cuDeviceGetPCIBusId, (char *id, int size, CUdevice device), front_bus_id(device, id, size))
FORWARD(cuDeviceGetByPCIBusId, (CUdevice *device, const char *id),
	front_device_by_bus_id(id, device))
/* clang-format on */

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device)
{
	return FIRST_ERROR(
		cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device),
		cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
}

/* Its fields are the first attributes, in order. */
CUresult cuDeviceGetProperties(CUdevprop *properties, CUdevice device)
{
	int values[sizeof(*properties) / sizeof(int)];
	CUresult ret = libcuda_require(properties);

	for (size_t i = 0; !ret && i < ARRAY_SIZE(values); i++)
		ret = cuDeviceGetAttribute(&values[i], i + 1, device);
	if (!ret)
		memcpy(properties, values, sizeof(values));
	return ret;
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer)
{
	CUresult ret = FIRST_ERROR(libcuda_check_device(device), libcuda_check_device(peer),
				   libcuda_require(can));

	if (!ret)
		*can = device != peer;
	return ret;
}

CUresult cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute attribute, CUdevice device,
				 CUdevice peer)
{
	CUresult ret = cuDeviceCanAccessPeer(value, device, peer);

	if (ret || device == peer)
		return ret ?: CUDA_ERROR_INVALID_DEVICE;
	*value = attribute != CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK &&
		 attribute != CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED;
	return libcuda_require(
		attribute &&
		attribute <= CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED);
}
