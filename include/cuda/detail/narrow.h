/* SPDX-License-Identifier: MIT */
/* Conversions of the floats that are narrower than 32 bits, in software. */
#ifndef __MG_DETAIL_NARROW_H
#define __MG_DETAIL_NARROW_H

#include "../vector_functions.h"

#define __MG_BOTH static __host__ __device__ __forceinline__
#define __MG_MEMBER __host__ __device__ __forceinline__

enum __mg_rounding {
	__mg_rn,
	__mg_rz,
	__mg_ru,
	__mg_rd,
};

__MG_BOTH double __mg_power_of_two(int exponent)
{
	return __builtin_bit_cast(double, (unsigned long long)(exponent + 1023) << 52);
}

/* The bits of |x|, as if the format's exponent had no upper limit. */
template <int Exponent, int Fraction>
__MG_BOTH unsigned long long __mg_magnitude(double x, __mg_rounding mode)
{
	const int lowest = 2 - (1 << (Exponent - 1));
	int exponent = (int)(__builtin_bit_cast(unsigned long long, x) >> 52 & 0x7ff) - 1023;
	bool away = mode == (x < 0 ? __mg_rd : __mg_ru);

	if (exponent > 999)
		return 1ull << (Exponent + Fraction);
	exponent = exponent < lowest ? lowest : exponent;

	double steps = __builtin_fabs(x) * __mg_power_of_two(Fraction - exponent);
	unsigned long long whole = (unsigned long long)steps;
	double rest = steps - (double)whole;

	whole += mode == __mg_rn ? rest > 0.5 || (rest == 0.5 && whole % 2) : away && rest > 0;
	return whole + ((unsigned long long)(exponent - lowest) << Fraction);
}

template <int Exponent, int Fraction>
__MG_BOTH unsigned short __mg_narrow(double x, __mg_rounding mode)
{
	const unsigned int infinity = ((1u << Exponent) - 1) << Fraction;
	unsigned long long bits = __mg_magnitude<Exponent, Fraction>(x, mode);
	bool stays_finite =
		!__builtin_isinf(x) && (mode == __mg_rz || mode == (x < 0 ? __mg_ru : __mg_rd));

	if (x != x)
		return (1u << (Exponent + Fraction)) - 1;
	if (bits >= infinity)
		bits = infinity - stays_finite;
	return (unsigned short)(bits | !!__builtin_signbit(x) << (Exponent + Fraction));
}

/* Takes every exponent for a finite one. */
template <int Exponent, int Fraction> __MG_BOTH float __mg_widen_finite(unsigned int bits)
{
	int exponent = bits >> Fraction & ((1 << Exponent) - 1);
	int steps = (bits & ((1 << Fraction) - 1)) | !!exponent << Fraction;
	double x =
		steps * __mg_power_of_two((exponent ?: 1) + 1 - (1 << (Exponent - 1)) - Fraction);

	return (float)(bits >> (Exponent + Fraction) ? -x : x);
}

template <int Exponent, int Fraction> __MG_BOTH float __mg_widen(unsigned int bits)
{
	const unsigned int infinity = ((1u << Exponent) - 1) << Fraction;
	unsigned int magnitude = bits & ((1u << (Exponent + Fraction)) - 1);

	if (magnitude > infinity)
		return __builtin_bit_cast(float, 0x7fffffff);
	if (magnitude == infinity)
		return bits == magnitude ? __builtin_inff() : -__builtin_inff();
	return __mg_widen_finite<Exponent, Fraction>(bits);
}

/* An integer as a double that rounds to any narrower float as the integer would. */
template <class T> __MG_BOTH double __mg_sticky(T n)
{
	unsigned long long size = n < 0 ? 0 - (unsigned long long)n : n;

	if (size >> 53 && size & 0x7ff)
		size = (size | 0x800) & ~0x7ffull;
	return n < 0 ? -(double)size : (double)size;
}

/* Saturates, as the device does. */
template <class T> __MG_BOTH T __mg_to_integer(float x, __mg_rounding mode)
{
	const T least = (T)-1 < 0 ? (T)(1ull << (8 * sizeof(T) - 1)) : 0, most = (T)~least;
	float whole = mode == __mg_rn ? __builtin_rintf(x) :
		      mode == __mg_rz ? __builtin_truncf(x) :
		      mode == __mg_ru ? __builtin_ceilf(x) :
					__builtin_floorf(x);

	if (x != x)
		return sizeof(T) == 8 ? (T)(1ull << 63) : 0;
	return whole <= (float)least ? least : whole >= (float)most ? most : (T)whole;
}

#endif
