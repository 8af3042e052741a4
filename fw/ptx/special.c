// SPDX-License-Identifier: MIT
/* Special registers. */
#include "fw/ptx/emit.h"

#define MAX_WARPS_PER_SM 64

/* @thread counts through the block, x fastest. */
static ir thread_index(ir thread, unsigned int dimension)
{
	const uint32_t *block = graph.extent;
	uint32_t below = 1, above = 1;

	for (unsigned int i = 0; i < 3; i++) {
		below *= i < dimension ? block[i] : 1;
		above *= i > dimension ? block[i] : 1;
	}
	thread = ir_udivi(thread, below);
	return above > 1 ? ir_uremi(thread, block[dimension]) : thread;
}

static struct value read_position(const struct operand *operand)
{
	struct operand word = *operand;
	bool is_tid = operand->index == SPECIAL_tid;
	ir first = is_tid ? ir_muli(gen.warp_index, MG_LANES) : ir_i32(0);
	struct value value;

	word.type = TYPE_u32;
	value = (struct value){ .shape = operand_shape(&word) };
	for (unsigned int i = 0; i < nr_parts(value.shape); i++) {
		ir thread = ir_addi(first, i * graph.row_width);

		/* A row past the last repeats it, so that its addresses pass the same tests. */
		if (is_tid && i && nr_places() % MG_LANES)
			thread = ir_call("umin", thread, ir_i32(nr_places() - graph.row_width));
		if (value.shape.form == FORM_VARYING)
			thread = ir_add(ir_splat(thread, MG_LANES), ir_steps(32, 1, MG_LANES));
		value.parts[i] = is_tid ? thread_index(thread, operand->value) : thread;
	}
	return value;
}

static ir lane_mask(enum special special)
{
	ir lanes = ir_steps(32, 1, MG_LANES), own = ir_shl(ir_like(lanes, 1), lanes);
	ir below = ir_subi(own, 1);

	switch (special) {
	case SPECIAL_lanemask_eq:
		return own;
	case SPECIAL_lanemask_lt:
		return below;
	case SPECIAL_lanemask_le:
		return ir_or(below, own);
	case SPECIAL_lanemask_gt:
		return ir_not(ir_or(below, own));
	default:
		return ir_not(below);
	}
}

static ir read_clock(enum special special)
{
	ir now = call_helper(MG_HELPER_clock, special >= SPECIAL_globaltimer, gen.mask, 0);

	if (special == SPECIAL_clock_hi || special == SPECIAL_globaltimer_hi)
		return ir_lshri(now, 32);
	return special == SPECIAL_clock64 || special == SPECIAL_globaltimer ?
		       now :
		       ir_andi(now, UINT32_MAX);
}

static ir read_dimension(ir field, unsigned int dimension)
{
	return ir_invariant(
		ir_load(ir_int_type(32, 0), ir_at(field, dimension * sizeof(uint32_t)), 4));
}

static ir read_uniform(enum special special, unsigned int dimension)
{
	switch (special) {
	case SPECIAL_ntid:
		return ir_i32(graph.program->block[dimension]);
	case SPECIAL_ctaid:
		return dimension ? read_dimension(FIELD(ctaid), dimension) :
				   ir_load(ir_int_type(32, 0), FIELD(ctaid), 4);
	case SPECIAL_nctaid:
		return read_dimension(FIELD(nctaid), dimension);
	case SPECIAL_cluster_nctaid:
		return read_dimension(FIELD(cluster), dimension);
	case SPECIAL_clusterid:
	case SPECIAL_nclusterid:
		return ir_udiv(
			read_uniform(special == SPECIAL_clusterid ? SPECIAL_ctaid : SPECIAL_nctaid,
				     dimension),
			read_dimension(FIELD(cluster), dimension));
	case SPECIAL_cluster_ctaid:
		return ir_urem(read_uniform(SPECIAL_ctaid, dimension),
			       read_dimension(FIELD(cluster), dimension));
	case SPECIAL_cluster_ctarank:
		return FIXED_FIELD(cluster_rank);
	case SPECIAL_cluster_nctarank:
		return ir_mul(read_dimension(FIELD(cluster), 0),
			      ir_mul(read_dimension(FIELD(cluster), 1),
				     read_dimension(FIELD(cluster), 2)));
	case SPECIAL_is_explicit_cluster:
		return FIXED_FIELD(has_cluster);
	case SPECIAL_gridid:
		return FIXED_FIELD(grid_id);
	case SPECIAL_envreg1:
		return ir_lshri(FIXED_FIELD(grid_barrier), 32);
	case SPECIAL_envreg2:
		return ir_andi(FIXED_FIELD(grid_barrier), UINT32_MAX);
	case SPECIAL_reserved_smem_offset_begin ... SPECIAL_reserved_smem_offset_1:
		return ir_i32(graph.program->reserved_start);
	case SPECIAL_reserved_smem_offset_end:
		return ir_i32(graph.program->reserved_start + RESERVED_SHARED_SIZE);
	case SPECIAL_reserved_smem_offset_cap:
		return ir_i32(RESERVED_SHARED_SIZE);
	case SPECIAL_warpid:
		return gen.warp_index;
	case SPECIAL_nwarpid:
		return ir_i32(MAX_WARPS_PER_SM);
	case SPECIAL_smid:
		return FIXED_FIELD(smid);
	case SPECIAL_nsmid:
		return FIXED_FIELD(nsmid);
	case SPECIAL_dynamic_smem_size:
		return FIXED_FIELD(dynamic_shared);
	case SPECIAL_total_smem_size:
	case SPECIAL_aggr_smem_size:
		return FIXED_FIELD(shared_size);
	case SPECIAL_clock ... SPECIAL_globaltimer_hi:
		return read_clock(special);
	default:
		return ir_i32(0);
	}
}

struct value read_special(const struct operand *operand)
{
	switch (operand->index) {
	case SPECIAL_tid:
	case SPECIAL_laneid:
		return read_position(operand);
	case SPECIAL_lanemask_eq ... SPECIAL_lanemask_ge:
		return varying_value(lane_mask(operand->index));
	default:
		return uniform_value(read_uniform(operand->index, operand->value));
	}
}
