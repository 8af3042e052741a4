// SPDX-License-Identifier: MIT
/*
 * The texture unit's way to memory. A handle is the address of a descriptor. Descriptors and
 * texels are read as global memory is, so they fault and meet ECC errors as loads do.
 */
#include "fw/sm/texture.h"
#include "fw/sm/watch.h"

#define DESCRIPTOR_SITE (MG_NR_SITES - 2)
#define TEXEL_SITE (MG_NR_SITES - 1)

static union mg_access global_access(unsigned int site, unsigned int align, unsigned int extent)
{
	return (union mg_access){ .size = min(align, 8u),
				  .count = DIV_ROUND_UP(align, 8),
				  .space = MG_SPACE_GLOBAL,
				  .site = site,
				  .extent = extent };
}

static always_inline void read_descriptor(const struct texturing *t, size_t offset, void *to,
					  size_t size)
{
	union mg_access access = global_access(DESCRIPTOR_SITE, sizeof(uint64_t), size);
	struct direct_range range = direct_range(t->ctx, access);
	uint64_t address = t->handle + offset;
	const uint8_t *from =
		in_direct_range(range, address) && address - range.start + size <= range.size ?
			range.host + (address - range.start) :
			mg_locate(t->ctx->block, access, 0, address);

	for (size_t done = 0; done < size; done += sizeof(uint64_t))
		memcpy((uint8_t *)to + done, &(uint64_t){ load_racy(from + done, 8) }, 8);
}

static _Noreturn void refuse_handle(const struct texturing *t)
{
	mg_block_trap(t->ctx->block, MG_TRAP_UNMAPPED, t->handle, false);
}

static bool is_1_2_or_4(unsigned int number)
{
	return number == 1 || number == 2 || number == 4;
}

static void read_header(struct texturing *t)
{
	const struct mg_texture_header *header = &t->header;

	read_descriptor(t, 0, &t->header, sizeof(t->header));
	if (header->magic != MG_TEXTURE_MAGIC || !is_1_2_or_4(header->channel_size) ||
	    !is_1_2_or_4(header->channels) || header->kind > MG_TEXEL_UNORM ||
	    (header->kind > MG_TEXEL_FLOAT && header->channel_size == 4) ||
	    (header->flags & MG_TEXTURE_SRGB && header->channel_size != 1) ||
	    header->nr_levels - 1u >= MG_TEXTURE_MAX_LEVELS)
		refuse_handle(t);
}

struct mg_texture_level mg_texture_level(const struct texturing *t, uint32_t index)
{
	bool is_sampled = t->request.op <= MG_TEXTURE_GATHER && !t->request.integer;
	struct mg_texture_level level;

	read_descriptor(t, sizeof(t->header) + min(index, t->header.nr_levels - 1u) * sizeof(level),
			&level, sizeof(level));
	if (is_sampled)
		level.size[0] = min(max(level.size[0], 1u), MG_TEXTURE_MAX_SIZE);
	if (level.size[0] > INT32_MAX || level.size[1] - 1 >= MG_TEXTURE_MAX_SIZE ||
	    level.size[2] - 1 >= MG_TEXTURE_MAX_SIZE)
		refuse_handle(t);
	return level;
}

void *mg_texel_locate(const struct texturing *t, uint64_t address, unsigned int size, bool write)
{
	union mg_access access = global_access(TEXEL_SITE, size, size);
	struct direct_range range = direct_range(t->ctx, access);

	if (in_direct_range(range, address))
		return range.host + (address - range.start);
	access.write = write;
	return mg_locate(t->ctx->block, access, 0, address);
}

static always_inline void load_each(const struct texturing *t, const uint64_t *addresses,
				    uint32_t lanes, union words *channels, unsigned int size,
				    unsigned int count)
{
	struct direct_range range =
		direct_range(t->ctx, global_access(TEXEL_SITE, size * count, size * count));

	for_each_bit(lane, lanes) {
		const uint8_t *texel =
			likely(in_direct_range(range, addresses[lane])) ?
				range.host + (addresses[lane] - range.start) :
				mg_texel_locate(t, addresses[lane], size * count, false);

		for (size_t i = 0; i < count; i++)
			channels[i].u[lane] = load_racy(texel + i * size, size);
	}
}

