// SPDX-License-Identifier: MIT
/* The code of a variant's probes, and the tables that tell the run time what they mean. */
#include "fw/ptx/emit.h"
#include "fw/ptx/variant.h"

static ir load_word(ir pointer)
{
	return ir_load(ir_int_type(64, 0), pointer, 8);
}

static void add_to(ir pointer, ir amount)
{
	ir_store(ir_add(load_word(pointer), ir_resize(amount, 64, false)), pointer, 8);
}

#define TALLY_FIELD(hook, name)       \
	ir_at(POINTER_FIELD(tallies), \
	      (hook)->tally * sizeof(union mg_tally) + offsetof(union mg_tally, name))

static void count_stretch(const struct hook *hook)
{
	ir warp = ir_muli(ir_resize(gen.warp_index, 64, false), sizeof(uint64_t));

	add_to(TALLY_FIELD(hook, runs), ir_i64(1));
	add_to(TALLY_FIELD(hook, lanes), ir_call("ctpop", gen.mask));
	add_to(ir_offset(FIELD(issue_slots), warp), ir_i64(hook->issue_slots));
}

static void count_fork(const struct insn *in, const struct hook *hook)
{
	struct value predicate = read_operand(in->src);
	ir ayes, splits, example;

	if (predicate.shape.form == FORM_UNIFORM)
		return;
	ayes = ir_and(ir_mask(to_vector(&predicate)), gen.mask);
	splits = ir_and(ir_cmpi(NE, ayes, 0), ir_cmp(NE, ayes, gen.mask));
	add_to(TALLY_FIELD(hook, splits), splits);
	example = ir_select(splits, join_halves(ayes, gen.mask), ir_i64(0));
	ir_store(ir_call("umax", example, load_word(TALLY_FIELD(hook, example))),
		 TALLY_FIELD(hook, example), 8);
}

static ir trace_end(void)
{
	return ir_load(ir_pointer_type(), FIELD(trace), 8);
}

/* Nothing comes between the instructions of a node, so one look serves several of its events. */
static void make_room(const struct insn *in)
{
	static const struct insn *last;
	static const struct node *last_node;
	static unsigned int nr_events;
	ir_block full, go_on;

	if (gen.node != last_node || in <= last)
		nr_events = 0;
	last = in;
	last_node = gen.node;
	if (nr_events++ % MG_EVENTS_PER_LOOK)
		return;
	full = ir_new_block();
	go_on = ir_new_block();
	ir_expect(ir_cmp(ULT, trace_end(), POINTER_FIELD(trace_full)), go_on, full);
	ir_enter(full);
	call_rarely(MG_HELPER_observe, 0, 0);
	ir_jump(go_on);
	ir_enter(go_on);
}

static struct value read_address(const struct insn *in, const struct mg_probe *probe)
{
	bool is_narrow = probe->space == MG_SPACE_SHARED || probe->space == MG_SPACE_LOCAL;
	struct value address;

	if (in->nr_src > 1)
		return varying_value(join_halves(read_vector(in->src), read_vector(in->src + 1)));
	if (probe->kind >= MG_PROBE_BARRIER)
		return resize_value(resize_value(read_operand(in->src), 32, false), 64, false);
	address = resize_value(read_operand(in->src), is_narrow ? 32 : 64, false);
	shift_value(&address, in->offset);
	return address;
}

static void put_addresses(ir event, const struct value *address, struct mg_probe *probe)
{
	struct shape shape = address->shape;

	probe->nr_words = 1;
	if (shape.form != FORM_UNIFORM)
		probe->flags &= ~MG_PROBE_MERGES;
	if (shape.form == FORM_VARYING) {
		probe->layout =
			ir_bits(address->parts[0]) == 64 ? MG_LAYOUT_WIDE : MG_LAYOUT_NARROW;
		probe->nr_words += ir_bits(address->parts[0]) * MG_LANES / 64;
		ir_store(address->parts[0], ir_at(event, 8), 8);
		return;
	}
	probe->layout = MG_LAYOUT_ROWS;
	probe->nr_rows = nr_parts(shape);
	probe->stride = shape.stride;
	probe->step = shape.step;
	for (unsigned int i = 0; i < probe->nr_rows * (shape.step ? 2u : 1u); i++) {
		ir word =
			i < probe->nr_rows ? address->parts[i] : address->rooms[i - probe->nr_rows];

		ir_store(ir_resize(word, 64, false), ir_at(event, 8 * probe->nr_words++), 8);
	}
}

static void append_event(const struct insn *in, struct mg_probe probe)
{
	struct value address = read_address(in, &probe);
	ir event;

	if (!variant.info->at_once)
		make_room(in);
	event = trace_end();
	ir_store(gen.mask, event, 8);
	ir_store(ir_ori(gen.warp_index, variant.probes.size << 8), ir_at(event, 4), 4);
	put_addresses(event, &address, &probe);
	ir_store(ir_at(event, 8 * probe.nr_words), FIELD(trace), 8);
	PUSH(variant.probes, probe);
	if (variant.info->at_once)
		call_rarely(MG_HELPER_observe, 0, 0);
}

EFFECT_EMITTER(probe)
{
	const struct hook *hook = &variant.hooks.at[in->target];

	if (hook->kind == HOOK_STRETCH)
		count_stretch(hook);
	else if (hook->kind == HOOK_FORK)
		count_fork(in, hook);
	else
		append_event(in, hook->probe);
}

#define APPEND_LIST(list)                                                                          \
	.list = { append_bytes(variant.list.at, variant.list.size * sizeof(*variant.list.at), 8) - \
			  start,                                                                   \
		  variant.list.size }

uint32_t append_probing(void)
{
	uint32_t start = append_bytes(&(struct mg_probing){ 0 }, sizeof(struct mg_probing), 8);
	struct mg_probing probing = {
		APPEND_LIST(probes),
		APPEND_LIST(charges),
		APPEND_LIST(forks),
		APPEND_LIST(sources),
		APPEND_LIST(names),
		.nr_tallies = variant.nr_tallies,
		.spilled = variant.registers.spilled,
		.from_cubin = variant.registers.from_cubin,
	};

	memcpy(image.at + start, &probing, sizeof(probing));
	return start;
}
