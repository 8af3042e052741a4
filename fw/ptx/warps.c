// SPDX-License-Identifier: MIT
/*
 * Plans the converged version. There, lanes that part at a branch wait at their next nodes while
 * the lowest node with lanes runs. One fixed point finds the shape of every register, the branches
 * that may part lanes, and so where lanes may be waiting as each node runs. A register that is
 * written while waiting lanes need it has to be blended, and varies; any other keeps its shape.
 */
#include <stdlib.h>

#include "fw/ptx/graph.h"

/* LLVM's time grows faster than a function's length, so a long kernel is built in parts. */
#define PART_WEIGHT 1200
#define MAX_UNCUT_LOOP (3 * PART_WEIGHT)
#define BRANCH_WEIGHT 6

static bool changed;

int find_node(const struct node_set *set, uint32_t node)
{
	for (uint32_t i = 0; i < set->count; i++)
		if (set->at[i] == node)
			return i;
	return -1;
}

static void insert_node(struct node_set *set, uint32_t node)
{
	uint32_t i;

	if (find_node(set, node) >= 0)
		return;
	for (i = set->count++; i && set->at[i - 1] > node; i--)
		set->at[i] = set->at[i - 1];
	set->at[i] = node;
}

struct node_set pending_after(const struct node *node, const uint32_t *next, unsigned int count)
{
	struct node_set pending = node->waiting;

	for (unsigned int i = 0; i < count; i++)
		if (node_at(next[i])->kind != MG_NODE_EXIT)
			insert_node(&pending, next[i]);
	return pending;
}

unsigned int count_candidates(const struct node_set *pending, const uint32_t *next,
			      unsigned int count)
{
	int last = 0;

	for (unsigned int i = 0; i < count; i++) {
		if (node_at(next[i])->kind == MG_NODE_EXIT)
			return pending->count;
		last = max(last, find_node(pending, next[i]));
	}
	return last + 1;
}

bool is_live_after(const struct node *node, uint32_t reg)
{
	for (int side = 0; side < 2 && node->next[side] != MG_NONE; side++)
		if (set_has(node_at(node->next[side])->live, reg))
			return true;
	return false;
}

bool must_blend(const struct node *node, uint32_t reg)
{
	for (uint32_t i = 0; i < node->waiting.count; i++)
		if (set_has(node_at(node->waiting.at[i])->live, reg))
			return true;
	return false;
}

uint64_t *live_in_warp(const struct node *node)
{
	static uint64_t *live;

	live = live ?: new_set();
	memcpy(live, node->live, graph.set_words * sizeof(*live));
	for (uint32_t i = 0; i < node->waiting.count; i++)
		set_merge(live, node_at(node->waiting.at[i])->live);
	return live;
}

bool is_plain_barrier(const struct node *node)
{
	const struct insn *insn = node->insns;

	return node->kind == MG_NODE_BARRIER && HAS(insn, sync) && insn->nr_src == 1 &&
	       insn->src->kind == OPERAND_CONSTANT && !insn->src->value;
}

bool is_masked_only(const struct node *node)
{
	return node->too_wide || node->kind == MG_NODE_CALL ||
	       (node->kind == MG_NODE_BARRIER && !is_plain_barrier(node));
}

/* @later holds the @count nodes at which lanes may wait as @next starts. */
typedef void follow_fn(struct node *node, struct node *next, const uint32_t *later, uint32_t count);

/* Calls @follow for each node that may run straight after @node. */
static void for_each_follower(struct node *node, follow_fn *follow)
{
	unsigned int count = node->varies ? 2 : 1;

	/* Only a whole warp gets past a barrier. */
	if (node->kind == MG_NODE_BARRIER) {
		follow(node, node_at(node->next[0]), NULL, 0);
		return;
	}
	for (unsigned int side = 0; side < 2 && node->next[side] != MG_NONE; side += count) {
		struct node_set pending = pending_after(node, &node->next[side], count);
		unsigned int nr_candidates = count_candidates(&pending, &node->next[side], count);

		for (unsigned int i = 0; i < nr_candidates; i++)
			follow(node, node_at(pending.at[i]), pending.at + i + 1,
			       pending.count - i - 1);
	}
}

