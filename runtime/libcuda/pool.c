// SPDX-License-Identifier: MIT
/* Memory pools, and sharing with other processes. Neither belongs to a context. */
#include "libcuda.h"

static struct mg_pool *native(CUmemoryPool pool)
{
	return (struct mg_pool *)pool;
}

static CUresult locate(const CUmemLocation *location, CUmemAllocationType type, int *device)
{
	*device = MG_ON_HOST;
	if (type == CU_MEM_ALLOCATION_TYPE_MANAGED)
		return libcuda_unsupported("a pool of managed memory");
	return FIRST_ERROR(libcuda_require(location && type == CU_MEM_ALLOCATION_TYPE_PINNED),
			   libcuda_location(*location, device));
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties)
{
	int device;

	return FIRST_ERROR(
		libcuda_require(properties),
		locate(&properties->location, properties->allocType, &device),
		libcuda_core(mg_pool_create((struct mg_pool **)pool, device, properties->maxSize)));
}

CUresult cuMemGetDefaultMemPool(CUmemoryPool *pool, CUmemLocation *location,
				CUmemAllocationType type)
{
	int device;

	return locate(location, type, &device) ?: cuDeviceGetDefaultMemPool(pool, device);
}

CUresult cuMemGetMemPool(CUmemoryPool *pool, CUmemLocation *location, CUmemAllocationType type)
{
	int device;

	return locate(location, type, &device) ?: cuDeviceGetMemPool(pool, device);
}

CUresult cuMemSetMemPool(CUmemLocation *location, CUmemAllocationType type, CUmemoryPool pool)
{
	int device;

	return locate(location, type, &device) ?: cuDeviceSetMemPool(device, pool);
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags *flags, CUmemoryPool pool, CUmemLocation *location)
{
	int device, allowed;
	CUresult ret = FIRST_ERROR(
		libcuda_require(flags && location), libcuda_location(*location, &device),
		libcuda_core(mg_pool_get_access(native(pool), device, &allowed)));

	if (!ret)
		*flags = allowed ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE :
				   CU_MEM_ACCESS_FLAGS_PROT_NONE;
	return ret;
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc *access, size_t count)
{
	CUresult ret = libcuda_require(access || !count);
	int device;

	for (size_t i = 0; !ret && i < count; i++)
		ret = libcuda_location(access[i].location, &device) ?:
			      libcuda_core(mg_pool_set_access(native(pool), device,
							      access[i].flags != 0));
	return ret;
}

static enum mg_error check_sharing(CUmemAllocationHandleType type, unsigned long long flags)
{
	return type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR && !flags ? MG_SUCCESS :
									    MG_ERROR_INVALID_VALUE;
}

/* clang-format off */
FORWARD(cuDeviceGetDefaultMemPool, (CUmemoryPool *pool, CUdevice device),
	mg_pool_get_default((struct mg_pool **)pool, device))
FORWARD(cuDeviceGetMemPool, (CUmemoryPool *pool, CUdevice device),
	mg_pool_get_current((struct mg_pool **)pool, device))
FORWARD(cuDeviceSetMemPool, (CUdevice device, CUmemoryPool pool),
	mg_pool_set_current(native(pool), device))
FORWARD(cuMemPoolDestroy, (CUmemoryPool pool), mg_pool_destroy(native(pool)))
FORWARD(cuMemPoolGetAttribute, (CUmemoryPool pool, CUmemPool_attribute attribute, void *value),
	mg_pool_get_attribute(native(pool), (enum mg_pool_attribute)attribute, value))
FORWARD(cuMemPoolSetAttribute, (CUmemoryPool pool, CUmemPool_attribute attribute, void *value),
	mg_pool_set_attribute(native(pool), (enum mg_pool_attribute)attribute, value))
FORWARD(cuMemPoolTrimTo, (CUmemoryPool pool, size_t keep), mg_pool_trim(native(pool), keep))
FORWARD_QUEUED(cuMemAllocAsync, (CUdeviceptr *pointer, size_t size, CUstream handle),
	       mg_malloc_async((void **)pointer, size, NULL, stream))
FORWARD_QUEUED(cuMemAllocFromPoolAsync,
	       (CUdeviceptr *pointer, size_t size, CUmemoryPool pool, CUstream handle),
	       pool ? mg_malloc_async((void **)pointer, size, native(pool), stream) :
		      MG_ERROR_INVALID_VALUE)

FORWARD(cuMemPoolExportToShareableHandle, (void *shared, CUmemoryPool pool,
					   CUmemAllocationHandleType type, unsigned long long flags),
	check_sharing(type, flags) ?: mg_ipc_export_pool(shared, native(pool)))
FORWARD(cuMemPoolImportFromShareableHandle, (CUmemoryPool *pool, void *shared,
					     CUmemAllocationHandleType type, unsigned long long flags),
	check_sharing(type, flags) ?: mg_ipc_open_pool((struct mg_pool **)pool, (intptr_t)shared))
FORWARD(cuMemPoolExportPointer, (CUmemPoolPtrExportData *handle, CUdeviceptr pointer),
	mg_ipc_export_pooled((struct mg_ipc_handle *)handle, address_of(pointer)))
FORWARD(cuMemPoolImportPointer,
	(CUdeviceptr *pointer, CUmemoryPool pool, CUmemPoolPtrExportData *handle),
	pool ? mg_ipc_open_pooled((void **)pointer, (struct mg_ipc_handle *)handle) :
	       MG_ERROR_INVALID_VALUE)
FORWARD(cuIpcGetMemHandle, (CUipcMemHandle *handle, CUdeviceptr pointer),
	mg_ipc_export_memory((struct mg_ipc_handle *)handle, address_of(pointer)))
FORWARD(cuIpcCloseMemHandle, (CUdeviceptr pointer), mg_ipc_close_memory(address_of(pointer)))
FORWARD(cuIpcGetEventHandle, (CUipcEventHandle *handle, CUevent event),
	mg_ipc_export_event((struct mg_ipc_handle *)handle, (struct mg_event *)event))
/* clang-format on */

CUresult cuIpcOpenMemHandle_v2(CUdeviceptr *pointer, CUipcMemHandle handle, unsigned int flags)
{
	return FIRST_ERROR(libcuda_enter(),
			   libcuda_require(flags <= CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS),
			   libcuda_core(mg_ipc_open_memory((void **)pointer,
							   (struct mg_ipc_handle *)&handle)));
}

CUresult cuIpcOpenEventHandle(CUevent *event, CUipcEventHandle handle)
{
	return FIRST_ERROR(libcuda_enter(),
			   libcuda_core(mg_ipc_open_event((struct mg_event **)event,
							  (struct mg_ipc_handle *)&handle)));
}
