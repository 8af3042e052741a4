// SPDX-License-Identifier: MIT
/*
 * What a stretch of instructions adds to the profile's counters. Operations are counted as the PTX
 * has them. Issue slots, pipes and latencies are estimates of the machine code that they become.
 */
#include "fw/ptx/variant.h"

#define ALU_LATENCY 4
#define BRANCH_LATENCY 16
#define SPECIAL_LATENCY 18
#define SHARED_LATENCY 24
/* In a time, the upper half counts trips to global memory, and the lower one cycles. */
#define MEMORY_WAIT (1ull << 32)

/* The warp instructions that each pipe gets. */
struct cost {
	uint8_t other, integer, fp32, fp64, special;
};

static struct cost real_cost(const struct insn *insn, unsigned int steps, unsigned int special)
{
	if (insn->type == TYPE_f64)
		return (struct cost){ .fp64 = steps, .special = special };
	return (struct cost){ .fp32 = steps, .special = special };
}

static struct cost integer_cost(const struct insn *insn)
{
	bool is_wide = types[insn->type].bits == 64;

	switch (insn->op) {
	case OP_mul:
	case OP_mad:
		return (struct cost){ .fp32 = is_wide ? 4 : 1 };
	case OP_div:
	case OP_rem:
		if (insn->src[1].kind == OPERAND_CONSTANT)
			return (struct cost){ .integer = 2, .fp32 = is_wide ? 6 : 1 };
		return (struct cost){ .integer = is_wide ? 20 : 8,
				      .fp32 = is_wide ? 16 : 6,
				      .special = 3 };
	case OP_popc:
	case OP_clz:
	case OP_brev:
	case OP_bfind:
		return (struct cost){ .special = 1 + is_wide };
	case OP_add:
	case OP_sub:
	case OP_shl:
		/* Either pipe can do these, and those of 64 bits mostly melt into an address. */
		return (struct cost){ .other = 1 };
	default:
		return (struct cost){ .integer = 1 + is_wide };
	}
}

static struct cost cost_of(const struct insn *insn)
{
	/* A GPU has one instruction for what the parser spells out. */
	if (insn->macro && insn->op != OP_fma)
		return (struct cost){ .other = !insn->is_sequel };
	switch (insn->op) {
	case OP_label:
	case OP_cvta:
		return (struct cost){ 0 };
	case OP_mov:
		return (struct cost){ .other = insn->src->kind == OPERAND_SPECIAL };
	case OP_ld:
		return (struct cost){ .other = insn->space != MG_SPACE_PARAM };
	case OP_bra:
		return (struct cost){ .other = !insn->is_guard };
	case OP_cvt:
		if (is_integer(insn->type) && is_integer(insn->type2))
			return (struct cost){ .integer = types[insn->type].bits >
							 types[insn->type2].bits };
		return (struct cost){ .special = 1 };
	case OP_fadd:
	case OP_fsub:
	case OP_fmul:
	case OP_fma:
		return real_cost(insn, 1, 0);
	case OP_fabs:
	case OP_fneg:
		return (struct cost){ 0 };
	case OP_fdiv:
	case OP_rcp:
	case OP_sqrt:
	case OP_rsqrt:
		/* Newton's method refines a first guess. */
		return real_cost(insn, HAS(insn, approx) && insn->type != TYPE_f64 ? 1 : 8, 1);
	case OP_ex2:
	case OP_lg2:
	case OP_sin:
	case OP_cos:
	case OP_tanh:
		return real_cost(insn, 1, 1);
	case OP_math:
		return insn->nr_dst && types[insn->dst->type].bits == 64 ?
			       (struct cost){ .other = 10, .fp64 = 24, .special = 1 } :
			       (struct cost){ .other = 5, .fp32 = 12, .special = 1 };
	default:
		return ops[insn->op].class == CLASS_PURE ? integer_cost(insn) :
							   (struct cost){ .other = 1 };
	}
}

static uint32_t slots_of(struct cost cost)
{
	return cost.other + cost.integer + cost.fp32 + cost.fp64 + cost.special;
}

static void charge(const struct insn *insn, uint32_t tally, enum mg_counter counter, bool per_lane,
		   uint32_t amount)
{
	struct mg_charge row = { tally, source_of(insn->at), counter, per_lane, amount };

	if (!amount)
		return;
	for (uint32_t i = variant.charges.size; i && variant.charges.at[i - 1].tally == tally;
	     i--) {
		struct mg_charge *old = &variant.charges.at[i - 1];

		if (old->source == row.source && old->counter == counter) {
			old->amount += amount;
			return;
		}
	}
	PUSH(variant.charges, row);
}

/* Its work is in operations on 16 bits: tensor cores take so many bits a cycle, not elements. */
static void charge_product(const struct insn *insn, uint32_t tally)
{
	union mg_product product = { .bits = insn->src->value };
	uint32_t depth = product.in_quads ? 4 * 4 : product.steps * 128 / product.width;
	uint32_t flops = 2 * 8 * product.tiles * 8 * depth;

	charge(insn, tally, MG_COUNT_tensor_flops, false, flops);
	charge(insn, tally, MG_COUNT_tensor_work, false, flops * product.width / 16);
}

static bool reaches_texels(const struct insn *insn)
{
	return insn->op == OP_tex || insn->op == OP_tld4 || insn->op == OP_suld ||
	       insn->op == OP_sust || insn->op == OP_sured;
}

