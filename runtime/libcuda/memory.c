// SPDX-License-Identifier: MIT
/* Allocating memory, and hints about where it should be. */
#include "libcuda.h"

#define PITCH_ALIGN 512

CUresult libcuda_locate(CUdeviceptr pointer, struct mg_pointer_info *info)
{
	return FIRST_ERROR(libcuda_ready(),
			   libcuda_core(mg_pointer_get_info(address_of(pointer), info)),
			   libcuda_require(info->kind != MG_MEMORY_PAGEABLE));
}

CUresult libcuda_location(CUmemLocation location, int *device)
{
	*device = location.type == CU_MEM_LOCATION_TYPE_DEVICE ? location.id : MG_ON_HOST;
	if (location.type == CU_MEM_LOCATION_TYPE_DEVICE)
		return libcuda_check_device(location.id);
	return FIRST_ERROR(
		libcuda_ready(),
		libcuda_require(location.type &&
				location.type <= CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT));
}

static void release_memory(void *memory)
{
	mg_free(memory);
}

static void release_pinned(void *memory)
{
	mg_free_host(memory);
}

static void release_registered(void *memory)
{
	mg_host_unregister(memory);
}

static CUresult allocate(CUdeviceptr *pointer, size_t size, bool valid,
			 enum mg_error (*method)(void **memory, size_t size))
{
	CUcontext context;
	void *memory;
	CUresult ret =
		FIRST_ERROR(libcuda_current(&context), libcuda_require(pointer && size && valid),
			    libcuda_core(method(&memory, size)),
			    libcuda_adopt(context->object, OBJECT_MEMORY, memory, release_memory));

	if (!ret)
		*pointer = (uintptr_t)memory;
	return ret;
}

CUresult cuMemAlloc_v2(CUdeviceptr *pointer, size_t size)
{
	return allocate(pointer, size, true, mg_malloc);
}

CUresult cuMemAllocPitch_v2(CUdeviceptr *pointer, size_t *pitch, size_t width, size_t height,
			    unsigned int element_size)
{
	bool valid = pitch && (element_size == 4 || element_size == 8 || element_size == 16);
	size_t padded = ALIGN(width, PITCH_ALIGN), size;

	if (padded < width || __builtin_mul_overflow(padded, height, &size))
		return CUDA_ERROR_OUT_OF_MEMORY;
	if (pitch)
		*pitch = padded;
	return allocate(pointer, size, valid, mg_malloc);
}

CUresult cuMemAllocManaged(CUdeviceptr *pointer, size_t size, unsigned int flags)
{
	CUresult ret = allocate(pointer, size,
				flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST,
				mg_malloc_managed);

	if (!ret)
		libcuda_find(address_of(*pointer), OBJECT_MEMORY)->sync_memops = true;
	return ret;
}

/* Before a free, since another thread may be given the address as soon as that is done. */
static struct object disown(void *memory)
{
	const struct object *object = libcuda_find(memory, OBJECT_MEMORY);
	struct object was = object ? *object : (struct object){ 0 };

	if (object)
		libcuda_forget(memory);
	return was;
}

static CUresult keep_on_failure(const struct object *was, enum mg_error error)
{
	CUresult ret = libcuda_core(error);

	if (ret && was->context)
		libcuda_adopt(was->context->object, OBJECT_MEMORY, was->handle, was->release);
	return ret;
}

static CUresult give_up(void *memory, enum mg_error (*method)(void *memory))
{
	CUresult ret = libcuda_ready();
	struct object was;

	if (ret)
		return ret;
	was = disown(memory);
	return keep_on_failure(&was, method(memory));
}

CUresult cuMemFree_v2(CUdeviceptr pointer)
{
	return pointer ? give_up(address_of(pointer), mg_free) : libcuda_ready();
}

CUresult cuMemFreeAsync(CUdeviceptr pointer, CUstream handle)
{
	struct mg_stream *stream;
	CUresult ret = libcuda_stream(handle, &stream);
	struct object was;

	if (ret)
		return ret;
	was = disown(address_of(pointer));
	return keep_on_failure(&was, mg_free_async(address_of(pointer), stream));
}

CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned int flags)
{
	CUcontext context;
	CUresult ret =
		libcuda_current(&context) ?: libcuda_core(mg_host_alloc(pointer, size, flags));

	if (ret || !size)
		return ret;
	return libcuda_adopt(context->object, OBJECT_MEMORY, *pointer, release_pinned);
}

CUresult cuMemAllocHost_v2(void **pointer, size_t size)
{
	return cuMemHostAlloc(pointer, size, 0);
}

