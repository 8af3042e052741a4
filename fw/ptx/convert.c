// SPDX-License-Identifier: MIT
/* Conversions. The common ones are inline, and the run time does the rest lane by lane. */
#include <math.h>

#include "fw/ptx/emit.h"

enum mg_rounding rounding_of(const struct insn *in)
{
	if (HAS(in, rm) || HAS(in, rmi))
		return MG_ROUND_DOWN;
	if (HAS(in, rp) || HAS(in, rpi))
		return MG_ROUND_UP;
	if (HAS(in, rz) || HAS(in, rzi))
		return MG_ROUND_ZERO;
	return HAS(in, rna) ? MG_ROUND_AWAY : MG_ROUND_NEAREST;
}

enum mg_number number_of(enum type type)
{
	static const uint8_t numbers[NR_TYPES] = {
		[TYPE_f64] = MG_DOUBLE,	   [TYPE_f32] = MG_FLOAT,   [TYPE_tf32] = MG_TF32,
		[TYPE_f16] = MG_HALF,	   [TYPE_f16x2] = MG_HALF,  [TYPE_bf16] = MG_BFLOAT,
		[TYPE_bf16x2] = MG_BFLOAT, [TYPE_e4m3x2] = MG_E4M3, [TYPE_e5m2x2] = MG_E5M2,
	};

	return is_signed(type) ? MG_SIGNED : numbers[type];
}

unsigned int nr_halves(enum type type)
{
	return 1u << type & (T(f16x2) | T(bf16x2) | T(e4m3x2) | T(e5m2x2)) ? 2 : 1;
}

static unsigned int half_bits(enum type type)
{
	return types[type].bits / nr_halves(type);
}

static ir flush_subnormal(enum type type, ir bits)
{
	uint64_t exponent = number_of(type) == MG_DOUBLE ? 0x7ffull << 52 :
			    number_of(type) == MG_HALF	 ? 0x7c00 :
							   0x7f800000u >> (32 - ir_bits(bits));

	return ir_select(ir_cmpi(EQ, ir_andi(bits, exponent), 0),
			 ir_andi(bits, BIT(ir_bits(bits) - 1)), bits);
}

ir saturate_real(ir real)
{
	ir zero = ir_real(real, 0), one = ir_real(real, 1);

	real = ir_select(ir_fcmp(OGT, real, zero), real, zero);
	return ir_select(ir_fcmp(OLT, real, one), real, one);
}

ir rectify(ir real)
{
	return ir_select(ir_fcmp(OLE, real, ir_real(real, 0)), ir_real(real, 0), real);
}

static ir convert_slowly(union mg_operation request, ir value, unsigned int bits)
{
	return apply_helper(MG_HELPER_convert, request.bits, bits, &value, 1);
}

/* Both are a half's upper bits, but E4M3 has a bit less of exponent, and a single NaN. */
static ir unpack_byte(ir byte, bool is_e4m3)
{
	ir wide = ir_resize(byte, 16, true), size = ir_andi(wide, 0x7f);
	ir half = is_e4m3 ? ir_andi(ir_shli(wide, 7), 0xbf80) : ir_shli(wide, 8);
	ir real = ir_resize_real(ir_as_real(half), 32);

	if (is_e4m3)
		real = ir_fmul(real, ir_real(real, 256));
	return ir_as_real(ir_select(ir_cmpi(UGT, size, is_e4m3 ? 0x7e : 0x7c),
				    ir_like(ir_as_int(real), INT32_MAX), ir_as_int(real)));
}

ir unpack_real(enum type type, ir bits, unsigned int index, bool flush)
{
	bits = ir_resize(index ? ir_lshri(bits, half_bits(type)) : bits, half_bits(type), false);
	if (flush)
		bits = flush_subnormal(type, bits);
	switch (number_of(type)) {
	case MG_HALF:
		return ir_resize_real(ir_as_real(bits), 32);
	case MG_BFLOAT:
		return ir_as_real(ir_shli(ir_resize(bits, 32, false), 16));
	case MG_E4M3:
	case MG_E5M2:
		return unpack_byte(bits, number_of(type) == MG_E4M3);
	default:
		return ir_as_real(bits);
	}
}

ir round_to_odd(ir high, ir low)
{
	ir nearest = ir_resize_real(high, 32), bits = ir_as_int(nearest);
	ir rest = ir_fadd(ir_fsub(high, ir_resize_real(nearest, 64)), low), zero = ir_real(rest, 0);
	ir overshot = ir_xor(ir_fcmp(OLT, rest, zero), ir_cmpi(SLT, bits, 0));
	ir odd = ir_ori(ir_sub(bits, ir_resize(overshot, 32, false)), 1);

	return ir_as_real(ir_select(ir_fcmp(ONE, rest, zero), odd, bits));
}

static ir to_bfloat(ir real)
{
	ir bits = ir_as_int(real);
	ir rounded = ir_add(ir_addi(bits, 0x7fff), ir_andi(ir_lshri(bits, 16), 1));

	return ir_resize(ir_lshri(rounded, 16), 16, false);
}

