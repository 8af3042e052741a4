// SPDX-License-Identifier: MIT
/*
 * Address analysis: how the shape of a result follows from those of its sources. Whenever a
 * result has rows, running the instruction on the sources' row starts gives the result's.
 */
#include "fw/ptx/graph.h"

#define MAX_STRIDE (1 << 24)

static struct shape rows(int64_t stride, unsigned int zeros, uint32_t step)
{
	if (stride > MAX_STRIDE || stride < -MAX_STRIDE)
		return VARYING;
	return (struct shape){ .form = stride || graph.nr_rows > 1 ? FORM_ROWS : FORM_UNIFORM,
			       .zeros = min(zeros, 16u),
			       .stride = stride,
			       .step = stride ? step : 0 };
}

static struct shape guessed(int32_t stride)
{
	return (struct shape){ .form = FORM_VARYING, .is_guessed = true, .guess = stride };
}

/* Lanes that took different paths have often come to the same thing, as after an unrolled loop. */
struct shape blended_shape(struct shape shape)
{
	struct shape blended = shape.form == FORM_VARYING ? shape : guessed(shape.stride);

	blended.site = shape.site;
	blended.scale = 0;
	return blended;
}

struct shape join_shapes(struct shape a, struct shape b)
{
	uint32_t scale = a.scale == b.scale ? a.scale : 0;
	struct shape joined = a;

	if (!a.form)
		return b;
	joined.form = max(a.form, b.form);
	joined.zeros = min(a.zeros, b.zeros);
	joined.step = a.step ?: b.step;
	if (joined.form == FORM_VARYING || a.stride != b.stride ||
	    (b.step && b.step != joined.step)) {
		a = blended_shape(a);
		b = blended_shape(b);
		joined = a.is_guessed && b.is_guessed ? guessed(a.guess ?: b.guess) : VARYING;
	}
	joined.site = a.site ?: b.site;
	joined.scale = scale;
	return joined;
}

static struct shape special_shape(enum special special, unsigned int dimension)
{
	unsigned int zeros = __builtin_ctz(graph.row_width);

	switch (special) {
	case SPECIAL_tid:
		if (!graph.has_rows)
			return VARYING;
		return dimension == graph.along ? rows(1, zeros, 0) : rows(0, 0, 0);
	case SPECIAL_laneid:
		return rows(1, zeros, 0);
	case SPECIAL_lanemask_eq ... SPECIAL_lanemask_ge:
		return VARYING;
	default:
		return UNIFORM;
	}
}

struct shape operand_shape(const struct operand *operand)
{
	struct shape shape = UNIFORM;

	switch (operand->kind) {
	case OPERAND_SPECIAL:
		return resized_shape(special_shape(operand->index, operand->value), 32,
				     types[operand->type].bits);
	case OPERAND_FRAME:
		return VARYING;
	case OPERAND_CONSTANT:
		shape.zeros = __builtin_ctzll(operand->value | 1 << 16);
		return shape;
	default:
		return shape;
	}
}

struct shape resized_shape(struct shape shape, unsigned int from_bits, unsigned int to_bits)
{
	if (shape.stride && to_bits != from_bits && (to_bits > from_bits || to_bits < 32))
		return VARYING;
	if (to_bits < 64)
		shape.step = shape.scale = 0;
	return shape;
}

/* Whether the sources of @insn go from 32 to 64 bits. */
static bool widens(const struct insn *insn)
{
	return insn->nr_dst && types[insn->dst->type].bits == 64 &&
	       types[insn->src->type].bits == 32;
}

static struct shape widened(const struct insn *insn, struct shape shape)
{
	if (widens(insn))
		shape.step = shape.stride < 0 ? -shape.stride : shape.stride;
	return shape;
}

static struct shape sum(struct shape a, struct shape b, int sign)
{
	if (a.form == FORM_VARYING || b.form == FORM_VARYING || (a.step && b.stride) ||
	    (b.step && a.stride))
		return VARYING;
	return rows(a.stride + sign * b.stride, min(a.zeros, b.zeros), a.step | b.step);
}

