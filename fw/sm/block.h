/* SPDX-License-Identifier: MIT */
/* A resident block, as the parts of the run time share it. */
#ifndef MG_FW_SM_BLOCK_H
#define MG_FW_SM_BLOCK_H

#include <setjmp.h>
#include <string.h>

#include "fw/sm/abi.h"
#include "fw/sm/sm.h"
#include "util/util.h"

struct mg_sm_kernel {
	const struct mg_image *image;
	size_t size;
	const struct mg_node *nodes;
	const struct mg_slot *slots;
	const uint32_t *numbers;
	uint32_t block[3];
	uint32_t nr_warps;
};

struct call_stack {
	uint64_t *words;
	uint32_t size;
	uint32_t room;
};

/* A warp while the masked version runs it. */
struct masked_warp {
	struct mg_warp *warp;
	uint32_t index;
	uint32_t live;
	uint32_t yielded; /* lanes that wait in a polling loop until the others have had a turn */
	uint32_t at_barrier;
	uint32_t at_collective;
	uint32_t barrier; /* that those lanes named */
	uint32_t nr_groups;
	struct group {
		uint32_t node;
		uint32_t lanes;
	} groups[MG_LANES]; /* lanes that can run, the lowest node last */
	uint32_t parked_at[MG_LANES];
	uint32_t frames[MG_LANES]; /* unless compiled code wants them in the warp */
	union mg_plane operands[4];
	struct call_stack stacks[MG_LANES];
};

struct barrier {
	uint32_t waiting; /* warps; for barrier 0, the context has them */
	uint32_t passed; /* how many warps arrived without waiting */
	uint32_t threads;
	uint32_t voters;
	uint32_t ayes;
};

struct mg_sm_block {
	const struct mg_sm_kernel *kernel;
	const struct mg_sm_launch *launch;
	struct mg_context *ctx;
	uint32_t shared_room;
	uint8_t *warps;
	uint8_t *local;
	size_t local_room;
	struct masked_warp *masked_warps;
	uint32_t (*allocated)[MG_LANES]; /* by alloca, for each warp */

	struct cluster *cluster; /* that it is a member of */
	struct cluster *hosted;
	bool is_host; /* in this launch, it only stands for the blocks of @hosted */

	/* These have a bit for each warp. */
	uint32_t all;
	uint32_t masked;
	uint32_t masked_ready;

	uint32_t barriers_in_use;
	struct barrier barriers[MG_NR_BARRIERS];
	bool polled; /* in this round, a warp gave way while polling */
	uint32_t changes; /* to memory, by atomics */
	uint32_t idle_rounds;
	uint32_t changes_seen;

	uint64_t filled_sites;
	const uint8_t *pages_seen; /* what the sites were filled from */
	uint64_t generation_seen;
	struct mg_sm_memory *memory;
	struct mg_trap *trap;
	void *notes; /* an observer's; freed with the block */
	jmp_buf on_trap;
};

#define always_inline inline __attribute__((always_inline))

#define for_each_bit(bit, mask)                 \
	for (uint32_t bit, rest_##bit = (mask); \
	     rest_##bit && (bit = __builtin_ctz(rest_##bit), true); rest_##bit &= rest_##bit - 1)

static inline struct mg_warp *warp_at(const struct mg_sm_block *block, uint32_t index)
{
	return (struct mg_warp *)(block->warps + (size_t)index * block->kernel->image->warp_size);
}

static inline void *in_warp(struct mg_warp *warp, uint32_t offset)
{
	return (uint8_t *)warp + offset;
}

static inline uint64_t load_sized(const void *array, unsigned int index, unsigned int size)
{
	switch (size) {
	case 1:
		return ((const uint8_t *)array)[index];
	case 2:
		return ((const uint16_t *)array)[index];
	case 4:
		return ((const uint32_t *)array)[index];
	case 8:
		return ((const uint64_t *)array)[index];
	default:
		/* A predicate. */
		return *(const uint32_t *)array >> index & 1;
	}
}

static inline void store_sized(void *array, unsigned int index, unsigned int size, uint64_t value)
{
	switch (size) {
	case 1:
		((uint8_t *)array)[index] = value;
		break;
	case 2:
		((uint16_t *)array)[index] = value;
		break;
	case 4:
		((uint32_t *)array)[index] = value;
		break;
	case 8:
		((uint64_t *)array)[index] = value;
		break;
	default:
		index %= MG_LANES;
		*(uint32_t *)array = (*(uint32_t *)array & ~(1u << index)) | (value & 1) << index;
	}
}

/* For memory that other threads may use. @size is 1, 2, 4 or 8. */
static inline uint64_t load_racy(const void *host, unsigned int size)
{
	if (size == 4)
		return READ_ONCE(*(const uint32_t *)host);
	if (size == 8)
		return READ_ONCE(*(const uint64_t *)host);
	return size == 2 ? READ_ONCE(*(const uint16_t *)host) : READ_ONCE(*(const uint8_t *)host);
}

static inline void store_racy(void *host, unsigned int size, uint64_t value)
{
	if (size == 4)
		WRITE_ONCE(*(uint32_t *)host, value);
	else if (size == 8)
		WRITE_ONCE(*(uint64_t *)host, value);
	else if (size == 2)
		WRITE_ONCE(*(uint16_t *)host, value);
	else
		WRITE_ONCE(*(uint8_t *)host, value);
}

static inline void move_element(void *memory, union mg_plane *plane, unsigned int lane,
				unsigned int size, bool write)
{
	if (write)
		store_racy(memory, size, load_sized(plane, lane, size));
	else
		store_sized(plane, lane, size, load_racy(memory, size));
}

union real {
	uint64_t bits;
	float f32;
	double f64;
};

/* Addresses that need no further check. */
struct direct_range {
	uint64_t start;
	uint64_t size;
	uint64_t misalignment;
	uint8_t *host;
};

static inline struct direct_range direct_range(struct mg_context *ctx, union mg_access access)
{
	struct direct_range range = { .misalignment = mg_alignment(access) - 1 };
	const struct mg_site *site = &ctx->sites[access.site];

	if (access.space == MG_SPACE_SHARED) {
		range.host = ctx->shared;
		range.size = ctx->shared_size;
	} else if (access.space <= MG_SPACE_GLOBAL && site->limit[0]) {
		range.start = site->start;
		range.host = (uint8_t *)(site->start + site->to_host);
		range.size =
			site->limit[0] + MG_MAX_SPAN - 1 - (access.extent - mg_alignment(access));
	}
	return range;
}

static inline bool in_direct_range(struct direct_range range, uint64_t address)
{
	return address - range.start < range.size && !(address & range.misalignment);
}

#define HELPER(name)                                                                      \
	uint64_t mg_help_##name(struct mg_context *ctx, uint64_t request, uint32_t lanes, \
				uint64_t detail)
