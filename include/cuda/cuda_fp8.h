/* SPDX-License-Identifier: MIT */
/* The 8-bit floats, which are only stored and converted. e4m3 has no infinity. */
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__
#pragma clang system_header

#include "cuda_bf16.h"
#include "cuda_fp16.h"

/* clang-format off */
typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

#define __MG_FP8_HOW __nv_saturation_t saturation, __nv_fp8_interpretation_t kind

__MG_BOTH __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, __MG_FP8_HOW)
{
	const unsigned largest = kind == __NV_E4M3 ? 0x7e : 0x7b;
	unsigned long long bits = kind == __NV_E4M3 ? __mg_magnitude<4, 3>(x, __mg_rn) : __mg_magnitude<5, 2>(x, __mg_rn);

	if (x != x)
		return 0x7f;
	if (bits > largest)
		bits = largest + (saturation == __NV_NOSAT);
	return bits | !!__builtin_signbit(x) << 7;
}

__MG_BOTH float __mg_fp8_value(unsigned bits, __nv_fp8_interpretation_t kind)
{
	bits &= 0xff;
	if (kind == __NV_E5M2)
		return __mg_widen<5, 2>(bits);
	return (bits & 0x7f) == 0x7f ? __builtin_nanf("") : __mg_widen_finite<4, 3>(bits);
}

#define __MG_FP8_FROM(name, One, pair, Pair, value)                                              \
	__MG_BOTH __nv_fp8_storage_t name(One x, __MG_FP8_HOW)                                   \
	{                                                                                        \
		return __nv_cvt_double_to_fp8(value, saturation, kind);                          \
	}                                                                                        \
	__MG_BOTH __nv_fp8x2_storage_t pair(Pair v, __MG_FP8_HOW)                                \
	{                                                                                        \
		return name({ v.x }, saturation, kind) | name({ v.y }, saturation, kind) << 8;   \
	}
__MG_FP8_FROM(__mg_double_to_fp8, double, __nv_cvt_double2_to_fp8x2, double2, x)
__MG_FP8_FROM(__nv_cvt_float_to_fp8, float, __nv_cvt_float2_to_fp8x2, float2, x)
__MG_FP8_FROM(__nv_cvt_halfraw_to_fp8, __half_raw, __nv_cvt_halfraw2_to_fp8x2, __half2_raw, __half(x).__wide())
__MG_FP8_FROM(__nv_cvt_bfloat16raw_to_fp8, __nv_bfloat16_raw, __nv_cvt_bfloat16raw2_to_fp8x2,
	      __nv_bfloat162_raw, __nv_bfloat16(x).__wide())

__MG_BOTH __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t bits, __nv_fp8_interpretation_t kind)
{
	return __half(__mg_fp8_value(bits, kind));
}

__MG_BOTH __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t bits, __nv_fp8_interpretation_t kind)
{
	return __floats2half2_rn(__mg_fp8_value(bits, kind), __mg_fp8_value(bits >> 8, kind));
}

#define __MG_FP8_TO_INTEGER(I, name, unused) \
	explicit __MG_MEMBER operator I() const { return __mg_to_integer<I>((float)*this, __mg_rz); }

#define __MG_FP8(name, kind)                                                                                   \
	struct __nv_fp8_##name {                                                                               \
		__nv_fp8_storage_t __x;                                                                        \
		__nv_fp8_##name() = default;                                                                   \
		template <class T> explicit __MG_MEMBER __nv_fp8_##name(T x)                                   \
			: __x(__nv_cvt_double_to_fp8((double)x, __NV_SATFINITE, kind)) {}                      \
		explicit __MG_MEMBER __nv_fp8_##name(__half x) : __nv_fp8_##name(x.__wide()) {}                \
		explicit __MG_MEMBER __nv_fp8_##name(__nv_bfloat16 x) : __nv_fp8_##name(x.__wide()) {}         \
		explicit __MG_MEMBER operator float() const { return __mg_fp8_value(__x, kind); }              \
		explicit __MG_MEMBER operator double() const { return (float)*this; }                          \
		explicit __MG_MEMBER operator __half() const { return __half((float)*this); }                  \
		explicit __MG_MEMBER operator __nv_bfloat16() const { return __nv_bfloat16((float)*this); }    \
		explicit __MG_MEMBER operator bool() const { return __x & 0x7f; }                              \
		__MG_F16_INTEGERS(__MG_FP8_TO_INTEGER, )                                                       \
	};                                                                                                     \
	struct __nv_fp8x2_##name {                                                                             \
		__nv_fp8x2_storage_t __x;                                                                      \
		__nv_fp8x2_##name() = default;                                                                 \
		template <class Pair> explicit __MG_MEMBER __nv_fp8x2_##name(Pair v)                           \
			: __x(__nv_fp8_##name(v.x).__x | __nv_fp8_##name(v.y).__x << 8) {}                     \
		explicit __MG_MEMBER operator float2() const                                                   \
		{                                                                                              \
			return { __mg_fp8_value(__x, kind), __mg_fp8_value(__x >> 8, kind) };                  \
		}                                                                                              \
		explicit __MG_MEMBER operator __half2() const { return __float22half2_rn((float2)*this); }     \
	};                                                                                                     \
	struct __nv_fp8x4_##name {                                                                             \
		__nv_fp8x4_storage_t __x;                                                                      \
		__nv_fp8x4_##name() = default;                                                                 \
		template <class Pair> explicit __MG_MEMBER __nv_fp8x4_##name(Pair low, Pair high)              \
			: __x(__nv_fp8x2_##name(low).__x | (unsigned)__nv_fp8x2_##name(high).__x << 16) {}     \
		template <class Quad> explicit __MG_MEMBER __nv_fp8x4_##name(Quad v)                           \
			: __nv_fp8x4_##name(double2{ v.x, v.y }, double2{ v.z, v.w }) {}                       \
		explicit __MG_MEMBER operator float4() const                                                   \
		{                                                                                              \
			return { __mg_fp8_value(__x, kind), __mg_fp8_value(__x >> 8, kind),                    \
				 __mg_fp8_value(__x >> 16, kind), __mg_fp8_value(__x >> 24, kind) };           \
		}                                                                                              \
	};
__MG_FP8(e4m3, __NV_E4M3)
__MG_FP8(e5m2, __NV_E5M2)

#endif