static struct shape product(const struct insn *insn, const struct shape *s)
{
	int moving = !s[0].stride;
	const struct operand *factor = &insn->src[!moving];

	if (!s[moving].stride)
		return rows(0, s[0].zeros + s[1].zeros, 0);
	if (factor->kind != OPERAND_CONSTANT || factor->value != (int32_t)factor->value)
		return VARYING;
	return rows(s[moving].stride * factor->value, s[0].zeros + s[1].zeros,
		    widened(insn, s[moving]).step);
}

/* For an instruction whose second source is the constant @k, and whose first has a stride. */
static struct shape bitwise_shape(const struct insn *insn, struct shape a, uint64_t k)
{
	/* All that changes along a row is the bits of @moving, without a carry out of them. */
	uint64_t moving = (uint64_t)a.stride * (graph.row_width - 1);
	bool is_confined = a.stride > 0 && !(a.stride & (a.stride - 1)) && !(moving >> a.zeros);
	unsigned int low = min(__builtin_ctz(a.stride), (int)a.zeros);

	if (insn->op == OP_shl)
		return k < 24 ? rows(a.stride * (1ll << k), a.zeros + k, a.step) : VARYING;
	if (insn->op == OP_or && !(k >> low))
		return rows(a.stride, __builtin_ctzll(k | 1ull << a.zeros), a.step);
	if (!is_confined || a.step)
		return VARYING;
	if (insn->op == OP_shr)
		return k < 32 && !(moving >> k) ? rows(0, 0, 0) : VARYING;
	if (!(k & moving))
		return insn->op == OP_and ? rows(0, a.zeros, 0) :
					    rows(a.stride, __builtin_ctzll(k | 1ull << a.zeros), 0);
	return insn->op == OP_and && !(~k & moving) ? a : VARYING;
}

static struct shape linear_shape(const struct insn *insn, const struct shape *s)
{
	if (HAS(insn, sat) || HAS(insn, hi) || insn->nr_dst != 1 || insn->type == TYPE_pred ||
	    types[insn->src->type].bits < 32 || types[insn->dst->type].bits < 32)
		return VARYING;
	switch (insn->op) {
	case OP_mov:
	case OP_cvta:
		return insn->nr_src == 1 ? s[0] : VARYING;
	case OP_cvt:
		if (!is_integer(insn->type) || !is_integer(insn->type2))
			return VARYING;
		return widens(insn) ?
			       widened(insn, s[0]) :
			       resized_shape(s[0], types[insn->type2].bits, types[insn->type].bits);
	case OP_add:
		return sum(s[0], s[1], 1);
	case OP_sub:
		return sum(s[0], s[1], -1);
	case OP_neg:
	case OP_not:
		return sum(UNIFORM, s[0], -1);
	case OP_mul:
		return product(insn, s);
	case OP_mad:
		return sum(product(insn, s), s[2], 1);
	case OP_shl:
	case OP_shr:
	case OP_and:
	case OP_or:
	case OP_xor:
		if (insn->src[1].kind != OPERAND_CONSTANT)
			return VARYING;
		if (s[0].stride)
			return bitwise_shape(insn, s[0], insn->src[1].value);
		return rows(0, insn->op == OP_shl ? s[0].zeros + min(insn->src[1].value, 16) : 0,
			    0);
	default:
		return VARYING;
	}
}

static struct shape pure_shape(const struct insn *insn, const struct shape *sources)
{
	struct shape shape = UNIFORM, linear;
	bool has_stride = false;

	for (unsigned int i = 0; i < insn->nr_src; i++) {
		shape.form = max(shape.form, sources[i].form);
		has_stride |= sources[i].stride;
	}
	if (shape.form == FORM_VARYING)
		return shape;
	linear = linear_shape(insn, sources);
	if (has_stride)
		return linear;
	shape.zeros = linear.zeros;
	return shape.form == FORM_ROWS && insn->dst[insn->nr_dst - 1].type == TYPE_pred ? VARYING :
											  shape;
}

