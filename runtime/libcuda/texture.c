// SPDX-License-Identifier: MIT
/* Texture and surface objects. A sampler's modes and flags are the core's own. */
#include <string.h>

#include "array.h"
#include "runtime/front/view.h"

union view {
	CUDA_RESOURCE_VIEW_DESC driver;
	struct cudaResourceViewDesc runtime;
};

static struct mg_resource resource_to_core(const CUDA_RESOURCE_DESC *resource)
{
	struct mg_resource core = { .kind = (enum mg_resource_kind)resource->resType,
				    .source = resource->res.array.hArray };

	if (core.kind >= MG_RESOURCE_LINEAR)
		core.format = libcuda_format_to_core(resource->res.linear.format,
						     resource->res.linear.numChannels);
	if (core.kind == MG_RESOURCE_LINEAR)
		core.size = resource->res.linear.sizeInBytes;
	if (core.kind == MG_RESOURCE_PITCHED) {
		core.width = resource->res.pitch2D.width;
		core.height = resource->res.pitch2D.height;
		core.pitch = resource->res.pitch2D.pitchInBytes;
	}
	return core;
}

static struct mg_sampler sampler_to_core(const CUDA_TEXTURE_DESC *sampler)
{
	struct mg_sampler core = {
		.linear = sampler->filterMode,
		.linear_levels = sampler->mipmapFilterMode,
		.flags = sampler->flags,
		.anisotropy = sampler->maxAnisotropy,
		.level_bias = sampler->mipmapLevelBias,
		.lowest_level = sampler->minMipmapLevelClamp,
		.highest_level = sampler->maxMipmapLevelClamp,
	};

	memcpy(core.address, sampler->addressMode, sizeof(core.address));
	memcpy(core.border, sampler->borderColor, sizeof(core.border));
	return core;
}

static void release_texture(void *texture)
{
	mg_texture_destroy((uintptr_t)texture);
}

CUresult cuTexObjectCreate(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource,
			   const CUDA_TEXTURE_DESC *sampler, const CUDA_RESOURCE_VIEW_DESC *view)
{
	struct mg_texture_desc desc = { 0 };
	CUcontext context;
	CUresult ret = libcuda_current(&context) ?:
			       libcuda_require(resource && sampler && !resource->flags);

	if (!ret && view)
		ret = libcuda_core(front_view_to_core(&(union view){ *view }.runtime, &desc.view));
	if (ret)
		return ret;
	desc.resource = resource_to_core(resource);
	desc.sampler = sampler_to_core(sampler);
	return FIRST_ERROR(libcuda_core(mg_texture_create(texture, &desc)),
			   libcuda_adopt(context->object, OBJECT_OTHER, address_of(*texture),
					 release_texture));
}

static CUresult find(CUtexObject texture, const void *answer, struct mg_texture_desc *desc)
{
	return FIRST_ERROR(libcuda_ready(), libcuda_require(answer),
			   libcuda_core(mg_texture_get_desc(texture, desc)));
}

CUresult cuTexObjectDestroy(CUtexObject texture)
{
	struct mg_texture_desc desc;

	if (libcuda_find(address_of(texture), OBJECT_OTHER) && !mg_texture_get_desc(texture, &desc))
		libcuda_forget(address_of(texture));
	return libcuda_ready() ?: libcuda_core(mg_texture_destroy(texture));
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUtexObject texture)
{
	struct mg_texture_desc desc;
	const struct mg_resource *core = &desc.resource;
	CUresult ret = find(texture, resource, &desc);

	if (ret)
		return ret;
	memset(resource, 0, sizeof(*resource));
	resource->resType = (CUresourcetype)core->kind;
	resource->res.array.hArray = core->source;
	if (core->kind < MG_RESOURCE_LINEAR)
		return CUDA_SUCCESS;
	resource->res.pitch2D.format = libcuda_format_from_core(core->format);
	resource->res.pitch2D.numChannels = core->format.channels;
	if (core->kind == MG_RESOURCE_LINEAR) {
		resource->res.linear.sizeInBytes = core->size;
	} else {
		resource->res.pitch2D.width = core->width;
		resource->res.pitch2D.height = core->height;
		resource->res.pitch2D.pitchInBytes = core->pitch;
	}
	return CUDA_SUCCESS;
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC *sampler, CUtexObject texture)
{
	struct mg_texture_desc desc;
	const struct mg_sampler *core = &desc.sampler;
	CUresult ret = find(texture, sampler, &desc);

	if (ret)
		return ret;
	*sampler = (CUDA_TEXTURE_DESC){
		.filterMode = core->linear,
		.flags = core->flags,
		.maxAnisotropy = core->anisotropy,
		.mipmapFilterMode = core->linear_levels,
		.mipmapLevelBias = core->level_bias,
		.minMipmapLevelClamp = core->lowest_level,
		.maxMipmapLevelClamp = core->highest_level,
	};
	memcpy(sampler->addressMode, core->address, sizeof(core->address));
	memcpy(sampler->borderColor, core->border, sizeof(core->border));
	return CUDA_SUCCESS;
}

CUresult cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC *view, CUtexObject texture)
{
	struct mg_texture_desc desc;
	CUresult ret = find(texture, view, &desc);

	if (!ret)
		*view = (union view){ .runtime = front_view_from_core(&desc.view) }.driver;
	return ret;
}

CUresult cuSurfObjectCreate(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource)
{
	CUcontext context;

	return FIRST_ERROR(libcuda_current(&context),
			   libcuda_require(resource && resource->resType == CU_RESOURCE_TYPE_ARRAY),
			   libcuda_core(mg_surface_create(
				   surface, (struct mg_array *)resource->res.array.hArray)),
			   libcuda_adopt(context->object, OBJECT_OTHER, address_of(*surface),
					 release_texture));
}

CUresult cuSurfObjectDestroy(CUsurfObject surface)
{
	return cuTexObjectDestroy(surface);
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUsurfObject surface)
{
	return cuTexObjectGetResourceDesc(resource, surface);
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t *width, CUarray_format format,
					    unsigned int channels, CUdevice device)
{
	size_t most = mg_texture_max_linear(libcuda_format_to_core(format, channels));
	CUresult ret = libcuda_check_device(device) ?: libcuda_require(width && most);

	if (!ret)
		*width = most;
	return ret;
}
