// SPDX-License-Identifier: MIT
/* What a pointer points into. */
#include <string.h>

#include "libcuda.h"

#define READ_AND_WRITE 3

static CUcontext owner_of(const struct mg_pointer_info *info, const struct object *object)
{
	CUcontext context = object ? object->context : NULL;

	if (!context && info->kind != MG_MEMORY_PAGEABLE)
		libcuda_context_on(info->device, &context);
	return context;
}

static CUmemorytype type_of(enum mg_memory_kind kind)
{
	if (kind == MG_MEMORY_PAGEABLE)
		return 0;
	return kind == MG_MEMORY_PINNED ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
}

static CUresult put_int(void *to, int value)
{
	memcpy(to, &value, sizeof(value));
	return CUDA_SUCCESS;
}

static CUresult put_long(void *to, uint64_t value)
{
	memcpy(to, &value, sizeof(value));
	return CUDA_SUCCESS;
}

static CUresult get(void *value, CUpointer_attribute attribute, CUdeviceptr pointer,
		    const struct mg_pointer_info *info)
{
	const struct object *object = libcuda_find(info->base, OBJECT_MEMORY);
	bool is_known = info->kind != MG_MEMORY_PAGEABLE;

	if (!value)
		return CUDA_ERROR_INVALID_VALUE;
	switch (attribute) {
	case CU_POINTER_ATTRIBUTE_CONTEXT:
		return put_long(value, (uintptr_t)owner_of(info, object));
	case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
		return put_int(value, type_of(info->kind));
	case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
		return put_long(value, is_known ? pointer : 0);
	case CU_POINTER_ATTRIBUTE_HOST_POINTER:
		return put_long(value, info->kind == MG_MEMORY_DEVICE ? 0 : pointer);
	case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
		return put_int(value, object && READ_ONCE(object->sync_memops));
	case CU_POINTER_ATTRIBUTE_BUFFER_ID:
	case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
		return put_long(value, object ? object->id : (uintptr_t)info->base);
	case CU_POINTER_ATTRIBUTE_IS_MANAGED:
		return put_int(value, info->kind == MG_MEMORY_MANAGED);
	case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
		return put_int(value, is_known ? info->device : CU_DEVICE_INVALID);
	case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
		return put_int(value, info->kind == MG_MEMORY_DEVICE);
	case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
	case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
		return is_known ? put_long(value, (uintptr_t)info->base) : CUDA_SUCCESS;
	case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
	case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
		return is_known ? put_long(value, info->size) : CUDA_SUCCESS;
	case CU_POINTER_ATTRIBUTE_MAPPED:
		return put_int(value, is_known);
	case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
	case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
		return put_long(value, 0);
	case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
	case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
		return put_int(value, 0);
	case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
		return put_int(value, is_known ? READ_AND_WRITE : 0);
	case CU_POINTER_ATTRIBUTE_P2P_TOKENS:
		return libcuda_unsupported("CU_POINTER_ATTRIBUTE_P2P_TOKENS");
	}
	return CUDA_ERROR_INVALID_VALUE;
}

/* Alone, a question that has no answer is an error. */
CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr pointer)
{
	struct mg_pointer_info info;

	return FIRST_ERROR(libcuda_locate(pointer, &info), get(value, attribute, pointer, &info),
			   libcuda_require(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER ||
					   info.kind != MG_MEMORY_DEVICE));
}

CUresult cuPointerGetAttributes(unsigned int count, CUpointer_attribute *attributes, void **values,
				CUdeviceptr pointer)
{
	struct mg_pointer_info info;
	CUresult ret = FIRST_ERROR(libcuda_ready(), libcuda_require(count && attributes && values),
				   libcuda_core(mg_pointer_get_info(address_of(pointer), &info)));

	for (unsigned int i = 0; !ret && i < count; i++)
		ret = get(values[i], attributes[i], pointer, &info);
	return ret;
}

/* A blocking copy here always waits, so this has only to read back. */
CUresult cuPointerSetAttribute(const void *value, CUpointer_attribute attribute,
			       CUdeviceptr pointer)
{
	struct mg_pointer_info info;
	CUresult ret = FIRST_ERROR(
		libcuda_locate(pointer, &info),
		libcuda_require(value && attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS));
	struct object *object = ret ? NULL : libcuda_find(info.base, OBJECT_MEMORY);

	if (object)
		WRITE_ONCE(object->sync_memops, *(const char *)value != 0);
	return ret;
}
