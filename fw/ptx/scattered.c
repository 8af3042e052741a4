// SPDX-License-Identifier: MIT
/*
 * Accesses whose lanes may go anywhere. All addresses become 32-bit offsets into one space or
 * site, and are tested together. Then a gather or a short loop moves the lanes that are on.
 */
#include "fw/ptx/memory.h"

/* A row that starts within this of its site cannot wrap around into it. */
#define ROW_SLACK BIT(30)
/* Beyond so many runs of neighbouring elements, a gather is quicker. */
#define MAX_RUNS 4

/* Of the access at hand, from the start of its space or site. */
static ir offsets;

static ir load_lane(ir plane, ir_type type, ir lane, unsigned int pitch)
{
	return ir_load(type, ir_offset(plane, ir_muli(lane, pitch)), 1);
}

/* Copies each lane's elements between memory and the planes, where they lie @pitch bytes apart. */
static void copy_lanes(union mg_access request, ir start, unsigned int pitch)
{
	ir_type type = ir_int_type(8 * request.size, request.count > 1 ? request.count : 0);
	ir_block before = ir_here(), loop = ir_new_block(), after = ir_new_block();
	ir lanes, lane, rest, memory;

	ir_store(offsets, FIELD(address), 64);
	ir_jump(loop);
	ir_enter(loop);
	lanes = LLVMBuildPhi(builder, ir_int_type(32, 0), "");
	lane = ir_resize(ir_call("cttz", lanes, ir_int(1, true)), 64, false);
	memory = ir_offset(start, ir_resize(load_lane(FIELD(address), ir_int_type(32, 0), lane, 4),
					    64, false));
	if (request.write)
		ir_store(load_lane(FIELD(data), type, lane, pitch), memory, request.size);
	else
		ir_store(ir_load(type, memory, request.size),
			 ir_offset(FIELD(data), ir_muli(lane, pitch)), 1);
	rest = ir_and(lanes, ir_subi(lanes, 1));
	ir_feed(lanes, gen.mask, before);
	ir_feed(lanes, rest, loop);
	ir_branch(ir_cmpi(NE, rest, 0), loop, after);
	ir_enter(after);
}

static void move_lanes(union mg_access request, ir start, struct value *data)
{
	unsigned int pitch = request.count + (request.count == 3), picks[4 * MG_LANES];
	ir_type type = ir_int_type(8 * request.size, pitch * MG_LANES);
	ir all;

	if (request.write) {
		for (unsigned int i = 0; i < pitch * MG_LANES; i++)
			picks[i] = i % pitch * MG_LANES + i / pitch;
		all = join_elements(data, request.count);
		ir_store(ir_shuffle(all, all, picks, pitch * MG_LANES), FIELD(data), 64);
		copy_lanes(request, start, pitch * request.size);
	} else if (gen.has_avx512 && request.count == 1 && request.size >= 4) {
		*data = varying_value(
			masked_load(type, ir_offset(start, offsets), ir_lanes(gen.mask)));
	} else {
		copy_lanes(request, start, pitch * request.size);
		all = ir_load(type, FIELD(data), 64);
		for (unsigned int i = 0; i < request.count; i++)
			data[i] = varying_value(ir_slice(all, i, pitch, MG_LANES));
	}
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

/* Returns whether 32 bits hold the offsets of all lanes that are on. */
static ir find_site_offsets(const struct access *access)
{
	struct value address = access->address;
	ir start = site_start(access), fit, wide;

	if (address.shape.form == FORM_VARYING) {
		wide = ir_sub(address.parts[0], ir_splat(start, MG_LANES));
		offsets = ir_resize(wide, 32, false);
		return holds_for_all(ir_cmpi(EQ, ir_resize(ir_lshri(wide, 32), 32, false), 0));
	}
	fit = rows_have_room(&address);
	for (unsigned int i = 0; i < nr_parts(address.shape); i++) {
		address.parts[i] = ir_sub(address.parts[i], start);
		fit = ir_and(fit,
			     ir_cmpi(ULT, ir_addi(address.parts[i], ROW_SLACK), 3 * ROW_SLACK));
	}
	address = resize_value(address, 32, false);
	offsets = to_vector(&address);
	return fit;
}

void access_scattered(struct access *access)
{
	union mg_access request = access->request;
	ir fit = ir_int(1, true);

	access->is_rare = false;
	if (gen.is_masked ||
	    (request.space == MG_SPACE_LOCAL && request.size < 4 && request.count > 1)) {
		access_slowly(access);
		return;
	}
	if (is_short(request.space))
		offsets = to_vector(&access->address);
	else
		fit = find_site_offsets(access);
	inline_if(access, ir_and(fit, holds_for_all(is_within(access, offsets, request.extent))),
		  move_scattered, access_slowly);
}
