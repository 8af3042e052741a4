// SPDX-License-Identifier: MIT
/*
 * Accesses whose lanes may go anywhere. All addresses become 32-bit offsets into one space or
 * site, and are tested together. Then a gather or a short loop moves the lanes that are on.
 */
#include "fw/ptx/memory.h"

/* Beyond so many runs of neighbouring elements, a gather is quicker. */
#define MAX_RUNS 4

/* Of the access at hand, from the start of its space or site. Even lanes that are off may read there. */
static ir offsets;

static ir where_on(ir vector, uint64_t otherwise)
{
	return ir_select(ir_lanes(gen.mask), vector, ir_like(vector, otherwise));
}

static ir load_lane(ir plane, ir_type type, ir lane, unsigned int pitch)
{
	return ir_load(type, ir_offset(plane, ir_muli(lane, pitch)), 1);
}

/* A loop with a trip for each bit of a mask that is not empty. */
struct lane_loop {
	ir_block head;
	ir left; /* the bits */
	ir first; /* this trip's */
};

static struct lane_loop begin_lanes(ir mask)
{
	struct lane_loop loop = { .head = ir_new_block() };
	ir_block before = ir_here();

	ir_jump(loop.head);
	ir_enter(loop.head);
	loop.left = LLVMBuildPhi(builder, ir_int_type(32, 0), "");
	ir_feed(loop.left, mask, before);
	loop.first = ir_resize(ir_call("cttz", loop.left, ir_int(1, true)), 64, false);
	return loop;
}

static void end_lanes(const struct lane_loop *loop)
{
	ir rest = ir_and(loop->left, ir_subi(loop->left, 1));
	ir_block after = ir_new_block();

	ir_feed(loop->left, rest, ir_here());
	ir_branch(ir_cmpi(NE, rest, 0), loop->head, after);
	ir_enter(after);
}

static ir lane_pointer(ir start, ir first, unsigned int n)
{
	ir offset = load_lane(ir_at(FIELD(address), 4 * n), ir_int_type(32, 0), first, 4);

	return ir_offset(start, ir_resize(offset, 64, false));
}

static void store_lanes(union mg_access request, ir start, const struct value *data)
{
	ir_type type = ir_int_type(8 * request.size, request.count > 1 ? request.count : 0);
	unsigned int pitch = request.count + (request.count == 3);
	struct lane_loop loop;

	store_records(FIELD(data), data, request.count, 0, MG_LANES, pitch);
	ir_store(offsets, FIELD(address), 64);
	loop = begin_lanes(gen.mask);
	ir_store(load_lane(FIELD(data), type, loop.first, pitch * request.size),
		 lane_pointer(start, loop.first, 0), request.size);
	end_lanes(&loop);
}

/* Has a bit for the first lane of each octet that has any on. */
static ir octets_on(void)
{
	ir bytes = ir_or(gen.mask, ir_addi(ir_andi(gen.mask, 0x7f7f7f7f), 0x7f7f7f7f));

	return ir_andi(ir_lshri(bytes, OCTET - 1), 0x01010101);
}

/* Eight lanes at a time, as the host is slow to read a vector that was stored lane by lane. */
static void load_lanes(union mg_access request, ir start, struct value *data)
{
	ir pointers[OCTET], elements[4];
	struct lane_loop loop;

	ir_store(offsets, FIELD(address), 64);
	loop = begin_lanes(octets_on());
	for (unsigned int n = 0; n < OCTET; n++)
		pointers[n] = lane_pointer(start, loop.first, n);
	gather_records(pointers, request.size, request.count, elements);
	for (unsigned int i = 0; i < request.count; i++) {
		ir place = ir_offset(plane_at(i), ir_muli(loop.first, request.size));

		/* Or LLVM would store each half apart. */
		LLVMSetVolatile(ir_store(elements[i], place, 1), true);
	}
	end_lanes(&loop);
	for (unsigned int i = 0; i < request.count; i++)
		data[i] = varying_value(get_plane(i, 8 * request.size, MG_LANES));
}

static void move_lanes(union mg_access request, ir start, struct value *data)
{
	if (request.write)
		store_lanes(request, start, data);
	else if (gen.has_avx512 && request.count == 1 && request.size >= 4)
		*data = varying_value(masked_load(ir_int_type(8 * request.size, MG_LANES),
						  ir_offset(start, offsets), ir_lanes(gen.mask)));
	else
		load_lanes(request, start, data);
}

