// SPDX-License-Identifier: MIT
/*
 * The converged version: one function that runs a block's ready warps in turn. Registers are SSA
 * values in the shapes that analysis found, and each node starts with a phi for its own lanes and
 * one for each node at which others may wait. To stop, a warp saves those masks and the registers
 * that it has changed. A long kernel has several such functions, its parts: a warp stops to leave
 * one, and resumes in the next.
 */
#include "fw/ptx/emit.h"

/* Warps that stream through memory side by side take short turns, to share pages in the TLB. */
#define ROWS_PER_TURN 16

#define WARP_FIELD(name) ir_at(gen.warp, offsetof(struct mg_warp, name))

static struct arrival {
	ir function; /* in which the next two are valid */
	ir_block block;
	ir masks[1 + MG_MAX_WAITING];
	uint32_t nr_streams; /* before the node */
} *arrivals;

/* Stack variables, which LLVM turns into SSA. */
static struct variable {
	ir function; /* likewise */
	ir parts[MG_MAX_ROWS]; /* or the index */
	ir rooms[MG_MAX_ROWS];
	ir base;
} *variables;
static ir fuel, turn, ready, nr_started;
static ir_block next_warp, new_warp, end_warp, stop;
static ir stop_reason;

static ARRAY(ir) functions; /* of the parts */
static uint32_t part;
static ARRAY(uint32_t) ways_out; /* nodes of other parts that this one leads to */

/* The lanes at each of some nodes. */
struct whereabouts {
	struct node_set nodes;
	ir masks[MG_MAX_WAITING + 2];
};

static ir get(ir variable)
{
	return LLVMBuildLoad2(builder, LLVMGetAllocatedType(variable), variable, "");
}

static void set(ir variable, ir value)
{
	LLVMBuildStore(builder, value, variable);
}

static ir declare(ir_type type)
{
	ir_block here = ir_here();
	ir variable;

	LLVMPositionBuilderBefore(
		builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(functions.at[part])));
	variable = LLVMBuildAlloca(builder, type, "");
	/* No warp needs what the one before it left. */
	LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(new_warp));
	set(variable, LLVMGetUndef(type));
	ir_enter(here);
	return variable;
}

static const struct variable *variable_of(uint32_t reg)
{
	struct variable *variable = &variables[reg];
	struct shape shape = graph.shapes[reg];

	for (unsigned int i = 0; variable->function != functions.at[part] && i < nr_parts(shape);
	     i++) {
		variable->parts[i] = declare(stored_type(reg, shape));
		variable->rooms[i] = shape.step ? declare(ir_int_type(32, 0)) : NULL;
		variable->base = shape.scale ? declare(ir_int_type(64, 0)) : NULL;
	}
	variable->function = functions.at[part];
	return variable;
}

static struct value fetch(uint32_t reg)
{
	struct value value = { .shape = graph.shapes[reg] };

	if (value.shape.scale)
		return indexed_value(value.shape, get(variable_of(reg)->base),
				     get(variable_of(reg)->parts[0]));
	for (unsigned int i = 0; i < nr_parts(value.shape); i++) {
		value.parts[i] = from_stored(reg, value.shape, get(variable_of(reg)->parts[i]));
		value.rooms[i] = value.shape.step ? get(variable_of(reg)->rooms[i]) : NULL;
	}
	return value;
}

static void write_back(const struct node *node, uint32_t reg)
{
	struct value value = coerce(read_register(reg), graph.shapes[reg]);

	if (value.shape.scale) {
		set(variable_of(reg)->base, value.base);
		set(variable_of(reg)->parts[0], value.index);
		return;
	}
	for (unsigned int i = 0; i < nr_parts(value.shape); i++) {
		ir stored = to_stored(value.parts[i]);

		if (must_blend(node, reg))
			stored = blend_stored(stored, get(variable_of(reg)->parts[i]));
		set(variable_of(reg)->parts[i], stored);
		if (value.shape.step)
			set(variable_of(reg)->rooms[i], value.rooms[i]);
	}
}

