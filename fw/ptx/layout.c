// SPDX-License-Identifier: MIT
/*
 * Lays a block's threads out on lanes. A row is a run of lanes over which only one thread index
 * changes. Where a block's width gives no rows, each line of threads is padded with lanes that are
 * off. That moves threads to other warps, so it is done only if the kernel cannot tell.
 */
#include "fw/ptx/graph.h"

#define MIN_ROW_WIDTH (MG_LANES / MG_MAX_ROWS)
#define MAX_WARPS 32

static bool names_a_lane(const struct operand *operand)
{
	return operand->kind == OPERAND_SPECIAL &&
	       (operand->index == SPECIAL_laneid || operand->index == SPECIAL_warpid ||
		(operand->index >= SPECIAL_lanemask_eq && operand->index <= SPECIAL_lanemask_ge));
}

static bool is_blind_to_warps(const struct insn *insn)
{
	for (unsigned int i = 0; i < insn->nr_src; i++)
		if (names_a_lane(&insn->src[i]))
			return false;
	switch (insn->op) {
	case OP_ld:
	case OP_st:
		/* Old code counts on a warp's lanes moving in step. */
		return !HAS(insn, volatile);
	case OP_bar:
		return !HAS(insn, warp) && HAS(insn, sync) && insn->nr_src == 1;
	case OP_atom:
	case OP_red:
	case OP_fence:
	case OP_prefetch:
	case OP_math:
	case OP_trap:
		return true;
	default:
		return ops[insn->op].class == CLASS_PURE || ops[insn->op].class == CLASS_FLOW;
	}
}

static bool may_pad(void)
{
	if (graph.program->variant)
		return false;
	for_each(function, graph.program->functions)
		for_each(insn, (*function)->insns)
			if (!is_blind_to_warps(insn))
				return false;
	return true;
}

void lay_out_threads(void)
{
	const uint32_t *block = graph.program->block;
	uint32_t nr_threads = block[0] * block[1] * block[2], line, nr_lines, nr_padded;

	memcpy(graph.extent, block, sizeof(graph.extent));
	while (graph.along < 2 && block[graph.along] == 1)
		graph.along++;
	line = block[graph.along];
	nr_lines = nr_threads / line;
	graph.nr_warps = DIV_ROUND_UP(nr_threads, MG_LANES);
	nr_padded = DIV_ROUND_UP(ALIGN(line, MIN_ROW_WIDTH) * nr_lines, MG_LANES);
	if (nr_lines > 1 && nr_padded <= min(2 * graph.nr_warps, (uint32_t)MAX_WARPS) &&
	    may_pad()) {
		graph.extent[graph.along] = line = ALIGN(line, MIN_ROW_WIDTH);
		graph.nr_warps = nr_padded;
	}
	graph.row_width = min(line & -line, (uint32_t)MG_LANES);
	graph.has_rows = nr_lines == 1 || graph.row_width >= MIN_ROW_WIDTH;
	if (nr_lines == 1 || !graph.has_rows)
		graph.row_width = MG_LANES;
	graph.nr_rows = MG_LANES / graph.row_width;
}

uint32_t nr_places(void)
{
	return graph.extent[0] * graph.extent[1] * graph.extent[2];
}

uint32_t first_lanes(uint32_t warp)
{
	uint32_t lanes = 0;

	for (uint32_t lane = 0, place = warp * MG_LANES; lane < MG_LANES; lane++, place++)
		if (place < nr_places() &&
		    place % graph.extent[graph.along] < graph.program->block[graph.along])
			lanes |= BIT(lane);
	return lanes;
}
