// SPDX-License-Identifier: MIT
/*
 * Accesses in which the lanes of a row share one address, or use neighbouring ones. They become
 * scalar or vector accesses with one test for each row, and one test serves all accesses of a
 * node that differ only in their offset.
 */
#include "fw/ptx/memory.h"

#define BLOCKS_AHEAD 3
#define CACHE_LINE 64
#define MAX_GROUP_EXTENT 16384

/* For each instruction of the node at hand: its rows, if an earlier test covered them. */
static struct cover {
	const struct insn *insn;
	bool is_masked;
	ir test; /* whether @rows may be used, or NULL if they always may */
	ir rows[MG_MAX_ROWS];
	int64_t offset; /* added at the access, so that LLVM can fold it in */
} covers[MAX_NODE_SIZE];

static struct cover *cover_of(const struct insn *insn)
{
	return &covers[insn - gen.node->insns];
}

static unsigned int row_span(const struct access *access)
{
	return access->address.shape.stride * (graph.row_width - 1) + access->request.extent;
}

ir rows_have_room(const struct value *value)
{
	ir room = value->rooms[0];

	if (!value->shape.step)
		return ir_int(1, true);
	for (unsigned int i = 1; i < nr_parts(value->shape); i++)
		room = ir_call("umin", room, value->rooms[i]);
	return ir_cmpi(UGE, room, value->shape.step * (graph.row_width - 1));
}

ir rows_are_direct(const struct access *access)
{
	ir test = rows_have_room(&access->address);

	for (unsigned int i = 0; i < nr_parts(access->address.shape); i++)
		test = ir_and(is_direct(access, access->address.parts[i], row_span(access)), test);
	return test;
}

static void move_scalars(struct access *access, const ir *rows)
{
	union mg_access request = access->request;
	struct shape shape = { .form = access->address.shape.form };

	for (unsigned int i = 0; i < request.count; i++) {
		if (request.write) {
			ir_store(access->data[i].parts[0], ir_at(rows[0], i * request.size),
				 request.size);
			continue;
		}
		access->data[i].shape = shape;
		for (unsigned int row = 0; row < nr_parts(shape); row++) {
			ir value = ir_load(ir_int_type(8 * request.size, 0),
					   ir_at(rows[row], i * request.size), request.size);

			access->data[i].parts[row] =
				request.space == MG_SPACE_PARAM ? ir_invariant(value) : value;
		}
	}
}

/* Elements from one lane's to the next's, some of which may be gaps. */
static unsigned int pitch_of(const struct access *access)
{
	return access->address.shape.stride / access->request.size;
}

/* A row is stored in pieces as long as it is wide, as LLVM masks other lengths bit by bit. */
static void store_piece(const struct access *access, unsigned int row, unsigned int piece,
			ir pointer)
{
	unsigned int width = graph.row_width, pitch = pitch_of(access),
		     count = access->request.count;
	ir value = record_piece(access->data, count, row * width, width, pitch, piece);
	ir bits[MG_LANES], lanes;

	for (unsigned int i = 0, at = piece * width; i < width; i++, at++)
		bits[i] = ir_i32(at % pitch < count ? BIT(row * width + at / pitch) : 0);
	/* For AVX2, LLVM would slice the mask bit by bit. */
	if (pitch == 1 && gen.has_avx512)
		lanes = ir_slice(ir_lanes(gen.mask), row * width, 1, width);
	else
		lanes = ir_cmpi(NE, ir_and(ir_splat(gen.mask, width), LLVMConstVector(bits, width)),
				0);
	/* No other thread can see shared memory being written back. */
	if (!gen.has_avx512 && access->request.space == MG_SPACE_SHARED)
		ir_store(ir_select(lanes, value, ir_load(LLVMTypeOf(value), pointer, 1)), pointer,
			 1);
	else
		masked_store(value, pointer, lanes);
}

static void load_vectors(struct access *access, const ir *rows)
{
	ir elements[4] = { 0 }, pieces[4][MG_MAX_ROWS] = { 0 };

	for (unsigned int row = 0; row < graph.nr_rows; row++) {
		load_records(rows[row], access->request.size, access->request.count,
			     graph.row_width, pitch_of(access), elements);
		for (unsigned int i = 0; i < access->request.count; i++)
			pieces[i][row] = elements[i];
	}
	for (unsigned int i = 0; i < access->request.count; i++)
		access->data[i] = varying_value(ir_concat(pieces[i], graph.nr_rows));
}

static void store_vectors(const struct access *access, const ir *rows, bool is_masked)
{
	unsigned int width = graph.row_width;

	for (unsigned int row = 0; row < graph.nr_rows; row++) {
		if (!is_masked)
			store_records(rows[row], access->data, access->request.count, row * width,
				      width, pitch_of(access));
		for (unsigned int piece = 0; is_masked && piece < pitch_of(access); piece++)
			store_piece(access, row, piece,
				    ir_at(rows[row], piece * width * access->request.size));
	}
}

static bool has_gaps(const struct access *access)
{
	return pitch_of(access) > access->request.count;
}

