// SPDX-License-Identifier: MIT
/*
 * Cuts a kernel and its callees into the nodes of one graph. Arguments and results pass through
 * transfer registers that all functions share, so a recursive call overwrites nothing early.
 */
#include <stdlib.h>

#include "fw/ptx/graph.h"

/* Sites below this stand for pointers, and the rest for accesses of unknown origin. */
#define FIRST_LONE_SITE 40

struct graph graph;

static struct operand transfer_register(uint32_t position, enum type type)
{
	static uint32_t indexes[MAX_CALL_CELLS + 1][7];
	unsigned int bits = types[type].bits;
	uint32_t *index = &indexes[position][__builtin_ctz(bits)];

	type = bits == 1 ? TYPE_pred : sized_type(TYPE_b8, bits);
	if (!*index) {
		PUSH(graph.registers, type);
		*index = graph.registers.size;
	}
	return register_operand(*index - 1, type);
}

static struct operand rebased(struct operand operand, uint32_t base)
{
	if (operand.kind == OPERAND_REGISTER)
		operand.index += base;
	return operand;
}

static void append_transfers(struct function *function, const struct operand *operands,
			     uint32_t count, bool outward, struct place at)
{
	for (uint32_t i = 0; i < count; i++) {
		struct operand transfer = transfer_register(i, operands[i].type);

		append_move(function, outward ? transfer : operands[i],
			    outward ? operands[i] : transfer, at);
	}
}

/* For a call or a return. */
static void append_crossing(struct function *function, const struct insn *original)
{
	struct insn *insn;

	append_transfers(function, original->src, original->nr_src, true, original->at);
	insn = append_insn(function, original->op, original->at, original->nr_dst,
			   original->nr_src);
	insn->callee = original->callee;
	insn->polls = original->polls;
	for (unsigned int i = 0; i < insn->nr_src; i++)
		insn->src[i] = transfer_register(i, original->src[i].type);
	for (unsigned int i = 0; i < insn->nr_dst; i++)
		insn->dst[i] = transfer_register(i, original->dst[i].type);
	append_transfers(function, original->dst, original->nr_dst, false, original->at);
}

static void choose_site(struct insn *insn)
{
	static uint32_t nr_pointers, nr_accesses;

	if (insn->space > MG_SPACE_GLOBAL)
		return;
	if (insn->op == OP_cvta)
		insn->target = 1 + nr_pointers++ % (FIRST_LONE_SITE - 1);
	else if (ops[insn->op].class == CLASS_MEMORY)
		insn->target = FIRST_LONE_SITE + nr_accesses++ % (MG_NR_SITES - FIRST_LONE_SITE);
}

static void adopt_function(struct function *function)
{
	uint32_t base = graph.registers.size;
	insn_list old = function->insns;

	for_each(type, function->registers)
		PUSH(graph.registers, *type);
	for_each(input, function->inputs)
		*input = rebased(*input, base);
	for_each(output, function->outputs)
		*output = rebased(*output, base);
	function->insns = (insn_list){ 0 };
	append_transfers(function, function->inputs.at, function->inputs.size, false,
			 function->symbol->at);
	for_each(insn, old) {
		for (unsigned int i = 0; i < insn->nr_dst; i++)
			insn->dst[i] = rebased(insn->dst[i], base);
		for (unsigned int i = 0; i < insn->nr_src; i++)
			insn->src[i] = rebased(insn->src[i], base);
		choose_site(insn);
		if (insn->op == OP_ret && function->is_kernel)
			insn->op = OP_exit;
		if (insn->op == OP_ret) {
			insn->src = function->outputs.at;
			insn->nr_src = function->outputs.size;
		}
		/* A branch to the very next instruction is left out. */
		if (insn->op == OP_call || insn->op == OP_ret)
			append_crossing(function, insn);
		else if (insn->op != OP_bra || insn[1].op != OP_label ||
			 insn[1].target != insn->target)
			PUSH(function->insns, *insn);
	}
}