static void fill(uint32_t reg, ir (*make)(ir_type type))
{
	for (unsigned int i = 0; i < nr_parts(graph.shapes[reg]); i++) {
		set(variable_of(reg)->parts[i], make(stored_type(reg, graph.shapes[reg])));
		if (graph.shapes[reg].step)
			set(variable_of(reg)->rooms[i], make(ir_int_type(32, 0)));
	}
	if (graph.shapes[reg].scale)
		set(variable_of(reg)->base, make(ir_int_type(64, 0)));
}

static void copy_part(ir variable, uint32_t offset, bool outward)
{
	ir_type type = LLVMGetAllocatedType(variable);
	unsigned int align = LLVMGetTypeKind(type) == LLVMVectorTypeKind ? 16 : 4;
	bool is_flag = type == ir_int_type(1, 0);
	ir slot = ir_at(gen.warp, offset);

	if (outward)
		ir_store(is_flag ? ir_resize(get(variable), 8, false) : get(variable), slot, align);
	else
		set(variable, is_flag ? ir_resize(ir_load(ir_int_type(8, 0), slot, 1), 1, false) :
					ir_load(type, slot, align));
}

/* Between a register's variables and its slot. */
static void copy_register(uint32_t reg, bool outward)
{
	struct shape shape = graph.shapes[reg];

	if (shape.scale)
		copy_part(variable_of(reg)->base, rows_slot(reg), outward);
	if (shape.form == FORM_VARYING) {
		copy_part(variable_of(reg)->parts[0], lanes_slot(reg), outward);
		return;
	}
	for (unsigned int i = 0; i < nr_parts(shape); i++) {
		uint32_t row = rows_slot(reg) + i * sizeof(struct mg_row);

		copy_part(variable_of(reg)->parts[i], row, outward);
		if (shape.step)
			copy_part(variable_of(reg)->rooms[i], row + offsetof(struct mg_row, room),
				  outward);
	}
}

static ir lanes_at(const struct whereabouts *where, uint32_t node)
{
	int index = find_node(&where->nodes, node);

	return index < 0 ? ir_i32(0) : where->masks[index];
}

static ir waiting_field(unsigned int index)
{
	return ir_at(WARP_FIELD(waiting), index * sizeof(uint32_t));
}

/* Leaves the warp at the start of @target, coming from the start of the node at hand. */
static void save_warp(uint32_t target, const struct whereabouts *where)
{
	const struct node *node = node_at(target);
	const uint64_t *live = live_in_warp(node);

	for_each_member(reg, live)
		if (set_has(gen.node->dirty, reg))
			copy_register(reg, true);
	ir_store(ir_i32(target), WARP_FIELD(node), 4);
	ir_store(gen.mask, WARP_FIELD(lanes), 4);
	for (uint32_t i = 0; i < node->waiting.count; i++)
		ir_store(lanes_at(where, node->waiting.at[i]), waiting_field(i), 4);
}

static void stop_at(uint32_t target, const struct whereabouts *where, ir reason)
{
	save_warp(target, where);
	ir_feed(stop_reason, reason, ir_here());
	ir_jump(stop);
}

static void stop_unless(ir test, uint32_t target, const struct whereabouts *where, ir reason)
{
	ir_block go_on = ir_new_block(), halt = ir_new_block();

	ir_expect(test, go_on, halt);
	ir_enter(halt);
	stop_at(target, where, reason);
	ir_enter(go_on);
}

static const struct arrival *arrival_at(uint32_t index)
{
	struct arrival *arrival = &arrivals[index];
	ir_block here = ir_here();

	if (arrival->function == functions.at[part])
		return arrival;
	arrival->function = functions.at[part];
	ir_enter(arrival->block = ir_new_block());
	for (uint32_t i = 0; i <= node_at(index)->waiting.count; i++)
		arrival->masks[i] = LLVMBuildPhi(builder, ir_int_type(32, 0), "");
	ir_enter(here);
	if (node_at(index)->part != part)
		PUSH(ways_out, index);
	return arrival;
}

