// SPDX-License-Identifier: MIT
/*
 * Thread block clusters. One host thread runs a cluster's blocks in turn, so they can use each
 * other's shared memory without locks. Their barrier is looked at between turns.
 */
#include <errno.h>
#include <stdlib.h>

#include "fw/sm/block.h"

struct cluster {
	const struct mg_sm_launch *launch;
	uint32_t shape[3];
	uint32_t size;
	uint32_t turn;
	uint32_t releases; /* of its barrier */
	uint32_t running; /* a bit for each block */
	struct mg_sm_block *blocks[MG_MAX_CLUSTER_BLOCKS];
	uint32_t arrived[MG_MAX_CLUSTER_BLOCKS][MG_LANES]; /* lanes of each warp */
};

void mg_cluster_free(struct cluster *cluster)
{
	for (uint32_t i = 0; cluster && i < MG_MAX_CLUSTER_BLOCKS && cluster->blocks[i]; i++)
		mg_sm_block_free(cluster->blocks[i]);
	free(cluster);
}

int mg_cluster_bind(struct mg_sm_block *host, const struct mg_sm_launch *launch)
{
	struct cluster *cluster = host->hosted ?: calloc(1, sizeof(*cluster));

	host->hosted = cluster;
	if (!cluster)
		return -ENOMEM;
	cluster->launch = launch;
	cluster->size = 1;
	for (int i = 0; i < 3; i++)
		cluster->size *= cluster->shape[i] = launch->cluster[i] ?: 1;
	for (uint32_t rank = 0; rank < cluster->size; rank++) {
		struct mg_sm_block *block =
			cluster->blocks[rank] ?: mg_sm_block_alloc(host->kernel);

		cluster->blocks[rank] = block;
		if (block)
			block->cluster = cluster;
		if (!block || mg_sm_block_bind(block, launch))
			return -ENOMEM;
		block->ctx->has_cluster = !!launch->cluster[0];
		block->ctx->cluster_rank = rank;
		memcpy(block->ctx->cluster, cluster->shape, sizeof(cluster->shape));
	}
	return 0;
}

void mg_cluster_start(struct cluster *cluster, uint64_t index, uint32_t sm)
{
	const uint32_t *grid = cluster->launch->grid, *shape = cluster->shape;

	for (uint32_t rank = 0; rank < cluster->size; rank++) {
		uint64_t block = 0, weight = 1, outer = index, inner = rank;

		for (int i = 0; i < 3; i++) {
			block += weight *
				 (outer % (grid[i] / shape[i]) * shape[i] + inner % shape[i]);
			weight *= grid[i];
			outer /= grid[i] / shape[i];
			inner /= shape[i];
		}
		mg_sm_block_start(cluster->blocks[rank], block,
				  (sm + rank) % cluster->launch->nr_sms);
	}
	cluster->turn = 0;
	cluster->running = BIT(cluster->size) - 1;
	memset(cluster->arrived, 0, sizeof(cluster->arrived));
}

/* Of a warp that has started and is not running. */
static uint32_t live_lanes(const struct mg_sm_block *block, uint32_t index)
{
	const struct mg_warp *warp = warp_at(block, index);
	uint32_t lanes = warp->lanes;

	if (block->masked & BIT(index))
		return block->masked_warps[index].live;
	for (uint32_t i = 0; i < block->kernel->nodes[warp->node].waiting.count; i++)
		lanes |= warp->waiting[i];
	return lanes;
}

/* Threads that have exited count as having arrived. */
static bool try_release(struct cluster *cluster)
{
	for_each_bit(rank, cluster->running) {
		const struct mg_sm_block *block = cluster->blocks[rank];
		const uint32_t *arrived = cluster->arrived[rank];

		for_each_bit(warp, block->all & ~block->ctx->exited)
			if (!arrived[warp] || live_lanes(block, warp) & ~arrived[warp])
				return false;
	}
	memset(cluster->arrived, 0, sizeof(cluster->arrived));
	cluster->releases++;
	return true;
}

uint32_t mg_cluster_releases(const struct cluster *cluster)
{
	return cluster ? cluster->releases : 0;
}

enum mg_sm_result mg_cluster_run(struct cluster *cluster, struct mg_sm_memory *memory,
				 int64_t *fuel, struct mg_trap *trap)
{
	for (uint32_t spins = 0; cluster->running;) {
		uint32_t rank = cluster->turn++ % cluster->size;
		enum mg_sm_result result;

		if (!(cluster->running & BIT(rank)))
			continue;
		result = mg_sm_block_run(cluster->blocks[rank], memory, fuel, trap);
		if (result == MG_SM_TRAPPED)
			return result;
		cluster->running &= ~(result == MG_SM_DONE ? BIT(rank) : 0);
		spins = try_release(cluster) || result != MG_SM_SPINNING ? 0 : spins + 1;
		if (cluster->running && (*fuel < 0 || spins > cluster->size))
			return *fuel < 0 ? MG_SM_PREEMPTED : MG_SM_SPINNING;
	}
	return MG_SM_DONE;
}

uint8_t *mg_cluster_locate(struct mg_sm_block *block, union mg_access access, uint32_t address)
{
	uint32_t rank = (address >> MG_RANK_SHIFT) - 1, offset = address % BIT(MG_RANK_SHIFT);

	if (!block->cluster || rank >= block->cluster->size ||
	    offset + access.extent > block->ctx->shared_size)
		mg_block_trap(block, MG_TRAP_OUT_OF_RANGE, address, access.write);
	return block->cluster->blocks[rank]->ctx->shared + offset;
}

/* Arrives, or tells each lane whether it must still wait. */
HELPER(cluster)
{
	uint32_t *arrived = &ctx->block->cluster->arrived[ctx->cluster_rank][ctx->warp];

	if (request) {
		*arrived |= lanes;
		return 0;
	}
	for_each_bit(lane, lanes)
		ctx->data[0].u64[lane] = *arrived >> lane & 1;
	/* Nothing can change before the block's turn ends. */
	if (*arrived & lanes)
		warp_at(ctx->block, ctx->warp)->patience = 0;
	return 0;
}