/* Whether @insn drops the low bits that change along a row of @stride, as a division does. */
static bool drops_stride(const struct insn *insn, int64_t stride)
{
	uint64_t moving = stride * (graph.row_width - 1), k = insn->src[insn->nr_src - 1].value;

	if (insn->op == OP_div || (insn->op == OP_mul && HAS(insn, hi)))
		return true;
	if (insn->src[insn->nr_src - 1].kind != OPERAND_CONSTANT || stride < 0)
		return false;
	if (insn->op == OP_shr)
		return k < 64 && !(moving >> k);
	return insn->op == OP_and && !(k & moving);
}

/* For a result that varies. Clamping or wrapping an index changes few lanes, and dividing it few rows. */
static struct shape guess_shape(const struct insn *insn, const struct shape *sources)
{
	struct shape likely[MAX_OPERANDS] = { 0 }, shape;

	for (unsigned int i = 0; i < insn->nr_src; i++) {
		shape = insn->src[i].type == TYPE_pred ? guessed(0) : blended_shape(sources[i]);
		if (!shape.is_guessed)
			return VARYING;
		likely[i] = rows(shape.guess, 0, 0);
	}
	if (insn->op == OP_min || insn->op == OP_max || insn->op == OP_selp || insn->op == OP_rem)
		return guessed(likely[0].stride ?: likely[1].stride);
	if (drops_stride(insn, likely[0].stride))
		return guessed(0);
	if ((insn->op == OP_and || insn->op == OP_or || insn->op == OP_xor) &&
	    !likely[0].stride != !likely[1].stride)
		return guessed(likely[0].stride ?: likely[1].stride);
	shape = pure_shape(insn, likely);
	return blended_shape(shape);
}

/* For a result that varies. An index scales as a stride would, and its base as a row's start. */
static uint32_t find_scale(const struct insn *insn, const struct shape *sources)
{
	struct shape linear[MAX_OPERANDS] = { 0 };
	unsigned int nr_moving = 0;

	for (unsigned int i = 0; i < insn->nr_src; i++) {
		bool is_index = widens(insn) && types[insn->src[i].type].bits == 32;

		linear[i] = sources[i];
		if (sources[i].form == FORM_UNIFORM)
			continue;
		if (nr_moving++ || sources[i].form != FORM_VARYING)
			return 0;
		linear[i] = rows(is_index ? 1 : sources[i].scale, 0, 0);
	}
	if (types[insn->dst->type].bits != 64)
		return 0;
	return max(linear_shape(insn, linear).stride, 0);
}

static struct shape load_shape(const struct insn *insn, struct shape address)
{
	/* A generic address may be a local one, behind which each lane has a value of its own. */
	if (address.stride || insn->space == MG_SPACE_LOCAL || insn->space == MG_SPACE_GENERIC)
		return VARYING;
	if (address.is_guessed && !address.guess)
		return guessed(0);
	return (struct shape){ .form = address.form };
}

struct shape infer_shape(const struct insn *insn, const struct shape *sources)
{
	struct shape shape;

	if (insn->op == OP_ld)
		return load_shape(insn, sources[0]);
	if (insn->op == OP_activemask)
		return UNIFORM;
	if (insn->op == OP_vote && (insn->nr_src == 1 || sources[1].form == FORM_UNIFORM))
		return UNIFORM;
	if (ops[insn->op].class != CLASS_PURE)
		return VARYING;
	shape = pure_shape(insn, sources);
	if (shape.form == FORM_VARYING) {
		shape = guess_shape(insn, sources);
		shape.scale = find_scale(insn, sources);
	}
	shape.site = insn->op == OP_cvta ? insn->target : 0;
	for (unsigned int i = 0; i < insn->nr_src && types[insn->dst->type].bits == 64; i++)
		shape.site = sources[i].site ?: shape.site;
	return shape;
}
