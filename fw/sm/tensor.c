// SPDX-License-Identifier: MIT
/*
 * Tensor cores, as an H100's compute. Products are exact. They and the addend are aligned to the
 * largest exponent among them and cut off 25 bits below it, and their sum is then rounded once:
 * towards zero for a float, and to the nearest for a half.
 */
#include <math.h>

#include "fw/sm/block.h"

#define ROWS 16
#define COLUMNS 8
#define MAX_DEPTH 16
#define KEPT_BITS 25
#define NO_EXPONENT (-1000) /* of a zero */

/* The registers of A, B and C, one after the other. Those of D replace them. */
typedef uint32_t registers[MG_LANES];

struct format {
	int shift; /* of the lowest bit that counts */
	int fraction_bits;
	int exponent_bits;
};

static const struct format formats[] = {
	[MG_FLOAT] = { 0, 23, 8 },
	[MG_TF32] = { 13, 10, 8 },
	[MG_HALF] = { 0, 10, 5 },
	[MG_BFLOAT] = { 0, 7, 8 },
};

/* A number for each row, or lane: a significand below 2, with its sign, and an exponent. */
struct reals {
	float significand[ROWS];
	int32_t exponent[ROWS];
};

static always_inline float as_float(uint32_t bits)
{
	return (union {
		       uint32_t bits;
		       float real;
	       }){ bits }
		.real;
}

static always_inline uint32_t float_bits(float real)
{
	return (union {
		       float real;
		       uint32_t bits;
	       }){ real }
		.bits;
}

/* Returns whether any is not finite. Those have their own value as their significand. */
static always_inline bool unpack(struct reals *restrict to, const uint32_t *restrict words,
				 struct format format, int half)
{
	const uint32_t top = BIT(format.exponent_bits) - 1, one = BIT(format.fraction_bits);
	const float unit = as_float((127 - format.fraction_bits) << 23);
	uint32_t specials = 0;

	for (int i = 0; i < ROWS; i++) {
		uint32_t bits = words[i] >> (format.shift + 16 * half), fraction = bits & (one - 1);
		uint32_t field = bits >> format.fraction_bits & top, special = -(field == top);
		int32_t whole = fraction | (field ? one : 0);
		uint32_t size = float_bits((float)whole * unit);

		size = (size & ~special) | (special & (0x7f800000 | fraction));
		to->significand[i] = as_float(
			size | bits >> (format.fraction_bits + format.exponent_bits) << 31);
		to->exponent[i] = whole ? (int32_t)(field + !field - top / 2) : NO_EXPONENT;
		specials |= special;
	}
	return specials;
}

/* From two tiles, to a line of 16 rows for each place in a group. */
static always_inline void to_rows(uint32_t lines[restrict 4][ROWS], const uint32_t *restrict upper,
				  const uint32_t *restrict lower)
{
	for (int row = 0; row < 8; row++)
#pragma GCC unroll 4
		for (int place = 0; place < 4; place++) {
			lines[place][row] = upper[4 * row + place];
			lines[place][row + 8] = lower[4 * row + place];
		}
}

static always_inline int32_t aligned(float significand, int32_t below)
{
	int32_t field = 127 + KEPT_BITS - min(below, 64);

	return significand * as_float(field << 23);
}

static always_inline double power_of_two(int64_t exponent)
{
	return (union real){ .bits = (uint64_t)(exponent + 1023) << 52 }.f64;
}

static always_inline int64_t size_bits(double real)
{
	return (union real){ .f64 = real }.bits & INT64_MAX;
}

/* Steps back if the host rounded outwards, unless it overflows. No result is minus zero. */
static always_inline uint32_t to_float(double sum)
{
	float nearest = sum;
	int is_outward = size_bits(nearest) > size_bits(sum);
	int is_finite = size_bits(sum) < size_bits(0x1p128);
	uint32_t bits = float_bits(nearest) - (is_outward & is_finite);

	return bits << 1 ? bits : 0;
}

static always_inline uint32_t to_half(double sum)
{
	int64_t exponent = ((union real){ .f64 = sum }.bits >> 52 & 0x7ff) - 1023;
	int64_t scale = max(exponent, -14l);
	int64_t units = (uint32_t)(union real){ .f64 = fabs(sum) + power_of_two(scale + 42) }.bits;
	int64_t size = min(((scale + 14) << 10) + units, 0x7c00l);

	return size | (size ? (union real){ .f64 = sum }.bits >> 63 << 15 : 0);
}

struct operands {
	struct reals a[MAX_DEPTH];
	struct reals b[4][2]; /* for each element of each register, the lanes as they came */
	struct reals c[COLUMNS];
	int depth;
};

static always_inline const struct reals *factors_for(const struct operands *x, int column, int k)
{
	return &x->b[k / 4][column / 4];
}