/* Returns the block that the caller must then branch to. */
static ir_block hand_over(uint32_t target, const struct whereabouts *where)
{
	const struct node *node = node_at(target);

	ir_feed(arrival_at(target)->masks[0], lanes_at(where, target), ir_here());
	for (uint32_t i = 0; i < node->waiting.count; i++)
		ir_feed(arrivals[target].masks[1 + i], lanes_at(where, node->waiting.at[i]),
			ir_here());
	return arrivals[target].block;
}

/* Sends @lanes[i] on to @next[i], then runs the lowest node that has any. */
static void proceed(const struct whereabouts *before, const uint32_t *next, const ir *lanes,
		    unsigned int count)
{
	struct whereabouts where = { .nodes = pending_after(gen.node, next, count) };
	unsigned int nr_candidates = count_candidates(&where.nodes, next, count);
	bool may_end = false;

	for (uint32_t i = 0; i < where.nodes.count; i++)
		where.masks[i] = lanes_at(before, where.nodes.at[i]);
	for (unsigned int i = 0; i < count; i++) {
		int index = find_node(&where.nodes, next[i]);

		if (index < 0)
			may_end = true;
		else
			where.masks[index] = ir_or(lanes[i], where.masks[index]);
	}
	for (unsigned int i = 0; i < nr_candidates; i++) {
		ir_block target = hand_over(where.nodes.at[i], &where), otherwise;

		if (i + 1 == nr_candidates && !may_end) {
			ir_jump(target);
			return;
		}
		otherwise = ir_new_block();
		ir_branch(ir_cmpi(NE, where.masks[i], 0), target, otherwise);
		ir_enter(otherwise);
	}
	ir_jump(end_warp);
}

static void end_node(const struct node *node, const struct whereabouts *where)
{
	ir condition = NULL;
	ir_block sides[2];

	if (node->condition.kind)
		condition = node->varies ? read_vector(&node->condition) :
					   read_operand(&node->condition).parts[0];
	for_each_member(reg, node->written)
		if (is_live_after(node, reg))
			write_back(node, reg);
	if (!condition) {
		proceed(where, node->next, &gen.mask, 1);
	} else if (node->varies) {
		ir taken = ir_and(ir_mask(condition), gen.mask);

		proceed(where, node->next, (ir[]){ taken, ir_xor(gen.mask, taken) }, 2);
	} else {
		sides[0] = ir_new_block();
		sides[1] = ir_new_block();
		ir_branch(condition, sides[0], sides[1]);
		for (int side = 0; side < 2; side++) {
			ir_enter(sides[side]);
			proceed(where, &node->next[side], &gen.mask, 1);
		}
	}
}

static ir lanes_elsewhere(const struct whereabouts *where)
{
	ir lanes = ir_i32(0);

	for (uint32_t i = 0; i < where->nodes.count; i++)
		lanes = ir_or(where->masks[i], lanes);
	return lanes;
}

static ir warp_bit(void)
{
	return ir_shl(ir_i32(1), gen.warp_index);
}

static void build_barrier(uint32_t index, const struct whereabouts *where)
{
	if (where->nodes.count)
		stop_unless(ir_cmpi(EQ, lanes_elsewhere(where), 0), index, where,
			    ir_i32(MG_STOP_MASKED));
	save_warp(gen.node->next[0], &(struct whereabouts){ 0 });
	STORE_FIELD(arrived, ir_or(LOAD_FIELD(arrived), warp_bit()));
	ir_jump(next_warp);
}

static void build_collective(uint32_t index, const struct whereabouts *where)
{
	if (where->nodes.count) {
		struct value members = read_members(gen.node->insns);
		ir absent = lanes_elsewhere(where);

		if (members.shape.form == FORM_UNIFORM)
			absent = ir_and(absent, members.parts[0]);
		stop_unless(ir_cmpi(EQ, absent, 0), index, where, ir_i32(MG_STOP_MASKED));
	}
	emit_collective(gen.node);
}

