/* SPDX-License-Identifier: MIT */
/* Part of cuda.h: arrays, textures and surfaces. */

typedef struct CUmipmappedArray_st *CUmipmappedArray;
typedef unsigned long long CUtexObject;
typedef unsigned long long CUsurfObject;

#define CUDA_ARRAY3D_LAYERED 0x1
#define CUDA_ARRAY3D_SURFACE_LDST 0x2
#define CUDA_ARRAY3D_CUBEMAP 0x4
#define CUDA_ARRAY3D_TEXTURE_GATHER 0x8
#define CU_TRSF_READ_AS_INTEGER 0x1
#define CU_TRSF_NORMALIZED_COORDINATES 0x2
#define CU_TRSF_SRGB 0x10
#define CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION 0x20
#define CU_TRSF_SEAMLESS_CUBEMAP 0x40

/* clang-format off */
#define __MG_BY_CHANNELS(name) name##X1, name##X2, name##X4
typedef enum CUarray_format_enum {
	CU_AD_FORMAT_UNSIGNED_INT8 = 0x1, CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_UNSIGNED_INT32,
	CU_AD_FORMAT_SIGNED_INT8 = 0x8, CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_SIGNED_INT32,
	CU_AD_FORMAT_HALF = 0x10,
	CU_AD_FORMAT_FLOAT = 0x20,
	CU_AD_FORMAT_UNORM_INT8X1 = 0xc0, CU_AD_FORMAT_UNORM_INT8X2, CU_AD_FORMAT_UNORM_INT8X4,
	__MG_BY_CHANNELS(CU_AD_FORMAT_UNORM_INT16),
	__MG_BY_CHANNELS(CU_AD_FORMAT_SNORM_INT8), __MG_BY_CHANNELS(CU_AD_FORMAT_SNORM_INT16)
} CUarray_format;
#undef __MG_BY_CHANNELS

#define __MG_VIEWS(kind, bits) CU_RES_VIEW_FORMAT_##kind##_1X##bits, \
	CU_RES_VIEW_FORMAT_##kind##_2X##bits, CU_RES_VIEW_FORMAT_##kind##_4X##bits
typedef enum CUresourceViewFormat_enum {
	CU_RES_VIEW_FORMAT_NONE,
	__MG_VIEWS(UINT, 8), __MG_VIEWS(SINT, 8), __MG_VIEWS(UINT, 16), __MG_VIEWS(SINT, 16),
	__MG_VIEWS(UINT, 32), __MG_VIEWS(SINT, 32), __MG_VIEWS(FLOAT, 16), __MG_VIEWS(FLOAT, 32)
} CUresourceViewFormat;
#undef __MG_VIEWS
/* clang-format on */

typedef enum CUaddress_mode_enum {
	CU_TR_ADDRESS_MODE_WRAP,
	CU_TR_ADDRESS_MODE_CLAMP,
	CU_TR_ADDRESS_MODE_MIRROR,
	CU_TR_ADDRESS_MODE_BORDER
} CUaddress_mode;

typedef enum CUfilter_mode_enum {
	CU_TR_FILTER_MODE_POINT,
	CU_TR_FILTER_MODE_LINEAR
} CUfilter_mode;

typedef enum CUresourcetype_enum {
	CU_RESOURCE_TYPE_ARRAY,
	CU_RESOURCE_TYPE_MIPMAPPED_ARRAY,
	CU_RESOURCE_TYPE_LINEAR,
	CU_RESOURCE_TYPE_PITCH2D
} CUresourcetype;

typedef struct CUDA_ARRAY_DESCRIPTOR_st {
	size_t Width, Height;
	CUarray_format Format;
	unsigned int NumChannels;
} CUDA_ARRAY_DESCRIPTOR;

typedef struct CUDA_ARRAY3D_DESCRIPTOR_st {
	size_t Width, Height, Depth;
	CUarray_format Format;
	unsigned int NumChannels, Flags;
} CUDA_ARRAY3D_DESCRIPTOR;

