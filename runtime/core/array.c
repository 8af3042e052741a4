// SPDX-License-Identifier: MIT
/* Arrays and mipmaps: which shapes there are, and where their bytes lie. */
#include "array.h"

#define SHAPE_FLAGS (MG_ARRAY_LAYERED | MG_ARRAY_CUBE)
#define MIPMAPPED 0x100u

/* An array must fit a row that has its shape and allows its uses. An axis of 0 must be 0. */
static const struct {
	unsigned int shape, uses;
	size_t most[3];
} limits[] = {
	{ 0, 0, { 131072, 0, 0 } },
	{ 0, MG_ARRAY_SURFACE | MIPMAPPED, { 32768, 0, 0 } },
	{ 0, MG_ARRAY_SURFACE, { 131072, 65536, 0 } },
	{ 0, MG_ARRAY_SURFACE | MIPMAPPED | MG_ARRAY_GATHER, { 32768, 32768, 0 } },
	{ 0, MG_ARRAY_SURFACE | MIPMAPPED, { 16384, 16384, 16384 } },
	{ 0, MIPMAPPED, { 8192, 8192, 32768 } },
	{ MG_ARRAY_LAYERED, MG_ARRAY_SURFACE | MIPMAPPED, { 32768, 0, 2048 } },
	{ MG_ARRAY_LAYERED, MG_ARRAY_SURFACE | MIPMAPPED, { 32768, 32768, 2048 } },
	{ MG_ARRAY_CUBE, MG_ARRAY_SURFACE | MIPMAPPED, { 32768, 32768, MG_CUBE_FACES } },
	{ SHAPE_FLAGS, MG_ARRAY_SURFACE | MIPMAPPED, { 32768, 32768, 2046 } },
};

size_t mg_format_size(struct mg_format format)
{
	unsigned int fewest = format.kind == MG_CHANNEL_FLOAT ? 16 : 8;
	unsigned int most = format.kind > MG_CHANNEL_FLOAT ? 16 : 32;

	if (format.kind > MG_CHANNEL_UNORM || format.bits < fewest || format.bits > most ||
	    format.channels > 4 || __builtin_popcount(format.bits * format.channels) != 1)
		return 0;
	return (size_t)format.bits / 8 * format.channels;
}

static bool fits(size_t size, size_t most)
{
	return size <= most && !size == !most;
}

static enum mg_error check_desc(const struct mg_array_desc *desc, unsigned int uses)
{
	if (!desc || !mg_format_size(desc->format) || desc->flags >= MIPMAPPED)
		return MG_ERROR_INVALID_VALUE;
	if (desc->flags & MG_ARRAY_CUBE &&
	    (desc->width != desc->height || desc->depth % MG_CUBE_FACES))
		return mg_refuse(MG_ERROR_INVALID_VALUE, "a cube has six square faces");
	uses |= desc->flags & ~SHAPE_FLAGS;
	for (size_t i = 0; i < ARRAY_SIZE(limits); i++)
		if (limits[i].shape == (desc->flags & SHAPE_FLAGS) && !(uses & ~limits[i].uses) &&
		    fits(desc->width, limits[i].most[0]) && fits(desc->height, limits[i].most[1]) &&
		    fits(desc->depth, limits[i].most[2]))
			return MG_SUCCESS;
	return mg_refuse(MG_ERROR_INVALID_VALUE, "no array with flags %#x is %zu by %zu by %zu",
			 desc->flags, desc->width, desc->height, desc->depth);
}

static size_t size_of(const struct mg_texture_level *layout)
{
	return (size_t)layout->pitch * layout->size[1] * layout->size[2];
}

static void lay_out(struct mg_array *array, const struct mg_array_desc *desc, uint64_t address)
{
	array->desc = *desc;
	array->layout = (struct mg_texture_level){
		.address = address,
		.size = { desc->width, desc->height ?: 1, desc->depth ?: 1 },
		.pitch = desc->width * mg_format_size(desc->format),
	};
}

static void free_handle(struct mg_handle *handle)
{
	free(handle);
}

/* Ends an array or a mipmap, whose handle is no longer live. */
static enum mg_error release(struct mg_handle *handle, const struct mg_array *first)
{
	enum mg_error error = mg_context_wait(handle->context);

	if (!error)
		mg_memory_free((void *)first->layout.address);
	free(handle);
	return error;
}

enum mg_error mg_array_create(struct mg_array **result, const struct mg_array_desc *desc)
{
	struct mg_context *context;
	enum mg_error error = result ? check_desc(desc, 0) : MG_ERROR_INVALID_VALUE;
	struct mg_array *array;
	void *memory = NULL;

	error = error ?: mg_context_current(&context);
	if (error)
		return error;
	array = calloc(1, sizeof(*array));
	if (!array)
		return MG_ERROR_OUT_OF_MEMORY;
	lay_out(array, desc, 0);
	error = mg_memory_alloc(context, MG_MEMORY_DEVICE, size_of(&array->layout), &memory);
	array->layout.address = (uintptr_t)memory;
	if (error || !mg_handle_add(&array->handle, MG_HANDLE_ARRAY, context, free_handle)) {
		mg_memory_free(memory);
		free(array);
		return error ?: MG_ERROR_OUT_OF_MEMORY;
	}
	*result = array;
	return MG_SUCCESS;
}

enum mg_error mg_array_destroy(struct mg_array *array)
{
	enum mg_error error = mg_handle_check(array, MG_HANDLE_ARRAY);

	if (!error && array->is_level)
		return mg_refuse(MG_ERROR_INVALID_VALUE, "a level ends with its mipmap");
	error = error ?: mg_handle_take(array, MG_HANDLE_ARRAY);
	return error ?: release(&array->handle, array);
}

