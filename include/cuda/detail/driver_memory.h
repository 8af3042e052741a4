/* SPDX-License-Identifier: MIT */
/* Part of cuda.h: memory, copies and fills. */

#define CU_MEMHOSTALLOC_PORTABLE 0x1
#define CU_MEMHOSTALLOC_DEVICEMAP 0x2
#define CU_MEMHOSTALLOC_WRITECOMBINED 0x4
#define CU_MEMHOSTREGISTER_PORTABLE 0x1
#define CU_MEMHOSTREGISTER_DEVICEMAP 0x2
#define CU_MEMHOSTREGISTER_IOMEMORY 0x4
#define CU_MEMHOSTREGISTER_READ_ONLY 0x8

typedef enum CUmemAttach_flags_enum {
	CU_MEM_ATTACH_GLOBAL = 0x1,
	CU_MEM_ATTACH_HOST = 0x2,
	CU_MEM_ATTACH_SINGLE = 0x4
} CUmemAttach_flags;

typedef enum CUmemorytype_enum {
	CU_MEMORYTYPE_HOST = 1,
	CU_MEMORYTYPE_DEVICE,
	CU_MEMORYTYPE_ARRAY,
	CU_MEMORYTYPE_UNIFIED
} CUmemorytype;

typedef enum CUpointer_attribute_enum {
	CU_POINTER_ATTRIBUTE_CONTEXT = 1,
	CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
	CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
	CU_POINTER_ATTRIBUTE_HOST_POINTER,
	CU_POINTER_ATTRIBUTE_P2P_TOKENS,
	CU_POINTER_ATTRIBUTE_SYNC_MEMOPS,
	CU_POINTER_ATTRIBUTE_BUFFER_ID,
	CU_POINTER_ATTRIBUTE_IS_MANAGED,
	CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
	CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE,
	CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
	CU_POINTER_ATTRIBUTE_RANGE_SIZE,
	CU_POINTER_ATTRIBUTE_MAPPED,
	CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES,
	CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE,
	CU_POINTER_ATTRIBUTE_ACCESS_FLAGS,
	CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE,
	CU_POINTER_ATTRIBUTE_MAPPING_SIZE,
	CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR,
	CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID,
	CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE
} CUpointer_attribute;

typedef enum CUmem_advise_enum {
	CU_MEM_ADVISE_SET_READ_MOSTLY = 1,
	CU_MEM_ADVISE_UNSET_READ_MOSTLY,
	CU_MEM_ADVISE_SET_PREFERRED_LOCATION,
	CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION,
	CU_MEM_ADVISE_SET_ACCESSED_BY,
	CU_MEM_ADVISE_UNSET_ACCESSED_BY
} CUmem_advise;

typedef enum CUmem_range_attribute_enum {
	CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY = 1,
	CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION,
	CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY,
	CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION,
	CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE,
	CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID,
	CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE,
	CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID
} CUmem_range_attribute;

typedef enum CUmemLocationType_enum {
	CU_MEM_LOCATION_TYPE_INVALID,
	CU_MEM_LOCATION_TYPE_DEVICE,
	CU_MEM_LOCATION_TYPE_HOST,
	CU_MEM_LOCATION_TYPE_HOST_NUMA,
	CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT
} CUmemLocationType;

typedef struct CUmemLocation_st {
	CUmemLocationType type;
	int id;
} CUmemLocation;

#define __MG_PLANE(side, qualifier)     \
	size_t side##XInBytes, side##Y; \
	CUmemorytype side##MemoryType;  \
	qualifier void *side##Host;     \
	CUdeviceptr side##Device;       \
	CUarray side##Array;            \
	size_t side##Pitch
#define __MG_BOX(side, qualifier, spare)                    \
	size_t side##XInBytes, side##Y, side##Z, side##LOD; \
	CUmemorytype side##MemoryType;                      \
	qualifier void *side##Host;                         \
	CUdeviceptr side##Device;                           \
	CUarray side##Array;                                \
	spare;                                              \
	size_t side##Pitch, side##Height

typedef struct CUDA_MEMCPY2D_st {
	__MG_PLANE(src, const);
	__MG_PLANE(dst, );
	size_t WidthInBytes, Height;
} CUDA_MEMCPY2D;

typedef struct CUDA_MEMCPY3D_st {
	__MG_BOX(src, const, void *reserved0);
	__MG_BOX(dst, , void *reserved1);
	size_t WidthInBytes, Height, Depth;
} CUDA_MEMCPY3D;

typedef struct CUDA_MEMCPY3D_PEER_st {
	__MG_BOX(src, const, CUcontext srcContext);
	__MG_BOX(dst, , CUcontext dstContext);
	size_t WidthInBytes, Height, Depth;
} CUDA_MEMCPY3D_PEER;

#undef __MG_PLANE
#undef __MG_BOX