ir pack_real(enum type type, ir real, bool flush)
{
	ir bits;

	if (types[type].kind == KIND_SMALL && ir_bits(real) == 64)
		real = round_to_odd(real, ir_real(real, 0));
	if (number_of(type) == MG_BFLOAT)
		bits = to_bfloat(real);
	else
		bits = ir_as_int(ir_resize_real(real, half_bits(type)));
	/* A GPU makes only one NaN of 16 bits. */
	if (ir_bits(bits) == 16)
		bits = ir_select(ir_fcmp(UNO, real, real), ir_like(bits, INT16_MAX), bits);
	return flush ? flush_subnormal(type, bits) : bits;
}

ir join_halves(ir low, ir high)
{
	unsigned int bits = ir_bits(low);

	return ir_or(ir_resize(low, 2 * bits, false),
		     ir_shli(ir_resize(high, 2 * bits, false), bits));
}

static uint64_t largest(enum type type)
{
	return UINT64_MAX >> (64 - types[type].bits + is_signed(type));
}

static ir integer_to_integer(const struct insn *in, ir value)
{
	bool from_signed = is_signed(in->type2);

	if (HAS(in, sat) && from_signed &&
	    (!is_signed(in->type) || largest(in->type) < largest(in->type2)))
		value = ir_call("smax", value,
				ir_like(value, is_signed(in->type) ? ~largest(in->type) : 0));
	if (HAS(in, sat) && largest(in->type) < largest(in->type2)) {
		ir limit = ir_like(value, largest(in->type));

		value = from_signed ? ir_call("smin", value, limit) : ir_call("umin", value, limit);
	}
	return ir_resize(value, types[in->type].bits, from_signed);
}

static ir round_to_integral(const struct insn *in, ir real)
{
	if (HAS(in, rmi))
		return ir_call("floor", real);
	if (HAS(in, rpi))
		return ir_call("ceil", real);
	return HAS(in, rzi) ? ir_call("trunc", real) : ir_call("roundeven", real);
}

static ir real_to_integer(const struct insn *in, ir real)
{
	unsigned int bits = types[in->type].bits;
	bool has_sign = is_signed(in->type);
	double end = ldexp(1, bits - has_sign);
	ir lowest = ir_real(real, has_sign ? -end : 0), result;
	/* Where a double or 64 bits take part, hardware gives only the top bit for a NaN. */
	uint64_t for_nan = bits == 64 || ir_bits(real) == 64 ? BIT(bits - 1) : 0;

	if (!HAS(in, rzi))
		real = round_to_integral(in, real);
	result = LLVMBuildCast(builder, has_sign ? LLVMFPToSI : LLVMFPToUI,
			       ir_select(ir_fcmp(OGT, real, lowest), real, lowest),
			       ir_int_type(bits, ir_width(real)), "");
	result = ir_select(ir_fcmp(OGE, real, ir_real(real, end)),
			   ir_like(result, largest(in->type)), result);
	return ir_select(ir_fcmp(UNO, real, real), ir_like(result, for_nan), result);
}

static ir integer_to_real(const struct insn *in, ir value)
{
	union mg_operation request = { .rounding = rounding_of(in),
				       .from = number_of(in->type2),
				       .to = number_of(in->type) };
	unsigned int bits = types[in->type].bits;
	bool has_sign = is_signed(in->type2), is_exact = ir_bits(value) < bits;

	if (types[in->type].kind == KIND_SMALL || (request.rounding && !is_exact))
		value = convert_slowly(request, ir_resize(value, 64, has_sign), bits);
	else
		value = ir_as_int(LLVMBuildCast(builder, has_sign ? LLVMSIToFP : LLVMUIToFP, value,
						ir_real_type(bits, ir_width(value)), ""));
	return HAS(in, sat) ?
		       pack_real(in->type, saturate_real(unpack_real(in->type, value, 0, false)),
				 false) :
		       value;
}

static ir real_to_real(const struct insn *in, ir real)
{
	union mg_operation request = { .rounding = rounding_of(in),
				       .from = ir_bits(real) == 64 ? MG_DOUBLE : MG_FLOAT,
				       .to = number_of(in->type),
				       .finite = HAS(in, satfinite) };
	bool flushes = HAS(in, ftz) && in->type == TYPE_f32;
	ir bits;

	if (HAS(in, rni) || HAS(in, rzi) || HAS(in, rmi) || HAS(in, rpi)) {
		real = round_to_integral(in, real);
		request.rounding = MG_ROUND_NEAREST;
	}
	if (HAS(in, sat))
		real = saturate_real(real);
	if (HAS(in, relu))
		real = rectify(real);
	if (!request.rounding && !request.finite && in->type != TYPE_tf32)
		return pack_real(in->type, real, flushes);
	bits = convert_slowly(request, real, half_bits(in->type));
	return flushes ? flush_subnormal(in->type, bits) : bits;
}

EMITTER(cvt)
{
	bool flushes = HAS(in, ftz) && in->type2 == TYPE_f32;
	ir halves[2] = { 0 };

	if (is_integer(in->type2)) {
		d[0] = (is_integer(in->type) ? integer_to_integer : integer_to_real)(in, s[0]);
		return;
	}
	/* Of two sources, the first becomes the upper half. */
	for (unsigned int i = 0; i < nr_halves(in->type); i++) {
		ir real = in->nr_src == 2 ? unpack_real(in->type2, s[!i], 0, flushes) :
					    unpack_real(in->type2, s[0], i, flushes);

		halves[i] = (is_integer(in->type) ? real_to_integer : real_to_real)(in, real);
	}
	d[0] = halves[1] ? join_halves(halves[0], halves[1]) : halves[0];
}