/* With @depth a constant, the loop over rows is one of vectors that stay in registers. */
static always_inline void add_up(double sums[restrict COLUMNS][ROWS],
				 const struct operands *restrict x, int depth, int32_t lowest)
{
	for (int column = 0; column < COLUMNS; column++) {
		const struct reals *c = &x->c[column];
		const int group = column % 4 * 4;

		for (int i = 0; i < ROWS; i++) {
			int32_t exponents[MAX_DEPTH], top = max(c->exponent[i], lowest);
			/* One sum could overflow. These wrap only where mend_specials() follows. */
			uint32_t halves[2] = { 0 };

#pragma GCC unroll 16
			for (int k = 0; k < depth; k++) {
				exponents[k] = x->a[k].exponent[i] +
					       factors_for(x, column, k)->exponent[group + k % 4];
				top = max(top, exponents[k]);
			}
			halves[0] = aligned(c->significand[i], top - c->exponent[i]);
#pragma GCC unroll 16
			for (int k = 0; k < depth; k++)
				halves[k % 2] +=
					aligned(x->a[k].significand[i] *
							factors_for(x, column, k)
								->significand[group + k % 4],
						top - exponents[k]);
			sums[column][i] = ((double)(int32_t)halves[0] + (int32_t)halves[1]) *
					  power_of_two(top - KEPT_BITS);
		}
	}
}

static always_inline void sum_and_round(uint32_t out[restrict COLUMNS][ROWS],
					const struct operands *restrict x, bool is_half)
{
	const int32_t lowest = is_half ? -21 : -133; /* exponent that terms are aligned to */
	double sums[COLUMNS][ROWS];

	if (x->depth == 16)
		add_up(sums, x, 16, lowest);
	else if (x->depth == 8)
		add_up(sums, x, 8, lowest);
	else
		add_up(sums, x, 4, lowest);
	for (int column = 0; column < COLUMNS; column++) {
		if (is_half)
			for (int i = 0; i < ROWS; i++)
				out[column][i] = to_half(sums[column][i]);
		else
			for (int i = 0; i < ROWS; i++)
				out[column][i] = to_float(sums[column][i]);
	}
}

static void mend_specials(uint32_t out[COLUMNS][ROWS], const struct operands *x, bool is_half)
{
	for (int column = 0; column < COLUMNS; column++) {
		for (int row = 0; row < ROWS; row++) {
			float sum = x->c[column].significand[row];

			for (int k = 0; k < x->depth; k++)
				sum += x->a[k].significand[row] *
				       factors_for(x, column, k)
					       ->significand[column % 4 * 4 + k % 4];
			if (isnan(sum))
				out[column][row] = is_half ? INT16_MAX : INT32_MAX;
			else if (isinf(sum))
				out[column][row] =
					is_half ? (sum < 0 ? 0xfc00u : 0x7c00u) : float_bits(sum);
		}
	}
}

static always_inline void multiply_reals(registers *words, union mg_product product)
{
	const struct format format = formats[product.a];
	const int per_word = 32 / product.width, steps = product.steps;
	const bool is_half = product.c_is_half;
	registers *b = words + 2 * steps, *c = b + steps;
	uint32_t lines[4][ROWS], out[COLUMNS][ROWS];
	bool has_specials = false;
	struct operands x;

	/* The sum does not depend on the order of k. */
	x.depth = 4 * per_word * steps;
	for (int step = 0, k = 0; step < steps; step++) {
		to_rows(lines, words[2 * step], words[2 * step + 1]);
		for (int half = 0; half < per_word; half++, k += 4) {
			for (int i = 0; i < 4; i++)
				has_specials |= unpack(&x.a[k + i], lines[i], format, half);
			for (int i = 0; i < 2; i++)
				has_specials |=
					unpack(&x.b[k / 4][i], b[step] + ROWS * i, format, half);
		}
	}
	for (int odd = 0; odd < 2; odd++) {
		to_rows(lines, c[is_half ? 0 : odd], c[is_half ? 1 : 2 + odd]);
		for (int i = 0; i < 4; i++)
			has_specials |=
				unpack(&x.c[2 * i + odd], lines[i],
				       formats[is_half ? MG_HALF : MG_FLOAT], is_half && odd);
	}
	sum_and_round(out, &x, is_half);
	if (unlikely(has_specials))
		mend_specials(out, &x, is_half);
	for (int i = 0; is_half && i < COLUMNS; i += 2)
		for (int row = 0; row < ROWS; row++)
			out[i][row] |= out[i + 1][row] << 16;
	for (int reg = 0; reg < (is_half ? 2 : 4); reg++) {
		const uint32_t *from = is_half ? &out[0][8 * reg] : &out[reg % 2][reg / 2 * 8];

		for (int row = 0; row < 8; row++)
#pragma GCC unroll 4
			for (int place = 0; place < 4; place++)
				words[reg][4 * row + place] = from[2 * ROWS * place + row];
	}
}

static always_inline int32_t element_of(uint32_t word, int index, int width, bool has_sign)
{
	int32_t sign = has_sign << (width - 1);

	return (int32_t)((word >> index * width & (BIT(width) - 1)) ^ sign) - sign;
}

