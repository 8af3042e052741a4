// SPDX-License-Identifier: MIT
/* Texture and surface objects. Each is a descriptor in device memory, and is named by its address. */
#include <search.h>

#include "array.h"

#define PITCH_ALIGN 32
#define MAX_PITCH 2097120
#define MAX_PITCHED_HEIGHT 65000
#define MAX_LINEAR_TEXELS (1ul << 30)
#define MAX_LINEAR_SIZE (1ul << 32)
#define SAMPLER_FLAGS                                                    \
	(MG_SAMPLER_INTEGERS | MG_SAMPLER_NORMALIZED | MG_SAMPLER_SRGB | \
	 MG_SAMPLER_FULL_TRILINEAR | MG_SAMPLER_SEAMLESS)

struct texture {
	struct mg_handle handle;
	uint64_t address;
	struct mg_texture_desc desc;
};

/* Guards the tree of addresses, and takes no other lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

static int compare(const void *a, const void *b)
{
	const uint64_t *one = a, *other = b;

	return (*one > *other) - (*one < *other);
}

static struct texture *find_locked(uint64_t address)
{
	void **found = tfind(&address, &tree, compare);

	return found ? container_of(*found, struct texture, address) : NULL;
}

static struct texture *take(uint64_t address)
{
	struct texture *texture;

	pthread_mutex_lock(&lock);
	texture = find_locked(address);
	tdelete(&address, &tree, compare);
	pthread_mutex_unlock(&lock);
	return texture;
}

static void forget(struct mg_handle *handle)
{
	free(take(container_of(handle, struct texture, handle)->address));
}

size_t mg_texture_max_linear(struct mg_format format)
{
	size_t size = mg_format_size(format);

	return size ? min(MAX_LINEAR_TEXELS, MAX_LINEAR_SIZE / size) : 0;
}

static enum mg_error describe_memory(struct mg_texture_descriptor *descriptor,
				     const struct mg_resource *resource)
{
	size_t texel = mg_format_size(resource->format);
	struct mg_texture_level *level = descriptor->levels;
	struct mg_pointer_info info;

	mg_memory_find(resource->source, &info);
	if (!texel || info.kind == MG_MEMORY_PAGEABLE ||
	    (uintptr_t)resource->source % MG_TEXTURE_ALIGN)
		return mg_refuse(MG_ERROR_INVALID_VALUE,
				 "a texture needs a format, and device memory aligned to %d bytes",
				 MG_TEXTURE_ALIGN);
	descriptor->header.nr_levels = 1;
	level->address = (uintptr_t)resource->source;
	level->size[2] = 1;
	if (resource->kind == MG_RESOURCE_LINEAR) {
		level->size[0] = resource->size / texel;
		level->size[1] = 1;
		return resource->size / texel <= mg_texture_max_linear(resource->format) ?
			       MG_SUCCESS :
			       MG_ERROR_INVALID_VALUE;
	}
	level->size[0] = resource->width;
	level->size[1] = resource->height ?: 1;
	level->pitch = resource->pitch;
	if (resource->pitch % PITCH_ALIGN || resource->pitch > MAX_PITCH ||
	    resource->width > MG_TEXTURE_MAX_SIZE || resource->height > MAX_PITCHED_HEIGHT)
		return mg_refuse(MG_ERROR_INVALID_VALUE,
				 "no texture is %zu by %zu with a pitch of %zu", resource->width,
				 resource->height, resource->pitch);
	return MG_SUCCESS;
}

static enum mg_error describe_arrays(struct mg_texture_descriptor *descriptor,
				     const struct mg_array *levels, unsigned int count,
				     struct mg_view view, struct mg_format *format)
{
	const struct mg_array_desc *desc = &levels->desc;
	unsigned int faces = desc->flags & MG_ARRAY_CUBE ? MG_CUBE_FACES : 1;
	bool is_layered = desc->flags & MG_ARRAY_LAYERED;
	size_t layers = is_layered ? desc->depth / faces : 1;

	if (!view.format.bits && !view.width)
		view = (struct mg_view){ desc->format,
					 desc->width,
					 desc->height,
					 desc->depth,
					 .last_level = count - 1,
					 .last_layer = layers - 1 };
	if (mg_format_size(view.format) != mg_format_size(desc->format) ||
	    view.width != desc->width || view.height != desc->height || view.depth != desc->depth ||
	    view.first_level > view.last_level || view.last_level >= count ||
	    view.first_layer > view.last_layer || view.last_layer >= layers)
		return mg_refuse(MG_ERROR_INVALID_VALUE, "the view does not match its array");
	*format = view.format;
	descriptor->header.flags =
		(is_layered ? MG_TEXTURE_LAYERED : 0) | (faces > 1 ? MG_TEXTURE_CUBE : 0);
	for (unsigned int i = view.first_level; i <= view.last_level; i++) {
		struct mg_texture_level *level =
			&descriptor->levels[descriptor->header.nr_levels++];

		*level = levels[i].layout;
		level->address +=
			(uint64_t)view.first_layer * faces * level->pitch * level->size[1];
		if (is_layered)
			level->size[2] = (view.last_layer - view.first_layer + 1) * faces;
	}
	return MG_SUCCESS;
}

static enum mg_error describe_resource(struct mg_texture_descriptor *descriptor,
				       const struct mg_texture_desc *desc, struct mg_format *format)
{
	const struct mg_mipmap *mipmap = desc->resource.source;

	switch (desc->resource.kind) {
	case MG_RESOURCE_ARRAY:
		return mg_handle_check(desc->resource.source, MG_HANDLE_ARRAY) ?:
			       describe_arrays(descriptor, desc->resource.source, 1, desc->view,
					       format);
	case MG_RESOURCE_MIPMAP:
		return mg_handle_check(mipmap, MG_HANDLE_MIPMAP) ?:
			       describe_arrays(descriptor, mipmap->levels, mipmap->nr_levels,
					       desc->view, format);
	case MG_RESOURCE_LINEAR:
	case MG_RESOURCE_PITCHED:
		*format = desc->resource.format;
		return desc->view.width ? MG_ERROR_INVALID_VALUE :
					  describe_memory(descriptor, &desc->resource);
	default:
		return MG_ERROR_INVALID_VALUE;
	}
}

static void describe_format(struct mg_texture_header *header, struct mg_format format,
			    unsigned int flags)
{
	_Static_assert((int)MG_CHANNEL_UNORM == MG_TEXEL_UNORM, "both count kinds alike");
	header->kind = format.kind;
	header->channel_size = format.bits / 8;
	header->channels = format.channels;
	if (format.kind < MG_CHANNEL_FLOAT && format.bits < 32 && !(flags & MG_SAMPLER_INTEGERS))
		header->kind = format.kind == MG_CHANNEL_SIGNED ? MG_TEXEL_SNORM : MG_TEXEL_UNORM;
	if (flags & MG_SAMPLER_SRGB && header->kind == MG_TEXEL_UNORM && format.bits == 8)
		header->flags |= MG_TEXTURE_SRGB;
}

static int32_t in_256ths(float level)
{
	const float most = 2 * MG_TEXTURE_MAX_LEVELS;

	return (int32_t)(256 * (level > -most ? min(level, most) : -most));
}

static enum mg_error describe_sampler(struct mg_texture_header *header,
				      const struct mg_sampler *sampler, bool is_mipmap)
{
	bool is_normalized = sampler->flags & MG_SAMPLER_NORMALIZED || is_mipmap;

	_Static_assert((int)MG_ADDRESS_BORDER == MG_EDGE_BORDER, "both count modes alike");
	if (sampler->linear > 1 || sampler->linear_levels > 1 || sampler->flags & ~SAMPLER_FLAGS)
		return MG_ERROR_INVALID_VALUE;
	for (size_t axis = 0; axis < ARRAY_SIZE(header->edges); axis++) {
		enum mg_address_mode mode = sampler->address[axis];

		if (mode > MG_ADDRESS_BORDER)
			return MG_ERROR_INVALID_VALUE;
		header->edges[axis] =
			is_normalized || mode == MG_ADDRESS_BORDER ? mode : MG_ADDRESS_CLAMP;
	}
	header->flags |= (is_normalized ? MG_TEXTURE_NORMALIZED : 0) |
			 (sampler->linear ? MG_TEXTURE_LINEAR : 0) |
			 (sampler->linear_levels ? MG_TEXTURE_LINEAR_LEVELS : 0) |
			 (sampler->flags & MG_SAMPLER_SEAMLESS ? MG_TEXTURE_SEAMLESS : 0);
	header->bias = in_256ths(sampler->level_bias);
	header->lowest = in_256ths(sampler->lowest_level);
	header->highest = in_256ths(sampler->highest_level);
	memcpy(header->border, sampler->border, sizeof(header->border));
	return MG_SUCCESS;
}

/* It waits, since a kernel on any stream may come next. */
static enum mg_error write_descriptor(struct mg_context *context, void *memory,
				      const struct mg_texture_descriptor *descriptor)
{
	struct mg_stream *stream = &context->load_stream;
	enum mg_error error =
		mg_upload(stream, memory, descriptor, sizeof(*descriptor), MG_CMD_INTERNAL);
	struct mg_point done;

	error = error ?: mg_queue_tail(stream, &done);
	return error ?: mg_point_wait(&done);
}

