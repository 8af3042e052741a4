/* SPDX-License-Identifier: MIT */
/* Warp matrix functions on clang's builtins: half, bfloat16, tf32, double and 8-bit integers. */
#ifndef __MG_MMA_H
#define __MG_MMA_H
#pragma clang system_header

#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "cuda_runtime.h"

/* clang-format off */
namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major { enum { __columns }; };
struct col_major { enum { __columns = 1 }; };
namespace precision { struct tf32; }
enum layout_t { mem_row_major, mem_col_major };

template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment;

template <class T, int Count> struct __align__(8) __elements {
	typedef T element_type, storage_element_type;
	enum { num_elements = Count, num_storage_elements = Count };
	T x[Count];
};

template <class T, int Count, class U> __MG_DEVICE void fill_fragment(__elements<T, Count> &f, const U &value)
{
	for (T &element : f.x)
		element = T(value);
}

__MG_DEVICE float __float_to_tf32(float x)
{
	unsigned bits;

	__asm__("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
	return __uint_as_float(bits);
}

/* The builtins take registers and memory alike as arrays of these. */
#define __MG_WORD(T) typename __word<T>::type
template <class T> struct __word { typedef int type; };
template <> struct __word<float> { typedef float type; };
template <> struct __word<double> { typedef double type; };

/* They also write through pointers of that type, so a fragment is copied rather than aliased. */
template <class Word, class Fragment> struct __registers {
	Word x[(sizeof(Fragment::x) + 3) / sizeof(Word)];
	__registers() = default;
	__device__ __registers(const Fragment &f) { __builtin_memcpy(x, f.x, sizeof(f.x)); }
	__device__ void into(Fragment &f) const { __builtin_memcpy((void *)f.x, x, sizeof(f.x)); }
};

#define __MG_OPERAND(Use, M, N, K, T, Stored, Word, count, load)                                       \
	template <class L> struct fragment<Use, M, N, K, T, L> : __elements<Stored, count> {};         \
	template <class L>                                                                             \
	__MG_DEVICE void load_matrix_sync(fragment<Use, M, N, K, T, L> &f, const Stored *p, unsigned stride) \
	{                                                                                              \
		__registers<Word, fragment<Use, M, N, K, T, L>> r;                                     \
		load(r.x, (const Word *)p, stride, L::__columns);                                      \
		r.into(f);                                                                             \
	}
#define __MG_ACCUMULATOR(M, N, K, T, Word, count, load, store)                                         \
	template <> struct fragment<accumulator, M, N, K, T> : __elements<T, count> {};                \
	__MG_DEVICE void load_matrix_sync(fragment<accumulator, M, N, K, T> &f, const T *p,            \
					  unsigned stride, layout_t layout)                            \
	{                                                                                              \
		__registers<Word, fragment<accumulator, M, N, K, T>> r;                                \
		layout ? load(r.x, (const Word *)p, stride, 1) : load(r.x, (const Word *)p, stride, 0); \
		r.into(f);                                                                             \
	}                                                                                              \
	__MG_DEVICE void store_matrix_sync(T *p, const fragment<accumulator, M, N, K, T> &f,           \
					   unsigned stride, layout_t layout)                           \
	{                                                                                              \
		__registers<Word, fragment<accumulator, M, N, K, T>> r = f;                            \
		layout ? store((Word *)p, r.x, stride, 1) : store((Word *)p, r.x, stride, 0);          \
	}
/* @call is one of the next two, by what the builtin does about saturation. */
#define __MG_PLAIN(mma, ...) mma(__VA_ARGS__, 0)
#define __MG_SATURATING(mma, ...) saturate ? mma(__VA_ARGS__, 1) : mma(__VA_ARGS__, 0)
#define __MG_PRODUCT(M, N, K, T, Word, D, C, call, mma)                                                \
	template <class LA, class LB>                                                                  \
	__MG_DEVICE void mma_sync(fragment<accumulator, M, N, K, D> &d,                                \
				  const fragment<matrix_a, M, N, K, T, LA> &a,                         \
				  const fragment<matrix_b, M, N, K, T, LB> &b,                         \
				  const fragment<accumulator, M, N, K, C> &c, bool saturate = false)   \
	{                                                                                              \
		__registers<__MG_WORD(D), fragment<accumulator, M, N, K, D>> rd;                       \
		__registers<Word, fragment<matrix_a, M, N, K, T, LA>> ra = a;                          \
		__registers<Word, fragment<matrix_b, M, N, K, T, LB>> rb = b;                          \
		__registers<__MG_WORD(C), fragment<accumulator, M, N, K, C>> rc = c;                   \
		call(mma, rd.x, ra.x, rb.x, rc.x, 2 * LA::__columns + LB::__columns);                  \
		rd.into(d);                                                                            \
	}

#define __MG_BYTES(M, N, shape, T, sign)                                                               \
	__MG_OPERAND(matrix_a, M, N, 16, T, T, int, M / 2, __imma_##shape##_ld_a_##sign)               \
	__MG_OPERAND(matrix_b, M, N, 16, T, T, int, N / 2, __imma_##shape##_ld_b_##sign)               \
	__MG_PRODUCT(M, N, 16, T, int, int, int, __MG_SATURATING, __imma_##shape##_mma_##sign)
#define __MG_SHAPE(M, N, shape)                                                                        \
	__MG_ACCUMULATOR(M, N, 16, __half, int, 8, __hmma_##shape##_ld_c_f16, __hmma_##shape##_st_c_f16) \
	__MG_ACCUMULATOR(M, N, 16, float, float, 8, __hmma_##shape##_ld_c_f32, __hmma_##shape##_st_c_f32) \
	__MG_ACCUMULATOR(M, N, 16, int, int, 8, __imma_##shape##_ld_c, __imma_##shape##_st_c_i32)      \
	__MG_OPERAND(matrix_a, M, N, 16, __half, __half, int, 16, __hmma_##shape##_ld_a)               \
	__MG_OPERAND(matrix_b, M, N, 16, __half, __half, int, 16, __hmma_##shape##_ld_b)               \
	__MG_PRODUCT(M, N, 16, __half, int, __half, __half, __MG_PLAIN, __hmma_##shape##_mma_f16f16)   \
	__MG_PRODUCT(M, N, 16, __half, int, float, __half, __MG_PLAIN, __hmma_##shape##_mma_f32f16)    \
	__MG_PRODUCT(M, N, 16, __half, int, __half, float, __MG_PLAIN, __hmma_##shape##_mma_f16f32)    \
	__MG_PRODUCT(M, N, 16, __half, int, float, float, __MG_PLAIN, __hmma_##shape##_mma_f32f32)     \
	__MG_OPERAND(matrix_a, M, N, 16, __nv_bfloat16, __nv_bfloat16, int, M / 2, __mma_bf16_##shape##_ld_a) \
	__MG_OPERAND(matrix_b, M, N, 16, __nv_bfloat16, __nv_bfloat16, int, N / 2, __mma_bf16_##shape##_ld_b) \
	__MG_PRODUCT(M, N, 16, __nv_bfloat16, int, float, float, __MG_PLAIN, __mma_bf16_##shape##_mma_f32) \
	__MG_BYTES(M, N, shape, signed char, s8) __MG_BYTES(M, N, shape, unsigned char, u8)
__MG_SHAPE(16, 16, m16n16k16)
__MG_SHAPE(32, 8, m32n8k16)
__MG_SHAPE(8, 32, m8n32k16)

__MG_ACCUMULATOR(16, 16, 8, float, float, 8, __mma_tf32_m16n16k8_ld_c, __mma_m16n16k8_st_c_f32)
__MG_OPERAND(matrix_a, 16, 16, 8, precision::tf32, float, int, 4, __mma_tf32_m16n16k8_ld_a)
__MG_OPERAND(matrix_b, 16, 16, 8, precision::tf32, float, int, 4, __mma_tf32_m16n16k8_ld_b)
__MG_PRODUCT(16, 16, 8, precision::tf32, int, float, float, __MG_PLAIN, __mma_tf32_m16n16k8_mma_f32)

__MG_ACCUMULATOR(8, 8, 4, double, double, 2, __dmma_m8n8k4_ld_c, __dmma_m8n8k4_st_c_f64)
__MG_OPERAND(matrix_a, 8, 8, 4, double, double, double, 1, __dmma_m8n8k4_ld_a)
__MG_OPERAND(matrix_b, 8, 8, 4, double, double, double, 1, __dmma_m8n8k4_ld_b)
__MG_PRODUCT(8, 8, 4, double, double, double, double, __MG_PLAIN, __dmma_m8n8k4_mma_f64)

}
}

#endif
