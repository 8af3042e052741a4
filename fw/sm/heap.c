// SPDX-License-Identifier: MIT
/*
 * malloc, free and alloca. The heap and its books lie in the client's memory, where a kernel may
 * spoil them, so nothing read there is trusted further than the range that has been checked.
 */
#include <pthread.h>
#include <stdlib.h>

#include "fw/sm/block.h"
#include "uapi/scratch.h"

struct heap {
	struct mg_heap *state;
	uint64_t start;
	uint64_t nr_units;
	uint64_t *used;
	uint64_t *heads; /* the first unit of each allocation */
};

/* Nothing traps while it is held. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *reach(struct mg_sm_block *block, uint64_t address, uint64_t size)
{
	struct mg_sm_memory *memory = block->memory;

	if (address % sizeof(uint64_t))
		mg_block_trap(block, MG_TRAP_MISALIGNED, address, false);
	if (!memory->check(memory, address, size, false, block->trap))
		_longjmp(block->on_trap, 1);
	return memory->window + (address - memory->base);
}

static struct heap open_heap(struct mg_sm_block *block)
{
	struct heap heap = { .state = reach(block, block->launch->heap, sizeof(*heap.state)) };
	uint64_t size = READ_ONCE(heap.state->size) & -(uint64_t)MG_HEAP_ALIGN;

	heap.start = READ_ONCE(heap.state->start);
	heap.nr_units = size / MG_HEAP_UNIT;
	heap.used = reach(block, heap.start + size, 2 * mg_heap_map_size(size));
	heap.heads = heap.used + heap.nr_units / 64;
	return heap;
}

/* The first bit from @at on that is @wanted, or @end. */
static uint64_t find_bit(const uint64_t *map, uint64_t at, uint64_t end, bool wanted)
{
	for (; at < end; at = (at | 63) + 1) {
		uint64_t bits = (wanted ? map[at / 64] : ~map[at / 64]) >> at % 64;

		if (bits)
			return min(at + __builtin_ctzll(bits), end);
	}
	return end;
}

static void flip_bits(uint64_t *map, uint64_t at, uint64_t end)
{
	for (; at < end; at = (at | 63) + 1)
		map[at / 64] ^= UINT64_MAX >> (64 - min(end - at, 64ul)) << at % 64;
}

static uint64_t find_room(const struct heap *heap, uint64_t at, uint64_t count, uint64_t align)
{
	for (;;) {
		uint64_t end;

		at = find_bit(heap->used, at, heap->nr_units, false);
		at += (-(heap->start + at * MG_HEAP_UNIT) & (align - 1)) / MG_HEAP_UNIT;
		if (at > heap->nr_units || count > heap->nr_units - at)
			return heap->nr_units;
		end = find_bit(heap->used, at, at + count, true);
		if (end == at + count)
			return at;
		at = end + 1;
	}
}

/* First fit. No unit below the cursor is free. */
static uint64_t take(const struct heap *heap, uint64_t size, uint64_t align)
{
	uint64_t count = size / MG_HEAP_UNIT + (size % MG_HEAP_UNIT || !size), at;
	struct mg_heap *state = heap->state;

	if (count > heap->nr_units || align & (align - 1) ||
	    (state->too_many && count >= state->too_many))
		return 0;
	state->cursor = find_bit(heap->used, state->cursor, heap->nr_units, false);
	at = find_room(heap, state->cursor, count, max(align, (uint64_t)MG_HEAP_UNIT));
	if (at == heap->nr_units) {
		state->too_many = align <= MG_HEAP_UNIT ? count : state->too_many;
		return 0;
	}
	flip_bits(heap->used, at, at + count);
	flip_bits(heap->heads, at, at + 1);
	return heap->start + at * MG_HEAP_UNIT;
}

static bool give_back(const struct heap *heap, uint64_t address)
{
	uint64_t at = (address - heap->start) / MG_HEAP_UNIT, end = at + 1;

	if (address % MG_HEAP_UNIT || at >= heap->nr_units ||
	    !(heap->heads[at / 64] >> at % 64 & 1))
		return false;
	for (; end < heap->nr_units; end = (end | 63) + 1) {
		uint64_t bounds = (heap->heads[end / 64] | ~heap->used[end / 64]) >> end % 64;

		if (bounds) {
			end += __builtin_ctzll(bounds);
			break;
		}
	}
	flip_bits(heap->used, at, end);
	flip_bits(heap->heads, at, at + 1);
	heap->state->cursor = min((uint64_t)heap->state->cursor, at);
	heap->state->too_many = 0;
	return true;
}

/* Operands are the size, and the alignment or 0. */
HELPER(malloc)
{
	struct heap heap = open_heap(ctx->block);
	uint64_t *values = ctx->data[0].u64;

	pthread_mutex_lock(&lock);
	for_each_bit(lane, lanes)
		values[lane] = take(&heap, values[lane], ctx->data[1].u64[lane]);
	pthread_mutex_unlock(&lock);
	return 0;
}

HELPER(free)
{
	struct heap heap = open_heap(ctx->block);
	const uint64_t *addresses = ctx->data[0].u64;
	uint64_t stray = 0;

	pthread_mutex_lock(&lock);
	for_each_bit(lane, lanes)
		if (addresses[lane] && !give_back(&heap, addresses[lane]))
			stray = addresses[lane];
	pthread_mutex_unlock(&lock);
	if (stray)
		mg_block_trap(ctx->block, MG_TRAP_SOFTWARE, stray, false);
	return 0;
}

/* What alloca hands out grows down from the end of local memory. A saved state is its size. */
HELPER(stack)
{
	struct mg_sm_block *block = ctx->block;
	uint64_t *values = ctx->data[0].u64;

	block->allocated =
		block->allocated ?: calloc(block->kernel->nr_warps, sizeof(*block->allocated));
	if (!block->allocated)
		mg_block_trap(block, MG_TRAP_NO_MEMORY, 0, false);
	for_each_bit(lane, lanes) {
		uint32_t *used = &block->allocated[ctx->warp][lane];
		uint64_t wanted = values[lane];

		if (request == MG_STACK_SAVE) {
			values[lane] = *used;
			continue;
		}
		if (request == MG_STACK_ALLOCATE && wanted <= block->launch->stack_size)
			wanted = ctx->local_size - ((ctx->local_size - *used - wanted) &
						    -max(ctx->data[1].u64[lane], 8ul));
		if (wanted > block->launch->stack_size)
			mg_block_trap(block, MG_TRAP_STACK_OVERFLOW, *used, false);
		*used = wanted;
		values[lane] = ctx->local_size - wanted;
	}
	return 0;
}
