// SPDX-License-Identifier: MIT
/* Texture and surface objects. Unlike the core, CUDA refuses settings that a format has no use for. */
#include <string.h>

#include "array.h"
#include "runtime/front/view.h"

/* Also gives the format of an array or a mipmap. */
static cudaError_t resource_to_core(const struct cudaResourceDesc *resource,
				    struct mg_resource *core)
{
	struct mg_array_desc desc;
	struct mg_array *array;
	cudaError_t ret;

	*core = (struct mg_resource){ .kind = (enum mg_resource_kind)resource->resType,
				      .source = resource->res.array.array };
	array = core->source;
	switch (resource->resType) {
	case cudaResourceTypeLinear:
		core->size = resource->res.linear.sizeInBytes;
		return cudart_format_to_core(&resource->res.linear.desc, &core->format);
	case cudaResourceTypePitch2D:
		core->width = resource->res.pitch2D.width;
		core->height = resource->res.pitch2D.height;
		core->pitch = resource->res.pitch2D.pitchInBytes;
		return cudart_format_to_core(&resource->res.pitch2D.desc, &core->format);
	case cudaResourceTypeMipmappedArray:
		ret = cudart_core(mg_mipmap_get_level(core->source, 0, &array));
		break;
	default:
		ret = cudart_require(resource->resType == cudaResourceTypeArray);
	}
	ret = ret ?: cudart_core(mg_array_get_desc(array, &desc));
	if (!ret)
		core->format = desc.format;
	return ret;
}

static cudaError_t check_sampler(const struct cudaTextureDesc *sampler, struct mg_format format)
{
	bool can_normalize = format.kind != MG_CHANNEL_FLOAT && format.bits < 32;

	if (sampler->readMode > cudaReadModeNormalizedFloat)
		return cudart_fail(cudaErrorInvalidValue);
	if (sampler->readMode ? !can_normalize : format.kind > MG_CHANNEL_FLOAT)
		return cudart_fail(cudaErrorInvalidNormSetting);
	if (!sampler->readMode && format.kind != MG_CHANNEL_FLOAT &&
	    sampler->filterMode == cudaFilterModeLinear)
		return cudart_fail(cudaErrorInvalidFilterSetting);
	return cudaSuccess;
}

static struct mg_sampler sampler_to_core(const struct cudaTextureDesc *sampler)
{
	struct mg_sampler core = {
		.linear = sampler->filterMode,
		.linear_levels = sampler->mipmapFilterMode,
		.flags = (sampler->readMode ? 0 : MG_SAMPLER_INTEGERS) |
			 (sampler->normalizedCoords ? MG_SAMPLER_NORMALIZED : 0) |
			 (sampler->sRGB ? MG_SAMPLER_SRGB : 0) |
			 (sampler->disableTrilinearOptimization ? MG_SAMPLER_FULL_TRILINEAR : 0) |
			 (sampler->seamlessCubemap ? MG_SAMPLER_SEAMLESS : 0),
		.anisotropy = sampler->maxAnisotropy,
		.level_bias = sampler->mipmapLevelBias,
		.lowest_level = sampler->minMipmapLevelClamp,
		.highest_level = sampler->maxMipmapLevelClamp,
	};

	memcpy(core.address, sampler->addressMode, sizeof(core.address));
	memcpy(core.border, sampler->borderColor, sizeof(core.border));
	return core;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture,
				    const struct cudaResourceDesc *resource,
				    const struct cudaTextureDesc *sampler,
				    const struct cudaResourceViewDesc *view)
{
	struct mg_texture_desc desc = { 0 };

	if (!resource || !sampler)
		return cudart_fail(cudaErrorInvalidValue);
	desc.sampler = sampler_to_core(sampler);
	return FIRST_ERROR(resource_to_core(resource, &desc.resource),
			   view ? cudart_core(front_view_to_core(view, &desc.view)) : cudaSuccess,
			   check_sampler(sampler, view ? desc.view.format : desc.resource.format),
			   cudart_core(mg_texture_create(texture, &desc)));
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture)
{
	return cudart_core(mg_texture_destroy(texture));
}

