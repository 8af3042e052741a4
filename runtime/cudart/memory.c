// SPDX-License-Identifier: MIT
/* Allocating memory, and asking about it. */
#include "cudart.h"

#define PITCH_ALIGN 512

cudaError_t cudaMalloc(void **pointer, size_t size)
{
	return cudart_require(pointer) ?: cudart_core(mg_malloc(pointer, size));
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
	size_t size;

	if (!pitch)
		return cudart_fail(cudaErrorInvalidValue);
	*pitch = ALIGN(width, PITCH_ALIGN);
	if (*pitch < width || __builtin_mul_overflow(*pitch, height, &size))
		return cudart_fail(cudaErrorMemoryAllocation);
	return cudaMalloc(pointer, size);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *box, struct cudaExtent extent)
{
	size_t rows;

	if (!box)
		return cudart_fail(cudaErrorInvalidValue);
	if (__builtin_mul_overflow(extent.height, extent.depth, &rows))
		return cudart_fail(cudaErrorMemoryAllocation);
	box->xsize = extent.width;
	box->ysize = extent.height;
	return cudaMallocPitch(&box->ptr, &box->pitch, extent.width, rows);
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned int flags)
{
	return FIRST_ERROR(cudart_require(pointer && (flags == cudaMemAttachGlobal ||
						      flags == cudaMemAttachHost)),
			   cudart_core(mg_malloc_managed(pointer, size)));
}

cudaError_t cudaFree(void *pointer)
{
	/* Programs free NULL to start the runtime, and to learn whether it can start. */
	return (pointer ? cudaSuccess : cudart_check_device(0)) ?: cudart_core(mg_free(pointer));
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned int flags)
{
	return cudart_core(mg_host_alloc(pointer, size, flags));
}

cudaError_t cudaMallocHost(void **pointer, size_t size)
{
	return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void *pointer)
{
	return cudart_core(mg_free_host(pointer));
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
	size_t unwanted;

	return cudart_core(mg_memory_get_info(free_bytes ?: &unwanted, total_bytes ?: &unwanted));
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
	static const enum cudaMemoryType types[] = {
		[MG_MEMORY_PAGEABLE] = cudaMemoryTypeUnregistered,
		[MG_MEMORY_PINNED] = cudaMemoryTypeHost,
		[MG_MEMORY_DEVICE] = cudaMemoryTypeDevice,
		[MG_MEMORY_MANAGED] = cudaMemoryTypeManaged,
	};
	struct mg_pointer_info info;
	cudaError_t ret = FIRST_ERROR(cudart_require(attributes),
				      cudart_core(mg_pointer_get_info(pointer, &info)));

	if (ret)
		return ret;
	*attributes = (struct cudaPointerAttributes){
		.type = types[info.kind],
		.device = info.kind == MG_MEMORY_PAGEABLE ? cudaInvalidDeviceId : info.device,
		.devicePointer = info.kind == MG_MEMORY_PAGEABLE ? NULL : (void *)pointer,
		.hostPointer = info.kind == MG_MEMORY_DEVICE ? NULL : (void *)pointer,
	};
	return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned int flags)
{
	struct cudaPointerAttributes attributes;
	cudaError_t ret = FIRST_ERROR(
		cudart_require(device && !flags), cudaPointerGetAttributes(&attributes, host),
		cudart_require(attributes.hostPointer && attributes.devicePointer));

	if (!ret)
		*device = attributes.devicePointer;
	return ret;
}

cudaError_t cudaHostGetFlags(unsigned int *flags, void *pointer)
{
	return cudart_core(mg_host_get_flags(pointer, flags));
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned int flags)
{
	if (flags & cudaHostRegisterIoMemory)
		return cudart_unsupported("registering another device's memory");
	return cudart_core(mg_host_register(pointer, size, flags));
}

cudaError_t cudaHostUnregister(void *pointer)
{
	return cudart_core(mg_host_unregister(pointer));
}

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
						   enum cudaChannelFormatKind kind)
{
	return (struct cudaChannelFormatDesc){ x, y, z, w, kind };
}
