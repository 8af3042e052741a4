// SPDX-License-Identifier: MIT
/* Comparisons and selections. */
#include <math.h>

#include "fw/ptx/emit.h"

static const struct test {
	enum modifier modifier;
	LLVMRealPredicate real;
	LLVMIntPredicate with_sign;
	LLVMIntPredicate without_sign;
} tests[] = {
	{ MOD_eq, LLVMRealOEQ, LLVMIntEQ, LLVMIntEQ },
	{ MOD_ne, LLVMRealONE, LLVMIntNE, LLVMIntNE },
	{ MOD_lt, LLVMRealOLT, LLVMIntSLT, LLVMIntULT },
	{ MOD_le, LLVMRealOLE, LLVMIntSLE, LLVMIntULE },
	{ MOD_gt, LLVMRealOGT, LLVMIntSGT, LLVMIntUGT },
	{ MOD_ge, LLVMRealOGE, LLVMIntSGE, LLVMIntUGE },
	{ MOD_lo, 0, LLVMIntULT, LLVMIntULT },
	{ MOD_ls, 0, LLVMIntULE, LLVMIntULE },
	{ MOD_hi, 0, LLVMIntUGT, LLVMIntUGT },
	{ MOD_hs, 0, LLVMIntUGE, LLVMIntUGE },
	{ MOD_equ, .real = LLVMRealUEQ },
	{ MOD_neu, .real = LLVMRealUNE },
	{ MOD_ltu, .real = LLVMRealULT },
	{ MOD_leu, .real = LLVMRealULE },
	{ MOD_gtu, .real = LLVMRealUGT },
	{ MOD_geu, .real = LLVMRealUGE },
	{ MOD_num, .real = LLVMRealORD },
	{ MOD_nan, .real = LLVMRealUNO },
};

static ir compare(const struct insn *in, enum type type, const ir *s, unsigned int half)
{
	const struct test *test = tests;

	while (test < tests + ARRAY_SIZE(tests) - 1 && !has_modifier(in, test->modifier))
		test++;
	if (is_integer(type))
		return LLVMBuildICmp(builder,
				     is_signed(type) ? test->with_sign : test->without_sign, s[0],
				     s[1], "");
	return LLVMBuildFCmp(builder, test->real, unpack_real(type, s[0], half, HAS(in, ftz)),
			     unpack_real(type, s[1], half, HAS(in, ftz)), "");
}

static ir combine(const struct insn *in, ir outcome, const ir *s)
{
	if (HAS(in, and))
		return ir_and(outcome, s[2]);
	if (HAS(in, or))
		return ir_or(outcome, s[2]);
	return HAS(in, xor) ? ir_xor(outcome, s[2]) : outcome;
}

EMITTER(setp)
{
	ir outcome = compare(in, in->type, s, 0);

	d[0] = combine(in, outcome, s);
	if (in->nr_dst == 2)
		d[1] = combine(in,
			       nr_halves(in->type) == 2 ? compare(in, in->type, s, 1) :
							  ir_not(outcome),
			       s);
}

EMITTER(fsetp)
{
	emit_setp(in, s, d);
}

EMITTER(set)
{
	unsigned int count = nr_halves(in->type2), bits = types[in->type].bits / count;
	ir halves[2] = { 0 };

	for (unsigned int i = 0; i < count; i++) {
		halves[i] = ir_resize(combine(in, compare(in, in->type2, s, i), s), bits, true);
		if (!is_integer(in->type))
			halves[i] = ir_andi(halves[i], number_of(in->type) == MG_HALF ?
							       0x3c00 :
							       0x3f800000 >> (32 - bits));
	}
	d[0] = count == 2 ? join_halves(halves[0], halves[1]) : halves[0];
}

EMITTER(fset)
{
	emit_set(in, s, d);
}

EMITTER(selp)
{
	d[0] = ir_select(s[2], s[0], s[1]);
}

EMITTER(slct)
{
	ir real = in->type2 == TYPE_f32 ? unpack_real(TYPE_f32, s[2], 0, HAS(in, ftz)) : NULL;

	d[0] = ir_select(real ? ir_fcmp(OGE, real, ir_real(real, 0)) : ir_cmpi(SGE, s[2], 0), s[0],
			 s[1]);
}

/* PTX counts zero as normal. */
EMITTER(testp)
{
	ir size = ir_call("fabs", ir_as_real(s[0])), infinity = ir_real(size, INFINITY);
	ir smallest = ir_real(size, in->type == TYPE_f32 ? 0x1p-126 : 0x1p-1022);
	ir subnormal = ir_and(ir_fcmp(OLT, size, smallest), ir_fcmp(ONE, size, ir_real(size, 0)));

	if (HAS(in, finite))
		d[0] = ir_fcmp(OLT, size, infinity);
	else if (HAS(in, infinite))
		d[0] = ir_fcmp(OEQ, size, infinity);
	else if (HAS(in, number))
		d[0] = ir_fcmp(ORD, size, size);
	else if (HAS(in, notanumber))
		d[0] = ir_fcmp(UNO, size, size);
	else
		d[0] = HAS(in, normal) ? ir_xor(ir_fcmp(OLT, size, infinity), subnormal) :
					 subnormal;
}
