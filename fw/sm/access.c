// SPDX-License-Identifier: MIT
/*
 * Memory as the run time reaches it: exactly, lane by lane. On the way it notes at the access's
 * site how far the direct pages around an address go, so that compiled code need not ask again.
 */
#include "fw/sm/block.h"

#define FIRST_REACH 256 /* pages to either side; it doubles with each miss */
#define MAX_REFILLS 10

void mg_sites_reset(struct mg_sm_block *block)
{
	for (; block->filled_sites; block->filled_sites &= block->filled_sites - 1)
		block->ctx->sites[__builtin_ctzll(block->filled_sites)] = (struct mg_site){ 0 };
}

static void fill_site(struct mg_sm_block *block, unsigned int index, uint64_t start, uint64_t size,
		      const uint8_t *host)
{
	struct mg_site *site = &block->ctx->sites[index];

	site->start = start;
	site->reach = min(size, (uint64_t)BIT(31));
	site->to_host = (uintptr_t)host - start;
	for (size_t shift = 0; shift < ARRAY_SIZE(site->limit); shift++)
		site->limit[shift] = size < MG_MAX_SPAN ? 0 : ((size - MG_MAX_SPAN) >> shift) + 1;
	block->filled_sites |= BIT(index);
}

/* The firmware changes these bytes meanwhile, and either value will do. */
static __attribute__((no_sanitize("thread"))) bool are_direct(const uint8_t *pages, size_t count)
{
	uint64_t bytes = *pages, wanted = MG_PAGE_DIRECT * (UINT64_MAX / 0xff >> (64 - 8 * count));

	if (count == sizeof(bytes))
		__builtin_memcpy(&bytes, pages, sizeof(bytes));
	return (bytes & wanted) == wanted;
}

static void note_direct_pages(struct mg_sm_block *block, unsigned int index, uint64_t page)
{
	const struct mg_sm_memory *memory = block->memory;
	struct mg_site *site = &block->ctx->sites[index];
	uint64_t first = page, end = page, reach, lowest, highest;

	/* A site that hops between allocations seldom gains by it. */
	site->misses++;
	if (site->misses > MAX_REFILLS && site->misses % 64)
		return;
	reach = (uint64_t)FIRST_REACH << min(site->misses - 1, MAX_REFILLS - 1u);
	lowest = page - min(page, reach);
	highest = min(page + reach, memory->size >> MG_PAGE_SHIFT);
	while (first >= lowest + 8 && are_direct(memory->pages + first - 8, 8))
		first -= 8;
	while (first > lowest && are_direct(memory->pages + first - 1, 1))
		first--;
	while (end + 8 <= highest && are_direct(memory->pages + end, 8))
		end += 8;
	while (end < highest && are_direct(memory->pages + end, 1))
		end++;
	fill_site(block, index, memory->base + (first << MG_PAGE_SHIFT),
		  (end - first) << MG_PAGE_SHIFT, memory->window + (first << MG_PAGE_SHIFT));
}

/* Returns the address that @address stands for, which is itself unless an alias holds it. */
static uint64_t unalias(struct mg_sm_block *block, union mg_access access, uint64_t address)
{
	struct mg_sm_memory *memory = block->memory;
	struct mg_sm_alias alias;
	uint64_t into, first, end;

	if (!memory->find_alias || !memory->find_alias(memory, address, &alias))
		return address;
	into = address - alias.start;
	/* The site learns of the part that lies in the same page. */
	first = into & ~(MG_PAGE_SIZE - 1);
	end = min(first + MG_PAGE_SIZE, (unsigned long long)alias.size);
	if (alias.target % MG_PAGE_SIZE == 0 &&
	    alias.target + first - memory->base < memory->size &&
	    are_direct(memory->pages + ((alias.target + first - memory->base) >> MG_PAGE_SHIFT), 1))
		fill_site(block, access.site, alias.start + first, end - first,
			  memory->window + (alias.target + first - memory->base));
	return alias.target + into;
}