static void spread_waiting(struct node *node, struct node *next, const uint32_t *later,
			   uint32_t count)
{
	struct node_set waiting = next->waiting;

	for (uint32_t i = 0; i < count && !node->too_wide; i++) {
		insert_node(&waiting, later[i]);
		node->too_wide = waiting.count > MG_MAX_WAITING;
	}
	if (node->too_wide)
		return;
	changed |= waiting.count != next->waiting.count;
	next->waiting = waiting;
}

/* The shapes of registers since they were written in the node at hand. */
static struct fresh {
	const struct node *writer;
	struct shape shape;
} *fresh;

static struct shape source_shape(const struct node *node, const struct operand *src)
{
	struct shape shape;

	if (src->kind != OPERAND_REGISTER)
		return operand_shape(src);
	if (fresh[src->index].writer == node) {
		shape = fresh[src->index].shape;
	} else {
		if (!graph.shapes[src->index].form)
			graph.shapes[src->index] = UNIFORM;
		shape = graph.shapes[src->index];
	}
	return resized_shape(shape, types[graph.registers.at[src->index]].bits,
			     types[src->type].bits);
}

static void infer_results(const struct node *node, const struct insn *insn)
{
	static struct shape sources[MAX_CALL_CELLS + 1];
	struct shape shape;

	for (unsigned int i = 0; i < insn->nr_src; i++)
		sources[i] = source_shape(node, &insn->src[i]);
	if (!insn->nr_dst)
		return;
	shape = infer_shape(insn, sources);
	for_each_operand(dst, insn, dst)
		if (dst->kind)
			fresh[dst->index] = (struct fresh){
				node, resized_shape(shape, types[dst->type].bits,
						    types[graph.registers.at[dst->index]].bits)
			};
}

static void infer_node(struct node *node)
{
	for_each_insn(insn, node)
		infer_results(node, insn);
	if (node->condition.kind)
		node->varies |= source_shape(node, &node->condition).form != FORM_UNIFORM;
	for_each_member(reg, node->written) {
		struct shape old = graph.shapes[reg], shape = join_shapes(old, fresh[reg].shape);

		fresh[reg].writer = NULL;
		if (!is_live_after(node, reg))
			continue;
		if (must_blend(node, reg))
			shape = blended_shape(shape);
		changed |= shape.form != old.form || shape.step != old.step ||
			   shape.zeros != old.zeros || shape.site != old.site ||
			   shape.guess != old.guess || shape.scale != old.scale;
		graph.shapes[reg] = shape;
	}
}

static void settle_shapes(void)
{
	do {
		changed = false;
		for (uint32_t i = graph.entries.at[0]; i < graph.nodes.size; i++) {
			infer_node(node_at(i));
			for_each_follower(node_at(i), spread_waiting);
		}
	} while (changed);
}

void analyse_warps(void)
{
	graph.shapes = NEW(struct shape, graph.nr_lasting);
	fresh = NEW(struct fresh, graph.registers.size);
	settle_shapes();
	/* A pointer that had rows until its index was found to vary has lost its scale. */
	for (uint32_t reg = 0; reg < graph.nr_lasting; reg++)
		if (graph.shapes[reg].form == FORM_VARYING &&
		    types[graph.registers.at[reg]].bits == 64)
			graph.shapes[reg] = (struct shape){ 0 };
	settle_shapes();
	for (uint32_t reg = 0; reg < graph.nr_lasting; reg++)
		if (!graph.shapes[reg].form)
			graph.shapes[reg] = VARYING;
	free(fresh);
}

static void mark(bool *flag)
{
	changed |= !*flag;
	*flag = true;
}

static void reach_converged(struct node *node, struct node *next, const uint32_t *later,
			    uint32_t count)
{
	mark(&next->converged);
	if (node->kind == MG_NODE_BARRIER || node->kind == MG_NODE_LATCH ||
	    node->part != next->part)
		mark(&next->resumes);
	if (node->kind != MG_NODE_BARRIER) {
		changed |= set_merge(next->dirty, node->dirty);
		changed |= set_merge(next->dirty, node->written);
	}
}