/* A lane's words of local memory lie a warp's width apart. */
static void move_local(struct access *access)
{
	union mg_access word = { .size = min((unsigned int)access->request.size, 4u),
				 .count = 1,
				 .write = access->request.write };
	ir start = space_start(MG_SPACE_LOCAL), within = ir_andi(offsets, (4 - word.size) & 3);

	offsets = ir_or(ir_muli(ir_andi(offsets, ~3u), MG_LANES),
			ir_or(within, ir_steps(32, sizeof(uint32_t), MG_LANES)));
	for (unsigned int i = 0; i < access->request.count; i++) {
		struct value halves[2] = { 0 }, *element = &access->data[i];

		for (unsigned int half = 0; half < access->request.size / word.size; half++) {
			if (word.write)
				halves[half] = varying_value(
					ir_resize(ir_lshri(to_vector(element), 32 * half),
						  8 * word.size, false));
			move_lanes(word, start, &halves[half]);
			start = ir_at(start, MG_LANES * sizeof(uint32_t));
		}
		if (!word.write)
			*element = access->request.size == word.size ?
					   halves[0] :
					   varying_value(join_halves(halves[0].parts[0],
								     halves[1].parts[0]));
	}
}

/* Moves the lanes that share an origin together. Returns what a load has read. */
static ir move_runs(const struct access *access, ir start, ir origins)
{
	ir_type type = ir_int_type(8 * access->request.size, MG_LANES);
	ir_block before = ir_here(), loop = ir_new_block(), after = ir_new_block();
	ir lanes, earlier, origin, run, pointer, data;

	ir_store(origins, FIELD(address), 64);
	ir_jump(loop);
	ir_enter(loop);
	lanes = LLVMBuildPhi(builder, ir_int_type(32, 0), "");
	data = earlier = LLVMBuildPhi(builder, type, "");
	origin = load_lane(FIELD(address), ir_int_type(32, 0),
			   ir_call("cttz", lanes, ir_int(1, true)), 4);
	run = ir_and(ir_mask(ir_cmp(EQ, origins, ir_splat(origin, MG_LANES))), lanes);
	pointer = ir_offset(start, origin);
	if (access->request.write)
		masked_store(to_vector(access->data), pointer, ir_lanes(run));
	else
		data = ir_or(earlier, masked_load(type, pointer, ir_lanes(run)));
	ir_feed(earlier, LLVMConstNull(type), before);
	ir_feed(earlier, data, loop);
	ir_feed(lanes, gen.mask, before);
	ir_feed(lanes, ir_xor(lanes, run), loop);
	ir_branch(ir_cmp(NE, lanes, run), loop, after);
	ir_enter(after);
	return data;
}

/* Rows that were guessed wrongly have mostly just broken in two, as at the edge of an image. */
static void move_broken_rows(struct access *access, ir start)
{
	ir origins = ir_sub(offsets, ir_steps(32, access->request.size, MG_LANES)), heads, data;
	ir_block few = ir_new_block(), many = ir_new_block(), join = ir_new_block();
	unsigned int previous[MG_LANES];

	for (unsigned int lane = 0; lane < MG_LANES; lane++)
		previous[lane] = lane - !!lane;
	heads = ir_mask(ir_cmp(NE, origins, ir_shuffle(origins, origins, previous, MG_LANES)));
	heads = ir_and(gen.mask, ir_or(heads, ir_not(ir_shli(gen.mask, 1))));
	ir_branch(ir_cmpi(ULE, ir_call("ctpop", heads), MAX_RUNS), few, many);
	ir_enter(few);
	data = move_runs(access, start, origins);
	few = ir_here();
	ir_jump(join);
	ir_enter(many);
	move_lanes(access->request, start, access->data);
	many = ir_here();
	ir_jump(join);
	ir_enter(join);
	if (!access->request.write)
		access->data[0] =
			varying_value(ir_merge(data, few, access->data[0].parts[0], many));
}

static void move_scattered(struct access *access)
{
	enum mg_space space = access->request.space;
	ir start;

	if (space == MG_SPACE_LOCAL) {
		move_local(access);
		return;
	}
	start = is_short(space) ? space_start(space) : host_pointer(access, site_start(access));
	if (gen.has_avx512 && access->request.count == 1 &&
	    access->address.shape.guess == (int)access->request.size)
		move_broken_rows(access, start);
	else
		move_lanes(access->request, start, access->data);
}