static void charge_operation(const struct insn *insn, uint32_t tally)
{
	enum mg_counter add = insn->type == TYPE_f64 ? MG_COUNT_dadd :
			      insn->type == TYPE_f32 ? MG_COUNT_fadd :
						       MG_COUNT_hadd;
	uint32_t halves = add == MG_COUNT_hadd ? types[insn->type].bits / 16 : 1;

	charge(insn, tally, MG_COUNT_texture_requests, false, (uint32_t)reaches_texels(insn));
	if (insn->op == OP_tensor)
		charge_product(insn, tally);
	if (insn->macro && insn->op != OP_fma)
		return;
	switch (insn->op) {
	case OP_fadd:
	case OP_fsub:
	case OP_fmul:
	case OP_fma:
		charge(insn, tally, add + (insn->op == OP_fmul) + 2 * (insn->op == OP_fma), true,
		       halves);
		break;
	case OP_fdiv:
	case OP_sqrt:
		/* The steps that make these exact are operations too, as a GPU counts them. */
		if (insn->type == TYPE_f32 && HAS(insn, rn)) {
			charge(insn, tally, MG_COUNT_ffma, true, insn->op == OP_fdiv ? 5 : 2);
			charge(insn, tally, MG_COUNT_fmul, true, insn->op == OP_fdiv ? 0 : 2);
		}
		__attribute__((fallthrough));
	case OP_rcp:
	case OP_rsqrt:
	case OP_ex2:
	case OP_lg2:
	case OP_sin:
	case OP_cos:
	case OP_tanh:
	case OP_math:
		charge(insn, tally, MG_COUNT_special_functions, true, 1);
		break;
	case OP_bra:
	case OP_selp:
		charge(insn, tally,
		       insn->op == OP_bra && !insn->is_guard ? MG_COUNT_branches :
							       MG_COUNT_predicates,
		       false, !!insn->nr_src);
		break;
	default:
		charge(insn, tally,
		       insn->op == OP_bar && !HAS(insn, warp) ? MG_COUNT_barriers :
								MG_COUNT_warp_operations,
		       false, ops[insn->op].class == CLASS_SYNC);
	}
}

static uint32_t charge_insn(const struct insn *insn, uint32_t tally)
{
	uint32_t is_own = insn->op != OP_label && !insn->is_guard && !insn->is_sequel;
	struct cost cost = cost_of(insn);

	charge(insn, tally, MG_COUNT_instructions, false, is_own);
	charge(insn, tally, MG_COUNT_lane_instructions, true, is_own);
	charge(insn, tally, MG_COUNT_issue_slots, false, slots_of(cost));
	charge(insn, tally, MG_COUNT_integer_slots, false, cost.integer);
	charge(insn, tally, MG_COUNT_fp32_slots, false, cost.fp32);
	charge(insn, tally, MG_COUNT_fp64_slots, false, cost.fp64);
	charge(insn, tally, MG_COUNT_special_slots, false, cost.special);
	charge_operation(insn, tally);
	return slots_of(cost);
}

static bool is_global(const struct insn *insn)
{
	return reaches_texels(insn) || (ops[insn->op].class == CLASS_MEMORY &&
					insn->space <= MG_SPACE_GLOBAL && !HAS(insn, const));
}

static uint64_t latency_of(const struct insn *insn)
{
	struct cost cost = cost_of(insn);

	if (insn->op == OP_bra && !insn->is_guard)
		return BRANCH_LATENCY;
	if (is_global(insn) && insn->nr_dst)
		return MEMORY_WAIT;
	if (insn->op == OP_tensor || (ops[insn->op].class == CLASS_SYNC && !insn->macro) ||
	    (ops[insn->op].class == CLASS_MEMORY && insn->nr_dst && insn->space != MG_SPACE_PARAM))
		return SHARED_LATENCY;
	return (slots_of(cost) + cost.fp64 - cost.special) * ALU_LATENCY +
	       cost.special * SPECIAL_LATENCY;
}

/* The longest chain of instructions that each wait for the one before. */
static uint64_t critical_path(const struct function *function, const struct insn *insns,
			      uint32_t count, uint32_t tally)
{
	static struct ready {
		uint32_t tally; /* plus one */
		uint64_t time;
	} *ready;
	static const struct function *sized_for;
	uint64_t longest = 0, stored = 0;

	if (!ready || sized_for != function)
		ready = NEW(struct ready, function->registers.size);
	sized_for = function;
	for (const struct insn *insn = insns; insn < insns + count; insn++) {
		/* A load cannot be moved above a store that it might read. */
		uint64_t time = is_global(insn) && !HAS(insn, nc) ? stored : 0;

		for_each_operand(src, insn, src)
			if (src->kind == OPERAND_REGISTER && ready[src->index].tally == tally + 1)
				time = max(time, ready[src->index].time);
		if (is_global(insn) && (!insn->nr_dst || insn->op == OP_atom))
			stored = time;
		time += latency_of(insn);
		for_each_operand(dst, insn, dst)
			if (dst->kind == OPERAND_REGISTER)
				ready[dst->index] = (struct ready){ tally + 1, time };
		longest = max(longest, time);
	}
	return longest;
}

uint32_t charge_stretch(const struct function *function, const struct insn *insns, uint32_t count,
			uint32_t tally)
{
	uint64_t path = critical_path(function, insns, count, tally);
	uint32_t slots = 0;

	for (uint32_t i = 0; i < count; i++)
		slots += charge_insn(&insns[i], tally);
	charge(insns, tally, MG_COUNT_dependent_cycles, false, max((uint32_t)path, slots));
	charge(insns, tally, MG_COUNT_memory_waits, false, path / MEMORY_WAIT);
	return slots;
}