CUresult cuMemFreeHost(void *pointer)
{
	return pointer ? give_up(pointer, mg_free_host) : libcuda_ready();
}

CUresult cuMemHostRegister_v2(void *pointer, size_t size, unsigned int flags)
{
	CUcontext context;

	return FIRST_ERROR(
		libcuda_current(&context), libcuda_core(mg_host_register(pointer, size, flags)),
		libcuda_adopt(context->object, OBJECT_MEMORY, pointer, release_registered));
}

CUresult cuMemHostUnregister(void *pointer)
{
	return give_up(pointer, mg_host_unregister);
}

CUresult cuMemHostGetFlags(unsigned int *flags, void *pointer)
{
	CUresult ret = libcuda_enter() ?: libcuda_core(mg_host_get_flags(pointer, flags));

	if (!ret)
		*flags |= CU_MEMHOSTALLOC_DEVICEMAP;
	return ret;
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *pointer, void *host, unsigned int flags)
{
	struct mg_pointer_info info;
	CUresult ret =
		FIRST_ERROR(libcuda_enter(), libcuda_locate((uintptr_t)host, &info),
			    libcuda_require(pointer && !flags && info.kind != MG_MEMORY_DEVICE));

	if (!ret)
		*pointer = (uintptr_t)host;
	return ret;
}

CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes)
{
	size_t unwanted;

	return FIRST_ERROR(libcuda_enter(),
			   libcuda_core(mg_memory_get_info(free_bytes ?: &unwanted,
							   total_bytes ?: &unwanted)));
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr *base, size_t *size, CUdeviceptr pointer)
{
	struct mg_pointer_info info;
	CUresult ret = libcuda_enter();

	if (ret || libcuda_locate(pointer, &info))
		return ret ?: CUDA_ERROR_NOT_FOUND;
	if (base)
		*base = (uintptr_t)info.base;
	if (size)
		*size = info.size;
	return CUDA_SUCCESS;
}

OLD(cuMemAdvise, (CUdeviceptr pointer, size_t size, CUmem_advise advice, CUdevice device))
{
	return FIRST_ERROR(libcuda_ready(),
			   libcuda_core(mg_managed_advise(address_of(pointer), size,
							  (enum mg_advice)advice, device)));
}

CUresult cuMemAdvise_v2(CUdeviceptr pointer, size_t size, CUmem_advise advice,
			CUmemLocation location)
{
	bool has_location = advice == CU_MEM_ADVISE_SET_PREFERRED_LOCATION ||
			    advice >= CU_MEM_ADVISE_SET_ACCESSED_BY;
	int device = MG_ON_HOST;

	return FIRST_ERROR(has_location ? libcuda_location(location, &device) : CUDA_SUCCESS,
			   old_cuMemAdvise(pointer, size, advice, device));
}

OLD(cuMemPrefetchAsync, (CUdeviceptr pointer, size_t size, CUdevice device, CUstream handle))
{
	struct mg_stream *stream;

	return FIRST_ERROR(
		libcuda_stream(handle, &stream),
		libcuda_core(mg_managed_prefetch(address_of(pointer), size, device, stream)));
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr pointer, size_t size, CUmemLocation location,
			       unsigned int flags, CUstream stream)
{
	int device;

	return FIRST_ERROR(libcuda_location(location, &device), libcuda_require(!flags),
			   old_cuMemPrefetchAsync(pointer, size, device, stream));
}

CUresult cuMemRangeGetAttribute(void *value, size_t value_size, CUmem_range_attribute attribute,
				CUdeviceptr pointer, size_t size)
{
	return FIRST_ERROR(libcuda_ready(),
			   libcuda_core(front_range_attribute(value, value_size, attribute,
							      address_of(pointer), size)));
}

CUresult cuMemRangeGetAttributes(void **values, size_t *sizes, CUmem_range_attribute *attributes,
				 size_t count, CUdeviceptr pointer, size_t size)
{
	CUresult ret = libcuda_require(values && sizes && attributes && count);

	for (size_t i = 0; !ret && i < count; i++)
		ret = cuMemRangeGetAttribute(values[i], sizes[i], attributes[i], pointer, size);
	return ret;
}

/* Every stream may use managed memory at any time. */
CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr pointer, size_t size,
				unsigned int flags)
{
	struct mg_pointer_info info;
	CUdevice device;

	return FIRST_ERROR(
		cuStreamGetDevice(stream, &device), libcuda_locate(pointer, &info),
		libcuda_require(info.kind == MG_MEMORY_MANAGED && front_is_attachment(flags)));
}
