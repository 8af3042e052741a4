// SPDX-License-Identifier: MIT
/*
 * Loads, stores and atomics. Every inline access follows a test of its range and alignment. What
 * fails the test, or has no inline form, goes to the run time, which decides lane by lane.
 */
#include "fw/ptx/memory.h"

#include <llvm/Config/llvm-config.h>

ir space_start(enum mg_space space)
{
	if (space == MG_SPACE_LOCAL)
		return ir_load(ir_pointer_type(), ir_at(gen.warp, offsetof(struct mg_warp, local)),
			       8);
	return space == MG_SPACE_PARAM ? POINTER_FIELD(args) : FIELD(shared);
}

ir space_size(enum mg_space space)
{
	if (space == MG_SPACE_PARAM)
		return ir_i32(graph.program->functions.at[0]->arg_size);
	/* If a launch adds more all the same, the run time allows it. */
	if (space == MG_SPACE_SHARED && !graph.program->uses_dynamic_shared)
		return ir_i32(ALIGN(graph.program->dynamic_start, MG_SHARED_UNIT));
	return space == MG_SPACE_LOCAL ? FIXED_FIELD(local_size) : FIXED_FIELD(shared_size);
}

static ir site_field(const struct access *access, size_t offset, unsigned int bits)
{
	return ir_load(ir_int_type(bits, 0),
		       ir_at(FIELD(sites), access->request.site * sizeof(struct mg_site) + offset),
		       bits / 8);
}

ir site_start(const struct access *access)
{
	return site_field(access, offsetof(struct mg_site, start), 64);
}

/* Rotating the low bits to the top lets one comparison test both range and alignment. */
static ir is_below(ir offset, unsigned int shift, ir limit)
{
	if (shift)
		offset = ir_or(ir_lshri(offset, shift), ir_shli(offset, ir_bits(offset) - shift));
	return ir_cmp(ULT, offset, ir_splat(limit, ir_width(offset)));
}

ir is_within(const struct access *access, ir offset, unsigned int span)
{
	unsigned int shift = __builtin_ctz(mg_alignment(access->request));
	ir size = is_short(access->request.space) ?
			  space_size(access->request.space) :
			  site_field(access, offsetof(struct mg_site, reach), 32);
	ir limit = ir_subi(ir_lshri(size, shift), (span >> shift) - 1);

	if (span >> shift > 1)
		limit = ir_select(ir_cmpi(SLT, limit, 0), ir_i32(0), limit);
	return is_below(offset, shift, ir_resize(limit, ir_bits(offset), false));
}

ir is_direct(const struct access *access, ir address, unsigned int span)
{
	unsigned int shift = __builtin_ctz(mg_alignment(access->request));

	if (is_short(access->request.space))
		return is_within(access, address, span);
	return is_below(ir_sub(address, site_start(access)), shift,
			site_field(access, offsetof(struct mg_site, limit[shift]), 64));
}

ir holds_for_all(ir tests)
{
	return ir_cmpi(EQ, ir_and(gen.mask, ir_mask(ir_not(tests))), 0);
}

/* A row may start before shared memory, in the margin. */
ir host_pointer(const struct access *access, ir address)
{
	ir to_host;

	if (is_short(access->request.space))
		return ir_offset(space_start(access->request.space), ir_resize(address, 64, true));
	to_host = site_field(access, offsetof(struct mg_site, to_host), 64);
	return ir_offset(LLVMBuildIntToPtr(builder, to_host, ir_pointer_type(), ""), address);
}

ir join_elements(const struct value *data, unsigned int count)
{
	ir vectors[4] = { 0 };

	for (unsigned int i = 0; i < count; i++)
		vectors[3] = vectors[i] = to_vector(&data[i]);
	return ir_concat(vectors, count + (count == 3));
}

