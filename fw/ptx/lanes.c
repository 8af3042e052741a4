// SPDX-License-Identifier: MIT
/* The operations on a whole warp that matrix instructions are made of. All its lanes are there. */
#include "fw/ptx/emit.h"

/* Sources are the value, the lane that lane 0 reads, and a byte for each bit of a lane: its weight. */
EFFECT_EMITTER(pick)
{
	unsigned int picks[MG_LANES];
	ir value = read_vector(in->src);

	for (unsigned int lane = 0; lane < MG_LANES; lane++) {
		picks[lane] = in->src[1].value;
		for (unsigned int bit = 0; lane >> bit; bit++)
			picks[lane] += (lane >> bit & 1) * (uint8_t)(in->src[2].value >> 8 * bit);
	}
	write_operand(in->dst, varying_value(ir_shuffle(value, value, picks, MG_LANES)));
}

/* The lanes hold 8 by 8 halves. */
EFFECT_EMITTER(transpose)
{
	ir halves = ir_cast(read_vector(in->src), ir_int_type(16, 2 * MG_LANES));
	unsigned int picks[2 * MG_LANES];

	for (unsigned int i = 0; i < ARRAY_SIZE(picks); i++)
		picks[i] = i % 8 * 8 + i / 8;
	halves = ir_shuffle(halves, halves, picks, ARRAY_SIZE(picks));
	write_operand(in->dst, varying_value(ir_cast(halves, ir_int_type(32, MG_LANES))));
}

static ir words_at(unsigned int index)
{
	return ir_at(FIELD(data), index * MG_LANES * sizeof(uint32_t));
}

EFFECT_EMITTER(tensor)
{
	for (unsigned int i = 1; i < in->nr_src; i++)
		ir_store(read_vector(&in->src[i]), words_at(i - 1), 64);
	call_helper(MG_HELPER_tensor, in->src->value, gen.mask, 0);
	for (unsigned int i = 0; i < in->nr_dst; i++)
		write_operand(&in->dst[i],
			      varying_value(ir_load(ir_int_type(32, MG_LANES), words_at(i), 64)));
}
