// SPDX-License-Identifier: MIT
/*
 * Steers a warp through the masked version. The lanes at the lowest node run next, which brings
 * them back together on any graph. Lanes that keep polling give way to those at later nodes, and
 * then to other warps, so that whoever holds a lock gets to release it.
 */
#include "fw/sm/block.h"

/* How much patience a trip costs if it changed nothing. */
#define IDLE_TRIP 10

void mg_lanes_send(struct masked_warp *masked, uint32_t node, uint32_t lanes)
{
	struct group *groups = masked->groups;
	uint32_t place = masked->nr_groups;

	if (!lanes)
		return;
	while (place && groups[place - 1].node < node)
		place--;
	if (place && groups[place - 1].node == node) {
		groups[place - 1].lanes |= lanes;
		return;
	}
	for (struct group carried = { node, lanes }; place <= masked->nr_groups; place++) {
		struct group displaced = groups[place];

		groups[place] = carried;
		carried = displaced;
	}
	masked->nr_groups++;
}

void mg_lanes_unpark(const struct mg_sm_block *block, struct masked_warp *masked, uint32_t lanes)
{
	while (lanes) {
		uint32_t node = masked->parked_at[__builtin_ctz(lanes)], same = 0;

		for (int lane = 0; lane < MG_LANES; lane++)
			same |= (uint32_t)(masked->parked_at[lane] == node) << lane;
		mg_lanes_send(masked, block->kernel->nodes[node].next[0], lanes & same);
		lanes &= ~same;
	}
}

/* Returns no lanes if all are parked or have given way. */
static struct group take_group(struct masked_warp *masked)
{
	for (uint32_t i = masked->nr_groups; i--;) {
		struct group group = masked->groups[i];

		if (!(group.lanes & ~masked->yielded))
			continue;
		if (i != --masked->nr_groups)
			memmove(&masked->groups[i], &masked->groups[i + 1],
				(masked->nr_groups - i) * sizeof(group));
		masked->yielded &= ~group.lanes;
		return group;
	}
	return (struct group){ 0 };
}

static void end_lanes(struct mg_sm_block *block, struct masked_warp *masked, uint32_t lanes)
{
	masked->live &= ~lanes;
	if (!masked->live) {
		block->ctx->exited |= BIT(masked->index);
		return;
	}
	mg_collective_settle(block, masked);
	mg_barrier_settle(block, masked);
}

static void run_node(struct mg_sm_block *block, struct masked_warp *masked, struct group group)
{
	const struct mg_node *node = &block->kernel->nodes[group.node];
	mg_masked_fn *code = (mg_masked_fn *)((const char *)block->kernel->image + node->code);
	uint32_t taken =
		node->code ? code(block->ctx, masked->warp, group.node, group.lanes) : group.lanes;

	block->ctx->fuel -= node->cost;
	switch (node->kind) {
	case MG_NODE_EXIT:
		end_lanes(block, masked, group.lanes);
		break;
	case MG_NODE_CALL:
		mg_calls_enter(block, masked, group);
		break;
	case MG_NODE_RETURN:
		mg_calls_return(block, masked, group.lanes);
		break;
	case MG_NODE_BARRIER:
		mg_barrier_park(block, masked, group);
		break;
	case MG_NODE_COLLECTIVE:
		mg_collective_park(block, masked, group);
		break;
	default:
		mg_lanes_send(masked, node->next[0], taken);
		mg_lanes_send(masked, node->next[1], group.lanes & ~taken);
	}
}

void mg_lanes_run(struct mg_sm_block *block, struct masked_warp *masked)
{
	uint32_t changes = block->changes, bit = BIT(masked->index);
	struct mg_warp *warp = masked->warp;

	block->ctx->warp = masked->index;
	while (block->ctx->fuel >= 0) {
		struct group group = take_group(masked);
		const struct mg_node *node = &block->kernel->nodes[group.node];

		if (!group.lanes) {
			block->polled |= masked->nr_groups;
			masked->yielded = 0;
			warp->patience = MG_PATIENCE;
			break;
		}
		if (node->resumes && group.lanes == masked->live &&
		    mg_warp_to_converged(block, masked, group.node))
			return;
		if (node->polls) {
			warp->patience = max(
				warp->patience - (changes == block->changes ? IDLE_TRIP : 1), -1);
			changes = block->changes;
			masked->yielded |= warp->patience < 0 ? group.lanes : 0;
		}
		run_node(block, masked, group);
	}
	block->masked_ready &= ~bit;
	block->ctx->deferred |= masked->nr_groups ? bit : 0;
}
