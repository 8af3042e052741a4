/* SPDX-License-Identifier: MIT */
/* Integer, warp, barrier and atomic operations, for CUDA and plain C alike. */
#ifndef __MG_DETAIL_INTRINSICS_H
#define __MG_DETAIL_INTRINSICS_H
#pragma clang system_header

/* clang-format off */

typedef unsigned long long __mg_u64;

/* Bits */

#define __MG_BITS(To, name, From) \
	__MG_DEVICE To name(From x) { To r; __builtin_memcpy(&r, &x, sizeof(r)); return r; }
__MG_BITS(int, __float_as_int, float)
__MG_BITS(unsigned, __float_as_uint, float)
__MG_BITS(float, __int_as_float, int)
__MG_BITS(float, __uint_as_float, unsigned)
__MG_BITS(long long, __double_as_longlong, double)
__MG_BITS(double, __longlong_as_double, long long)

__MG_DEVICE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__MG_DEVICE int __double2loint(double x) { return __double_as_longlong(x); }
__MG_DEVICE __mg_u64 __mg_join(unsigned high, unsigned low) { return (__mg_u64)high << 32 | low; }
__MG_DEVICE double __hiloint2double(int hi, int lo) { return __longlong_as_double(__mg_join(hi, lo)); }

__MG_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
__MG_DEVICE int __popcll(__mg_u64 x) { return __builtin_popcountll(x); }
__MG_DEVICE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__MG_DEVICE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__MG_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
__MG_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
__MG_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__MG_DEVICE __mg_u64 __brevll(__mg_u64 x) { return __builtin_bitreverse64(x); }
__MG_DEVICE unsigned __byte_perm(unsigned x, unsigned y, unsigned s) { return __nvvm_prmt(x, y, s & 0x7777); }
__MG_DEVICE unsigned __funnelshift_l(unsigned lo, unsigned hi, unsigned n) { return __mg_join(hi, lo) << (n & 31) >> 32; }
__MG_DEVICE unsigned __funnelshift_r(unsigned lo, unsigned hi, unsigned n) { return __mg_join(hi, lo) >> (n & 31); }
__MG_DEVICE unsigned __funnelshift_lc(unsigned lo, unsigned hi, unsigned n) { return n < 32 ? __funnelshift_l(lo, hi, n) : lo; }
__MG_DEVICE unsigned __funnelshift_rc(unsigned lo, unsigned hi, unsigned n) { return n < 32 ? __funnelshift_r(lo, hi, n) : hi; }
__MG_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) { return __nvvm_fns(mask, base, offset); }

/* Address spaces */

#define __MG_SPACE(Name, name, ptx)                                                             \
	__MG_DEVICE unsigned __is##Name(const void *p) { return __nvvm_isspacep_##ptx(p); }     \
	__MG_DEVICE __SIZE_TYPE__ __cvta_generic_to_##name(const void *p)                       \
	{                                                                                       \
		__SIZE_TYPE__ r;                                                                \
		__asm__("cvta.to." #ptx ".u64 %0, %1;" : "=l"(r) : "l"(p));                     \
		return r;                                                                       \
	}                                                                                       \
	__MG_DEVICE void *__cvta_##name##_to_generic(__SIZE_TYPE__ address)                     \
	{                                                                                       \
		void *r;                                                                        \
		__asm__("cvta." #ptx ".u64 %0, %1;" : "=l"(r) : "l"(address));                  \
		return r;                                                                       \
	}
__MG_SPACE(Global, global, global) __MG_SPACE(Shared, shared, shared)
__MG_SPACE(Constant, constant, const) __MG_SPACE(Local, local, local)

/* Integers */

__MG_DEVICE int __mulhi(int x, int y) { return __nvvm_mulhi_i(x, y); }
__MG_DEVICE unsigned __umulhi(unsigned x, unsigned y) { return __nvvm_mulhi_ui(x, y); }
__MG_DEVICE long long __mul64hi(long long x, long long y) { return __nvvm_mulhi_ll(x, y); }
__MG_DEVICE __mg_u64 __umul64hi(__mg_u64 x, __mg_u64 y) { return __nvvm_mulhi_ull(x, y); }
__MG_DEVICE int __mul24(int x, int y) { return __nvvm_mul24_i(x, y); }
__MG_DEVICE unsigned __umul24(unsigned x, unsigned y) { return __nvvm_mul24_ui(x, y); }
__MG_DEVICE unsigned __sad(int x, int y, unsigned z) { return __nvvm_sad_i(x, y, z); }
__MG_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned z) { return __nvvm_sad_ui(x, y, z); }
__MG_DEVICE int __hadd(int x, int y) { return ((long long)x + y) >> 1; }
__MG_DEVICE int __rhadd(int x, int y) { return ((long long)x + y + 1) >> 1; }
__MG_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return ((__mg_u64)x + y) >> 1; }
__MG_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return ((__mg_u64)x + y + 1) >> 1; }

/* Barriers, fences and time. __syncthreads() is built into the compiler. */

