// SPDX-License-Identifier: MIT
/* Binds calls of functions that no unit defines: printf, assert, malloc and the math library. */
#include "fw/ptx/ptx.h"
#include "fw/sm/libm.h"

#define MATH_ROW(name, signature) { #name, #signature }, { #name "f", #signature },
static const struct {
	const char *name;
	const char *signature;
} math[] = { MG_MATH(MATH_ROW) };

/* Functions that are one instruction. */
static const struct {
	enum mg_math function;
	enum op op;
	enum modifier modifier;
} trivial[] = {
	{ MG_MATH_sqrt, OP_sqrt, MOD_rn },	   { MG_MATH_fabs, OP_fabs, MOD_rn },
	{ MG_MATH_fma, OP_fma, MOD_rn },	   { MG_MATH_fmin, OP_fmin, MOD_rn },
	{ MG_MATH_fmax, OP_fmax, MOD_rn },	   { MG_MATH_floor, OP_cvt, MOD_rmi },
	{ MG_MATH_ceil, OP_cvt, MOD_rpi },	   { MG_MATH_trunc, OP_cvt, MOD_rzi },
	{ MG_MATH_rint, OP_cvt, MOD_rni },	   { MG_MATH_nearbyint, OP_cvt, MOD_rni },
	{ MG_MATH_lrint, OP_cvt, MOD_rni },	   { MG_MATH_llrint, OP_cvt, MOD_rni },
	{ MG_MATH_copysign, OP_copysign, MOD_rn },
};

static bool give_type(struct operand *operand, char letter, enum type real)
{
	enum type type = letter == 'F' ? real : letter == 'I' ? TYPE_s32 : TYPE_s64;
	bool fits = types[operand->type].bits == types[type].bits;

	operand->type = type;
	return fits;
}

/* A signature is as in libm.h, with V for no result. */
static struct insn *bind(struct function *function, const struct insn *call, enum op op,
			 const char *signature, enum type real)
{
	bool fits = call->nr_src == strlen(signature + 1) && call->nr_dst <= (*signature != 'V');
	struct insn *insn = append_insn(function, op, call->at, *signature != 'V', call->nr_src);

	for (unsigned int i = 0; fits && i < call->nr_src; i++) {
		insn->src[i] = call->src[i];
		fits = give_type(&insn->src[i], signature[1 + i], real);
	}
	if (fits && call->nr_dst)
		insn->dst[0] = call->dst[0];
	if (insn->nr_dst && !give_type(insn->dst, *signature, real) && call->nr_dst)
		fits = false;
	if (!fits)
		fail(call->at, "the call does not match the parameters of '%.*s'",
		     SHOW(call->callee->name));
	return insn;
}

static void bind_math(struct function *function, const struct insn *call, enum mg_math index)
{
	enum type real = index % 2 ? TYPE_f32 : TYPE_f64;
	struct insn *insn = bind(function, call, OP_math, math[index].signature, real);

	insn->target = index;
	insn->type = insn->dst[0].type;
	insn->type2 = real;
	for (size_t i = 0; i < ARRAY_SIZE(trivial); i++) {
		if (trivial[i].function == (index & ~1u)) {
			insn->op = trivial[i].op;
			set_modifier(insn, trivial[i].modifier);
		}
	}
	if (insn->op == OP_copysign) {
		/* The instruction takes the sign first. */
		struct operand magnitude = insn->src[0];

		insn->src[0] = insn->src[1];
		insn->src[1] = magnitude;
	}
}

static const struct heap_function {
	const char *name;
	enum op op;
	const char *signature;
} heap_functions[] = {
	{ "malloc", OP_malloc, "LL" },
	{ "__nv_aligned_device_malloc", OP_malloc, "LLL" },
	{ "__cuda_syscall_aligned_malloc", OP_malloc, "LLL" },
	{ "free", OP_free, "VL" },
};

static const struct heap_function *find_heap_function(struct name name)
{
	for (size_t i = 0; i < ARRAY_SIZE(heap_functions); i++)
		if (name_is(name, heap_functions[i].name))
			return &heap_functions[i];
	return NULL;
}

bool is_heap_function(struct name name)
{
	return find_heap_function(name);
}

/* MG_NR_MATH if it is no math function. */
static enum mg_math find_math(struct name name)
{
	static const char prefix[] = "__nv_";
	enum mg_math index = 0;

	if (!strncmp(name.text, prefix, strlen(prefix)))
		name = (struct name){ name.text + strlen(prefix), name.size - strlen(prefix) };
	while (index < MG_NR_MATH && !name_is(name, math[index].name))
		index++;
	return index;
}

bool is_builtin(struct name name)
{
	return find_heap_function(name) || name_is(name, "vprintf") ||
	       name_is(name, "__assertfail") || find_math(name) < MG_NR_MATH;
}

bool lower_extern_call(struct function *function, const struct insn *call)
{
	struct name name = call->callee->name;
	const struct heap_function *heap = find_heap_function(name);
	enum mg_math index = find_math(name);

	if (heap)
		return bind(function, call, heap->op, heap->signature, TYPE_none);
	if (name_is(name, "vprintf"))
		return bind(function, call, OP_printf, "ILL", TYPE_none);
	if (name_is(name, "__assertfail"))
		return bind(function, call, OP_assert, "VLLILL", TYPE_none);
	if (index < MG_NR_MATH)
		bind_math(function, call, index);
	return index < MG_NR_MATH;
}
