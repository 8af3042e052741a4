// SPDX-License-Identifier: MIT
/* Surfaces: loads, stores and reductions of raw bytes in an array. x counts bytes. */
#include "fw/sm/texture.h"
#include "fw/sm/watch.h"

/* Returns false for an access that is out of bounds, and is to be dropped. */
static bool find_address(const struct texturing *t, const struct mg_texture_level *level,
			 unsigned int lane, uint64_t *address)
{
	int64_t size = t->request.size * t->request.count, at[3] = { 0 };
	int64_t row = (int64_t)level->size[0] * t->header.channel_size * t->header.channels;
	int64_t last[] = { (row & -size) - size, level->size[1] - 1, level->size[2] - 1 };

	for (unsigned int axis = 0; axis < t->request.axes; axis++)
		at[axis] = t->coordinates[axis].s[lane];
	if (t->request.layered)
		at[2] = t->layer->u[lane];
	for (unsigned int axis = 0; axis < 3; axis++) {
		if (likely(at[axis] >= 0 && at[axis] <= last[axis]))
			continue;
		if (t->request.bounds == MG_BOUNDS_TRAP)
			mg_block_trap(t->ctx->block, MG_TRAP_OUT_OF_RANGE, (uint32_t)at[axis],
				      t->request.op != MG_SURFACE_LOAD);
		if (t->request.bounds == MG_BOUNDS_ZERO || last[axis] < 0)
			return false;
		at[axis] = at[axis] < 0 ? 0 : last[axis];
	}
	*address = level->address + (at[2] * level->size[1] + at[1]) * level->pitch + at[0];
	return true;
}

static void reduce(const struct texturing *t, void *host, unsigned int lane)
{
	union mg_access access = { .size = t->request.size,
				   .combiner = t->request.combiner,
				   .number = t->request.is_signed ? MG_SIGNED : MG_UNSIGNED };
	uint64_t value = t->rest[0].u[lane], old, fresh;

	if (access.size == 8)
		value |= (uint64_t)t->rest[1].u[lane] << 32;
	do {
		old = load_racy(host, access.size);
		fresh = mg_combine(access, old, value, 0);
	} while (access.size == 8 ? !__sync_bool_compare_and_swap((uint64_t *)host, old, fresh) :
				    !__sync_bool_compare_and_swap((uint32_t *)host, old, fresh));
	t->ctx->block->changes += fresh != old;
}

void mg_surface_access(const struct texturing *t, uint32_t lanes, union words *results)
{
	struct mg_texture_level level = mg_texture_level(t, 0);
	size_t size = (size_t)t->request.size * t->request.count;
	size_t piece = min((size_t)t->request.size, sizeof(uint32_t));
	bool write = t->request.op != MG_SURFACE_LOAD;
	uint64_t addresses[MG_LANES];
	uint32_t inside = 0;

	for_each_bit(lane, lanes) {
		uint8_t *host = NULL;

		if (find_address(t, &level, lane, &addresses[lane]))
			host = mg_texel_locate(t, addresses[lane], size, write);
		inside |= host ? BIT(lane) : 0;
		if (t->request.op == MG_SURFACE_LOAD)
			for (size_t i = 0; i * piece < size; i++)
				results[i].u[lane] = host ? load_racy(host + i * piece, piece) : 0;
		else if (host && t->request.op == MG_SURFACE_STORE)
			for (size_t i = 0; i * piece < size; i++)
				store_racy(host + i * piece, piece, t->rest[i].u[lane]);
		else if (host)
			reduce(t, host, lane);
	}
	if (unlikely(t->ctx->trace))
		mg_watch_texels(t->ctx, addresses, inside, size, write);
}