static always_inline void load_sized_texels(const struct texturing *t, const uint64_t *addresses,
					    uint32_t lanes, union words *channels,
					    unsigned int size)
{
	if (t->header.channels == 1)
		load_each(t, addresses, lanes, channels, size, 1);
	else
		load_each(t, addresses, lanes, channels, size, t->header.channels);
}

VECTORIZED uint32_t mg_texels_load(const struct texturing *t, const struct mg_texture_level *level,
				   struct texel_places places, uint32_t lanes,
				   union words *channels)
{
	unsigned int shift = __builtin_ctz(t->header.channel_size * t->header.channels);
	uint64_t addresses[MG_LANES];
	uint32_t border = 0;

	for_all_lanes(lane) {
		uint32_t row = (uint32_t)places.z[lane] * level->size[1] + places.y[lane];

		addresses[lane] = level->address + (uint64_t)row * level->pitch +
				  ((uint64_t)(uint32_t)places.x[lane] << shift);
		border |=
			(uint32_t)(places.x[lane] | places.y[lane] | places.z[lane]) >> 31 << lane;
	}
	if (unlikely(t->ctx->trace))
		mg_watch_texels(t->ctx, addresses, lanes & ~border, 1u << shift, false);
	if (t->header.channel_size == 4)
		load_sized_texels(t, addresses, lanes & ~border, channels, 4);
	else if (t->header.channel_size == 2)
		load_sized_texels(t, addresses, lanes & ~border, channels, 2);
	else
		load_sized_texels(t, addresses, lanes & ~border, channels, 1);
	return lanes & border;
}

static uint32_t answer_query(const struct texturing *t, uint32_t index)
{
	struct mg_texture_level level = mg_texture_level(t, index);
	uint32_t faces = t->header.flags & MG_TEXTURE_CUBE ? NR_FACES : 1;

	switch (t->request.query) {
	case MG_QUERY_LEVELS:
		return t->header.nr_levels;
	case MG_QUERY_LAYERS:
		return t->header.flags & MG_TEXTURE_LAYERED ? level.size[2] / faces : 0;
	case MG_QUERY_DEPTH:
		return level.size[2] / faces;
	default:
		return level.size[t->request.query];
	}
}

static void carry_out(const struct texturing *t, uint32_t lanes, union words *results)
{
	if (t->request.op < MG_TEXTURE_QUERY)
		mg_texture_sample(t, lanes, results);
	else if (t->request.op > MG_TEXTURE_QUERY)
		mg_surface_access(t, lanes, results);
	else
		for_each_bit(lane, lanes)
			results->u[lane] =
				answer_query(t, t->request.detail ? t->rest->u[lane] : 0);
}

static VECTORIZED uint32_t lanes_naming(const uint64_t *handles, uint64_t handle)
{
	uint32_t lanes = 0;

	for_all_lanes(lane)
		lanes |= (uint32_t)(handles[lane] == handle) << lane;
	return lanes;
}

HELPER(texture)
{
	union words *words = (union words *)ctx->data, *results = words + MG_FIRST_RESULT_WORD;
	struct texturing t = { .ctx = ctx, .request.bits = request, .layer = words };
	union words others[4];

	t.coordinates = t.layer + t.request.layered;
	t.rest = t.coordinates + t.request.axes;
	for (bool is_first = true; lanes; is_first = false) {
		uint32_t alike;

		t.handle = ctx->address.u64[__builtin_ctz(lanes)];
		alike = lanes & lanes_naming(ctx->address.u64, t.handle);
		lanes &= ~alike;
		read_header(&t);
		carry_out(&t, alike, is_first ? results : memset(others, 0, sizeof(others)));
		for_each_bit(lane, is_first ? 0 : alike)
			for (size_t i = 0; i < ARRAY_SIZE(others); i++)
				results[i].u[lane] = others[i].u[lane];
	}
	return 0;
}
