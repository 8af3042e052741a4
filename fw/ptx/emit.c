// SPDX-License-Identifier: MIT
/* Builds an instruction once, for each row or for all lanes, as the shape of its result asks. */
#include "fw/ptx/emit.h"

#define ROW_PURE(op) [OP_##op] = { .pure = emit_##op },
#define ROW_EFFECT(op) [OP_##op] = { .effect = emit_##op },
#define ROW_MEMORY(op) ROW_EFFECT(op)
#define ROW_SYNC(op)
#define ROW_FLOW(op)
#define ROW_ALIAS(op)
#define ROW_MACRO(op)
#define ROW_HINT(op)
#define EMITTER_ROW(op, name, class, ...) ROW_##class(op)
static const struct {
	void (*pure)(const struct insn *in, const ir *s, ir *d);
	void (*effect)(const struct insn *in);
} emitters[NR_OPS] = { PTX_OPS(EMITTER_ROW) };

/* How far the one source with a stride can move along @row before it wraps. */
static ir find_room(const struct insn *insn, const struct value *sources, unsigned int row)
{
	unsigned int moving = insn->nr_src - 1;
	ir start;

	while (moving && !sources[moving].shape.stride)
		moving--;
	if (sources[moving].shape.step)
		return sources[moving].rooms[row];
	start = sources[moving].parts[row];
	if (is_signed(insn->src[moving].type))
		start = ir_xori(start, BIT(31));
	return sources[moving].shape.stride > 0 ? ir_not(start) : start;
}

/* Moves the base, and keeps the index. An unsigned one is counted from the middle of its range. */
static struct value move_base(const struct insn *insn, const struct value *sources,
			      struct shape shape)
{
	ir s[MAX_OPERANDS] = { 0 }, base, index = NULL;

	for (unsigned int i = 0; i < insn->nr_src; i++) {
		s[i] = sources[i].parts[0];
		if (sources[i].shape.scale) {
			index = sources[i].index;
			s[i] = sources[i].base;
		} else if (sources[i].shape.form == FORM_VARYING) {
			uint32_t middle = is_signed(insn->src[i].type) ? 0 : BIT(31);

			index = ir_xori(s[i], middle);
			s[i] = ir_i32(middle);
		}
	}
	emitters[insn->op].pure(insn, s, &base);
	return indexed_value(shape, base, index);
}

static void emit_pure(const struct insn *insn)
{
	struct value sources[MAX_OPERANDS] = { 0 }, results[MAX_OPERANDS] = { 0 };
	struct shape shapes[MAX_OPERANDS] = { 0 }, shape;

	for (unsigned int i = 0; i < insn->nr_src; i++) {
		sources[i] = read_operand(&insn->src[i]);
		shapes[i] = sources[i].shape;
	}
	shape = infer_shape(insn, shapes);
	if (shape.scale) {
		write_operand(insn->dst, move_base(insn, sources, shape));
		return;
	}
	for (unsigned int part = 0; part < nr_parts(shape); part++) {
		ir s[MAX_OPERANDS] = { 0 }, d[MAX_OPERANDS] = { 0 };

		for (unsigned int i = 0; i < insn->nr_src; i++)
			s[i] = shape.form == FORM_VARYING ?
				       to_vector(&sources[i]) :
				       sources[i].parts[part % nr_parts(shapes[i])];
		emitters[insn->op].pure(insn, s, d);
		for (unsigned int i = 0; i < insn->nr_dst; i++)
			results[i].parts[part] = d[i];
		if (shape.step)
			results[0].rooms[part] = find_room(insn, sources, part);
	}
	for (unsigned int i = 0; i < insn->nr_dst; i++) {
		results[i].shape = shape;
		write_operand(&insn->dst[i], results[i]);
	}
}

void emit_insn(const struct insn *insn)
{
	if (emitters[insn->op].pure)
		emit_pure(insn);
	else
		emitters[insn->op].effect(insn);
}