static void *locate_global(struct mg_sm_block *block, union mg_access access, uint64_t address)
{
	struct mg_sm_memory *memory = block->memory;
	const struct mg_site *site = &block->ctx->sites[access.site];
	uint64_t offset = address - memory->base, page = offset >> MG_PAGE_SHIFT;

	if (unlikely(offset >= memory->size)) {
		address = unalias(block, access, address);
		offset = address - memory->base;
		page = UINT64_MAX;
	}
	if (page < memory->size >> MG_PAGE_SHIFT && are_direct(memory->pages + page, 1) &&
	    are_direct(memory->pages + ((offset + access.extent - 1) >> MG_PAGE_SHIFT), 1)) {
		if (!site->limit[0] || address - site->start >= site->limit[0] + MG_MAX_SPAN - 1)
			note_direct_pages(block, access.site, page);
	} else if (!memory->check(memory, address, access.extent, access.write, block->trap)) {
		_longjmp(block->on_trap, 1);
	}
	return memory->window + offset;
}

static enum mg_space space_of(union mg_access access, uint64_t address)
{
	uint64_t window = (address - MG_WINDOW(0)) >> 32;

	if (access.space)
		return access.space;
	return window >= MG_SPACE_SHARED && window <= MG_SPACE_PARAM ? window : MG_SPACE_GLOBAL;
}

static uint8_t *local_byte(const struct mg_sm_block *block, unsigned int lane, uint32_t offset)
{
	return (uint8_t *)&warp_at(block, block->ctx->warp)->local[offset / 4 * MG_LANES + lane] +
	       offset % 4;
}

void *mg_locate(struct mg_sm_block *block, union mg_access access, unsigned int lane,
		uint64_t address)
{
	enum mg_space space = space_of(access, address);
	struct mg_context *ctx = block->ctx;
	uint32_t offset = address, size;

	if (address & (mg_alignment(access) - 1))
		mg_block_trap(block, MG_TRAP_MISALIGNED,
			      space == MG_SPACE_GLOBAL ? address : offset, access.write);
	if (space == MG_SPACE_GLOBAL)
		return locate_global(block, access, address);
	if (space == MG_SPACE_SHARED && offset >> MG_RANK_SHIFT)
		return mg_cluster_locate(block, access, offset);
	size = space == MG_SPACE_SHARED ? ctx->shared_size :
	       space == MG_SPACE_LOCAL	? ctx->local_size :
					  (access.write ? 0 : block->kernel->image->arg_size);
	if ((uint64_t)offset + access.extent > size)
		mg_block_trap(block, MG_TRAP_OUT_OF_RANGE, offset, access.write);
	if (space == MG_SPACE_LOCAL)
		return local_byte(block, lane, offset);
	if (space == MG_SPACE_PARAM)
		return (void *)(ctx->args + offset);
	if (!access.space && ctx->sites[access.site].start != MG_WINDOW(space))
		fill_site(block, access.site, MG_WINDOW(space), size, ctx->shared);
	return ctx->shared + offset;
}

bool mg_is_local(union mg_access access, uint64_t address)
{
	return space_of(access, address) == MG_SPACE_LOCAL;
}

const uint64_t *mg_lane_addresses(struct mg_context *ctx, union mg_access access, uint64_t detail,
				  uint64_t *room)
{
	uint64_t significant = access.space > MG_SPACE_GLOBAL ? UINT32_MAX : UINT64_MAX;

	if (access.layout == MG_LAYOUT_WIDE)
		return ctx->address.u64;
	if (access.layout == MG_LAYOUT_NARROW) {
		for (int lane = 0; lane < MG_LANES; lane++)
			room[lane] = ctx->address.u32[lane];
		return room;
	}
	if (access.layout == MG_LAYOUT_INDEXED) {
		for (int lane = 0; lane < MG_LANES; lane++)
			room[lane] = ctx->starts[0] +
				     (int64_t)(int32_t)ctx->address.u32[lane] * (int32_t)detail;
		return room;
	}
	for (unsigned int row = 0, lane = 0; lane < MG_LANES; row++)
		for (unsigned int n = 0; n < access.width; n++)
			room[lane++] = significant & mg_row_value(ctx->starts[row], ctx->rooms[row],
								  (int32_t)detail, detail >> 32, n);
	return room;
}

