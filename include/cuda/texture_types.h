/* SPDX-License-Identifier: MIT */
/* The types and constants of arrays, textures and surfaces, with the values and layouts of CUDA 13. */
#ifndef __MG_TEXTURE_TYPES_H
#define __MG_TEXTURE_TYPES_H

#include "driver_types.h"

typedef const struct cudaArray *cudaArray_const_t;
typedef struct cudaMipmappedArray *cudaMipmappedArray_t;
typedef const struct cudaMipmappedArray *cudaMipmappedArray_const_t;
typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;

#define cudaArrayDefault 0x0
#define cudaArrayLayered 0x1
#define cudaArraySurfaceLoadStore 0x2
#define cudaArrayCubemap 0x4
#define cudaArrayTextureGather 0x8
#define cudaArraySparse 0x40
#define cudaArrayDeferredMapping 0x80

enum cudaResourceType {
	cudaResourceTypeArray,
	cudaResourceTypeMipmappedArray,
	cudaResourceTypeLinear,
	cudaResourceTypePitch2D
};

struct cudaResourceDesc {
	enum cudaResourceType resType;
	union {
		struct {
			cudaArray_t array;
		} array;
		struct {
			cudaMipmappedArray_t mipmap;
		} mipmap;
		struct {
			void *devPtr;
			struct cudaChannelFormatDesc desc;
			size_t sizeInBytes;
		} linear;
		struct {
			void *devPtr;
			struct cudaChannelFormatDesc desc;
			size_t width, height, pitchInBytes;
		} pitch2D;
		int reserved[32];
	} res;
	unsigned int flags;
};

/* clang-format off */
#define __MG_VIEWS(name) cudaResViewFormat##name##1, cudaResViewFormat##name##2, cudaResViewFormat##name##4
enum cudaResourceViewFormat {
	cudaResViewFormatNone,
	__MG_VIEWS(UnsignedChar), __MG_VIEWS(SignedChar),
	__MG_VIEWS(UnsignedShort), __MG_VIEWS(SignedShort),
	__MG_VIEWS(UnsignedInt), __MG_VIEWS(SignedInt),
	__MG_VIEWS(Half), __MG_VIEWS(Float)
};
#undef __MG_VIEWS
/* clang-format on */

struct cudaResourceViewDesc {
	enum cudaResourceViewFormat format;
	size_t width, height, depth;
	unsigned int firstMipmapLevel, lastMipmapLevel;
	unsigned int firstLayer, lastLayer;
	unsigned int reserved[16];
};

enum cudaTextureAddressMode {
	cudaAddressModeWrap,
	cudaAddressModeClamp,
	cudaAddressModeMirror,
	cudaAddressModeBorder
};

enum cudaTextureFilterMode {
	cudaFilterModePoint,
	cudaFilterModeLinear
};

enum cudaTextureReadMode {
	cudaReadModeElementType,
	cudaReadModeNormalizedFloat
};

struct cudaTextureDesc {
	enum cudaTextureAddressMode addressMode[3];
	enum cudaTextureFilterMode filterMode;
	enum cudaTextureReadMode readMode;
	int sRGB;
	float borderColor[4];
	int normalizedCoords;
	unsigned int maxAnisotropy;
	enum cudaTextureFilterMode mipmapFilterMode;
	float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
	int disableTrilinearOptimization;
	int seamlessCubemap;
};

enum cudaSurfaceBoundaryMode {
	cudaBoundaryModeZero,
	cudaBoundaryModeClamp,
	cudaBoundaryModeTrap
};

#endif
