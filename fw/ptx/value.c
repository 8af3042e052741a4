// SPDX-License-Identifier: MIT
/* Values in their three forms, the registers of the node being built, and their slots. */
#include "fw/ptx/emit.h"

struct emitter gen;

/* What the node at hand has read or written. */
static struct held {
	uint32_t visit;
	struct value value;
} *held;
static uint32_t visit;

unsigned int nr_parts(struct shape shape)
{
	return shape.form == FORM_ROWS ? graph.nr_rows : 1;
}

struct value uniform_value(ir scalar)
{
	return (struct value){ .shape = UNIFORM, .parts = { scalar } };
}

struct value varying_value(ir vector)
{
	return (struct value){ .shape = VARYING, .parts = { vector } };
}

ir value_at(const struct value *value, ir index)
{
	return ir_add(ir_splat(value->base, ir_width(index)),
		      ir_muli(ir_resize(index, 64, true), value->shape.scale));
}

/* Accesses need only the base and the index, so LLVM mostly drops the 64-bit vector. */
struct value indexed_value(struct shape shape, ir base, ir index)
{
	struct value value = { .shape = shape, .base = base, .index = index };

	value.parts[0] = value_at(&value, index);
	return value;
}

void shift_value(struct value *value, int64_t amount)
{
	for (unsigned int i = 0; i < nr_parts(value->shape); i++)
		value->parts[i] = ir_addi(value->parts[i], amount);
	if (value->shape.scale)
		value->base = ir_addi(value->base, amount);
}

static ir spread_rows(const ir *scalars, unsigned int count)
{
	ir rows[MG_MAX_ROWS] = { 0 };

	for (unsigned int i = 0; i < count; i++)
		rows[i] = ir_splat(scalars[i], MG_LANES / count);
	return ir_concat(rows, count);
}

ir to_vector(const struct value *value)
{
	struct shape shape = value->shape;
	ir vector, wrapped;

	if (shape.form == FORM_VARYING)
		return value->parts[0];
	vector = spread_rows(value->parts, nr_parts(shape));
	if (shape.stride)
		vector = ir_add(vector, ir_steps(ir_bits(vector), shape.stride, graph.row_width));
	if (!shape.step)
		return vector;
	wrapped = ir_cmp(UGT, ir_steps(32, shape.step, graph.row_width),
			 spread_rows(value->rooms, graph.nr_rows));
	return ir_select(
		wrapped,
		ir_addi(vector, mg_row_value(0, 0, shape.stride, shape.step, 1) - shape.stride),
		vector);
}

/*
 * @shape is at least as general as that of @value. Only a varying index gives a scale, so no
 * emitter may return a scalar where infer_shape() foresaw a vector.
 */
struct value coerce(struct value value, struct shape shape)
{
	struct value result = { .shape = shape };

	if (shape.form == FORM_VARYING && !shape.scale) {
		result.parts[0] = to_vector(&value);
		return result;
	}
	if (value.shape.form > shape.form || value.shape.stride != shape.stride ||
	    value.shape.scale != shape.scale)
		die("internal error: a register's shape was misjudged");
	result.base = value.base;
	result.index = value.index;
	for (unsigned int i = 0; i < nr_parts(shape); i++) {
		result.parts[i] = value.parts[i % nr_parts(value.shape)];
		result.rooms[i] = value.shape.step ? value.rooms[i] : ir_i32(UINT32_MAX);
	}
	return result;
}

struct value resize_value(struct value value, unsigned int bits, bool extend_sign)
{
	struct shape shape = resized_shape(value.shape, ir_bits(value.parts[0]), bits);

	if (shape.form == FORM_VARYING)
		value = coerce(value, shape);
	value.shape = shape;
	for (unsigned int i = 0; i < nr_parts(shape); i++)
		value.parts[i] = ir_resize(value.parts[i], bits, extend_sign);
	return value;
}

void start_node(const struct node *node)
{
	held = held ?: NEW(struct held, graph.registers.size);
	gen.node = node;
	visit++;
}

struct value read_register(uint32_t reg)
{
	if (held[reg].visit != visit)
		held[reg] = (struct held){ visit, gen.fetch(reg) };
	return held[reg].value;
}

/* Small things share cache lines. */
static uint32_t reserve_in_warp(uint32_t size)
{
	static uint32_t spare, spare_end;
	uint32_t offset = gen.warp_size;

	size = ALIGN(size, sizeof(struct mg_row));
	if (size <= spare_end - spare) {
		spare += size;
		return spare - size;
	}
	gen.warp_size += ALIGN(size, 64);
	if (size < 64) {
		spare = offset + size;
		spare_end = gen.warp_size;
	}
	return offset;
}

struct value read_operand(const struct operand *operand)
{
	unsigned int bits = types[operand->type].bits;
	struct value value;

	switch (operand->kind) {
	case OPERAND_REGISTER:
		value = resize_value(read_register(operand->index), bits, false);
		if (operand->negated)
			value.parts[0] = ir_not(value.parts[0]);
		return value;
	case OPERAND_SPECIAL:
		return resize_value(read_special(operand), bits, false);
	case OPERAND_SEGMENT:
		return uniform_value(ir_addi(FIXED_FIELD(segment), operand->value));
	case OPERAND_FRAME:
		gen.frames = gen.frames ?: reserve_in_warp(MG_LANES * sizeof(uint32_t));
		value = varying_value(
			ir_load(ir_int_type(32, MG_LANES), ir_at(gen.warp, gen.frames), 64));
		return varying_value(
			ir_addi(ir_resize(value.parts[0], bits, false), operand->value));
	default:
		value = uniform_value(ir_int(bits, operand->value));
		value.shape = operand_shape(operand);
		return value;
	}
}

ir read_vector(const struct operand *operand)
{
	struct value value = read_operand(operand);

	return to_vector(&value);
}

void write_operand(const struct operand *operand, struct value value)
{
	if (!operand->kind)
		return;
	value = resize_value(value, types[graph.registers.at[operand->index]].bits,
			     is_signed(operand->type));
	held[operand->index] = (struct held){ visit, value };
}

uint32_t lanes_slot(uint32_t reg)
{
	struct mg_slot *slot = &gen.slots[reg];

	slot->lanes =
		slot->lanes ?: reserve_in_warp(types[graph.registers.at[reg]].bits * MG_LANES / 8);
	return slot->lanes;
}

uint32_t rows_slot(uint32_t reg)
{
	struct mg_slot *slot = &gen.slots[reg];

	slot->rows =
		slot->rows ?: reserve_in_warp(nr_parts(graph.shapes[reg]) * sizeof(struct mg_row));
	return slot->rows;
}

ir_type stored_type(uint32_t reg, struct shape shape)
{
	unsigned int bits = types[graph.registers.at[reg]].bits;

	if (shape.form != FORM_VARYING)
		return ir_int_type(bits, 0);
	return bits == 1 ? ir_int_type(32, 0) : ir_int_type(shape.scale ? 32 : bits, MG_LANES);
}

ir to_stored(ir part)
{
	return ir_bits(part) == 1 && ir_width(part) ? ir_mask(part) : part;
}

ir from_stored(uint32_t reg, struct shape shape, ir stored)
{
	return shape.form == FORM_VARYING && graph.registers.at[reg] == TYPE_pred ?
		       ir_lanes(stored) :
		       stored;
}

ir blend_stored(ir fresh, ir old)
{
	if (ir_width(fresh))
		return ir_select(ir_lanes(gen.mask), fresh, old);
	return ir_or(ir_and(fresh, gen.mask), ir_and(old, ir_not(gen.mask)));
}