static ir unsigned_max(ir a, ir b)
{
	return ir_call("umax", a, b);
}

/* Combines a vector's halves until one of the host's vectors holds it. */
static ir fold(ir vector, ir (*combine)(ir a, ir b))
{
	for (unsigned int width = MG_LANES / 2; width >= host_width(); width /= 2)
		vector = combine(ir_slice(vector, 0, 1, width), ir_slice(vector, width, 1, width));
	return vector;
}

/* The place_ functions find the offsets, and return whether they may be used. */
static ir place_offsets(const struct access *access, ir wanted)
{
	ir worst;

	offsets = where_on(wanted, 0);
	worst = ir_or(fold(offsets, unsigned_max),
		      ir_andi(fold(offsets, ir_or), mg_alignment(access->request) - 1));
	return ir_call("vector.reduce.and", is_within(access, worst, access->request.extent));
}

static ir test_end(const struct access *access, ir address)
{
	return is_within(access, ir_sub(address, site_start(access)), access->request.extent);
}

static ir place_lanes(const struct access *access)
{
	ir wide = ir_sub(to_vector(&access->address), ir_splat(site_start(access), MG_LANES));
	ir high = fold(where_on(ir_resize(ir_lshri(wide, 32), 32, false), 0), ir_or);

	return ir_and(ir_call("vector.reduce.and", ir_cmpi(EQ, high, 0)),
		      place_offsets(access, ir_resize(wide, 32, false)));
}

/* LLVM finds the ends of an index once for all accesses that share it. */
static ir place_index(const struct access *access)
{
	const struct value *address = &access->address;
	ir lowest = ir_call("vector.reduce.smin", where_on(address->index, INT32_MAX));
	ir index = where_on(address->index, INT32_MIN);
	ir highest = ir_call("vector.reduce.smax", index);
	ir origin = ir_resize(ir_sub(address->base, site_start(access)), 32, false);

	if (!is_whole_warp())
		index = ir_call("smax", index, ir_splat(lowest, MG_LANES));
	offsets = ir_add(ir_muli(index, address->shape.scale), ir_splat(origin, MG_LANES));
	return ir_and(test_end(access, value_at(address, lowest)),
		      test_end(access, value_at(address, highest)));
}

static ir place_rows(const struct access *access)
{
	struct value address = access->address;
	int64_t length = (int64_t)address.shape.stride * (graph.row_width - 1);
	ir test = rows_have_room(&address);

	for (unsigned int i = 0; i < nr_parts(address.shape); i++) {
		test = ir_and(test, ir_and(test_end(access, address.parts[i]),
					   test_end(access, ir_addi(address.parts[i], length))));
		address.parts[i] = ir_sub(address.parts[i], site_start(access));
	}
	address = resize_value(address, 32, false);
	offsets = to_vector(&address);
	return test;
}

/* Rows may reach out of the site with lanes that are off. */
static ir place_rows_or_lanes(const struct access *access)
{
	ir fits = place_rows(access), row_offsets = offsets;
	ir_block before = ir_here(), lanes = ir_new_block(), join = ir_new_block();

	ir_expect(fits, join, lanes);
	ir_enter(lanes);
	fits = place_lanes(access);
	lanes = ir_here();
	ir_jump(join);
	ir_enter(join);
	offsets = ir_merge(row_offsets, before, offsets, lanes);
	return ir_merge(ir_int(1, true), before, fits, lanes);
}

static ir place(const struct access *access)
{
	struct shape shape = access->address.shape;
	int alignment = mg_alignment(access->request);

	if (is_short(access->request.space))
		return place_offsets(access, to_vector(&access->address));
	if (shape.scale && shape.scale % alignment == 0)
		return place_index(access);
	if (shape.form != FORM_VARYING && shape.stride % alignment == 0)
		return is_whole_warp() ? place_rows(access) : place_rows_or_lanes(access);
	return place_lanes(access);
}

void access_scattered(struct access *access)
{
	union mg_access request = access->request;

	access->is_rare = false;
	if (gen.is_masked ||
	    (request.space == MG_SPACE_LOCAL && request.size < 4 && request.count > 1)) {
		access_slowly(access);
		return;
	}
	inline_if(access, place(access), move_scattered, access_slowly);
}
