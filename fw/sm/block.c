// SPDX-License-Identifier: MIT
/*
 * Runs a block in rounds. In each, every warp that can run goes on until it exits, reaches a
 * barrier or gives way. All state is in memory, so the block can be left between any two warps.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "fw/sm/block.h"
#include "fw/sm/watch.h"

/* Rounds in which warps only polled, after which the block counts as spinning. */
#define MAX_IDLE_ROUNDS 8

void mg_block_trap(struct mg_sm_block *block, enum mg_trap_kind kind, uint64_t address, bool write)
{
	*block->trap = (struct mg_trap){ .kind = kind,
					 .flags = write ? MG_TRAP_WRITE : 0,
					 .address = address };
	_longjmp(block->on_trap, 1);
}

HELPER(trap)
{
	mg_block_trap(ctx->block, request, 0, false);
}

HELPER(clock)
{
	uint64_t now = mg_now_ns();

	return request ?
		       now :
		       (uint64_t)((__uint128_t)now * ctx->block->launch->clock_khz / NSEC_PER_MSEC);
}

static void *alloc_lines(size_t size)
{
	void *memory = aligned_alloc(64, ALIGN(size, 64));

	return memory ? memset(memory, 0, size) : NULL;
}

struct mg_sm_block *mg_sm_block_alloc(const struct mg_sm_kernel *kernel)
{
	struct mg_sm_block *block = calloc(1, sizeof(*block));

	if (!block)
		return NULL;
	block->kernel = kernel;
	block->all = UINT32_MAX >> (32 - kernel->nr_warps);
	block->warps = alloc_lines((size_t)kernel->nr_warps * kernel->image->warp_size);
	if (block->warps)
		return block;
	free(block);
	return NULL;
}

void mg_sm_block_free(struct mg_sm_block *block)
{
	for (uint32_t i = 0; block->masked_warps && i < block->kernel->nr_warps; i++)
		for (int lane = 0; lane < MG_LANES; lane++)
			free(block->masked_warps[i].stacks[lane].words);
	if (block->local)
		munmap(block->local, block->local_room);
	mg_cluster_free(block->hosted);
	free(block->allocated);
	free(block->notes);
	free(block->masked_warps);
	free(block->warps);
	free(block->ctx);
	free(block);
}

static int grow_context(struct mg_sm_block *block, uint32_t shared_size)
{
#define HELPER_ROW(name) mg_help_##name,
	static mg_helper_fn *const helpers[] = { MG_HELPERS(HELPER_ROW) };
	struct mg_context *ctx;

	if (block->ctx && shared_size <= block->shared_room)
		return 0;
	ctx = alloc_lines(sizeof(*ctx) + shared_size + sizeof(ctx->margin));
	if (!ctx)
		return -ENOMEM;
	memcpy(ctx->helpers, helpers, sizeof(helpers));
	ctx->block = block;
	ctx->warps = block->warps;
	ctx->warp_size = block->kernel->image->warp_size;
	free(block->ctx);
	block->ctx = ctx;
	block->shared_room = shared_size;
	return 0;
}