static void build_latch(const struct node *latch, const struct whereabouts *where)
{
	ir left = ir_subi(get(fuel), latch->cost), goes_on = ir_cmpi(SGE, left, 0);
	uint32_t nr_streams = gen.nr_streams - arrivals[latch->next[0]].nr_streams;
	ir reason = ir_i32(MG_STOP_FUEL);

	set(fuel, left);
	if (nr_streams && graph.extent[graph.along] > MG_LANES) {
		set(turn, ir_subi(get(turn), nr_streams));
		goes_on = ir_cmpi(SGE, ir_or(left, get(turn)), 0);
	}
	if (latch->polls) {
		ir patience = ir_subi(ir_load(ir_int_type(32, 0), WARP_FIELD(patience), 4), 1);
		ir is_patient = ir_cmpi(SGE, patience, 0);

		ir_store(patience, WARP_FIELD(patience), 4);
		goes_on = ir_and(goes_on, is_patient);
		reason = ir_select(is_patient, reason, ir_i32(MG_STOP_POLL));
	}
	stop_unless(goes_on, latch->next[0], where, reason);
}

/* Otherwise a value that only some paths set would seem to live all around the loop. */
static void forget_dead(uint32_t header)
{
	const uint64_t *live = live_in_warp(node_at(header));
	static uint64_t *written;

	written = written ?: new_set();
	memset(written, 0, graph.set_words * sizeof(*written));
	for (uint32_t i = header; i < node_at(header)->loop_end && node_at(i)->part == part; i++)
		set_merge(written, node_at(i)->written);
	for_each_member(reg, written)
		if (!set_has(live, reg))
			fill(reg, LLVMGetUndef);
}

static struct whereabouts arrive(uint32_t index)
{
	const struct node *node = node_at(index);
	struct whereabouts where = { .nodes = node->waiting };

	ir_enter(arrival_at(index)->block);
	start_node(node);
	gen.mask = node->is_whole ? ir_i32(UINT32_MAX) : arrivals[index].masks[0];
	memcpy(where.masks, arrivals[index].masks + 1, node->waiting.count * sizeof(ir));
	return where;
}

static void build_node(uint32_t index)
{
	const struct node *node = node_at(index);
	struct whereabouts where = arrive(index);

	arrivals[index].nr_streams = gen.nr_streams;
	if (is_masked_only(node)) {
		stop_at(index, &where, ir_i32(MG_STOP_MASKED));
		return;
	}
	if (node->loop_end != MG_NONE)
		forget_dead(index);
	switch (node->kind) {
	case MG_NODE_EXIT:
		ir_jump(end_warp);
		return;
	case MG_NODE_BARRIER:
		build_barrier(index, &where);
		return;
	case MG_NODE_COLLECTIVE:
		build_collective(index, &where);
		break;
	case MG_NODE_LATCH:
		build_latch(node, &where);
		break;
	default:
		for_each_insn(insn, node)
			emit_insn(insn);
	}
	end_node(node, &where);
}

static void build_resumption(uint32_t index)
{
	const struct node *node = node_at(index);
	struct whereabouts where = { .nodes = node->waiting };
	const uint64_t *live = live_in_warp(node);

	for_each_member(reg, live)
		copy_register(reg, false);
	for (uint32_t i = 0; i < node->waiting.count; i++)
		where.masks[i] = ir_load(ir_int_type(32, 0), waiting_field(i), 4);
	where.nodes.at[where.nodes.count] = index;
	where.masks[where.nodes.count++] = ir_load(ir_int_type(32, 0), WARP_FIELD(lanes), 4);
	ir_jump(hand_over(index, &where));
}

static ir read_first_lanes(void)
{
	ir lanes[MG_LANES], table;
	bool are_alike = true;

	for (uint32_t warp = 0; warp < graph.nr_warps; warp++) {
		lanes[warp] = ir_i32(first_lanes(warp));
		are_alike &= first_lanes(warp) == first_lanes(0);
	}
	if (are_alike)
		return ir_i32(first_lanes(0));
	table = LLVMAddGlobal(ir_module, LLVMArrayType2(ir_int_type(32, 0), graph.nr_warps),
			      "lanes");
	LLVMSetInitializer(table, LLVMConstArray2(ir_int_type(32, 0), lanes, graph.nr_warps));
	LLVMSetGlobalConstant(table, true);
	LLVMSetLinkage(table, LLVMPrivateLinkage);
	return ir_load(ir_int_type(32, 0), ir_offset(table, ir_muli(gen.warp_index, 4)), 4);
}

