// SPDX-License-Identifier: MIT
/*
 * Replaces registers that only ever hold one constant, the block's size included, by that
 * constant. Address analysis needs to see them, and they then need no saving at barriers.
 */
#include <stdlib.h>

#include "fw/ptx/graph.h"

struct fact {
	uint32_t nr_writes;
	bool known;
	int64_t value;
};

static int64_t extended(int64_t value, enum type type)
{
	unsigned int spare = 64 - types[type].bits;
	uint64_t high = (uint64_t)value << spare;

	return is_signed(type) ? (int64_t)high >> spare : (int64_t)(high >> spare);
}

static void fold_source(struct operand *src, const struct fact *facts, const uint32_t block[3])
{
	if (src->kind == OPERAND_SPECIAL && src->index == SPECIAL_ntid)
		*src = constant_operand(block[src->value], src->type);
	else if (src->kind == OPERAND_SPECIAL && src->index == SPECIAL_tid &&
		 block[src->value] == 1)
		*src = constant_operand(0, src->type);
	else if (src->kind == OPERAND_REGISTER && facts[src->index].known)
		*src = constant_operand(facts[src->index].value ^ src->negated, src->type);
	if (src->kind == OPERAND_CONSTANT)
		src->value = extended(src->value, src->type);
}

static bool evaluate(const struct insn *insn, int64_t *result)
{
	uint64_t a, b;

	if (!insn->nr_src || insn->nr_src > 2 || HAS(insn, sat) || HAS(insn, hi))
		return false;
	for (unsigned int i = 0; i < insn->nr_src; i++)
		if (insn->src[i].kind != OPERAND_CONSTANT)
			return false;
	a = insn->src[0].value;
	b = insn->src[insn->nr_src - 1].value;
	switch (insn->op) {
	case OP_mov:
		*result = a;
		return insn->nr_src == 1;
	case OP_cvt:
		*result = a;
		return is_integer(insn->type) && is_integer(insn->type2);
	case OP_add:
		*result = a + b;
		return true;
	case OP_sub:
		*result = a - b;
		return true;
	case OP_and:
		*result = a & b;
		return true;
	case OP_or:
		*result = a | b;
		return true;
	case OP_mul:
		*result = a * b;
		return true;
	case OP_shl:
		*result = b < 64 ? a << b : 0;
		return true;
	default:
		return false;
	}
}

void fold_constants(struct function *function, const uint32_t block[3])
{
	struct fact *facts = NEW(struct fact, function->registers.size);

	for_each(input, function->inputs)
		facts[input->index].nr_writes++;
	for_each(insn, function->insns)
		for (unsigned int i = 0; i < insn->nr_dst; i++)
			if (insn->dst[i].kind)
				facts[insn->dst[i].index].nr_writes++;
	/* Twice, as a use may be laid out before its definition. */
	for (int pass = 0; pass < 2; pass++) {
		for_each(insn, function->insns) {
			struct fact *fact;

			for (unsigned int i = 0; i < insn->nr_src; i++) {
				if (insn->src[i].kind == OPERAND_FRAME && function->is_kernel)
					insn->src[i].kind = OPERAND_CONSTANT;
				fold_source(&insn->src[i], facts, block);
			}
			if (insn->nr_dst != 1 || !insn->dst->kind)
				continue;
			fact = &facts[insn->dst->index];
			fact->known = fact->nr_writes == 1 && evaluate(insn, &fact->value);
			if (fact->known)
				fact->value = extended(fact->value, insn->dst->type);
		}
	}
	free(facts);
}