/* A lane's words of local memory are not neighbours in the host. */
static void move_local(struct mg_context *ctx, union mg_access access, unsigned int lane,
		       uint32_t offset)
{
	unsigned int piece = min((unsigned int)access.size, 4u), per_element = access.size / piece;

	for (unsigned int i = 0; i < access.count; i++)
		for (unsigned int j = 0; j < per_element; j++, offset += piece)
			move_element(local_byte(ctx->block, lane, offset), &ctx->data[i],
				     lane * per_element + j, piece, access.write);
}

static void move_lane(struct mg_context *ctx, union mg_access access, unsigned int lane,
		      uint64_t address)
{
	uint8_t *host = mg_locate(ctx->block, access, lane, address);

	if (mg_is_local(access, address))
		move_local(ctx, access, lane, address);
	else
		for (unsigned int i = 0; i < access.count; i++)
			move_element(host + i * access.size, &ctx->data[i], lane, access.size,
				     access.write);
}

/* Unoptimised code keeps its variables there, and reaches them by generic addresses. */
static bool move_local_words(struct mg_context *ctx, union mg_access access,
			     const uint64_t *addresses, uint32_t lanes)
{
	const unsigned int per_element = access.size / sizeof(uint32_t);
	const uint64_t address = addresses[__builtin_ctz(lanes)];
	uint64_t differences = 0;
	uint32_t *words;

	if (!per_element || !mg_is_local(access, address))
		return false;
	for_each_bit(lane, lanes)
		differences |= addresses[lane] ^ address;
	if (differences)
		return false;
	words = mg_locate(ctx->block, access, 0, address);
	for (unsigned int i = 0; i < access.count * per_element; i++, words += MG_LANES) {
		uint32_t *plane = (uint32_t *)&ctx->data[i / per_element] + i % per_element;

		if (access.write)
			for_each_bit(lane, lanes)
				words[lane] = plane[lane * per_element];
		else
			for_each_bit(lane, lanes)
				plane[lane * per_element] = words[lane];
	}
	return true;
}

HELPER(access)
{
	union mg_access access = { .bits = request };
	uint64_t room[MG_LANES];
	const uint64_t *addresses = mg_lane_addresses(ctx, access, detail, room);

	if (move_local_words(ctx, access, addresses, lanes))
		return 0;
	for_each_bit(lane, mg_move_direct(ctx, access, addresses, lanes))
		move_lane(ctx, access, lane, addresses[lane]);
	return 0;
}

HELPER(check)
{
	union mg_access access = { .bits = request };
	uint64_t significant = access.space > MG_SPACE_GLOBAL ? UINT32_MAX : UINT64_MAX,
		 stride = (uint32_t)detail;
	uint8_t *host = NULL;
	uint32_t unused = 0;

	for (unsigned int row = 0; row < MG_LANES / access.width; row++) {
		uint32_t on = lanes >> row * access.width & (BIT(access.width) - 1);
		uint64_t start = ctx->starts[row];

		unused |= (uint32_t)!on << row;
		for_each_bit(n, stride ? on : on & -on) {
			host = mg_locate(ctx->block, access, 0, (start + n * stride) & significant);
			ctx->starts[row] = (uintptr_t)host - n * stride;
		}
	}
	/* A row with no lane on may still be read, so it borrows a place that passed. */
	for_each_bit(row, unused)
		ctx->starts[row] = (uintptr_t)host;
	return 0;
}