typedef struct CUDA_RESOURCE_DESC_st {
	CUresourcetype resType;
	union {
		struct {
			CUarray hArray;
		} array;
		struct {
			CUmipmappedArray hMipmappedArray;
		} mipmap;
		struct {
			CUdeviceptr devPtr;
			CUarray_format format;
			unsigned int numChannels;
			size_t sizeInBytes;
		} linear;
		struct {
			CUdeviceptr devPtr;
			CUarray_format format;
			unsigned int numChannels;
			size_t width, height, pitchInBytes;
		} pitch2D;
		int reserved[32];
	} res;
	unsigned int flags;
} CUDA_RESOURCE_DESC;

typedef struct CUDA_TEXTURE_DESC_st {
	CUaddress_mode addressMode[3];
	CUfilter_mode filterMode;
	unsigned int flags, maxAnisotropy;
	CUfilter_mode mipmapFilterMode;
	float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
	float borderColor[4];
	int reserved[12];
} CUDA_TEXTURE_DESC;

typedef struct CUDA_RESOURCE_VIEW_DESC_st {
	CUresourceViewFormat format;
	size_t width, height, depth;
	unsigned int firstMipmapLevel, lastMipmapLevel;
	unsigned int firstLayer, lastLayer;
	unsigned int reserved[16];
} CUDA_RESOURCE_VIEW_DESC;

#define cuArrayCreate cuArrayCreate_v2
#define cuArrayGetDescriptor cuArrayGetDescriptor_v2
#define cuArray3DCreate cuArray3DCreate_v2
#define cuArray3DGetDescriptor cuArray3DGetDescriptor_v2
#define cuMemcpyHtoA cuMemcpyHtoA_v2
#define cuMemcpyAtoH cuMemcpyAtoH_v2
#define cuMemcpyDtoA cuMemcpyDtoA_v2
#define cuMemcpyAtoD cuMemcpyAtoD_v2
#define cuMemcpyAtoA cuMemcpyAtoA_v2
#define cuMemcpyHtoAAsync cuMemcpyHtoAAsync_v2
#define cuMemcpyAtoHAsync cuMemcpyAtoHAsync_v2

CUresult cuArrayCreate_v2(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *desc);
CUresult cuArray3DCreate_v2(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *desc);
CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR *desc, CUarray array);
CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR *desc, CUarray array);
CUresult cuArrayDestroy(CUarray array);
CUresult cuMipmappedArrayCreate(CUmipmappedArray *mipmap, const CUDA_ARRAY3D_DESCRIPTOR *desc,
				unsigned int levels);
CUresult cuMipmappedArrayGetLevel(CUarray *array, CUmipmappedArray mipmap, unsigned int level);
CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap);

__MG_BLOCKS(cuMemcpyHtoA_v2, (CUarray to, size_t offset, const void *from, size_t size));
__MG_BLOCKS(cuMemcpyAtoH_v2, (void *to, CUarray from, size_t offset, size_t size));
__MG_BLOCKS(cuMemcpyDtoA_v2, (CUarray to, size_t offset, CUdeviceptr from, size_t size));
__MG_BLOCKS(cuMemcpyAtoD_v2, (CUdeviceptr to, CUarray from, size_t offset, size_t size));
__MG_BLOCKS(cuMemcpyAtoA_v2,
	    (CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t size));
__MG_QUEUES(cuMemcpyHtoAAsync_v2,
	    (CUarray to, size_t offset, const void *from, size_t size, CUstream stream));
__MG_QUEUES(cuMemcpyAtoHAsync_v2,
	    (void *to, CUarray from, size_t offset, size_t size, CUstream stream));

CUresult cuTexObjectCreate(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource,
			   const CUDA_TEXTURE_DESC *sampler, const CUDA_RESOURCE_VIEW_DESC *view);
CUresult cuTexObjectDestroy(CUtexObject texture);
CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUtexObject texture);
CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC *sampler, CUtexObject texture);
CUresult cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC *view, CUtexObject texture);
CUresult cuSurfObjectCreate(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource);
CUresult cuSurfObjectDestroy(CUsurfObject surface);
CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUsurfObject surface);
CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t *width, CUarray_format format,
					    unsigned int channels, CUdevice device);