static bool publish(struct mg_context *context, void *memory, const struct mg_texture_desc *desc)
{
	struct texture *texture = malloc(sizeof(*texture));
	bool added;

	if (!texture)
		return false;
	*texture = (struct texture){ .address = (uintptr_t)memory, .desc = *desc };
	pthread_mutex_lock(&lock);
	added = tsearch(&texture->address, &tree, compare);
	pthread_mutex_unlock(&lock);
	if (added && mg_handle_add(&texture->handle, MG_HANDLE_TEXTURE, context, forget))
		return true;
	take(texture->address);
	free(texture);
	return false;
}

enum mg_error mg_texture_create(unsigned long long *texture, const struct mg_texture_desc *desc)
{
	struct mg_texture_descriptor descriptor = { .header.magic = MG_TEXTURE_MAGIC };
	struct mg_context *context;
	struct mg_format format;
	enum mg_error error =
		texture && desc ? mg_context_current(&context) : MG_ERROR_INVALID_VALUE;
	void *memory;

	error = error ?: describe_resource(&descriptor, desc, &format);
	error = error ?:
			describe_sampler(&descriptor.header, &desc->sampler,
					 desc->resource.kind == MG_RESOURCE_MIPMAP);
	error = error ?: mg_memory_alloc(context, MG_MEMORY_DEVICE, sizeof(descriptor), &memory);
	if (error)
		return error;
	describe_format(&descriptor.header, format, desc->sampler.flags);
	error = write_descriptor(context, memory, &descriptor);
	if (error || !publish(context, memory, desc)) {
		mg_memory_free(memory);
		return error ?: MG_ERROR_OUT_OF_MEMORY;
	}
	*texture = (uintptr_t)memory;
	return MG_SUCCESS;
}

