// SPDX-License-Identifier: MIT
/* Arrays and mipmaps, and the copies that take an array for a run of bytes. */
#include "array.h"

/* A normalized format is the first of three: of 1, 2 and 4 channels. */
static const struct {
	CUarray_format format;
	enum mg_channel_kind kind;
	unsigned int bits;
} formats[] = {
	{ CU_AD_FORMAT_UNSIGNED_INT8, MG_CHANNEL_UNSIGNED, 8 },
	{ CU_AD_FORMAT_UNSIGNED_INT16, MG_CHANNEL_UNSIGNED, 16 },
	{ CU_AD_FORMAT_UNSIGNED_INT32, MG_CHANNEL_UNSIGNED, 32 },
	{ CU_AD_FORMAT_SIGNED_INT8, MG_CHANNEL_SIGNED, 8 },
	{ CU_AD_FORMAT_SIGNED_INT16, MG_CHANNEL_SIGNED, 16 },
	{ CU_AD_FORMAT_SIGNED_INT32, MG_CHANNEL_SIGNED, 32 },
	{ CU_AD_FORMAT_HALF, MG_CHANNEL_FLOAT, 16 },
	{ CU_AD_FORMAT_FLOAT, MG_CHANNEL_FLOAT, 32 },
	{ CU_AD_FORMAT_UNORM_INT8X1, MG_CHANNEL_UNORM, 8 },
	{ CU_AD_FORMAT_UNORM_INT16X1, MG_CHANNEL_UNORM, 16 },
	{ CU_AD_FORMAT_SNORM_INT8X1, MG_CHANNEL_SNORM, 8 },
	{ CU_AD_FORMAT_SNORM_INT16X1, MG_CHANNEL_SNORM, 16 },
};

CUarray_format libcuda_format_from_core(struct mg_format core)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i].kind == core.kind && formats[i].bits == core.bits)
			return formats[i].format +
			       (core.kind > MG_CHANNEL_FLOAT ? core.channels / 2 : 0);
	return CU_AD_FORMAT_UNSIGNED_INT8;
}

struct mg_format libcuda_format_to_core(CUarray_format format, unsigned int channels)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		struct mg_format core = { formats[i].kind, formats[i].bits, channels };

		if (libcuda_format_from_core(core) == format)
			return core;
	}
	return (struct mg_format){ 0 };
}

static struct mg_array_desc desc_to_core(const CUDA_ARRAY3D_DESCRIPTOR *desc)
{
	if (!desc)
		return (struct mg_array_desc){ 0 };
	return (struct mg_array_desc){ libcuda_format_to_core(desc->Format, desc->NumChannels),
				       desc->Width, desc->Height, desc->Depth, desc->Flags };
}

static void release_array(void *array)
{
	mg_array_destroy(array);
}

CUresult cuArray3DCreate_v2(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *desc)
{
	struct mg_array_desc core = desc_to_core(desc);
	CUcontext context;

	return FIRST_ERROR(libcuda_current(&context),
			   libcuda_core(mg_array_create((struct mg_array **)array, &core)),
			   libcuda_adopt(context->object, OBJECT_OTHER, *array, release_array));
}

CUresult cuArrayCreate_v2(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *desc)
{
	if (!desc)
		return cuArray3DCreate_v2(array, NULL);
	return cuArray3DCreate_v2(array,
				  &(CUDA_ARRAY3D_DESCRIPTOR){ desc->Width, desc->Height, 0,
							      desc->Format, desc->NumChannels, 0 });
}

CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR *desc, CUarray array)
{
	struct mg_array_desc core;
	CUresult ret =
		FIRST_ERROR(libcuda_ready(), libcuda_require(desc),
			    libcuda_core(mg_array_get_desc((struct mg_array *)array, &core)));

	if (!ret)
		*desc = (CUDA_ARRAY3D_DESCRIPTOR){
			core.width,	      core.height,
			core.depth,	      libcuda_format_from_core(core.format),
			core.format.channels, core.flags
		};
	return ret;
}

CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR *desc, CUarray array)
{
	CUDA_ARRAY3D_DESCRIPTOR full;
	CUresult ret =
		cuArray3DGetDescriptor_v2(&full, array) ?: libcuda_require(desc && !full.Depth);

	if (!ret)
		*desc = (CUDA_ARRAY_DESCRIPTOR){ full.Width, full.Height, full.Format,
						 full.NumChannels };
	return ret;
}

CUresult cuArrayDestroy(CUarray array)
{
	CUresult ret = libcuda_ready() ?:
					 libcuda_core(mg_array_get_desc((struct mg_array *)array,
									&(struct mg_array_desc){ 0 }));

	if (!ret && libcuda_find(array, OBJECT_OTHER))
		libcuda_forget(array);
	return ret ?: libcuda_core(mg_array_destroy((struct mg_array *)array));
}

static void release_mipmap(void *mipmap)
{
	mg_mipmap_destroy(mipmap);
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray *mipmap, const CUDA_ARRAY3D_DESCRIPTOR *desc,
				unsigned int levels)
{
	struct mg_array_desc core = desc_to_core(desc);
	CUcontext context;

	return FIRST_ERROR(
		libcuda_current(&context),
		libcuda_core(mg_mipmap_create((struct mg_mipmap **)mipmap, &core, levels)),
		libcuda_adopt(context->object, OBJECT_OTHER, *mipmap, release_mipmap));
}

FORWARD(cuMipmappedArrayGetLevel, (CUarray * array, CUmipmappedArray mipmap, unsigned int level),
	mg_mipmap_get_level((struct mg_mipmap *)mipmap, level, (struct mg_array **)array))

CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap)
{
	CUarray first;
	CUresult ret = cuMipmappedArrayGetLevel(&first, mipmap, 0);

	if (!ret && libcuda_find(mipmap, OBJECT_OTHER))
		libcuda_forget(mipmap);
	return ret ?: libcuda_core(mg_mipmap_destroy((struct mg_mipmap *)mipmap));
}

static CUresult find_run(CUarray array, size_t offset, size_t size, CUdeviceptr *start)
{
	void *found = NULL;
	CUresult ret = libcuda_ready() ?:
			       libcuda_core(mg_array_locate_run((struct mg_array *)array, offset, 0,
								size, &found));

	*start = (uintptr_t)found;
	return ret;
}

/* @copy sees the array's bytes as @start. */
#define COPY(name, parameters, array, copy)                             \
	CUresult name parameters                                        \
	{                                                               \
		CUdeviceptr start;                                      \
                                                                        \
		return find_run(array, offset, size, &start) ?: (copy); \
	}

/* clang-format off */
COPY(cuMemcpyHtoA_v2, (CUarray to, size_t offset, const void *from, size_t size), to,
     cuMemcpyHtoD(start, from, size))
COPY(cuMemcpyAtoH_v2, (void *to, CUarray from, size_t offset, size_t size), from,
     cuMemcpyDtoH(to, start, size))
COPY(cuMemcpyDtoA_v2, (CUarray to, size_t offset, CUdeviceptr from, size_t size), to,
     cuMemcpyDtoD(start, from, size))
COPY(cuMemcpyAtoD_v2, (CUdeviceptr to, CUarray from, size_t offset, size_t size), from,
     cuMemcpyDtoD(to, start, size))
COPY(cuMemcpyAtoA_v2, (CUarray to, size_t offset, CUarray from, size_t from_offset, size_t size), to,
     cuMemcpyAtoD(start, from, from_offset, size))
COPY(cuMemcpyHtoAAsync_v2, (CUarray to, size_t offset, const void *from, size_t size, CUstream stream),
     to, cuMemcpyHtoDAsync(start, from, size, stream))
COPY(cuMemcpyAtoHAsync_v2, (void *to, CUarray from, size_t offset, size_t size, CUstream stream),
     from, cuMemcpyDtoHAsync(to, start, size, stream))
