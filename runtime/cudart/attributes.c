// SPDX-License-Identifier: MIT
/* What a device is. */
#include "cudart.h"
#include "runtime/front/front.h"

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
	return cudart_core(front_attribute(device, attribute, value));
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
	return cudart_core(front_properties(device, properties));
}

/* A node's GPUs are all of one model, so the first matches as well as any. */
cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted)
{
	cudaError_t ret = cudart_require(device && wanted) ?: cudart_check_device(0);

	if (!ret)
		*device = 0;
	return ret;
}

cudaError_t cudaDeviceGetPCIBusId(char *id, int size, int device)
{
	return cudart_core(front_bus_id(device, id, size));
}

cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *id)
{
	return cudart_core(front_device_by_bus_id(id, device));
}