static cudaError_t find(cudaTextureObject_t texture, const void *answer,
			struct mg_texture_desc *desc)
{
	return answer ? cudart_core(mg_texture_get_desc(texture, desc)) :
			cudart_fail(cudaErrorInvalidValue);
}

cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *resource,
					     cudaTextureObject_t texture)
{
	struct mg_texture_desc desc;
	cudaError_t ret = find(texture, resource, &desc);

	if (ret)
		return ret;
	memset(resource, 0, sizeof(*resource));
	resource->resType = (enum cudaResourceType)desc.resource.kind;
	resource->res.array.array = desc.resource.source;
	if (desc.resource.kind == MG_RESOURCE_LINEAR) {
		resource->res.linear.desc = cudart_format_from_core(desc.resource.format);
		resource->res.linear.sizeInBytes = desc.resource.size;
	} else if (desc.resource.kind == MG_RESOURCE_PITCHED) {
		resource->res.pitch2D.desc = cudart_format_from_core(desc.resource.format);
		resource->res.pitch2D.width = desc.resource.width;
		resource->res.pitch2D.height = desc.resource.height;
		resource->res.pitch2D.pitchInBytes = desc.resource.pitch;
	}
	return cudaSuccess;
}

cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *sampler,
					    cudaTextureObject_t texture)
{
	struct mg_texture_desc desc;
	const struct mg_sampler *core = &desc.sampler;
	cudaError_t ret = find(texture, sampler, &desc);

	if (ret)
		return ret;
	*sampler = (struct cudaTextureDesc){
		.filterMode = core->linear,
		.readMode = !(core->flags & MG_SAMPLER_INTEGERS),
		.sRGB = !!(core->flags & MG_SAMPLER_SRGB),
		.normalizedCoords = !!(core->flags & MG_SAMPLER_NORMALIZED),
		.maxAnisotropy = core->anisotropy,
		.mipmapFilterMode = core->linear_levels,
		.mipmapLevelBias = core->level_bias,
		.minMipmapLevelClamp = core->lowest_level,
		.maxMipmapLevelClamp = core->highest_level,
		.disableTrilinearOptimization = !!(core->flags & MG_SAMPLER_FULL_TRILINEAR),
		.seamlessCubemap = !!(core->flags & MG_SAMPLER_SEAMLESS),
	};
	memcpy(sampler->addressMode, core->address, sizeof(core->address));
	memcpy(sampler->borderColor, core->border, sizeof(core->border));
	return cudaSuccess;
}

cudaError_t cudaGetTextureObjectResourceViewDesc(struct cudaResourceViewDesc *view,
						 cudaTextureObject_t texture)
{
	struct mg_texture_desc desc;
	cudaError_t ret = find(texture, view, &desc);

	if (!ret)
		*view = front_view_from_core(&desc.view);
	return ret;
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface,
				    const struct cudaResourceDesc *resource)
{
	if (!resource || resource->resType != cudaResourceTypeArray)
		return cudart_fail(cudaErrorInvalidValue);
	return cudart_core(
		mg_surface_create(surface, (struct mg_array *)resource->res.array.array));
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface)
{
	return cudaDestroyTextureObject(surface);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(struct cudaResourceDesc *resource,
					     cudaSurfaceObject_t surface)
{
	return cudaGetTextureObjectResourceDesc(resource, surface);
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *width,
						 const struct cudaChannelFormatDesc *format,
						 int device)
{
	struct mg_format core;
	cudaError_t ret;

	if (!width)
		return cudart_fail(cudaErrorInvalidValue);
	ret = cudart_check_device(device) ?: cudart_format_to_core(format, &core);
	if (!ret)
		*width = mg_texture_max_linear(core);
	return ret;
}