static enum mg_node_kind node_kind(const struct insn *insn)
{
	switch (insn->op) {
	case OP_exit:
		return MG_NODE_EXIT;
	case OP_call:
		return MG_NODE_CALL;
	case OP_ret:
		return MG_NODE_RETURN;
	case OP_bar:
		return HAS(insn, warp) ? MG_NODE_COLLECTIVE : MG_NODE_BARRIER;
	default:
		return ops[insn->op].class == CLASS_SYNC ? MG_NODE_COLLECTIVE : MG_NODE_PLAIN;
	}
}

/* Until labels are resolved, next[0] holds one only where the node ends in a branch. */
static struct node *open_node(const struct function *function, struct insn *first)
{
	PUSH(graph.nodes, (struct node){ .function = function,
					 .insns = first,
					 .next = { MG_NONE, MG_NONE },
					 .loop_end = MG_NONE });
	if (graph.nodes.size > MAX_NODES)
		fail(function->symbol->at, "'%.*s' comes to more than %u basic blocks",
		     SHOW(graph.program->functions.at[0]->symbol->name), MAX_NODES);
	return node_at(graph.nodes.size - 1);
}

/* @labels is nonzero for those that are branched to, and receives their nodes. */
static void cut_function(struct function *function, uint32_t *labels)
{
	/* The entry is no loop's header. */
	struct node *node = open_node(function, function->insns.at);
	uint32_t size = 0;

	for_each(entry, function->insns) {
		struct insn insn = *entry, *place = &function->insns.at[size];

		if (insn.op == OP_label && !labels[insn.target])
			continue;
		if (!node || insn.op == OP_label || node_kind(&insn) ||
		    node->nr_insns == MAX_NODE_SIZE)
			node = open_node(function, place);
		if (insn.op == OP_label) {
			labels[insn.target] = graph.nodes.size - 1;
		} else if (insn.op == OP_bra) {
			node->next[0] = insn.target;
			if (insn.nr_src)
				node->condition = insn.src[0];
			node = NULL;
		} else {
			function->insns.at[size++] = insn;
			node->nr_insns++;
			node->kind = node_kind(&insn);
			node = node->kind ? NULL : node;
		}
	}
}

static uint32_t past_empty_nodes(uint32_t index)
{
	for (int hops = 0; hops < 16 && index != MG_NONE; hops++) {
		if (node_at(index)->nr_insns || node_at(index)->condition.kind)
			break;
		index = node_at(index)->next[0];
	}
	return index;
}

static void add_function(struct function *function)
{
	uint32_t *labels = NEW(uint32_t, function->nr_labels), first = graph.nodes.size;

	for_each(insn, function->insns)
		if (insn->op == OP_bra)
			labels[insn->target] = 1;
	function->index = graph.entries.size;
	PUSH(graph.entries, first);
	cut_function(function, labels);
	for (uint32_t i = first; i < graph.nodes.size; i++) {
		struct node *node = node_at(i);

		if (node->next[0] != MG_NONE)
			node->next[0] = labels[node->next[0]];
		else if (node->kind != MG_NODE_EXIT && node->kind != MG_NODE_RETURN)
			node->next[0] = i + 1;
		if (node->condition.kind)
			node->next[1] = i + 1;
	}
	for (uint32_t i = first; i < graph.nodes.size; i++) {
		struct node *node = node_at(i);

		for (int side = 0; side < 2; side++)
			node->next[side] = past_empty_nodes(node->next[side]);
		if (node->next[0] == node->next[1]) {
			node->next[1] = MG_NONE;
			node->condition.kind = OPERAND_NONE;
		}
	}
	free(labels);
}

void build_graph(const struct program *program)
{
	graph.program = program;
	lay_out_threads();
	for_each(function, program->functions) {
		fold_constants(*function, program->block);
		adopt_function(*function);
		add_function(*function);
	}
}