__MG_DEVICE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
__MG_DEVICE int __syncthreads_and(int predicate) { return __nvvm_bar0_and(predicate); }
__MG_DEVICE int __syncthreads_or(int predicate) { return __nvvm_bar0_or(predicate); }
__MG_OVERLOAD void __syncwarp(unsigned mask) { __nvvm_bar_warp_sync(mask); }
__MG_OVERLOAD void __syncwarp(void) { __syncwarp(~0u); }
__MG_DEVICE void __threadfence_block(void) { __nvvm_membar_cta(); }
__MG_DEVICE void __threadfence(void) { __nvvm_membar_gl(); }
__MG_DEVICE void __threadfence_system(void) { __nvvm_membar_sys(); }
__MG_DEVICE void __trap(void) { __asm__ volatile("trap;"); }
__MG_DEVICE void __nanosleep(unsigned ns) { __asm__ volatile("nanosleep.u32 %0;" :: "r"(ns)); }
__MG_DEVICE long long clock64(void) { return __nvvm_read_ptx_sreg_clock64(); }

/* Warps */

__MG_DEVICE unsigned __activemask(void) { unsigned r; __asm__ volatile("activemask.b32 %0;" : "=r"(r)); return r; }
__MG_DEVICE unsigned __ballot_sync(unsigned mask, int x) { return __nvvm_vote_ballot_sync(mask, x); }
__MG_DEVICE int __all_sync(unsigned mask, int x) { return __nvvm_vote_all_sync(mask, x); }
__MG_DEVICE int __any_sync(unsigned mask, int x) { return __nvvm_vote_any_sync(mask, x); }
__MG_DEVICE int __uni_sync(unsigned mask, int x) { return __nvvm_vote_uni_sync(mask, x); }

/* A value moves 32 bits at a time. @last is the lane, within a segment, at which it stops. */
#define __MG_SHUFFLE(T, name, mode, last)                                                   \
	__MG_OVERLOAD T name(unsigned mask, T value, int lane, int width)                   \
	{                                                                                   \
		int words[sizeof(T) / 4];                                                   \
		__builtin_memcpy(words, &value, sizeof(T));                                 \
		for (unsigned i = 0; i < sizeof(T) / 4; i++)                                \
			words[i] = __nvvm_shfl_sync_##mode##_i32(mask, words[i], lane,      \
								 (32 - width) << 8 | last); \
		__builtin_memcpy(&value, words, sizeof(T));                                 \
		return value;                                                               \
	}                                                                                   \
	__MG_OVERLOAD T name(unsigned mask, T value, int lane) { return name(mask, value, lane, 32); }
#define __MG_WARP(T, bits, c)                                                               \
	__MG_SHUFFLE(T, __shfl_sync, idx, 31)                                               \
	__MG_SHUFFLE(T, __shfl_up_sync, up, 0)                                              \
	__MG_SHUFFLE(T, __shfl_down_sync, down, 31)                                         \
	__MG_SHUFFLE(T, __shfl_xor_sync, bfly, 31)                                          \
	__MG_OVERLOAD unsigned __match_any_sync(unsigned mask, T x)                         \
	{                                                                                   \
		unsigned r;                                                                 \
		__asm__ volatile("match.any.sync.b" #bits " %0, %1, %2;"                    \
				 : "=r"(r) : c(x), "r"(mask));                              \
		return r;                                                                   \
	}                                                                                   \
	__MG_OVERLOAD unsigned __match_all_sync(unsigned mask, T x, int *all)               \
	{                                                                                   \
		*all = __all_sync(mask, __match_any_sync(mask, x) & 1u << (__ffs(mask) - 1)); \
		return *all ? mask : 0;                                                     \
	}
__MG_WARP(int, 32, "r") __MG_WARP(unsigned, 32, "r") __MG_WARP(float, 32, "f")
__MG_WARP(long, 64, "l") __MG_WARP(unsigned long, 64, "l") __MG_WARP(double, 64, "d")
__MG_WARP(long long, 64, "l") __MG_WARP(__mg_u64, 64, "l")