/* The masked stores of AVX2 are slow. */
static bool masks_slowly(const struct access *access)
{
	return !gen.has_avx512 && access->request.write && access->address.shape.stride &&
	       access->request.space != MG_SPACE_SHARED;
}

/* It has none of bytes or halves. */
bool needs_all_lanes(const struct access *access)
{
	return masks_slowly(access) && access->request.size < 4;
}

static void store_without_avx512(const struct access *access, const ir *rows)
{
	ir_block all = ir_new_block(), some = ir_new_block(), join = ir_new_block();

	ir_branch(ir_cmpi(EQ, gen.mask, UINT32_MAX), all, some);
	ir_enter(all);
	store_vectors(access, rows, false);
	ir_jump(join);
	ir_enter(some);
	store_vectors(access, rows, true);
	ir_jump(join);
	ir_enter(join);
}

/* Whole rows can be read, but only the lanes that are on may be written. */
static void move(struct access *access, const ir *rows)
{
	bool is_masked = has_gaps(access) || !(needs_all_lanes(access) || is_whole_warp());

	if (!access->address.shape.stride)
		move_scalars(access, rows);
	else if (!access->request.write)
		load_vectors(access, rows);
	else if (!is_masked || !masks_slowly(access))
		store_vectors(access, rows, is_masked);
	else
		store_without_avx512(access, rows);
}

static void find_rows(const struct access *access, ir *rows)
{
	for (unsigned int i = 0; i < nr_parts(access->address.shape); i++)
		rows[i] = host_pointer(access, access->address.parts[i]);
}

/* The host's prefetcher cannot follow tiles, so this asks for what a later block will likely touch. */
static void prefetch_rows(const struct access *access, const ir *rows)
{
	int64_t stride = access->address.shape.stride,
		distance = BLOCKS_AHEAD * stride * graph.program->block[0];

	for (unsigned int row = 0; row < graph.nr_rows; row++)
		for (int64_t offset = 0; offset < stride * graph.row_width; offset += CACHE_LINE)
			ir_call("prefetch", ir_at(rows[row], distance + offset), ir_i32(0),
				ir_i32(3), ir_i32(1));
}

static void note_stream(const struct access *access, const ir *rows)
{
	if (gen.is_masked || access->is_rare || is_short(access->request.space) ||
	    !access->address.shape.stride)
		return;
	gen.nr_streams++;
	if (!gen.node->in_loop && graph.program->block[0] < nr_places() &&
	    access->address.shape.stride * graph.program->block[0] >= CACHE_LINE / 2)
		prefetch_rows(access, rows);
}

void move_directly(struct access *access)
{
	ir rows[MG_MAX_ROWS] = { 0 };

	find_rows(access, rows);
	note_stream(access, rows);
	move(access, rows);
}

static void move_covered(struct access *access)
{
	const struct cover *cover = cover_of(access->insn);
	ir rows[MG_MAX_ROWS] = { 0 };

	for (unsigned int i = 0; i < nr_parts(access->address.shape); i++)
		rows[i] = ir_at(cover->rows[i], cover->offset);
	move(access, rows);
}

bool overwrites(const struct insn *insn, const struct operand *base)
{
	for (unsigned int i = 0; base->kind == OPERAND_REGISTER && i < insn->nr_dst; i++)
		if (insn->dst[i].kind && insn->dst[i].index == base->index)
			return true;
	return false;
}

bool is_alike(const struct insn *a, const struct insn *b, unsigned int unit)
{
	return a->op == b->op && a->space == b->space && a->nr_dst == b->nr_dst &&
	       a->nr_src == b->nr_src && types[a->type].bits == types[b->type].bits &&
	       a->src->kind == b->src->kind && a->src->index == b->src->index &&
	       a->src->value == b->src->value && b->offset == (int32_t)b->offset &&
	       (b->offset - a->offset) % unit == 0;
}

/* Only shared memory has margins, and a generic address may turn out to be local. */
static bool has_check_helper(const struct access *access)
{
	return access->request.space == MG_SPACE_SHARED ||
	       (access->request.space && !access->address.shape.stride);
}

/* Whether one test can cover from @low to @high, if an access at @offset joins. */
static bool may_join(const struct access *group, int64_t low, int64_t high, int64_t offset)
{
	int64_t extent = max(high, offset + group->request.extent) - min(low, offset);

	if (is_short(group->request.space))
		return extent <= MAX_GROUP_EXTENT;
	/* The helper would also refuse what is bad in a gap. */
	if (has_check_helper(group) && offset != high)
		return false;
	return extent + group->address.shape.stride * graph.row_width <= MG_MAX_SPAN;
}

