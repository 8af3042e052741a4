// SPDX-License-Identifier: MIT
/* Atomics, in the order of the lanes. One thread runs a block, so shared memory needs no lock. */
#include <math.h>

#include "fw/sm/block.h"

static uint64_t flushed(uint64_t bits)
{
	return bits & 0x7f800000 ? bits : bits & BIT(31);
}

static uint64_t add_small(enum mg_number number, uint64_t a, uint64_t b)
{
	union mg_operation widen = { .from = number, .to = MG_DOUBLE },
			   narrow = { .from = MG_DOUBLE, .to = number };
	union real x = { .bits = mg_convert(widen, a) }, y = { .bits = mg_convert(widen, b) };

	return mg_convert(narrow, (union real){ .f64 = x.f64 + y.f64 }.bits);
}

static always_inline uint64_t add_reals(enum mg_number number, uint64_t a, uint64_t b)
{
	union real x = { .bits = a }, y = { .bits = b };

	if (number == MG_FLOAT)
		return isnan(x.f32 + y.f32) ?
			       INT32_MAX :
			       (union real){ .f32 = x.f32 + y.f32 }.bits & UINT32_MAX;
	if (number == MG_DOUBLE)
		return (union real){ .f64 = x.f64 + y.f64 }.bits;
	return add_small(number, a, b);
}

static always_inline uint64_t add(union mg_access access, uint64_t a, uint64_t b)
{
	if (access.number <= MG_SIGNED)
		return a + b;
	if (access.number == MG_FLOAT && access.space != MG_SPACE_SHARED)
		return flushed(add_reals(MG_FLOAT, flushed(a), flushed(b)));
	if (access.number >= MG_HALF && access.size == 4)
		return add_reals(access.number, a & 0xffff, b & 0xffff) |
		       add_reals(access.number, a >> 16, b >> 16) << 16;
	return add_reals(access.number, a, b);
}

/* Minus zero is the less, and a NaN loses. */
static uint64_t pick_half(union mg_access access, uint16_t a, uint16_t b)
{
	int infinity = access.number == MG_HALF ? 0x7c00 : 0x7f80;
	bool a_is_less =
		(a >> 15 ? -(a & INT16_MAX) - 1 : a) < (b >> 15 ? -(b & INT16_MAX) - 1 : b);

	if ((a & INT16_MAX) > infinity)
		return (b & INT16_MAX) > infinity ? INT16_MAX : b;
	return (b & INT16_MAX) > infinity || a_is_less == (access.combiner == MG_COMBINE_min) ? a :
												b;
}

static uint64_t advance_mbarrier(uint64_t state, uint64_t change)
{
	const uint64_t members = MG_MBARRIER_BYTE - MG_MBARRIER_MEMBER, phase = state & BIT(63);
	uint64_t counts = (state + change) & ~BIT(63);

	if (counts & ~members)
		return phase | counts;
	return (phase ^ BIT(63)) | counts | counts / MG_MBARRIER_MEMBER;
}

static always_inline uint64_t combine(union mg_access access, uint64_t old, uint64_t value,
				      uint64_t swap)
{
	uint64_t sign = access.number == MG_SIGNED ? BIT(8 * access.size - 1) : 0;

	if (access.number >= MG_HALF && access.combiner != MG_COMBINE_add)
		return pick_half(access, old, value) | pick_half(access, old >> 16, value >> 16)
							       << 16;
	switch (access.combiner) {
	case MG_COMBINE_arrive:
		return advance_mbarrier(old, value);
	case MG_COMBINE_add:
		return add(access, old, value);
	case MG_COMBINE_min:
		return min(old ^ sign, value ^ sign) ^ sign;
	case MG_COMBINE_max:
		return max(old ^ sign, value ^ sign) ^ sign;
	case MG_COMBINE_inc:
		return old >= value ? 0 : old + 1;
	case MG_COMBINE_dec:
		return !old || old > value ? value : old - 1;
	case MG_COMBINE_and:
		return old & value;
	case MG_COMBINE_or:
		return old | value;
	case MG_COMBINE_xor:
		return old ^ value;
	case MG_COMBINE_exch:
		return value;
	default:
		return old == value ? swap : old;
	}
}