#define __MG_REDUCE(T, op, type)                                                            \
	__MG_OVERLOAD T __reduce_##op##_sync(unsigned mask, T x)                            \
	{                                                                                   \
		__asm__ volatile("redux.sync." #op "." type " %0, %0, %1;" : "+r"(x) : "r"(mask)); \
		return x;                                                                   \
	}
__MG_REDUCE(int, add, "s32") __MG_REDUCE(int, min, "s32") __MG_REDUCE(int, max, "s32")
__MG_REDUCE(unsigned, add, "u32") __MG_REDUCE(unsigned, min, "u32") __MG_REDUCE(unsigned, max, "u32")
__MG_REDUCE(unsigned, and, "b32") __MG_REDUCE(unsigned, or, "b32") __MG_REDUCE(unsigned, xor, "b32")

/* Atomics. Every one is atomic for the whole system, so the scopes are the same function. */

#define __MG_SCOPES(T, name, parameters, result)                      \
	__MG_OVERLOAD T name parameters { return result; }            \
	__MG_OVERLOAD T name##_block parameters { return result; }    \
	__MG_OVERLOAD T name##_system parameters { return result; }
/* As is the type that the builtin takes. */
#define __MG_ATOMIC(T, name, builtin, As) \
	__MG_SCOPES(T, name, (T *p, T x), __nvvm_atom_##builtin((As *)p, x))
#define __MG_INTEGER_ATOMICS(T, Signed, s, order)                     \
	__MG_ATOMIC(T, atomicAdd, add_gen_##s, Signed)                \
	__MG_SCOPES(T, atomicSub, (T *p, T x), atomicAdd(p, (T)(0ull - x))) \
	__MG_ATOMIC(T, atomicExch, xchg_gen_##s, Signed)              \
	__MG_ATOMIC(T, atomicAnd, and_gen_##s, Signed)                \
	__MG_ATOMIC(T, atomicOr, or_gen_##s, Signed)                  \
	__MG_ATOMIC(T, atomicXor, xor_gen_##s, Signed)                \
	__MG_ATOMIC(T, atomicMin, min_gen_##order, T)                 \
	__MG_ATOMIC(T, atomicMax, max_gen_##order, T)                 \
	__MG_SCOPES(T, atomicCAS, (T *p, T old, T x), __nvvm_atom_cas_gen_##s((Signed *)p, old, x))
__MG_INTEGER_ATOMICS(int, int, i, i)
__MG_INTEGER_ATOMICS(unsigned, int, i, ui)
__MG_INTEGER_ATOMICS(long long, long long, ll, ll)
__MG_INTEGER_ATOMICS(__mg_u64, long long, ll, ull)
__MG_ATOMIC(unsigned, atomicInc, inc_gen_ui, unsigned)
__MG_ATOMIC(unsigned, atomicDec, dec_gen_ui, unsigned)
__MG_ATOMIC(float, atomicAdd, add_gen_f, float)
__MG_SCOPES(float, atomicExch, (float *p, float x), __int_as_float(atomicExch((int *)p, __float_as_int(x))))
__MG_OVERLOAD unsigned short atomicCAS(unsigned short *p, unsigned short old, unsigned short x)
{
	__asm__ volatile("atom.cas.b16 %0, [%1], %0, %2;" : "+h"(old) : "l"(p), "h"(x) : "memory");
	return old;
}
/* Programs bring their own for older architectures. */
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
__MG_SCOPES(double, atomicAdd, (double *p, double x), __atomic_fetch_add(p, x, __ATOMIC_SEQ_CST))
#endif

/* With mixed signs, the unsigned type wins. */
#define __MG_MIN_MAX(R, A, B)                                                     \
	__MG_ANYWHERE R min(A a, B b) { return (R)a < (R)b ? (R)a : (R)b; }       \
	__MG_ANYWHERE R max(A a, B b) { return (R)a > (R)b ? (R)a : (R)b; }
#define __MG_INTEGER_MIN_MAX(T)                                                   \
	__MG_MIN_MAX(T, T, T) __MG_MIN_MAX(unsigned T, unsigned T, unsigned T)    \
	__MG_MIN_MAX(unsigned T, T, unsigned T) __MG_MIN_MAX(unsigned T, unsigned T, T)
#define __MG_REAL_MIN_MAX(R, F, A, B)                                             \
	__MG_ANYWHERE R min(A a, B b) { return __builtin_fmin##F(a, b); }         \
	__MG_ANYWHERE R max(A a, B b) { return __builtin_fmax##F(a, b); }
__MG_INTEGER_MIN_MAX(int) __MG_INTEGER_MIN_MAX(long) __MG_INTEGER_MIN_MAX(long long)
__MG_REAL_MIN_MAX(float, f, float, float) __MG_REAL_MIN_MAX(double, , double, double)
__MG_REAL_MIN_MAX(double, , float, double) __MG_REAL_MIN_MAX(double, , double, float)
__MG_ANYWHERE unsigned umin(unsigned a, unsigned b) { return min(a, b); }
__MG_ANYWHERE unsigned umax(unsigned a, unsigned b) { return max(a, b); }
__MG_ANYWHERE long long llmin(long long a, long long b) { return min(a, b); }
__MG_ANYWHERE long long llmax(long long a, long long b) { return max(a, b); }
__MG_ANYWHERE __mg_u64 ullmin(__mg_u64 a, __mg_u64 b) { return min(a, b); }
__MG_ANYWHERE __mg_u64 ullmax(__mg_u64 a, __mg_u64 b) { return max(a, b); }

#include "packed.h"

/* The rest of the C library that a kernel has, but for printf. */

__MG_EXTERN void __assertfail(const char *what, const char *file, unsigned line,
			      const char *function, __SIZE_TYPE__ char_size) __attribute__((noreturn));
__MG_LIBC void *memcpy(void *to, const void *from, __SIZE_TYPE__ size) { return __builtin_memcpy(to, from, size); }
__MG_LIBC void *memset(void *to, int byte, __SIZE_TYPE__ size) { return __builtin_memset(to, byte, size); }

#endif