/* Mapped, as threads seldom touch much of their stacks. */
static int grow_local(struct mg_sm_block *block, size_t size)
{
	void *local;

	if (size <= block->local_room)
		return 0;
	local = mmap(NULL, size, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (local == MAP_FAILED)
		return -ENOMEM;
	if (block->local)
		munmap(block->local, block->local_room);
	block->local = local;
	block->local_room = size;
	return 0;
}

int mg_sm_block_bind(struct mg_sm_block *block, const struct mg_sm_launch *launch)
{
	const struct mg_sm_kernel *kernel = block->kernel;
	const struct mg_image *image = kernel->image;
	uint32_t shared_size = ALIGN(image->shared_size + launch->dynamic_shared, MG_SHARED_UNIT);
	uint32_t local_size = ALIGN(image->local_size + (image->recursive + image->allocates) *
								launch->stack_size,
				    MG_FRAME_ALIGN);
	size_t warp_local = (size_t)local_size * MG_LANES;
	struct mg_context *ctx;

	block->is_host = !block->cluster && (launch->cluster[0] || image->has_cluster_barrier);
	if (block->is_host)
		return mg_cluster_bind(block, launch);
	if (grow_context(block, shared_size) || grow_local(block, warp_local * kernel->nr_warps))
		return -ENOMEM;
	block->launch = launch;
	ctx = block->ctx;
	ctx->args = launch->args;
	ctx->segment = launch->segment;
	memcpy(ctx->nctaid, launch->grid, sizeof(ctx->nctaid));
	ctx->cluster[0] = ctx->cluster[1] = ctx->cluster[2] = 1;
	ctx->grid_id = launch->id;
	ctx->grid_barrier = launch->grid_barrier;
	ctx->nsmid = launch->nr_sms;
	ctx->dynamic_shared = launch->dynamic_shared;
	ctx->shared_size = shared_size;
	ctx->local_size = local_size;
	for (uint32_t i = 0; local_size && i < kernel->nr_warps; i++)
		warp_at(block, i)->local = (uint32_t *)(block->local + i * warp_local);
	mg_sites_reset(block);
	return 0;
}

void mg_sm_block_start(struct mg_sm_block *block, uint64_t index, uint32_t sm)
{
	struct mg_context *ctx = block->ctx;
	uint32_t line;

	if (block->is_host) {
		mg_cluster_start(block->hosted, index, sm);
		return;
	}
	line = index / ctx->nctaid[0];
	ctx->ctaid[0] = index - (uint64_t)line * ctx->nctaid[0];
	ctx->ctaid[2] = line / ctx->nctaid[1];
	ctx->ctaid[1] = line - ctx->ctaid[2] * ctx->nctaid[1];
	ctx->smid = sm;
	ctx->ready = block->all;
	ctx->arrived = ctx->exited = ctx->nr_started = 0;
	for_each_bit(id, block->barriers_in_use)
		block->barriers[id] = (struct barrier){ 0 };
	block->masked = block->masked_ready = ctx->deferred = block->barriers_in_use = 0;
	block->idle_rounds = 0;
	block->polled = false;
}

static bool has_waiting_lanes(const struct mg_sm_block *block, const struct mg_warp *warp)
{
	for (uint32_t i = 0; i < block->kernel->nodes[warp->node].waiting.count; i++)
		if (warp->waiting[i])
			return true;
	return false;
}

static void run_converged(struct mg_sm_block *block)
{
	const struct mg_image *image = block->kernel->image;
	struct mg_context *ctx = block->ctx;
	struct mg_warp *warp;
	enum mg_stop stop;

	stop = ((mg_converged_fn *)((const char *)image + image->converged))(ctx);
	if (stop == MG_STOP_IDLE)
		return;
	warp = warp_at(block, ctx->warp);
	if (stop == MG_STOP_POLL)
		warp->patience = MG_PATIENCE;
	if (stop == MG_STOP_MASKED) {
		mg_warp_to_masked(block, ctx->warp);
	} else if (stop == MG_STOP_POLL && has_waiting_lanes(block, warp)) {
		mg_warp_to_masked(block, ctx->warp)->yielded = warp->lanes;
	} else {
		ctx->deferred |= BIT(ctx->warp);
		block->polled |= stop == MG_STOP_POLL;
	}
}

/* Returns whether the block has long been waiting for memory to change. */
static bool start_round(struct mg_sm_block *block)
{
	struct mg_context *ctx = block->ctx;
	bool was_idle = block->polled && block->changes == block->changes_seen;

	mg_barriers_release(block);
	ctx->ready |= ctx->deferred & ~block->masked;
	block->masked_ready |= ctx->deferred & block->masked;
	if (!ctx->ready && !block->masked_ready)
		mg_block_trap(block, MG_TRAP_ILLEGAL_INSTRUCTION, 0, false);
	ctx->deferred = 0;
	block->polled = false;
	block->changes_seen = block->changes;
	block->idle_rounds = was_idle ? block->idle_rounds + 1 : 0;
	return block->idle_rounds && block->idle_rounds % MAX_IDLE_ROUNDS == 0;
}

static __attribute__((noinline)) enum mg_sm_result run_rounds(struct mg_sm_block *block)
{
	struct mg_context *ctx = block->ctx;

	do {
		if (block->masked_ready)
			mg_lanes_run(block,
				     &block->masked_warps[__builtin_ctz(block->masked_ready)]);
		else if (ctx->ready)
			run_converged(block);
		else if (start_round(block))
			return MG_SM_SPINNING;
		if (ctx->exited == block->all) {
			ctx->fuel -= (int64_t)block->kernel->image->cost * block->kernel->nr_warps;
			return MG_SM_DONE;
		}
	} while (ctx->fuel >= 0);
	return MG_SM_PREEMPTED;
}

/* Compiled code may itself go on to the blocks that follow along x. */
static enum mg_sm_result run_line(struct mg_sm_block *block, uint64_t *next, uint64_t end)
{
	struct mg_context *ctx = block->ctx;
	const uint32_t first_x = ctx->ctaid[0];
	enum mg_sm_result result;

	ctx->last_x = min(first_x + (end - *next), ctx->nctaid[0] - 1ul);
	result = run_rounds(block);
	*next += ctx->ctaid[0] - first_x;
	return result;
}

enum mg_sm_result mg_sm_block_run_on(struct mg_sm_block *block, uint64_t *next, uint64_t end,
				     struct mg_sm_memory *memory, int64_t *fuel,
				     struct mg_trap *trap)
{
	enum mg_sm_result result;

	if (block->is_host)
		return mg_cluster_run(block->hosted, memory, fuel, trap);
	if (unlikely(memory->watch) && !block->ctx->trace)
		return mg_watch_run_on(block, next, end, memory, fuel, trap);
	if (block->pages_seen != memory->pages || block->generation_seen != memory->generation)
		mg_sites_reset(block);
	block->pages_seen = memory->pages;
	block->generation_seen = memory->generation;
	block->memory = memory;
	block->trap = trap;
	block->ctx->fuel = *fuel;
	if (_setjmp(block->on_trap))
		return MG_SM_TRAPPED;
	while ((result = run_line(block, next, end)) == MG_SM_DONE && *next < end &&
	       block->ctx->fuel > 0)
		mg_sm_block_start(block, (*next)++, block->ctx->smid);
	*fuel = block->ctx->fuel;
	return result;
}

enum mg_sm_result mg_sm_block_run(struct mg_sm_block *block, struct mg_sm_memory *memory,
				  int64_t *fuel, struct mg_trap *trap)
{
	return mg_sm_block_run_on(block, &(uint64_t){ 0 }, 0, memory, fuel, trap);
}
