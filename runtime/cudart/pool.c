// SPDX-License-Identifier: MIT
/* Memory pools, and allocation in a stream's order. */
#include "cudart.h"

static cudaError_t place_of_pool(int *device, const struct cudaMemLocation *location,
				 enum cudaMemAllocationType type)
{
	*device = MG_NOWHERE;
	if (type == cudaMemAllocationTypeManaged)
		return cudart_unsupported("a pool of managed memory");
	return cudart_require(type == cudaMemAllocationTypePinned) ?:
								     cudart_place(device, location);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties)
{
	int device;

	if (!properties)
		return cudart_fail(cudaErrorInvalidValue);
	return FIRST_ERROR(place_of_pool(&device, &properties->location, properties->allocType),
			   cudart_core(mg_pool_create(CORE(pool), device, properties->maxSize)));
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool)
{
	return cudart_core(mg_pool_destroy(CORE(pool)));
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device)
{
	return cudart_check_device(device) ?: cudart_core(mg_pool_get_default(CORE(pool), device));
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device)
{
	return cudart_check_device(device) ?: cudart_core(mg_pool_get_current(CORE(pool), device));
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool)
{
	return cudart_check_device(device) ?: cudart_core(mg_pool_set_current(CORE(pool), device));
}

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t *pool, struct cudaMemLocation *location,
				     enum cudaMemAllocationType type)
{
	int device;

	return FIRST_ERROR(place_of_pool(&device, location, type),
			   cudart_core(mg_pool_get_default(CORE(pool), device)));
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t *pool, struct cudaMemLocation *location,
			      enum cudaMemAllocationType type)
{
	int device;

	return FIRST_ERROR(place_of_pool(&device, location, type),
			   cudart_core(mg_pool_get_current(CORE(pool), device)));
}

cudaError_t cudaMemSetMemPool(struct cudaMemLocation *location, enum cudaMemAllocationType type,
			      cudaMemPool_t pool)
{
	int device;

	return FIRST_ERROR(place_of_pool(&device, location, type),
			   cudart_core(mg_pool_set_current(CORE(pool), device)));
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
	return cudart_core(mg_pool_get_attribute(CORE(pool), (int)attribute, value));
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
	return cudart_core(mg_pool_set_attribute(CORE(pool), (int)attribute, value));
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t keep)
{
	return cudart_core(mg_pool_trim(CORE(pool), keep));
}

cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t pool,
				 struct cudaMemLocation *location)
{
	int device, allowed;
	cudaError_t ret =
		FIRST_ERROR(cudart_require(flags), cudart_place(&device, location),
			    cudart_core(mg_pool_get_access(CORE(pool), device, &allowed)));

	if (!ret)
		*flags = allowed ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone;
	return ret;
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const struct cudaMemAccessDesc *list,
				 size_t count)
{
	cudaError_t ret = cudart_require(list || !count);
	int device;

	for (size_t i = 0; !ret && i < count; i++)
		ret = FIRST_ERROR(
			cudart_place(&device, &list[i].location),
			cudart_core(mg_pool_set_access(CORE(pool), device, list[i].flags != 0)));
	return ret;
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream)
{
	return cudart_core(mg_malloc_async(pointer, size, NULL, CORE(stream)));
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool,
				    cudaStream_t stream)
{
	return cudart_require(pool) ?:
		       cudart_core(mg_malloc_async(pointer, size, CORE(pool), CORE(stream)));
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream)
{
	return cudart_core(mg_free_async(pointer, CORE(stream)));
}

static cudaError_t check_sharing(enum cudaMemAllocationHandleType type, unsigned int flags)
{
	if (type == cudaMemHandleTypeFabric)
		return cudart_unsupported("sharing a pool across a fabric");
	return cudart_require(type == cudaMemHandleTypePosixFileDescriptor && !flags);
}

cudaError_t cudaMemPoolExportToShareableHandle(void *fd, cudaMemPool_t pool,
					       enum cudaMemAllocationHandleType type,
					       unsigned int flags)
{
	return check_sharing(type, flags) ?: cudart_core(mg_ipc_export_pool(fd, CORE(pool)));
}

cudaError_t cudaMemPoolImportFromShareableHandle(cudaMemPool_t *pool, void *fd,
						 enum cudaMemAllocationHandleType type,
						 unsigned int flags)
{
	return check_sharing(type, flags) ?:
		       cudart_core(mg_ipc_open_pool(CORE(pool), (int)(intptr_t)fd));
}

cudaError_t cudaMemPoolExportPointer(struct cudaMemPoolPtrExportData *handle, void *pointer)
{
	return cudart_core(mg_ipc_export_pooled((struct mg_ipc_handle *)handle, pointer));
}

cudaError_t cudaMemPoolImportPointer(void **pointer, cudaMemPool_t pool,
				     struct cudaMemPoolPtrExportData *handle)
{
	return cudart_require(pool) ?:
		       cudart_core(mg_ipc_open_pooled(pointer, (struct mg_ipc_handle *)handle));
}