uint64_t mg_combine(union mg_access access, uint64_t old, uint64_t value, uint64_t swap)
{
	return combine(access, old, value, swap);
}

static always_inline bool replace(void *host, unsigned int size, uint64_t old, uint64_t fresh)
{
	if (size == 2)
		return __sync_bool_compare_and_swap((uint16_t *)host, old, fresh);
	if (size == 4)
		return __sync_bool_compare_and_swap((uint32_t *)host, old, fresh);
	return __sync_bool_compare_and_swap((uint64_t *)host, old, fresh);
}

/* 128 bits, to exchange or to compare and swap. Each half of an operand has a plane. */
static void update_pair(struct mg_context *ctx, union mg_access access, __uint128_t *host,
			uint32_t lanes)
{
	bool compares = access.combiner == MG_COMBINE_cas;
	union mg_plane *data = ctx->data;

	for_each_bit(lane, lanes) {
		__uint128_t first = (__uint128_t)data[1].u64[lane] << 64 | data[0].u64[lane];
		__uint128_t second = (__uint128_t)data[3].u64[lane] << 64 | data[2].u64[lane];
		__uint128_t old = first, guess;

		do {
			guess = old;
			old = __sync_val_compare_and_swap(host, guess, compares ? second : first);
		} while (!compares && old != guess);
		ctx->block->changes += old == guess;
		data[MG_RESULT_PLANE].u64[lane] = old;
		data[MG_RESULT_PLANE + 1].u64[lane] = old >> 64;
	}
}

/* All of @lanes name @host, which changes once for them together. */
static always_inline void update(struct mg_context *ctx, union mg_access access, void *host,
				 uint32_t lanes)
{
	uint64_t significant = UINT64_MAX >> (64 - 8 * access.size), old, fresh;
	unsigned int size = access.size;

	if (access.count == 2) {
		update_pair(ctx, access, host, lanes);
		return;
	}
	do {
		fresh = old = load_racy(host, size);
		for_each_bit(lane, lanes) {
			store_sized(&ctx->data[MG_RESULT_PLANE], lane, size, fresh);
			fresh = significant & combine(access, fresh,
						      load_sized(&ctx->data[0], lane, size),
						      load_sized(&ctx->data[1], lane, size));
		}
		if (access.space == MG_SPACE_SHARED)
			store_sized(host, 0, size, fresh);
	} while (fresh != old && access.space != MG_SPACE_SHARED &&
		 !replace(host, size, old, fresh));
	ctx->block->changes += fresh != old;
}

static void update_checked(struct mg_context *ctx, union mg_access access, uint64_t address,
			   uint32_t lanes)
{
	if (mg_is_local(access, address))
		mg_block_trap(ctx->block, MG_TRAP_ILLEGAL_INSTRUCTION, (uint32_t)address, true);
	update(ctx, access, mg_locate(ctx->block, access, 0, address), lanes);
}

/* Counting in shared memory is by far the commonest case. Returns the lanes that would trap. */
static uint32_t count_in_shared(struct mg_context *ctx, uint32_t lanes)
{
	uint32_t size = ctx->shared_size, added = 0;

	for (; lanes; lanes &= lanes - 1) {
		uint32_t lane = __builtin_ctz(lanes), offset = ctx->address.u32[lane],
			 value = ctx->data[0].u32[lane];
		uint32_t *counter;

		if (unlikely(offset >= size || offset % 4))
			break;
		counter = (uint32_t *)(ctx->shared + offset);
		ctx->data[MG_RESULT_PLANE].u32[lane] = *counter;
		*counter += value;
		added |= value;
	}
	ctx->block->changes += !!added;
	return lanes;
}