void call_with_address(struct access *access, enum mg_helper helper)
{
	const struct value *address = &access->address;
	struct shape shape = address->shape;
	uint64_t detail = (uint64_t)shape.step << 32 | (uint32_t)shape.stride;

	access->request.width = MG_LANES / nr_parts(shape);
	if (shape.scale) {
		access->request.layout = MG_LAYOUT_INDEXED;
		ir_store(address->base, FIELD(starts), 8);
		ir_store(address->index, FIELD(address), 64);
		detail = shape.scale;
	} else if (shape.form == FORM_VARYING) {
		access->request.layout =
			ir_bits(address->parts[0]) == 64 ? MG_LAYOUT_WIDE : MG_LAYOUT_NARROW;
		ir_store(address->parts[0], FIELD(address), 64);
	} else {
		access->request.layout = MG_LAYOUT_ROWS;
		for (unsigned int i = 0; i < nr_parts(shape); i++) {
			ir_store(ir_resize(address->parts[i], 64, false),
				 ir_at(FIELD(starts), 8 * i), 8);
			if (shape.step)
				ir_store(address->rooms[i], ir_at(FIELD(rooms), 4 * i), 4);
		}
	}
	if (access->is_rare)
		call_rarely(helper, access->request.bits, detail);
	else
		call_helper(helper, access->request.bits, gen.mask, detail);
}

void access_slowly(struct access *access)
{
	union mg_access request = access->request;

	for (unsigned int i = 0; request.write && i < request.count; i++)
		put_plane(i, to_vector(&access->data[i]));
	call_with_address(access, MG_HELPER_access);
	for (unsigned int i = 0; !request.write && i < request.count; i++)
		access->data[i] = varying_value(get_plane(i, 8 * request.size, MG_LANES));
}

void inline_if(struct access *access, ir test, access_fn *inline_part, access_fn *otherwise)
{
	ir_block fast = ir_new_block(), slow = ir_new_block(), join = ir_new_block();
	unsigned int nr_results = access->request.write ? 0 : access->request.count;
	ir results[4];

	ir_expect(test, fast, slow);
	ir_enter(fast);
	inline_part(access);
	for (unsigned int i = 0; i < nr_results; i++)
		results[i] = to_vector(&access->data[i]);
	fast = ir_here();
	ir_jump(join);
	ir_enter(slow);
	access->is_rare = true;
	otherwise(access);
	slow = ir_here();
	ir_jump(join);
	ir_enter(join);
	for (unsigned int i = 0; i < nr_results; i++)
		access->data[i] =
			varying_value(ir_merge(results[i], fast, access->data[i].parts[0], slow));
}

/* A masked access's pointer, of any alignment. Before LLVM 22 an argument had to say so. */
#if LLVM_VERSION_MAJOR < 22
#define UNALIGNED(pointer) pointer, ir_i32(1)
#else
#define UNALIGNED(pointer) pointer
#endif

/* A vector of pointers makes this a gather. */
ir masked_load(ir_type type, ir pointer, ir lanes)
{
	ir_type overloads[] = { type, LLVMTypeOf(pointer) };

	return ir_intrinsic(ir_width(pointer) ? "llvm.masked.gather" : "llvm.masked.load",
			    overloads, 2, IR_LIST(UNALIGNED(pointer), lanes, LLVMConstNull(type)));
}

void masked_store(ir value, ir pointer, ir lanes)
{
	ir_type overloads[] = { LLVMTypeOf(value), LLVMTypeOf(pointer) };

	ir_intrinsic("llvm.masked.store", overloads, 2, IR_LIST(value, UNALIGNED(pointer), lanes));
}

/* When all lanes use one local address, their words lie side by side. */
static void access_local_words(struct access *access)
{
	ir offset = ir_muli(ir_resize(access->address.parts[0], 64, false), MG_LANES);
	ir pointer = ir_offset(space_start(MG_SPACE_LOCAL), offset);
	ir_type type = ir_int_type(32, MG_LANES);

	for (unsigned int i = 0; i < access->request.count; i++) {
		ir words[2] = { 0 };

		for (unsigned int word = 0; word < access->request.size / 4u; word++) {
			words[word] = ir_load(type, pointer, 64);
			if (access->request.write) {
				ir value =
					ir_resize(ir_lshri(to_vector(&access->data[i]), 32 * word),
						  32, false);

				ir_store(ir_select(ir_lanes(gen.mask), value, words[word]), pointer,
					 64);
			}
			pointer = ir_at(pointer, MG_LANES * sizeof(uint32_t));
		}
		if (!access->request.write)
			access->data[i] = varying_value(words[1] ? join_halves(words[0], words[1]) :
								   words[0]);
	}
}

static bool access_local(struct access *access)
{
	union mg_access request = access->request;

	if (request.space != MG_SPACE_LOCAL || request.size < 4 ||
	    access->address.shape.form != FORM_UNIFORM)
		return false;
	inline_if(access, is_direct(access, access->address.parts[0], request.size * request.count),
		  access_local_words, access_slowly);
	return true;
}

