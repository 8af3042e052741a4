/* SPDX-License-Identifier: MIT */
/* What a block takes from an SM, and how many fit. The runtime and the block scheduler share it. */
#ifndef MG_UTIL_OCCUPANCY_H
#define MG_UTIL_OCCUPANCY_H

#include "tables/models.h"
#include "util/util.h"

#define MG_REGISTER_UNIT 8u /* a thread's registers are handed out in eights */
#define MG_SM_PARTITIONS 4u /* each with its own share of the registers */

enum mg_sm_resource {
	MG_SM_BLOCKS,
	MG_SM_WARPS,
	MG_SM_REGISTERS,
	MG_SM_SHARED,
	MG_NR_SM_RESOURCES
};

struct mg_footprint {
	uint32_t of[MG_NR_SM_RESOURCES];
};

static inline struct mg_footprint mg_sm_capacity(const struct mg_model *model)
{
	return (struct mg_footprint){ {
		[MG_SM_BLOCKS] = model->blocks_per_sm,
		[MG_SM_WARPS] = model->threads_per_sm / MG_WARP_SIZE,
		[MG_SM_REGISTERS] = MG_REGISTERS_PER_SM,
		[MG_SM_SHARED] = model->shared_per_sm,
	} };
}

/* @registers is an estimate, so it is cut down to let one block fit, as a compiler would spill. */
static inline uint32_t mg_granted_registers(uint32_t warps, uint32_t registers)
{
	uint32_t most = MG_REGISTERS_PER_SM / MG_WARP_SIZE / ALIGN(warps, MG_SM_PARTITIONS);

	return min(ALIGN(registers, MG_REGISTER_UNIT), most - most % MG_REGISTER_UNIT);
}

/* A warp lies within one partition, so a block also answers for leftovers that none can use. */
static inline uint32_t mg_block_registers(uint32_t warps, uint32_t registers)
{
	uint32_t of_warp = MG_WARP_SIZE * mg_granted_registers(warps, registers), blocks;

	if (!of_warp)
		return 0;
	blocks = MG_REGISTERS_PER_SM / MG_SM_PARTITIONS / of_warp * MG_SM_PARTITIONS / warps;
	return max(warps * of_warp, MG_REGISTERS_PER_SM / (blocks + 1) + 1);
}

static inline struct mg_footprint mg_block_footprint(const struct mg_model *model, uint32_t threads,
						     uint32_t registers, uint32_t shared)
{
	uint32_t warps = max(DIV_ROUND_UP(threads, MG_WARP_SIZE), 1u);

	return (struct mg_footprint){ {
		[MG_SM_BLOCKS] = 1,
		[MG_SM_WARPS] = warps,
		[MG_SM_REGISTERS] = mg_block_registers(warps, registers),
		[MG_SM_SHARED] = ALIGN(shared + model->shared_reserved, model->shared_unit),
	} };
}

/* How many such blocks fit into @room. */
static inline uint32_t mg_blocks_that_fit(const struct mg_footprint *room,
					  const struct mg_footprint *block)
{
	uint32_t blocks = UINT32_MAX;

	for (int i = 0; i < MG_NR_SM_RESOURCES; i++)
		if (block->of[i])
			blocks = min(blocks, room->of[i] / block->of[i]);
	return blocks;
}

/* The threads of a block of this shape, or 0 if no GPU takes it. */
static inline uint32_t mg_block_threads(const uint32_t block[3])
{
	uint64_t plane = (uint64_t)block[0] * block[1];

	if (plane > MG_MAX_BLOCK_THREADS || block[2] > MG_MAX_BLOCK_Z)
		return 0;
	return plane * block[2] <= MG_MAX_BLOCK_THREADS ? plane * block[2] : 0;
}

/* Likewise the blocks of a grid. */
static inline uint64_t mg_grid_blocks(const uint32_t grid[3])
{
	if (grid[0] > MG_MAX_GRID_X || grid[1] > MG_MAX_GRID_YZ || grid[2] > MG_MAX_GRID_YZ)
		return 0;
	return (uint64_t)grid[0] * grid[1] * grid[2];
}

#endif
