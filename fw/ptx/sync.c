// SPDX-License-Identifier: MIT
/* Barriers, and operations among the lanes of a warp. */
#include "fw/ptx/emit.h"

static enum mg_collective collective_of(const struct insn *in)
{
	switch (in->op) {
	case OP_shfl:
		return HAS(in, up)   ? MG_SHFL_UP :
		       HAS(in, down) ? MG_SHFL_DOWN :
		       HAS(in, bfly) ? MG_SHFL_BFLY :
				       MG_SHFL_IDX;
	case OP_vote:
		return HAS(in, all) ? MG_VOTE_ALL :
		       HAS(in, any) ? MG_VOTE_ANY :
		       HAS(in, uni) ? MG_VOTE_UNI :
				      MG_VOTE_BALLOT;
	case OP_match:
		return HAS(in, all) ? MG_MATCH_ALL : MG_MATCH_ANY;
	case OP_redux:
		return MG_REDUX;
	default:
		return MG_WARP_SYNC;
	}
}

uint8_t sync_op(const struct node *node)
{
	const struct insn *in = node->insns;

	if (node->kind == MG_NODE_COLLECTIVE)
		return collective_of(in);
	if (HAS(in, red))
		return HAS(in, popc) ? MG_BARRIER_POPC :
		       HAS(in, and)  ? MG_BARRIER_AND :
				       MG_BARRIER_OR;
	return HAS(in, arrive) ? MG_BARRIER_ARRIVE : MG_BARRIER_SYNC;
}

/* The forms without .sync take whichever lanes are there. */
struct value read_members(const struct insn *insn)
{
	return HAS(insn, sync) ? read_operand(&insn->src[insn->nr_src - 1]) :
				 uniform_value(gen.mask);
}

static void put_constant(unsigned int plane, uint32_t value)
{
	put_plane(plane, ir_splat(ir_i32(value), MG_LANES));
}

static void put_barrier_operands(const struct insn *in)
{
	if (HAS(in, red))
		put_plane(0, ir_resize(read_vector(&in->src[in->nr_src - 1]), 64, false));
	put_plane(1, read_vector(in->src));
	if (in->nr_src - HAS(in, red) > 1)
		put_plane(2, read_vector(&in->src[1]));
	else
		put_constant(2, 0);
}

void put_sync_operands(const struct node *node)
{
	const struct insn *in = node->insns;
	struct value members;

	if (node->kind == MG_NODE_BARRIER) {
		put_barrier_operands(in);
		return;
	}
	if (in->op != OP_bar)
		put_plane(0, ir_resize(read_vector(in->src), 64, false));
	if (in->op == OP_shfl) {
		put_plane(1, read_vector(&in->src[1]));
		put_plane(2, read_vector(&in->src[2]));
	} else if (in->op == OP_redux) {
		put_constant(1, combiner_of(in));
		put_constant(2, number_of(in->type));
	}
	members = read_members(in);
	put_plane(3, to_vector(&members));
}

static void vote_inline(const struct insn *in)
{
	ir voters = ir_and(gen.mask, read_members(in).parts[0]);
	ir ayes = ir_and(voters, ir_mask(read_vector(in->src)));
	ir all = ir_cmp(EQ, ayes, voters), any = ir_cmpi(NE, ayes, 0);

	if (HAS(in, ballot))
		write_operand(in->dst, uniform_value(ayes));
	else
		write_operand(in->dst, uniform_value(HAS(in, all) ? all :
						     HAS(in, any) ? any :
								    ir_or(all, ir_not(any))));
}

/* The host permutes only within one of its vectors. */
static ir permute(ir value, ir sources)
{
	const char *name =
		gen.has_avx512 ? "llvm.x86.avx512.permvar.si.512" : "llvm.x86.avx2.permd";
	unsigned int width = host_width(), count = MG_LANES / width, picks[MG_LANES];
	ir pieces[4] = { 0 };

	if (LLVMIsConstant(sources)) {
		for (unsigned int i = 0; i < MG_LANES; i++)
			picks[i] = LLVMConstIntGetZExtValue(LLVMGetAggregateElement(sources, i));
		return ir_shuffle(value, value, picks, MG_LANES);
	}
	for (unsigned int to = 0; to < count; to++) {
		ir wanted = ir_slice(sources, to * width, 1, width);

		for (unsigned int from = 0; from < count; from++) {
			ir piece = ir_intrinsic(
				name, NULL, 0,
				IR_LIST(ir_slice(value, from * width, 1, width), wanted));

			pieces[to] = from ? ir_select(ir_cmpi(SGE, wanted, from * width), piece,
						      pieces[to]) :
					    piece;
		}
	}
	return ir_concat(pieces, count);
}

/* As mg_shuffle_source() does for one lane. */
static void shuffle_inline(const struct insn *in)
{
	ir lane = ir_steps(32, 1, MG_LANES), c = read_vector(&in->src[2]);
	ir distance = ir_andi(read_vector(&in->src[1]), 31), segment = ir_andi(ir_lshri(c, 8), 31);
	ir first = ir_and(lane, segment),
	   bound = ir_or(first, ir_and(ir_andi(c, 31), ir_not(segment)));
	ir source = HAS(in, up)	  ? ir_sub(lane, distance) :
		    HAS(in, down) ? ir_add(lane, distance) :
		    HAS(in, bfly) ? ir_xor(lane, distance) :
				    ir_or(first, ir_and(distance, ir_not(segment)));
	ir in_range = HAS(in, up) ? ir_cmp(SGE, source, bound) : ir_cmp(SLE, source, bound);

	write_operand(in->dst, varying_value(permute(read_vector(in->src),
						     ir_select(in_range, source, lane))));
	if (in->nr_dst > 1)
		write_operand(&in->dst[1], varying_value(in_range));
}

void emit_collective(const struct node *node)
{
	const struct insn *in = node->insns;
	ir lanes;

	if (in->op == OP_bar)
		return;
	if (in->op == OP_vote && read_members(in).shape.form == FORM_UNIFORM) {
		vote_inline(in);
		return;
	}
	if (in->op == OP_shfl) {
		shuffle_inline(in);
		return;
	}
	put_sync_operands(node);
	lanes = call_helper(MG_HELPER_collective, collective_of(in), gen.mask, 0);
	for_each_operand(dst, in, dst)
		write_operand(dst, varying_value(dst->type == TYPE_pred ?
							 ir_lanes(ir_resize(lanes, 32, false)) :
							 get_plane(MG_RESULT_PLANE, 32, MG_LANES)));
}

EFFECT_EMITTER(activemask)
{
	write_operand(in->dst, uniform_value(gen.mask));
}

/* Launches in one stream never overlap. */
EFFECT_EMITTER(griddepcontrol)
{
}

/* It may sleep for no time at all. It counts as a poll, so a loop around it lets others run. */
EFFECT_EMITTER(nanosleep)
{
}
