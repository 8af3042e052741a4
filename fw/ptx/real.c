// SPDX-License-Identifier: MIT
/* Floating-point arithmetic. The 16-bit formats are computed as floats, a half at a time. */
#include <math.h>

#include "fw/ptx/emit.h"
#include "fw/sm/libm.h"

#define NO_EXCEPTIONS 8 /* in the rounding operand of an AVX-512 instruction */

typedef ir real_fn(const struct insn *in, const ir *x);

static void apply(const struct insn *in, const ir *s, ir *d, real_fn *compute)
{
	ir halves[2] = { 0 };

	for (unsigned int half = 0; half < nr_halves(in->type); half++) {
		bool flushes = HAS(in, ftz);
		ir x[MAX_OPERANDS] = { 0 }, result;

		for (unsigned int i = 0; i < in->nr_src; i++)
			x[i] = unpack_real(in->type, s[i], half, flushes);
		result = compute(in, x);
		if (HAS(in, sat))
			result = saturate_real(result);
		if (HAS(in, relu))
			result = rectify(result);
		halves[half] = pack_real(in->type, result, flushes);
	}
	d[0] = halves[1] ? join_halves(halves[0], halves[1]) : halves[0];
}

/* Defines the emitter of @op by the body that follows, which works on the reals x[]. */
#define REAL_EMITTER(op)                       \
	static real_fn compute_##op;           \
	EMITTER(op)                            \
	{                                      \
		apply(in, s, d, compute_##op); \
	}                                      \
	static ir compute_##op(const struct insn *in, const ir *x)

/* AVX-512 instructions can name their rounding. */
static ir directed_in_vectors(union mg_operation request, const ir *x, size_t count)
{
	static const char *const names[] = {
		[MG_ROUNDED_ADD] = "add",    [MG_ROUNDED_MUL] = "mul",	 [MG_ROUNDED_DIV] = "div",
		[MG_ROUNDED_FMA] = "vfmadd", [MG_ROUNDED_SQRT] = "sqrt",
	};
	unsigned int width = 512 / ir_bits(x[0]);
	ir pieces[4] = { 0 }, args[4] = { 0 };
	char name[40];

	snprintf(name, sizeof(name), "llvm.x86.avx512.%s.p%c.512", names[request.op],
		 request.to == MG_FLOAT ? 's' : 'd');
	args[count] = ir_i32(NO_EXCEPTIONS | request.rounding);
	for (unsigned int piece = 0; piece < MG_LANES / width; piece++) {
		for (size_t i = 0; i < count; i++)
			args[i] = ir_slice(x[i], piece * width, 1, width);
		pieces[piece] = ir_intrinsic(name, NULL, 0, args, count + 1);
	}
	return ir_concat(pieces, MG_LANES / width);
}

/* Returns NULL if the host's own rounding will do. */
static ir directed(const struct insn *in, enum mg_rounded_op op, const ir *x, size_t count)
{
	union mg_operation request = { .op = op,
				       .rounding = rounding_of(in),
				       .to = number_of(in->type) };

	if (request.rounding == MG_ROUND_NEAREST)
		return NULL;
	if (gen.has_avx512 && ir_width(x[0]) && types[in->type].kind == KIND_FLOAT)
		return directed_in_vectors(request, x, count);
	return ir_as_real(call_on_planes(MG_HELPER_rounded, request.bits, x, count));
}

REAL_EMITTER(fadd)
{
	return directed(in, MG_ROUNDED_ADD, x, 2) ?: ir_fadd(x[0], x[1]);
}

REAL_EMITTER(fsub)
{
	return directed(in, MG_ROUNDED_ADD, IR_LIST(x[0], ir_fneg(x[1]))) ?: ir_fsub(x[0], x[1]);
}

REAL_EMITTER(fmul)
{
	return directed(in, MG_ROUNDED_MUL, x, 2) ?: ir_fmul(x[0], x[1]);
}

REAL_EMITTER(fdiv)
{
	return directed(in, MG_ROUNDED_DIV, x, 2) ?: ir_fdiv(x[0], x[1]);
}

REAL_EMITTER(rcp)
{
	return compute_fdiv(in, (ir[]){ ir_real(x[0], 1), x[0] });
}

REAL_EMITTER(sqrt)
{
	return directed(in, MG_ROUNDED_SQRT, x, 1) ?: ir_call("sqrt", x[0]);
}

REAL_EMITTER(rsqrt)
{
	return ir_fdiv(ir_real(x[0], 1), ir_call("sqrt", x[0]));
}

/* The product is exact in a double, and Knuth's two-sum recovers what the addition loses. */
static ir small_fma(const ir *x)
{
	ir product = ir_fmul(ir_resize_real(x[0], 64), ir_resize_real(x[1], 64));
	ir addend = ir_resize_real(x[2], 64), sum = ir_fadd(product, addend);
	ir taken = ir_fsub(sum, product);

	return round_to_odd(sum,
			    ir_fadd(ir_fsub(product, ir_fsub(sum, taken)), ir_fsub(addend, taken)));
}

REAL_EMITTER(fma)
{
	if (types[in->type].kind == KIND_SMALL)
		return small_fma(x);
	return directed(in, MG_ROUNDED_FMA, x, 3) ?: ir_call("fma", x[0], x[1], x[2]);
}

REAL_EMITTER(fabs)
{
	return ir_call("fabs", x[0]);
}

REAL_EMITTER(fneg)
{
	return ir_fneg(x[0]);
}

REAL_EMITTER(copysign)
{
	return ir_call("copysign", x[1], x[0]);
}

/* Minus zero is less than plus zero, and a NaN loses unless .NaN says otherwise. */
static ir extreme(const struct insn *in, const ir *x, bool is_min)
{
	ir a = ir_as_int(x[0]), b = ir_as_int(x[1]);
	ir first_wins = is_min ? ir_fcmp(OLT, x[0], x[1]) : ir_fcmp(OGT, x[0], x[1]);
	ir decider = x[!HAS(in, NaN)];
	ir chosen = ir_select(ir_or(first_wins, ir_fcmp(UNO, decider, decider)), a, b);

	return ir_as_real(
		ir_select(ir_fcmp(OEQ, x[0], x[1]), is_min ? ir_or(a, b) : ir_and(a, b), chosen));
}

/* With .xorsign.abs, it picks among the sizes, and the sign is that of the product. */
static ir signed_extreme(const struct insn *in, const ir *x, bool is_min)
{
	ir size;

	if (!HAS(in, xorsign))
		return extreme(in, x, is_min);
	size = extreme(in, (ir[]){ ir_call("fabs", x[0]), ir_call("fabs", x[1]) }, is_min);
	return ir_select(
		ir_fcmp(UNO, size, size), ir_as_real(ir_like(ir_as_int(size), INT32_MAX)),
		ir_call("copysign", size, ir_as_real(ir_xor(ir_as_int(x[0]), ir_as_int(x[1])))));
}

REAL_EMITTER(fmin)
{
	return signed_extreme(in, x, true);
}

REAL_EMITTER(fmax)
{
	return signed_extreme(in, x, false);
}

/* The highest power comes first. */
static ir polynomial(ir x, const double *coefficients, size_t count)
{
	ir sum = ir_real(x, coefficients[0]);

	for (size_t i = 1; i < count; i++)
		sum = ir_call("fma", sum, x, ir_real(x, coefficients[i]));
	return sum;
}

static ir power_of_two(ir exponent)
{
	return ir_as_real(ir_shli(ir_addi(exponent, 127), 23));
}

/* Taylor's series for the fraction. Scaling in two steps reaches the subnormal numbers. */
REAL_EMITTER(ex2)
{
	ir low = ir_real(x[0], -200), high = ir_real(x[0], 200), shifter = ir_real(x[0], 0x1.8p23);
	ir above = ir_select(ir_fcmp(OLT, x[0], low), low, x[0]);
	ir bounded = ir_select(ir_fcmp(OGT, above, high), high, above);
	ir shifted = ir_fadd(bounded, shifter);
	ir whole = ir_sub(ir_as_int(shifted), ir_as_int(shifter)), half = ir_ashri(whole, 1);
	double series[8] = { [7] = 1 };
	ir fraction;

	for (int i = 1; i < 8; i++)
		series[7 - i] = series[8 - i] * M_LN2 / i;
	fraction =
		polynomial(ir_fsub(bounded, ir_fsub(shifted, shifter)), series, ARRAY_SIZE(series));
	return ir_fmul(ir_fmul(fraction, power_of_two(half)), power_of_two(ir_sub(whole, half)));
}

/* The series of atanh, for a mantissa between the roots of 1/2 and of 2. */
REAL_EMITTER(lg2)
{
	static const double series[] = { 2 / M_LN2 / 9, 2 / M_LN2 / 7, 2 / M_LN2 / 5, 2 / M_LN2 / 3,
					 2 / M_LN2 };
	ir is_tiny = ir_fcmp(OLT, x[0], ir_real(x[0], 0x1p-126)), one = ir_real(x[0], 1);
	ir bits = ir_as_int(ir_select(is_tiny, ir_fmul(x[0], ir_real(one, 0x1p24)), x[0]));
	ir exponent = ir_ashri(ir_sub(bits, ir_as_int(ir_real(one, M_SQRT1_2))), 23);
	ir mantissa = ir_as_real(ir_sub(bits, ir_shli(exponent, 23)));
	ir t = ir_fdiv(ir_fsub(mantissa, one), ir_fadd(mantissa, one)), whole, result;

	exponent = ir_select(is_tiny, ir_subi(exponent, 24), exponent);
	whole = LLVMBuildSIToFP(builder, exponent, LLVMTypeOf(one), "");
	result = ir_call("fma", t, polynomial(ir_fmul(t, t), series, ARRAY_SIZE(series)), whole);
	result = ir_select(ir_fcmp(UEQ, x[0], ir_real(one, INFINITY)), x[0], result);
	result = ir_select(ir_fcmp(OEQ, x[0], ir_real(one, 0)), ir_real(one, -INFINITY), result);
	return ir_select(ir_fcmp(OLT, x[0], ir_real(one, 0)), ir_real(one, NAN), result);
}

/* Of @x plus @phase turns. Doubles bring the angle to within a quarter turn of 0. */
static ir sine(ir x, double phase)
{
	static const double series[] = {
		1 / 6227020800., -1 / 39916800., 1 / 362880., -1 / 5040., 1 / 120., -1 / 6., 1
	};
	ir wide = ir_resize_real(x, 64), turns, angle;

	turns = ir_call("fma", wide, ir_real(wide, M_1_PI / 2), ir_real(wide, phase));
	turns = ir_fsub(turns, ir_call("rint", turns));
	turns = ir_select(ir_fcmp(OGT, ir_call("fabs", turns), ir_real(wide, 0.25)),
			  ir_fsub(ir_call("copysign", ir_real(wide, 0.5), turns), turns), turns);
	angle = ir_resize_real(ir_fmul(turns, ir_real(wide, 2 * M_PI)), 32);
	return ir_fmul(angle, polynomial(ir_fmul(angle, angle), series, ARRAY_SIZE(series)));
}

/* Zero keeps its sign. */
REAL_EMITTER(sin)
{
	return ir_select(ir_fcmp(OEQ, x[0], ir_real(x[0], 0)), x[0], sine(x[0], 0));
}

REAL_EMITTER(cos)
{
	return sine(x[0], 0.25);
}

REAL_EMITTER(tanh)
{
	return ir_as_real(apply_helper(MG_HELPER_math, MG_MATH_tanhf, 32, x, 1));
}