#define DECLARE_HELPER(name) HELPER(name);
MG_HELPERS(DECLARE_HELPER)

/* block.c */
_Noreturn void mg_block_trap(struct mg_sm_block *block, enum mg_trap_kind kind, uint64_t address,
			     bool write);

/* cluster.c */
void mg_cluster_free(struct cluster *cluster);
int mg_cluster_bind(struct mg_sm_block *host, const struct mg_sm_launch *launch);
void mg_cluster_start(struct cluster *cluster, uint64_t index, uint32_t sm);
enum mg_sm_result mg_cluster_run(struct cluster *cluster, struct mg_sm_memory *memory,
				 int64_t *fuel, struct mg_trap *trap);
/* How often its barrier has opened, which it does only between turns. @cluster may be NULL. */
uint32_t mg_cluster_releases(const struct cluster *cluster);
/* Checks an access to the shared memory of another block. */
uint8_t *mg_cluster_locate(struct mg_sm_block *block, union mg_access access, uint32_t address);

/* lanes.c */
void mg_lanes_send(struct masked_warp *masked, uint32_t node, uint32_t lanes);
/* Sends parked lanes on from wherever each one is parked. */
void mg_lanes_unpark(const struct mg_sm_block *block, struct masked_warp *masked, uint32_t lanes);
void mg_lanes_run(struct mg_sm_block *block, struct masked_warp *masked);

/* changeover.c */
struct masked_warp *mg_warp_to_masked(struct mg_sm_block *block, uint32_t index);
/* Fails if a register has lost the shape that the converged version counts on. */
bool mg_warp_to_converged(struct mg_sm_block *block, struct masked_warp *masked, uint32_t node);

/* calls.c */
void mg_calls_reset(const struct mg_sm_block *block, struct masked_warp *masked);
void mg_calls_enter(struct mg_sm_block *block, struct masked_warp *masked, struct group group);
void mg_calls_return(const struct mg_sm_block *block, struct masked_warp *masked, uint32_t lanes);

/* barrier.c */
void mg_barrier_park(struct mg_sm_block *block, struct masked_warp *masked, struct group group);
/* Lets the warp arrive if all its lanes are now parked at a barrier. */
void mg_barrier_settle(struct mg_sm_block *block, struct masked_warp *masked);
void mg_barriers_release(struct mg_sm_block *block);

/* collective.c */
void mg_collective_park(struct mg_sm_block *block, struct masked_warp *masked, struct group group);
/* Carries out each collective whose members are all parked. */
void mg_collective_settle(struct mg_sm_block *block, struct masked_warp *masked);

/* access.c */
void mg_sites_reset(struct mg_sm_block *block);
const uint64_t *mg_lane_addresses(struct mg_context *ctx, union mg_access access, uint64_t detail,
				  uint64_t *room);
bool mg_is_local(union mg_access access, uint64_t address);
/* Checks a lane's access, and finds its first byte in the host. */
void *mg_locate(struct mg_sm_block *block, union mg_access access, unsigned int lane,
		uint64_t address);

/* gather.c: returns the lanes that it leaves to mg_locate(). */
uint32_t mg_move_direct(struct mg_context *ctx, union mg_access access, const uint64_t *addresses,
			uint32_t lanes);

/* atomic.c */
uint64_t mg_combine(union mg_access access, uint64_t old, uint64_t value, uint64_t swap);

/* numbers.c */
uint64_t mg_convert(union mg_operation operation, uint64_t bits);

#endif