enum mg_error mg_array_get_desc(struct mg_array *array, struct mg_array_desc *desc)
{
	enum mg_error error =
		desc ? mg_handle_check(array, MG_HANDLE_ARRAY) : MG_ERROR_INVALID_VALUE;

	if (!error)
		*desc = array->desc;
	return error;
}

static bool is_within(size_t start, size_t size, size_t room)
{
	return size <= room && start <= room - size;
}

enum mg_error mg_array_locate(struct mg_array *array, struct mg_array_box box, struct mg_box *place)
{
	enum mg_error error =
		place ? mg_handle_check(array, MG_HANDLE_ARRAY) : MG_ERROR_INVALID_VALUE;
	const struct mg_texture_level *layout;

	if (error)
		return error;
	layout = &array->layout;
	if (!is_within(box.x, box.width, layout->pitch) ||
	    !is_within(box.y, box.height, layout->size[1]) ||
	    !is_within(box.z, box.depth, layout->size[2]))
		return mg_refuse(MG_ERROR_INVALID_VALUE, "the box does not lie within the array");
	place->row_pitch = layout->pitch;
	place->slice_pitch = place->row_pitch * layout->size[1];
	place->start = (char *)layout->address + box.z * place->slice_pitch +
		       box.y * place->row_pitch + box.x;
	return MG_SUCCESS;
}

enum mg_error mg_array_locate_run(struct mg_array *array, size_t x, size_t y, size_t size,
				  void **start)
{
	struct mg_box place;
	enum mg_error error =
		mg_array_locate(array, (struct mg_array_box){ x, y, 0, 0, 1, 1 }, &place);

	if (error)
		return error;
	if (!start || !is_within(y * place.row_pitch + x, size, place.slice_pitch))
		return mg_refuse(MG_ERROR_INVALID_VALUE, "%zu bytes run past the array's end",
				 size);
	*start = place.start;
	return MG_SUCCESS;
}

static size_t halve(size_t size)
{
	return size > 1 ? size / 2 : size;
}

/* Places the levels from address 0 on, and returns their size. */
static size_t lay_out_levels(struct mg_mipmap *mipmap, struct mg_array_desc desc, unsigned int most)
{
	bool is_deep = !(desc.flags & SHAPE_FLAGS), is_last;
	size_t size = 0;

	do {
		struct mg_array *level = &mipmap->levels[mipmap->nr_levels++];

		lay_out(level, &desc, size);
		level->is_level = true;
		size += ALIGN(size_of(&level->layout), MG_TEXTURE_ALIGN);
		is_last = (desc.width | desc.height | (is_deep ? desc.depth : 0)) == 1;
		desc.width = halve(desc.width);
		desc.height = halve(desc.height);
		desc.depth = is_deep ? halve(desc.depth) : desc.depth;
	} while (!is_last && mipmap->nr_levels < most);
	return size;
}

/* A level is part of its mipmap, which a reset frees next. */
static void keep_level(struct mg_handle *handle)
{
}

static void remove_levels(struct mg_mipmap *mipmap, unsigned int count)
{
	while (count--)
		mg_handle_remove(&mipmap->levels[count].handle);
}

static bool publish(struct mg_mipmap *mipmap, struct mg_context *context, void *memory)
{
	if (!mg_handle_add(&mipmap->handle, MG_HANDLE_MIPMAP, context, free_handle))
		return false;
	for (unsigned int i = 0; i < mipmap->nr_levels; i++) {
		mipmap->levels[i].layout.address += (uintptr_t)memory;
		if (!mg_handle_add(&mipmap->levels[i].handle, MG_HANDLE_ARRAY, context,
				   keep_level)) {
			remove_levels(mipmap, i);
			mg_handle_remove(&mipmap->handle);
			return false;
		}
	}
	return true;
}

enum mg_error mg_mipmap_create(struct mg_mipmap **result, const struct mg_array_desc *desc,
			       unsigned int levels)
{
	struct mg_context *context;
	enum mg_error error = result ? check_desc(desc, MIPMAPPED) : MG_ERROR_INVALID_VALUE;
	struct mg_mipmap *mipmap;
	void *memory = NULL;

	error = error ?: mg_context_current(&context);
	if (error)
		return error;
	mipmap = calloc(1, sizeof(*mipmap));
	if (!mipmap)
		return MG_ERROR_OUT_OF_MEMORY;
	error = mg_memory_alloc(context, MG_MEMORY_DEVICE, lay_out_levels(mipmap, *desc, levels),
				&memory);
	if (error || !publish(mipmap, context, memory)) {
		mg_memory_free(memory);
		free(mipmap);
		return error ?: MG_ERROR_OUT_OF_MEMORY;
	}
	*result = mipmap;
	return MG_SUCCESS;
}

enum mg_error mg_mipmap_destroy(struct mg_mipmap *mipmap)
{
	enum mg_error error = mg_handle_take(mipmap, MG_HANDLE_MIPMAP);

	if (error)
		return error;
	remove_levels(mipmap, mipmap->nr_levels);
	return release(&mipmap->handle, mipmap->levels);
}

enum mg_error mg_mipmap_get_level(struct mg_mipmap *mipmap, unsigned int level,
				  struct mg_array **array)
{
	enum mg_error error = mg_handle_check(mipmap, MG_HANDLE_MIPMAP);

	if (error)
		return error;
	if (!array || level >= mipmap->nr_levels)
		return MG_ERROR_INVALID_VALUE;
	*array = &mipmap->levels[level];
	return MG_SUCCESS;
}
