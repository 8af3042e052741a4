// SPDX-License-Identifier: MIT
/*
 * The masked version: each node on its own, for any lanes, on the registers in the warp's memory.
 * The run time chooses what runs next, and carries out calls, barriers and collectives.
 */
#include "fw/ptx/emit.h"

static ir load_slot(uint32_t reg)
{
	return ir_load(stored_type(reg, VARYING), ir_at(gen.warp, lanes_slot(reg)), 16);
}

static struct value fetch(uint32_t reg)
{
	return varying_value(from_stored(reg, VARYING, load_slot(reg)));
}

static void write_back(uint32_t reg)
{
	struct value value = read_register(reg);

	ir_store(blend_stored(to_stored(to_vector(&value)), load_slot(reg)),
		 ir_at(gen.warp, lanes_slot(reg)), 16);
}

bool has_masked_code(const struct node *node)
{
	if (!node->masked)
		return false;
	if (node->kind == MG_NODE_PLAIN)
		return node->nr_insns || node->condition.kind;
	return node->kind == MG_NODE_COLLECTIVE ||
	       (node->kind == MG_NODE_BARRIER && !is_plain_barrier(node));
}

static void build_node(const struct node *node)
{
	ir taken = gen.mask;

	start_node(node);
	if (node->kind != MG_NODE_PLAIN) {
		put_sync_operands(node);
		LLVMBuildRet(builder, taken);
		return;
	}
	for_each_insn(insn, node)
		emit_insn(insn);
	if (node->condition.kind)
		taken = ir_and(ir_mask(read_vector(&node->condition)), taken);
	for_each_member(reg, node->written)
		if (is_live_after(node, reg))
			write_back(reg);
	LLVMBuildRet(builder, taken);
}

const char *masked_function_name(uint32_t node)
{
	static char name[32];

	snprintf(name, sizeof(name), "masked%u", node / NODES_PER_FUNCTION);
	return name;
}

/* Returns its switch over nodes. */
static ir begin_function(uint32_t node)
{
	ir_type params[] = { ir_pointer_type(), ir_pointer_type(), ir_int_type(32, 0),
			     ir_int_type(32, 0) };
	ir function = ir_function(masked_function_name(node), ir_int_type(32, 0), params,
				  ARRAY_SIZE(params));
	ir_block nowhere = ir_new_block();
	ir choice;

	gen.context = LLVMGetParam(function, 0);
	gen.warp = LLVMGetParam(function, 1);
	gen.mask = LLVMGetParam(function, 3);
	gen.warp_index = LOAD_FIELD(warp);
	choice = LLVMBuildSwitch(builder, LLVMGetParam(function, 2), nowhere, 0);
	ir_enter(nowhere);
	LLVMBuildUnreachable(builder);
	return choice;
}

void build_masked(void)
{
	ir choice = NULL;

	gen.is_masked = true;
	gen.fetch = fetch;
	for (uint32_t i = 0; i < graph.nodes.size; i++) {
		if (i % NODES_PER_FUNCTION == 0)
			choice = NULL;
		if (!has_masked_code(node_at(i)))
			continue;
		choice = choice ?: begin_function(i);
		ir_enter(ir_new_block());
		LLVMAddCase(choice, ir_i32(i), ir_here());
		build_node(node_at(i));
	}
}
