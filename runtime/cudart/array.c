// SPDX-License-Identifier: MIT
/* Arrays, mipmaps and their formats. The handles and flags are the core's own. */
#include <string.h>

#include "array.h"

/* The normalized kinds go in threes, of 1, 2 and 4 channels: unsigned 8 and 16, then signed. */
#define FIRST_NORMALIZED cudaChannelFormatKindUnsignedNormalized8X1
#define FIRST_SIGNED_NORMALIZED cudaChannelFormatKindSignedNormalized8X1
#define LAST_NORMALIZED cudaChannelFormatKindSignedNormalized16X4
#define LAST_KIND 31

struct cudaChannelFormatDesc cudart_format_from_core(struct mg_format core)
{
	int bits = (int)core.bits, third = core.channels > 2 ? bits : 0;
	unsigned int kind = core.kind;

	if (core.kind > MG_CHANNEL_FLOAT)
		kind = (core.kind == MG_CHANNEL_UNORM ? FIRST_NORMALIZED :
							FIRST_SIGNED_NORMALIZED) +
		       core.bits / 16 * 3 + core.channels / 2;
	return (struct cudaChannelFormatDesc){ bits, core.channels > 1 ? bits : 0, third, third,
					       kind };
}

cudaError_t cudart_format_to_core(const struct cudaChannelFormatDesc *format,
				  struct mg_format *core)
{
	struct cudaChannelFormatDesc again;

	if (!format)
		return cudart_fail(cudaErrorInvalidValue);
	if (format->f == cudaChannelFormatKindNV12 ||
	    (format->f > LAST_NORMALIZED && format->f <= LAST_KIND))
		return cudart_unsupported("a compressed, packed or video format");
	*core = (struct mg_format){ (enum mg_channel_kind)format->f, format->x,
				    1 + !!format->y + !!format->z + !!format->w };
	if (format->f > cudaChannelFormatKindFloat)
		core->kind =
			format->f < FIRST_SIGNED_NORMALIZED ? MG_CHANNEL_UNORM : MG_CHANNEL_SNORM;
	again = cudart_format_from_core(*core);
	if (!mg_format_size(*core) || memcmp(format, &again, sizeof(again)) != 0)
		return cudart_fail(cudaErrorInvalidChannelDescriptor);
	return cudaSuccess;
}

static cudaError_t describe(struct mg_array_desc *desc, const struct cudaChannelFormatDesc *format,
			    struct cudaExtent extent, unsigned int flags)
{
	*desc = (struct mg_array_desc){ {}, extent.width, extent.height, extent.depth, flags };
	if (flags & (cudaArraySparse | cudaArrayDeferredMapping))
		return cudart_unsupported("an array without memory of its own");
	return cudart_format_to_core(format, &desc->format);
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
			      struct cudaExtent extent, unsigned int flags)
{
	struct mg_array_desc desc;

	return FIRST_ERROR(describe(&desc, format, extent, flags),
			   cudart_core(mg_array_create((struct mg_array **)array, &desc)));
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
			    size_t width, size_t height, unsigned int flags)
{
	return cudaMalloc3DArray(array, format, (struct cudaExtent){ width, height, 0 }, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array)
{
	return array ? cudart_core(mg_array_destroy((struct mg_array *)array)) : cudaSuccess;
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
			     unsigned int *flags, cudaArray_t array)
{
	struct mg_array_desc desc;
	cudaError_t ret = cudart_core(mg_array_get_desc((struct mg_array *)array, &desc));

	if (ret)
		return ret;
	if (format)
		*format = cudart_format_from_core(desc.format);
	if (extent)
		*extent = (struct cudaExtent){ desc.width, desc.height, desc.depth };
	if (flags)
		*flags = desc.flags;
	return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format, cudaArray_const_t array)
{
	return cudart_require(format) ?: cudaArrayGetInfo(format, NULL, NULL, (cudaArray_t)array);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *mipmap,
				     const struct cudaChannelFormatDesc *format,
				     struct cudaExtent extent, unsigned int levels,
				     unsigned int flags)
{
	struct mg_array_desc desc;

	return FIRST_ERROR(
		describe(&desc, format, extent, flags),
		cudart_core(mg_mipmap_create((struct mg_mipmap **)mipmap, &desc, levels)));
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap)
{
	return mipmap ? cudart_core(mg_mipmap_destroy((struct mg_mipmap *)mipmap)) : cudaSuccess;
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *array, cudaMipmappedArray_const_t mipmap,
				       unsigned int level)
{
	return cudart_core(
		mg_mipmap_get_level((struct mg_mipmap *)mipmap, level, (struct mg_array **)array));
}