#define cuMemGetInfo cuMemGetInfo_v2
#define cuMemAlloc cuMemAlloc_v2
#define cuMemAllocPitch cuMemAllocPitch_v2
#define cuMemFree cuMemFree_v2
#define cuMemGetAddressRange cuMemGetAddressRange_v2
#define cuMemAllocHost cuMemAllocHost_v2
#define cuMemHostGetDevicePointer cuMemHostGetDevicePointer_v2
#define cuMemHostRegister cuMemHostRegister_v2
#define cuMemAdvise cuMemAdvise_v2
#define cuMemPrefetchAsync cuMemPrefetchAsync_v2
#define cuMemcpyHtoD cuMemcpyHtoD_v2
#define cuMemcpyHtoDAsync cuMemcpyHtoDAsync_v2
#define cuMemcpyDtoH cuMemcpyDtoH_v2
#define cuMemcpyDtoHAsync cuMemcpyDtoHAsync_v2
#define cuMemcpyDtoD cuMemcpyDtoD_v2
#define cuMemcpyDtoDAsync cuMemcpyDtoDAsync_v2
#define cuMemcpy2D cuMemcpy2D_v2
#define cuMemcpy2DAsync cuMemcpy2DAsync_v2
#define cuMemcpy3D cuMemcpy3D_v2
#define cuMemcpy3DAsync cuMemcpy3DAsync_v2
#define cuMemcpy2DUnaligned cuMemcpy2DUnaligned_v2
#define cuMemsetD8 cuMemsetD8_v2
#define cuMemsetD16 cuMemsetD16_v2
#define cuMemsetD32 cuMemsetD32_v2
#define cuMemsetD2D8 cuMemsetD2D8_v2
#define cuMemsetD2D16 cuMemsetD2D16_v2
#define cuMemsetD2D32 cuMemsetD2D32_v2

CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes);
CUresult cuMemAlloc_v2(CUdeviceptr *pointer, size_t size);
CUresult cuMemAllocPitch_v2(CUdeviceptr *pointer, size_t *pitch, size_t width, size_t height,
			    unsigned int element_size);
CUresult cuMemAllocManaged(CUdeviceptr *pointer, size_t size, unsigned int flags);
CUresult cuMemFree_v2(CUdeviceptr pointer);
CUresult cuMemAllocHost_v2(void **pointer, size_t size);
CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned int flags);
CUresult cuMemFreeHost(void *pointer);
CUresult cuMemHostRegister_v2(void *pointer, size_t size, unsigned int flags);
CUresult cuMemHostUnregister(void *pointer);
CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *pointer, void *host, unsigned int flags);
CUresult cuMemHostGetFlags(unsigned int *flags, void *pointer);
CUresult cuMemGetAddressRange_v2(CUdeviceptr *base, size_t *size, CUdeviceptr pointer);
CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr pointer);
CUresult cuPointerGetAttributes(unsigned int count, CUpointer_attribute *attributes, void **values,
				CUdeviceptr pointer);
CUresult cuPointerSetAttribute(const void *value, CUpointer_attribute attribute,
			       CUdeviceptr pointer);
CUresult cuMemAdvise_v2(CUdeviceptr pointer, size_t size, CUmem_advise advice,
			CUmemLocation location);
CUresult cuMemRangeGetAttribute(void *value, size_t value_size, CUmem_range_attribute attribute,
				CUdeviceptr pointer, size_t size);
CUresult cuMemRangeGetAttributes(void **values, size_t *sizes, CUmem_range_attribute *attributes,
				 size_t count, CUdeviceptr pointer, size_t size);
__MG_QUEUES(cuMemPrefetchAsync_v2, (CUdeviceptr pointer, size_t size, CUmemLocation location,
				    unsigned int flags, CUstream stream));
__MG_QUEUES(cuStreamAttachMemAsync,
	    (CUstream stream, CUdeviceptr pointer, size_t size, unsigned int flags));

/* A transfer that blocks, and its form that takes a stream as well. */
#define __MG_TRANSFER(blocking, queued, ...)  \
	__MG_BLOCKS(blocking, (__VA_ARGS__)); \
	__MG_QUEUES(queued, (__VA_ARGS__, CUstream stream))

__MG_TRANSFER(cuMemcpy, cuMemcpyAsync, CUdeviceptr to, CUdeviceptr from, size_t size);
__MG_TRANSFER(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, CUdeviceptr to, const void *from, size_t size);
__MG_TRANSFER(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, void *to, CUdeviceptr from, size_t size);
__MG_TRANSFER(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, CUdeviceptr to, CUdeviceptr from, size_t size);
__MG_TRANSFER(cuMemcpyPeer, cuMemcpyPeerAsync, CUdeviceptr to, CUcontext to_context,
	      CUdeviceptr from, CUcontext from_context, size_t size);
__MG_TRANSFER(cuMemcpy2D_v2, cuMemcpy2DAsync_v2, const CUDA_MEMCPY2D *copy);
__MG_BLOCKS(cuMemcpy2DUnaligned_v2, (const CUDA_MEMCPY2D *copy));
__MG_TRANSFER(cuMemcpy3D_v2, cuMemcpy3DAsync_v2, const CUDA_MEMCPY3D *copy);
__MG_TRANSFER(cuMemcpy3DPeer, cuMemcpy3DPeerAsync, const CUDA_MEMCPY3D_PEER *copy);
__MG_TRANSFER(cuMemsetD8_v2, cuMemsetD8Async, CUdeviceptr to, unsigned char value, size_t count);
__MG_TRANSFER(cuMemsetD16_v2, cuMemsetD16Async, CUdeviceptr to, unsigned short value, size_t count);
__MG_TRANSFER(cuMemsetD32_v2, cuMemsetD32Async, CUdeviceptr to, unsigned int value, size_t count);
__MG_TRANSFER(cuMemsetD2D8_v2, cuMemsetD2D8Async, CUdeviceptr to, size_t pitch, unsigned char value,
	      size_t width, size_t height);
__MG_TRANSFER(cuMemsetD2D16_v2, cuMemsetD2D16Async, CUdeviceptr to, size_t pitch,
	      unsigned short value, size_t width, size_t height);
__MG_TRANSFER(cuMemsetD2D32_v2, cuMemsetD2D32Async, CUdeviceptr to, size_t pitch,
	      unsigned int value, size_t width, size_t height);