/* A warp that has not run yet has nothing in memory. */
static void build_start(void)
{
	uint32_t entry = graph.entries.at[0];
	bool polls = false;

	set(nr_started, ir_addi(gen.warp_index, 1));
	for_each(node, graph.nodes)
		polls |= node->polls;
	if (polls)
		ir_store(ir_i32(MG_PATIENCE), WARP_FIELD(patience), 4);
	for_each_member(reg, node_at(entry)->live)
		fill(reg, LLVMConstNull);
	ir_jump(hand_over(entry, &(struct whereabouts){ .nodes = { 1, { entry } },
							.masks = { read_first_lanes() } }));
}

static void store_progress(void)
{
	STORE_FIELD(fuel, get(fuel));
	STORE_FIELD(ready, get(ready));
	STORE_FIELD(nr_started, get(nr_started));
}

static void build_return(ir reason)
{
	store_progress();
	LLVMBuildRet(builder, reason);
}

/* The warp at hand is the lowest that is ready, so the other part takes it up. */
static void go_to_part(uint32_t other)
{
	ir function = functions.at[other], call;

	set(ready, ir_or(get(ready), warp_bit()));
	store_progress();
	call = LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, &gen.context, 1,
			      "");
	LLVMSetTailCallKind(call, LLVMTailCallKindMustTail);
	LLVMBuildRet(builder, call);
}

static void build_way_out(uint32_t target)
{
	struct whereabouts where = arrive(target);

	save_warp(target, &where);
	go_to_part(node_at(target)->part);
}

/* A warp that has only used up its turn needs nothing of the run time. */
static void build_stop(void)
{
	ir_block rotate = ir_new_block(), leave = ir_new_block();

	ir_enter(stop = ir_new_block());
	stop_reason = LLVMBuildPhi(builder, ir_int_type(32, 0), "");
	ir_branch(ir_and(ir_cmpi(EQ, stop_reason, MG_STOP_FUEL), ir_cmpi(SGE, get(fuel), 0)),
		  rotate, leave);
	ir_enter(rotate);
	STORE_FIELD(deferred, ir_or(LOAD_FIELD(deferred), warp_bit()));
	ir_jump(next_warp);
	ir_enter(leave);
	build_return(stop_reason);
}

static void continue_if(ir test, ir_block otherwise)
{
	ir_block next = ir_new_block();

	ir_branch(test, next, otherwise);
	ir_enter(next);
}

/* With no masked warp to think of, it releases the barrier and starts the next block itself. */
static void build_next_round(ir_block leave)
{
	ir all = ir_i32(UINT32_MAX >> (MG_LANES - graph.nr_warps)), arrived = LOAD_FIELD(arrived);
	ir x = ir_load(ir_int_type(32, 0), FIELD(ctaid), 4), left;
	ir_block ended = ir_new_block();

	continue_if(ir_cmp(EQ, ir_or(arrived, LOAD_FIELD(exited)), all), leave);
	continue_if(ir_cmpi(NE, arrived, 0), ended);
	set(ready, arrived);
	STORE_FIELD(arrived, ir_i32(0));
	ir_jump(next_warp);

	ir_enter(ended);
	left = ir_subi(get(fuel), (uint64_t)graph.cost * graph.nr_warps);
	continue_if(ir_and(ir_cmp(ULT, x, LOAD_FIELD(last_x)), ir_cmpi(SGT, left, 0)), leave);
	set(fuel, left);
	set(ready, all);
	set(nr_started, ir_i32(0));
	STORE_FIELD(exited, ir_i32(0));
	ir_store(ir_addi(x, 1), FIELD(ctaid), 4);
	ir_jump(next_warp);
}