static always_inline void multiply_integers(registers *words, union mg_product product)
{
	const int tiles = product.tiles, steps = product.steps, width = product.width;
	registers *b = words + tiles * steps, *c = b + steps;
	int32_t sums[COLUMNS][ROWS] = { 0 };
	uint32_t lines[4][ROWS];

	for (int k = 0; k < 4 * steps; k++) {
		const uint32_t *a = lines[k % 4];

		if (k % 4 == 0)
			to_rows(lines, words[k / 4 * tiles], words[k / 4 * tiles + tiles - 1]);
		for (int column = 0; column < COLUMNS; column++) {
			uint32_t word = b[k / 4][4 * column + k % 4];

			for (int row = 0; width == 1 && row < ROWS; row++)
				sums[column][row] += __builtin_popcount(
					product.differs ? a[row] ^ word : a[row] & word);
			for (int i = 0; width > 1 && i < 32 / width; i++) {
				int32_t factor = element_of(word, i, width, product.b);

				for (int row = 0; row < ROWS; row++)
					sums[column][row] +=
						element_of(a[row], i, width, product.a) * factor;
			}
		}
	}
	for (int reg = 0; reg < 2 * tiles; reg++) {
		for (int lane = 0; lane < MG_LANES; lane++) {
			int64_t sum = (int64_t)(int32_t)c[reg][lane] +
				      sums[lane % 4 * 2 + reg % 2][reg / 2 * 8 + lane / 4];

			words[reg][lane] = product.saturates ? max(min(sum, (int64_t)INT32_MAX),
								   (int64_t)INT32_MIN) :
							       sum;
		}
	}
}

static float half_at(registers *words, int lane, int index)
{
	union mg_operation widen = { .from = MG_HALF, .to = MG_FLOAT };

	return as_float(mg_convert(widen, words[index / 2][lane] >> index % 2 * 16 & 0xffff));
}

/* The lane of the same quad as @lane that has line @line, of 8. */
static int quad_lane(int lane, int line)
{
	return (lane & 12) | line % 4 | line / 4 * 16;
}

static float quad_factor(const float factors[MG_LANES][4], int lane, int line, int k, bool across)
{
	return across ? factors[quad_lane(lane, (line & 4) | k)][line % 4] :
			factors[quad_lane(lane, line)][k];
}

static float quad_addend(registers *c, int lane, int row, int column, bool is_half)
{
	if (is_half)
		return half_at(c, quad_lane(lane, row), column);
	return as_float(c[(column & 5) | (row & 2)][quad_lane(lane, (row & 5) | (column & 2))]);
}

/* Volta's shape, which later GPUs run as plain floats. */
static void multiply_quads(registers *words, union mg_product product)
{
	union mg_operation narrow = { .from = MG_FLOAT,
				      .to = product.d_is_half ? MG_HALF : MG_FLOAT };
	float a[MG_LANES][4], b[MG_LANES][4];
	registers out[8] = { 0 };

	for (int i = 0; i < 4 * MG_LANES; i++) {
		a[i / 4][i % 4] = half_at(words, i / 4, i % 4);
		b[i / 4][i % 4] = half_at(words + 2, i / 4, i % 4);
	}
	for (int lane = 0; lane < MG_LANES; lane++) {
		for (int i = 0; i < 8; i++) {
			int row = lane / 16 * 4 +
				  (product.d_is_half ? lane % 4 : (lane & 1) | (i & 2));
			int column = product.d_is_half ? i : (i & 5) | (lane & 2);
			float terms[4], sum;

			for (int k = 0; k < 4; k++)
				terms[k] = quad_factor(a, lane, row, k, product.a_by_column) *
					   quad_factor(b, lane, column, k, product.b_by_row);
			sum = quad_addend(words + 4, lane, row, column, product.c_is_half);
			if (product.d_is_half)
				sum = sum + (terms[0] + terms[1]) + (terms[2] + terms[3]);
			else
				sum += 0.0f + terms[0] + terms[1] + terms[2] + terms[3];
			out[i >> product.d_is_half][lane] |= mg_convert(narrow, float_bits(sum))
							     << (i & product.d_is_half) * 16;
		}
	}
	memcpy(words, out, sizeof(out));
}

#define MULTIPLY(name, features)                                                     \
	static __attribute__((target(features))) void name(registers *words,         \
							   union mg_product product) \
	{                                                                            \
		if (product.a <= MG_SIGNED)                                          \
			multiply_integers(words, product);                           \
		else                                                                 \
			multiply_reals(words, product);                              \
	}
MULTIPLY(multiply_avx2, "avx2,popcnt")
MULTIPLY(multiply_avx512, "avx512f,avx512bw,avx512vl,avx512dq,popcnt")

HELPER(tensor)
{
	union mg_product product = { .bits = request };
	registers *words = (registers *)ctx->data;

	if (product.in_quads)
		multiply_quads(words, product);
	else if (ctx->block->kernel->image->uses_avx512)
		multiply_avx512(words, product);
	else
		multiply_avx2(words, product);
	return 0;
}
