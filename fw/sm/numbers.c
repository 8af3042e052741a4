// SPDX-License-Identifier: MIT
/* Arithmetic that compiled code leaves to the run time: directed rounding, odd formats and libm. */
#include <math.h>
#include <immintrin.h>

#include "fw/sm/block.h"
#include "fw/sm/libm.h"

#define ROUNDING_SHIFT 13 /* in MXCSR */

static const struct format {
	uint8_t exponent_bits;
	uint8_t fraction_bits;
	uint8_t padding; /* zeros below the fraction */
} formats[] = {
	[MG_DOUBLE] = { 11, 52, 0 }, [MG_FLOAT] = { 8, 23, 0 }, [MG_TF32] = { 8, 10, 13 },
	[MG_HALF] = { 5, 10, 0 },    [MG_BFLOAT] = { 8, 7, 0 }, [MG_E4M3] = { 4, 3, 0 },
	[MG_E5M2] = { 5, 2, 0 },
};

static uint64_t sign_bit(struct format format)
{
	return BIT(format.exponent_bits + format.fraction_bits);
}

static int lowest_exponent(struct format format)
{
	return 2 - (1 << (format.exponent_bits - 1));
}

/* The first code past the finite numbers. E4M3 has no infinity, and uses all but one code. */
static uint64_t first_special(enum mg_number number)
{
	return sign_bit(formats[number]) -
	       (number == MG_E4M3 ? 1 : BIT(formats[number].fraction_bits));
}

/* A long double holds any of these exactly. */
static long double decode(enum mg_number number, uint64_t bits)
{
	struct format format = formats[number];
	uint64_t size, exponent;
	long double value;

	if (number <= MG_SIGNED)
		return number == MG_SIGNED ? (long double)(int64_t)bits : (long double)bits;
	size = bits & (sign_bit(format) - 1);
	exponent = max(size >> format.fraction_bits, 1ul) - 1;
	if (size >= first_special(number))
		value = size == first_special(number) && number != MG_E4M3 ? INFINITY : NAN;
	else
		value = ldexpl(size - (exponent << format.fraction_bits),
			       (int)exponent + lowest_exponent(format) - format.fraction_bits);
	return bits & sign_bit(format) ? -value : value;
}

static uint64_t encode(union mg_operation operation, long double value)
{
	struct format format = formats[operation.to];
	uint64_t special = first_special(operation.to),
		 sign = signbit(value) ? sign_bit(format) : 0, size = special;
	enum mg_rounding rounding = operation.rounding,
			 outward = sign ? MG_ROUND_DOWN : MG_ROUND_UP;
	bool truncates =
		rounding != MG_ROUND_NEAREST && rounding != MG_ROUND_AWAY && rounding != outward;

	if (isnan(value))
		return sign_bit(format) - 1;
	if (isfinite(value)) {
		int exponent = max(value ? ilogbl(value) : INT16_MIN, lowest_exponent(format));
		long double units = ldexpl(fabsl(value), format.fraction_bits - exponent);

		units = truncates	    ? floorl(units) :
			rounding == outward ? ceill(units) :
			rounding	    ? roundl(units) :
					      rintl(units);
		size = ((uint64_t)(exponent - lowest_exponent(format)) << format.fraction_bits) +
		       (uint64_t)units;
		size = min(size, special - truncates);
	}
	return sign | min(size, special - operation.finite);
}

uint64_t mg_convert(union mg_operation operation, uint64_t bits)
{
	return encode(operation, decode(operation.from, bits)) << formats[operation.to].padding;
}

HELPER(convert)
{
	for_each_bit(lane, lanes)
		ctx->data[0].u64[lane] =
			mg_convert((union mg_operation){ .bits = request }, ctx->data[0].u64[lane]);
	return 0;
}

#define COMPUTE(op, a, b, c, suffix)                               \
	((op) == MG_ROUNDED_ADD ? _mm256_add_##suffix(a, b) :      \
	 (op) == MG_ROUNDED_MUL ? _mm256_mul_##suffix(a, b) :      \
	 (op) == MG_ROUNDED_DIV ? _mm256_div_##suffix(a, b) :      \
	 (op) == MG_ROUNDED_FMA ? _mm256_fmadd_##suffix(a, b, c) : \
				  _mm256_sqrt_##suffix(a))

/* Out of line, so that none of it moves across a change of the rounding mode. */
static __attribute__((noinline, target("fma"))) void compute(union mg_plane *data,
							     union mg_operation operation)
{
	__m256 *a = (__m256 *)&data[0], *b = (__m256 *)&data[1], *c = (__m256 *)&data[2];

	if (operation.to == MG_FLOAT)
		for (size_t i = 0; i < MG_LANES * sizeof(float) / sizeof(*a); i++)
			a[i] = COMPUTE(operation.op, a[i], b[i], c[i], ps);
	else
		for (size_t i = 0; i < MG_LANES * sizeof(double) / sizeof(*a); i++)
			a[i] = (__m256)COMPUTE(operation.op, (__m256d)a[i], (__m256d)b[i],
					       (__m256d)c[i], pd);
}

HELPER(rounded)
{
	union mg_operation operation = { .bits = request };
	unsigned int control = _mm_getcsr();

	_mm_setcsr(control | operation.rounding << ROUNDING_SHIFT);
	compute(ctx->data, operation);
	_mm_setcsr(control);
	return 0;
}

/* No divisor is 0, nor -1 if it has a sign. */
HELPER(divide)
{
	uint64_t *a = ctx->data[0].u64, *b = ctx->data[1].u64;

	for_each_bit(lane, lanes)
		a[lane] = request ? (uint64_t)((int64_t)a[lane] / (int64_t)b[lane]) :
				    a[lane] / b[lane];
	return 0;
}

/* CUDA's lgamma has no sign to report, and libm's would race on its own. */
#define lgamma(x) lgamma_r(x, &(int){ 0 })
#define lgammaf(x) lgammaf_r(x, &(int){ 0 })

#define CALL_FF(name, F) x[0].F = name(x[0].F)
#define CALL_FFF(name, F) x[0].F = name(x[0].F, x[1].F)
#define CALL_FFFF(name, F) x[0].F = name(x[0].F, x[1].F, x[2].F)
#define CALL_FFI(name, F) x[0].F = name(x[0].F, (int)x[1].bits)
#define CALL_FFL(name, F) x[0].F = name(x[0].F, (long)x[1].bits)
#define CALL_FIF(name, F) x[0].F = name((int)x[0].bits, x[1].F)
#define CALL_IF(name, F) x[0].bits = name(x[0].F)
#define CALL_LF CALL_IF
#define MATH_CASES(name, signature)             \
	case MG_MATH_##name:                    \
		CALL_##signature(name, f64);    \
		break;                          \
	case MG_MATH_##name##f:                 \
		CALL_##signature(name##f, f32); \
		break;

HELPER(math)
{
	for_each_bit(lane, lanes) {
		union real x[] = { { ctx->data[0].u64[lane] },
				   { ctx->data[1].u64[lane] },
				   { ctx->data[2].u64[lane] } };

		switch (request) {
			MG_MATH(MATH_CASES)
		default:
			break;
		}
		ctx->data[0].u64[lane] = x[0].bits;
	}
	return 0;
}