/* Only the first part starts warps, and knows where all nodes are. */
static void build_choice(void)
{
	ir_block resume = ir_new_block(), elsewhere = ir_new_block();
	ir choice;

	continue_if(ir_cmp(EQ, gen.warp_index, get(nr_started)), resume);
	if (part)
		ir_jump(elsewhere);
	else
		build_start();
	ir_enter(elsewhere);
	if (part)
		go_to_part(0);
	else
		LLVMBuildUnreachable(builder);
	ir_enter(resume);
	choice = LLVMBuildSwitch(builder, ir_load(ir_int_type(32, 0), WARP_FIELD(node), 4),
				 elsewhere, 0);
	for (uint32_t i = graph.entries.at[0] + 1, seen = 0; i < graph.nodes.size; i++) {
		const struct node *node = node_at(i);

		if (!node->resumes || (part && node->part != part))
			continue;
		if (node->part == part) {
			ir_enter(resume = ir_new_block());
			build_resumption(i);
		} else if (node->part != seen) {
			ir_enter(resume = ir_new_block());
			go_to_part(seen = node->part);
		}
		LLVMAddCase(choice, ir_i32(i), resume);
	}
}

static void build_dispatch(void)
{
	ir_block idle = ir_new_block(), leave = ir_new_block(), choose = ir_new_block();
	ir warps;

	ir_enter(next_warp);
	warps = get(ready);
	ir_branch(ir_cmpi(NE, warps, 0), new_warp = ir_new_block(), idle);
	ir_enter(idle);
	if (graph.has_masked_nodes)
		ir_jump(leave);
	else
		build_next_round(leave);
	ir_enter(leave);
	build_return(ir_i32(MG_STOP_IDLE));

	ir_enter(new_warp);
	set(ready, ir_and(warps, ir_subi(warps, 1)));
	gen.warp_index = ir_andi(ir_call("cttz", warps, ir_int(1, true)), MG_LANES - 1);
	set(turn, ir_i64(ROWS_PER_TURN));
	STORE_FIELD(warp, gen.warp_index);
	gen.warp = ir_offset(POINTER_FIELD(warps),
			     ir_resize(ir_mul(gen.warp_index, FIXED_FIELD(warp_size)), 64, false));
	ir_jump(choose);
	ir_enter(choose);
	build_choice();
}

static void build_part(void)
{
	gen.context = LLVMGetParam(functions.at[part], 0);
	ir_enter(LLVMGetEntryBasicBlock(functions.at[part]));
	fuel = LLVMBuildAlloca(builder, ir_int_type(64, 0), "fuel");
	turn = LLVMBuildAlloca(builder, ir_int_type(64, 0), "turn");
	ready = LLVMBuildAlloca(builder, ir_int_type(32, 0), "ready");
	nr_started = LLVMBuildAlloca(builder, ir_int_type(32, 0), "nr_started");
	set(fuel, LOAD_FIELD(fuel));
	set(ready, LOAD_FIELD(ready));
	set(nr_started, LOAD_FIELD(nr_started));
	ir_jump(next_warp = ir_new_block());
	ways_out.size = 0;
	build_dispatch();
	build_stop();
	ir_enter(end_warp = ir_new_block());
	STORE_FIELD(exited, ir_or(LOAD_FIELD(exited), warp_bit()));
	ir_jump(next_warp);
	for (uint32_t i = 0; i < graph.nodes.size; i++)
		if (node_at(i)->converged && node_at(i)->part == part)
			build_node(i);
	for_each(target, ways_out)
		build_way_out(*target);
}

void build_converged(void)
{
	gen.fetch = fetch;
	variables = NEW(struct variable, graph.nr_lasting);
	arrivals = NEW(struct arrival, graph.nodes.size);
	/* LLVM numbers the names after the first. */
	while (functions.size <= node_at(graph.nodes.size - 1)->part)
		PUSH(functions, ir_function("converged", ir_int_type(32, 0),
					    (ir_type[]){ ir_pointer_type() }, 1));
	for (part = 0; part < functions.size; part++)
		build_part();
}