/* Widens @group over later accesses, and lists them. */
static unsigned int gather_group(struct access *group, const struct insn **members)
{
	const struct insn *first = group->insn, *end = gen.node->insns + gen.node->nr_insns;
	int64_t unit = group->request.extent, low = 0, high = unit;
	unsigned int count = 0;

	members[count++] = first;
	for (const struct insn *next = first + 1;
	     next < end && !group->request.packed && first->offset == (int32_t)first->offset;
	     next++) {
		int64_t offset;

		if (overwrites(next - 1, first->src) || ops[next->op].class == CLASS_EFFECT)
			break;
		if (!is_alike(first, next, unit))
			continue;
		offset = next->offset - first->offset;
		if (!may_join(group, low, high, offset))
			continue;
		low = min(low, offset);
		high = max(high, offset + unit);
		members[count++] = next;
	}
	shift_value(&group->address, low);
	group->request.extent = high - low;
	group->shift = low;
	return count;
}

/*
 * For rows that reach out of shared memory, mostly with lanes that are off. A row with none on
 * may be anywhere, so it is brought back to the margins.
 */
static ir check_shared_lanes(const struct access *group, ir *rows)
{
	ir lowest = ir_i32(group->request.extent - row_span(group));
	ir highest = ir_subi(space_size(MG_SPACE_SHARED), group->request.extent);

	for (unsigned int i = 0; i < nr_parts(group->address.shape); i++) {
		ir start = group->address.parts[i];

		if (graph.nr_rows > 1)
			start = ir_call("smax", ir_call("smin", start, highest), lowest);
		rows[i] = host_pointer(group, start);
	}
	return holds_for_all(is_within(group, to_vector(&group->address), group->request.extent));
}

static void leave_with(ir *phis, const ir *rows, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		ir_feed(phis[i], rows[i], ir_here());
}

/* If the test fails, the run time traps or says where the lanes that are on may go. */
static void check_rows(struct access *group, ir test, ir *rows)
{
	unsigned int count = nr_parts(group->address.shape);
	ir_block before = ir_here(), slow = ir_new_block(), join = ir_new_block();
	ir phis[MG_MAX_ROWS] = { 0 };

	ir_enter(join);
	for (unsigned int i = 0; i < count; i++)
		phis[i] = LLVMBuildPhi(builder, ir_pointer_type(), "");
	ir_enter(before);
	leave_with(phis, rows, count);
	ir_expect(test, join, slow);
	ir_enter(slow);
	if (group->request.space == MG_SPACE_SHARED && !gen.is_masked && !gen.node->is_whole &&
	    group->address.shape.form == FORM_ROWS) {
		test = check_shared_lanes(group, rows);
		leave_with(phis, rows, count);
		ir_expect(test, join, slow = ir_new_block());
		ir_enter(slow);
	}
	group->is_rare = true;
	call_with_address(group, MG_HELPER_check);
	for (unsigned int i = 0; i < count; i++)
		rows[i] = ir_load(ir_pointer_type(), ir_at(FIELD(starts), 8 * i), 8);
	leave_with(phis, rows, count);
	ir_jump(join);
	ir_enter(join);
	memcpy(rows, phis, sizeof(phis));
}

static void cover_group(const struct access *access)
{
	const struct insn *members[MAX_NODE_SIZE];
	struct access group = *access;
	unsigned int count = gather_group(&group, members);
	ir rows[MG_MAX_ROWS] = { 0 }, test = rows_are_direct(&group);

	find_rows(&group, rows);
	note_stream(&group, rows);
	if (has_check_helper(access) && test != ir_int(1, true))
		check_rows(&group, test, rows);
	if (needs_all_lanes(access))
		test = ir_and(test, ir_cmpi(EQ, gen.mask, UINT32_MAX));
	for (unsigned int i = 0; i < count; i++) {
		struct cover *cover = cover_of(members[i]);

		*cover = (struct cover){ .insn = members[i],
					 .is_masked = gen.is_masked,
					 .test = has_check_helper(access) ? NULL : test };
		cover->offset = members[i]->offset - access->insn->offset - group.shift;
		memcpy(cover->rows, rows, sizeof(rows));
	}
}

bool fits_rows(const struct access *access)
{
	struct shape shape = access->address.shape;

	if (shape.form == FORM_VARYING || access->request.space == MG_SPACE_LOCAL)
		return false;
	/* Gaps are read too, which could take a row past the end of the arguments. */
	if (shape.stride && access->request.space == MG_SPACE_PARAM)
		return false;
	if (shape.stride)
		return shape.stride > 0 && shape.stride <= MG_MAX_SPAN / MG_LANES &&
		       shape.stride % mg_alignment(access->request) == 0 &&
		       !(has_gaps(access) && masks_slowly(access));
	if (!access->request.write)
		return true;
	for (unsigned int i = 0; i < access->request.count; i++)
		if (access->data[i].shape.form != FORM_UNIFORM)
			return false;
	return shape.form == FORM_UNIFORM;
}

bool access_rows(struct access *access)
{
	const struct cover *cover = cover_of(access->insn);

	if (!fits_rows(access))
		return false;
	if (cover->insn != access->insn || cover->is_masked != gen.is_masked ||
	    access->request.packed)
		cover_group(access);
	if (cover->test)
		inline_if(access, cover->test, move_covered, access_slowly);
	else
		move_covered(access);
	return true;
}