/* Other cores may hold the lines, and each locked update would wait for its own. */
static void fetch_lines(struct direct_range range, const uint64_t *addresses, uint32_t lanes)
{
	for_each_bit(lane, lanes)
		__asm__ volatile("prefetchw (%0)" ::"r"((uintptr_t)range.host +
							(addresses[lane] - range.start)));
}

/* Little overlaps a locked update, so this does little else. Returns the lanes that it leaves. */
static uint32_t count_in_global(struct mg_context *ctx, struct direct_range range,
				const uint64_t *addresses, uint32_t lanes)
{
	uint32_t *counters[MG_LANES], *values = ctx->data[0].u32, done = 0, added = 0;
	uint64_t previous = 0;

	for_each_bit(lane, lanes) {
		/* Lanes that share a counter are better off changing it once. */
		if (!in_direct_range(range, addresses[lane]) || addresses[lane] == previous)
			break;
		previous = addresses[lane];
		counters[lane] = (uint32_t *)(range.host + (previous - range.start));
		added |= values[lane];
		done |= BIT(lane);
	}
	if (done != lanes && __builtin_popcount(done) < 2)
		return lanes;
	for_each_bit(lane, done)
		ctx->data[MG_RESULT_PLANE].u32[lane] =
			__atomic_fetch_add(counters[lane], values[lane], __ATOMIC_SEQ_CST);
	ctx->block->changes += !!added;
	return lanes & ~done;
}

/* @known is the same as @access, but may be a constant. */
static always_inline void update_lanes(struct mg_context *ctx, union mg_access access,
				       union mg_access known, const uint64_t *addresses,
				       uint32_t lanes)
{
	struct direct_range range = direct_range(ctx, access);

	while (lanes) {
		uint64_t address = addresses[__builtin_ctz(lanes)];
		uint32_t run = 0;

		for (; lanes && addresses[__builtin_ctz(lanes)] == address; lanes &= lanes - 1)
			run |= lanes & -lanes;
		if (likely(in_direct_range(range, address)))
			update(ctx, known, range.host + (address - range.start), run);
		else
			update_checked(ctx, access, address, run);
	}
}

/* The commonest sums get loops of their own. */
#define SUM_OF(kind, where)                             \
	((union mg_access){ .size = 4,                  \
			    .count = 1,                 \
			    .combiner = MG_COMBINE_add, \
			    .number = (kind),           \
			    .space = (where) })

HELPER(atomic)
{
	union mg_access access = { .bits = request };
	bool is_shared = access.space == MG_SPACE_SHARED;
	bool adds_words =
		access.count == 1 && access.size == 4 && access.combiner == MG_COMBINE_add;
	const uint64_t *addresses;
	uint64_t room[MG_LANES];

	if (adds_words && access.number <= MG_SIGNED && is_shared &&
	    access.layout == MG_LAYOUT_NARROW)
		lanes = count_in_shared(ctx, lanes);
	if (!lanes)
		return 0;
	addresses = mg_lane_addresses(ctx, access, detail, room);
	if (!is_shared)
		fetch_lines(direct_range(ctx, access), addresses, lanes);
	if (adds_words && access.number <= MG_SIGNED && !is_shared)
		update_lanes(ctx, access, SUM_OF(MG_UNSIGNED, MG_SPACE_GLOBAL), addresses,
			     count_in_global(ctx, direct_range(ctx, access), addresses, lanes));
	else if (adds_words && access.number == MG_FLOAT && !is_shared)
		update_lanes(ctx, access, SUM_OF(MG_FLOAT, MG_SPACE_GLOBAL), addresses, lanes);
	else if (adds_words && access.number == MG_FLOAT)
		update_lanes(ctx, access, SUM_OF(MG_FLOAT, MG_SPACE_SHARED), addresses, lanes);
	else
		update_lanes(ctx, access, access, addresses, lanes);
	return 0;
}
