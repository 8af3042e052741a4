// SPDX-License-Identifier: MIT
/* The video instructions: arithmetic on bytes and halves, in numbers too wide to overflow. */
#include "fw/ptx/emit.h"

static union video form_of(const struct insn *in)
{
	return (union video){ .bits = in->target };
}

static union selector selector_of(const struct insn *in, unsigned int operand)
{
	return (union selector){ .bits = in->offset >> operand * SELECTOR_BITS &
					 (BIT(SELECTOR_BITS) - 1) };
}

/* Digits are counted from the right. */
static unsigned int digit(union selector selector, unsigned int index)
{
	return selector.digits >> 3 * index & 7;
}

static ir part(ir word, unsigned int index, unsigned int bits, bool has_sign, unsigned int room)
{
	return ir_resize(ir_resize(ir_lshri(word, index * bits), bits, false), room, has_sign);
}

static ir scalar_source(const struct insn *in, const ir *s, unsigned int index)
{
	union selector selector = selector_of(in, index + 1);

	return part(s[index], digit(selector, 0), 8 * selector.size ?: 32,
		    form_of(in).signs >> index & 1, 64);
}

static ir clamp(ir value, unsigned int bits, bool has_sign)
{
	value = ir_call("smax", value, ir_like(value, has_sign ? -BIT(bits - 1) : 0));
	return ir_call("smin", value, ir_like(value, BIT(bits - has_sign) - 1));
}

static ir test(const struct insn *in, ir a, ir b)
{
	ir below = ir_cmp(SLT, a, b), same = ir_cmp(EQ, a, b);
	ir holds = HAS(in, eq) || HAS(in, ne) ? same :
		   HAS(in, lt) || HAS(in, ge) ? below :
						ir_or(below, same);

	return ir_resize(HAS(in, ne) || HAS(in, ge) || HAS(in, gt) ? ir_not(holds) : holds,
			 ir_bits(a), false);
}

static ir compute(const struct insn *in, ir a, ir b)
{
	switch (form_of(in).op) {
	case OP_vadd ... OP_vadd4:
		return ir_add(a, b);
	case OP_vsub ... OP_vsub4:
		return ir_sub(a, b);
	case OP_vabsdiff ... OP_vabsdiff4:
		return ir_call("abs", ir_sub(a, b), ir_int(1, false));
	case OP_vmin ... OP_vmin4:
		return ir_call("smin", a, b);
	case OP_vmax ... OP_vmax4:
		return ir_call("smax", a, b);
	case OP_vset ... OP_vset4:
		return test(in, a, b);
	case OP_vavrg2 ... OP_vavrg4:
		a = ir_add(a, b);
		return ir_ashri(ir_add(a, ir_resize(ir_cmpi(SGE, a, 0), ir_bits(a), false)), 1);
	default:
		b = HAS(in, clamp) ? ir_call("umin", b, ir_like(b, 32)) : ir_andi(b, 31);
		return form_of(in).op == OP_vshl ? ir_shl(a, b) : ir_ashr(a, b);
	}
}

static ir merge(ir old, ir fresh, unsigned int index, unsigned int bits)
{
	uint64_t mask = (BIT(bits) - 1) << index * bits;

	return ir_or(ir_andi(old, ~mask), ir_andi(ir_shli(fresh, index * bits), mask));
}

static ir simd(const struct insn *in, const ir *s, unsigned int count, bool has_sign)
{
	union selector written = selector_of(in, 0);
	unsigned int bits = 32 / count, mask = written.size ? 0 : BIT(count) - 1;
	ir result = s[2];

	for (unsigned int i = 0; i < written.count; i++)
		mask |= BIT(digit(written, i));
	for (unsigned int i = 0; i < count; i++) {
		ir x[2], value;

		if (!(mask >> i & 1))
			continue;
		for (unsigned int j = 0; j < 2; j++) {
			union selector selector = selector_of(in, j + 1);
			unsigned int from = selector.size ? digit(selector, i) : j * count + i;

			x[j] = part(s[from / count % 2], from % count, bits,
				    form_of(in).signs >> j & 1, 32);
		}
		value = compute(in, x[0], x[1]);
		if (HAS(in, sat))
			value = clamp(value, bits, has_sign);
		result = HAS(in, add) ? ir_add(result, value) : merge(result, value, i, bits);
	}
	return result;
}

static ir multiply_add(const struct insn *in, const ir *s)
{
	union video form = form_of(in);
	bool negates = (form.negations ^ form.negations >> 1) & 1, subtracts = form.negations >> 2;
	bool has_sign = form.signs || negates || subtracts;
	ir product = ir_mul(scalar_source(in, s, 0), scalar_source(in, s, 1));
	ir addend = ir_resize(subtracts ? ir_not(s[2]) : s[2], 64, has_sign), sum;

	sum = ir_addi(ir_add(negates ? ir_not(product) : product, addend),
		      HAS(in, po) || negates || subtracts);
	if (HAS(in, shr7) || HAS(in, shr15))
		sum = (has_sign ? ir_ashri : ir_lshri)(sum, HAS(in, shr7) ? 7 : 15);
	if (!HAS(in, sat))
		return sum;
	return has_sign ? clamp(sum, 32, true) : ir_call("umin", sum, ir_like(sum, UINT32_MAX));
}

static ir scalar(const struct insn *in, const ir *s, bool has_sign)
{
	union selector written = selector_of(in, 0);
	unsigned int bits = 8 * written.size ?: 32;
	ir value = compute(in, scalar_source(in, s, 0), scalar_source(in, s, 1)), other;

	if (HAS(in, sat))
		value = clamp(value, bits, has_sign);
	if (in->nr_src < 3)
		return value;
	other = ir_resize(s[2], 64, has_sign);
	if (HAS(in, min))
		return ir_call("smin", value, other);
	if (HAS(in, max))
		return ir_call("smax", value, other);
	return HAS(in, add) ? ir_add(value, other) : merge(other, value, digit(written, 0), bits);
}

EMITTER(video)
{
	enum op op = form_of(in).op;
	char last = ops[op].name[strlen(ops[op].name) - 1];
	bool has_sign = is_signed(in->type) && (op < OP_vset || op > OP_vset4);

	if (last == '2' || last == '4')
		d[0] = simd(in, s, last - '0', has_sign);
	else
		d[0] = ir_resize(op == OP_vmad ? multiply_add(in, s) : scalar(in, s, has_sign), 32,
				 false);
}