static struct access begin_access(const struct insn *in, unsigned int count, bool write)
{
	struct value address = read_operand(in->src);
	struct access access = { .insn = in };

	access.request = (union mg_access){ .size = types[in->type].bits / 8,
					    .count = count,
					    .space = in->space,
					    .write = write,
					    .site = address.shape.site ?: in->target };
	access.request.extent = access.request.size * count;
	access.address = resize_value(address, is_short(in->space) ? 32 : 64, false);
	shift_value(&access.address, in->offset);
	return access;
}

/* Stops LLVM from merging or moving accesses across this point. */
static void compiler_barrier(void)
{
	LLVMBuildFence(builder, LLVMAtomicOrderingAcquireRelease, false, "");
}

bool is_ordered(const struct insn *in)
{
	return in->polls || HAS(in, volatile) || HAS(in, relaxed) || HAS(in, release);
}

static void perform(struct access *access)
{
	const struct insn *in = access->insn;

	if (is_ordered(in))
		compiler_barrier();
	if (!access_local(access) && !access_rows(access) && !access_guessed(access))
		access_scattered(access);
	if (HAS(in, acquire))
		compiler_barrier();
}

EFFECT_EMITTER(ld)
{
	struct access access = begin_access(in, in->nr_dst, false);

	if (!access_merged(&access, perform))
		perform(&access);
	for (unsigned int i = 0; i < in->nr_dst; i++)
		write_operand(&in->dst[i], access.data[i]);
}

EFFECT_EMITTER(st)
{
	struct access access = begin_access(in, in->nr_src - 1, true);

	for (unsigned int i = 1; i < in->nr_src; i++)
		access.data[i - 1] = read_operand(&in->src[i]);
	if (!access_merged(&access, perform))
		perform(&access);
}

enum mg_combiner combiner_of(const struct insn *in)
{
#define COMBINER_MODIFIER(name) MOD_##name,
	static const enum modifier modifiers[] = { MG_COMBINERS(COMBINER_MODIFIER) };
	enum mg_combiner combiner = 0;

	while (combiner < MG_COMBINE_cas && !has_modifier(in, modifiers[combiner]))
		combiner++;
	return combiner;
}

EFFECT_EMITTER(atom)
{
	struct access access = begin_access(in, HAS(in, v2) ? 2 : 1, true);

	access.request.combiner = combiner_of(in);
	access.request.number = number_of(in->type);
	for (unsigned int i = 1; i < in->nr_src; i++)
		put_plane(i - 1, read_vector(&in->src[i]));
	call_with_address(&access, MG_HELPER_atomic);
	for (unsigned int i = 0; i < in->nr_dst; i++)
		write_operand(&in->dst[i],
			      varying_value(get_plane(MG_RESULT_PLANE + i, types[in->type].bits,
						      MG_LANES)));
}

EFFECT_EMITTER(red)
{
	emit_atom(in);
}

/* One host thread runs a whole block. */
EFFECT_EMITTER(fence)
{
	if (HAS(in, cta))
		compiler_barrier();
	else
		LLVMBuildFence(builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
}

/* A hint, which never faults. */
EFFECT_EMITTER(prefetch)
{
}

/* Constants live among the module's global variables. */
EMITTER(cvta)
{
	if (in->space == MG_SPACE_GLOBAL || in->space == MG_SPACE_CONST)
		d[0] = s[0];
	else
		d[0] = HAS(in, to) ? ir_subi(s[0], MG_WINDOW(in->space)) :
				     ir_addi(s[0], MG_WINDOW(in->space));
}

EMITTER(isspacep)
{
	if (in->space == MG_SPACE_GLOBAL)
		d[0] = ir_cmpi(ULT, s[0], MG_WINDOW(0));
	else if (in->space == MG_SPACE_CONST)
		d[0] = ir_cmpi(ULT, ir_sub(s[0], ir_splat(FIXED_FIELD(segment), ir_width(s[0]))),
			       graph.program->module->segment_size);
	else if (in->space == MG_SPACE_SHARED && !HAS(in, cluster))
		d[0] = ir_cmpi(EQ, ir_lshri(s[0], MG_RANK_SHIFT),
			       MG_WINDOW(in->space) >> MG_RANK_SHIFT);
	else
		d[0] = ir_cmpi(EQ, ir_lshri(s[0], 32), MG_WINDOW(in->space) >> 32);
}
