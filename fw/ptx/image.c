// SPDX-License-Identifier: MIT
/* Writes a kernel's image: its code, and the tables by which the run time steers its lanes. */
#include "fw/ptx/emit.h"
#include "uapi/module.h"

static ARRAY(uint32_t) numbers;

static uint32_t stack_use(const struct function *function)
{
	return function->is_kernel ? function->frame_size :
				     max(function->frame_size, (uint32_t)MG_FRAME_ALIGN);
}

static void list_register(struct mg_list *list, uint32_t reg)
{
	lanes_slot(reg);
	list->first = list->count++ ? list->first : numbers.size;
	PUSH(numbers, reg);
}

static void describe_changeover(const struct node *node, struct mg_node *row)
{
	const uint64_t *live = live_in_warp(node);

	row->waiting = (struct mg_list){ numbers.size, node->waiting.count };
	for (uint32_t i = 0; i < node->waiting.count; i++)
		PUSH(numbers, node->waiting.at[i]);
	if (!node->masked)
		return;
	for_each_member(reg, live) {
		if (graph.shapes[reg].form != FORM_VARYING) {
			rows_slot(reg);
			list_register(&row->live, reg);
		}
	}
}

static void describe_call(const struct node *node, struct mg_node *row)
{
	const struct function *callee = node->insns->callee->function;

	row->next[1] = node->next[0];
	row->next[0] = graph.entries.at[callee->index];
	row->frame = stack_use(node->function);
	row->callee_frame = stack_use(callee);
	if (!graph.program->recursive || node->function->is_kernel)
		return;
	for_each_member(reg, node_at(node->next[0])->live)
		if (!set_has(node->written, reg))
			list_register(&row->saved, reg);
}

static void describe_sync(const struct node *node, struct mg_node *row)
{
	row->op = sync_op(node);
	for (unsigned int i = 0; node->masked && i < node->insns->nr_dst; i++) {
		const struct operand *dst = &node->insns->dst[i];

		if (dst->kind && is_live_after(node, dst->index))
			row->results[dst->type == TYPE_pred] = lanes_slot(dst->index);
	}
}

static struct mg_node describe_node(uint32_t index)
{
	const struct node *node = node_at(index);
	struct mg_node row = {
		.kind = node->kind,
		.polls = node->polls,
		.resumes = node->resumes && !is_masked_only(node),
		.masked = node->masked,
		.code = has_masked_code(node) ? find_function(masked_function_name(index)) : 0,
		.cost = node->nr_insns + 1,
		.next = { node->next[0], node->next[1] },
	};

	if (node->converged && (node->resumes || node->kind != MG_NODE_PLAIN || node->too_wide))
		describe_changeover(node, &row);
	if (node->kind == MG_NODE_CALL && node->masked)
		describe_call(node, &row);
	if (node->kind == MG_NODE_BARRIER || node->kind == MG_NODE_COLLECTIVE)
		describe_sync(node, &row);
	return row;
}

static void describe_slots(void)
{
	for (uint32_t reg = 0; reg < graph.nr_lasting; reg++) {
		gen.slots[reg].size = types[graph.registers.at[reg]].bits / 8;
		gen.slots[reg].width = MG_LANES / nr_parts(graph.shapes[reg]);
		gen.slots[reg].stride = graph.shapes[reg].stride;
		gen.slots[reg].step = graph.shapes[reg].step;
	}
}

void write_image(FILE *out)
{
	const struct program *program = graph.program;
	struct mg_node *nodes = NEW(struct mg_node, graph.nodes.size);
	struct mg_image header = {
		.entry = graph.entries.at[0],
		.frames = gen.frames,
		.arg_size = program->functions.at[0]->arg_size,
		.shared_size = program->dynamic_start,
		.recursive = program->recursive,
		.allocates = !!(program->needs & NEEDS_ALLOCA),
		.has_cluster_barrier = !!(program->needs & NEEDS_CLUSTER_BARRIER),
		.uses_avx512 = gen.has_avx512,
		.cost = graph.cost,
		.nr_warps = graph.nr_warps,
	};

	for (uint32_t i = 0; i < graph.nodes.size; i++)
		nodes[i] = describe_node(i);
	describe_slots();
	for_each(function, program->functions)
		header.local_size =
			min(header.local_size + stack_use(*function), MG_MAX_STACK_SIZE);
	header.converged = find_function("converged");
	header.nodes = append_bytes(nodes, graph.nodes.size * sizeof(*nodes), 64);
	header.slots = append_bytes(gen.slots, graph.nr_lasting * sizeof(*gen.slots), 64);
	header.numbers = append_bytes(numbers.at, numbers.size * sizeof(*numbers.at), 64);
	header.probing = program->variant ? append_probing() : 0;
	header.warp_size = gen.warp_size;
	memcpy(image.at, &header, sizeof(header));
	fwrite(image.at, 1, image.size, out);
}