static void need_masked(struct node *node)
{
	mark(&node->masked);
	for (uint32_t i = 0; i < node->waiting.count; i++)
		mark(&node_at(node->waiting.at[i])->masked);
}

static void plan_converged(struct node *node)
{
	bool needs_others = node->kind == MG_NODE_BARRIER || node->kind == MG_NODE_COLLECTIVE;

	if (is_masked_only(node) || (needs_others && node->waiting.count))
		need_masked(node);
	if (node->polls && node->waiting.count)
		need_masked(node_at(node->next[0]));
	if (!is_masked_only(node))
		for_each_follower(node, reach_converged);
}

static void plan_masked(const struct node *node)
{
	struct node *next = node->next[0] == MG_NONE ? NULL : node_at(node->next[0]);

	for (int side = 0; side < 2 && node->next[side] != MG_NONE; side++)
		mark(&node_at(node->next[side])->masked);
	if (node->kind == MG_NODE_CALL)
		mark(&node_at(graph.entries.at[node->insns->callee->function->index])->masked);
	/* After a barrier or a call, and at the head of a loop, a whole warp may change back. */
	if (next && node->kind != MG_NODE_PLAIN && node->kind != MG_NODE_COLLECTIVE &&
	    node->function->is_kernel && !next->waiting.count && !is_masked_only(next)) {
		mark(&next->converged);
		mark(&next->resumes);
	}
}

static uint32_t weigh_nodes(uint32_t first, uint32_t last)
{
	uint32_t weight = 0;

	for (uint32_t i = first; i <= last; i++) {
		weight += BRANCH_WEIGHT;
		for_each_insn(insn, node_at(i))
			weight += ops[insn->op].class == CLASS_PURE ? 1 : BRANCH_WEIGHT;
	}
	return weight;
}

static void assign_parts(void)
{
	uint32_t part = 0, weight = 0;

	for (uint32_t first = graph.entries.at[0], last; first < graph.nodes.size;
	     first = last + 1) {
		last = node_at(first)->loop_end;
		if (last == MG_NONE || weigh_nodes(first, last) > MAX_UNCUT_LOOP)
			last = first;
		if (weight >= PART_WEIGHT && node_at(first)->kind != MG_NODE_EXIT) {
			part++;
			weight = 0;
		}
		weight += weigh_nodes(first, last);
		for (uint32_t i = first; i <= last; i++)
			node_at(i)->part = part;
	}
}

static bool may_lose_lanes(const struct node *node)
{
	for (int side = 0; side < 2 && node->next[side] != MG_NONE; side++)
		if (node_at(node->next[side])->kind == MG_NODE_EXIT)
			return node->varies || node->waiting.count;
	return false;
}

/* Warps are whole up to the first place at which only some lanes exit, or the loop around it. */
static void find_whole_nodes(void)
{
	uint32_t end = 0;

	for (uint32_t warp = 0; warp < graph.nr_warps; warp++)
		if (first_lanes(warp) != UINT32_MAX)
			return;
	while (end < graph.nodes.size && !may_lose_lanes(node_at(end)))
		end++;
	for (uint32_t i = 0; i <= end && i < graph.nodes.size; i++) {
		if (node_at(i)->loop_end != MG_NONE && node_at(i)->loop_end >= end)
			return;
		node_at(i)->is_whole = !node_at(i)->waiting.count;
	}
}

void plan_versions(void)
{
	struct node *entry = node_at(graph.entries.at[0]);

	assign_parts();
	entry->converged = entry->resumes = true;
	set_merge(entry->dirty, entry->live);
	do {
		changed = false;
		for_each(node, graph.nodes) {
			if (node->converged)
				plan_converged(node);
			if (node->masked)
				plan_masked(node);
		}
	} while (changed);
	for_each(node, graph.nodes)
		graph.has_masked_nodes |= node->masked;
	if (!graph.has_masked_nodes)
		find_whole_nodes();
	/* Lanes that the masked version has moved on need not share a base. */
	for (uint32_t reg = 0; graph.has_masked_nodes && reg < graph.nr_lasting; reg++)
		graph.shapes[reg].scale = 0;
}