enum mg_error mg_surface_create(unsigned long long *surface, struct mg_array *array)
{
	return mg_texture_create(
		surface, &(struct mg_texture_desc){ .resource = { MG_RESOURCE_ARRAY, array },
						    .sampler.flags = MG_SAMPLER_INTEGERS });
}

/* The descriptor is wiped, so that a kernel that still uses it faults. */
enum mg_error mg_texture_destroy(unsigned long long address)
{
	enum mg_error error = mg_enter();
	struct texture *texture = error ? NULL : take(address);
	struct mg_context *context;

	if (!texture)
		return error;
	context = texture->handle.context;
	mg_handle_remove(&texture->handle);
	free(texture);
	error = mg_context_wait(context) ?:
					   write_descriptor(context, (void *)address,
							    &(struct mg_texture_descriptor){ 0 });
	if (!error)
		mg_memory_free((void *)address);
	return error;
}

enum mg_error mg_texture_get_desc(unsigned long long address, struct mg_texture_desc *desc)
{
	enum mg_error error = desc ? mg_enter() : MG_ERROR_INVALID_VALUE;
	const struct texture *texture;

	if (error)
		return error;
	pthread_mutex_lock(&lock);
	texture = find_locked(address);
	if (texture)
		*desc = texture->desc;
	pthread_mutex_unlock(&lock);
	return texture ? MG_SUCCESS :
			 mg_refuse(MG_ERROR_INVALID_VALUE, "%#llx is no texture", address);
}
