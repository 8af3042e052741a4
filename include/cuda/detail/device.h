/* SPDX-License-Identifier: MIT */
/*
 * The language of kernels, for clang. clang overloads by side, so the device has its own sinf()
 * and printf() beside the host's. They come before the standard headers, whose using-declarations
 * then take both into std.
 */
#ifndef __MG_DETAIL_DEVICE_H
#define __MG_DETAIL_DEVICE_H
#pragma clang system_header

#include <__clang_cuda_builtin_vars.h>

#include "../vector_types.h"

#define __MG_EXTERN extern "C" __device__
/* With no lines of their own, these count towards the line that calls them. */
#define __MG_LIBC extern "C" __device__ __forceinline__ __attribute__((nodebug))
#define __MG_DEVICE static __device__ __forceinline__ __attribute__((nodebug))
#define __MG_OVERLOAD __MG_DEVICE
#define __MG_ANYWHERE __host__ __MG_DEVICE

#include "intrinsics.h"
#include "math.h"

/* clang-format off */

#define __MG_INDEX(name)                                                                       \
	__device__ inline __cuda_builtin_##name##_t::operator dim3() const { return dim3(x, y, z); } \
	__device__ inline __cuda_builtin_##name##_t::operator uint3() const { return { x, y, z }; }
__MG_INDEX(threadIdx) __MG_INDEX(blockIdx) __MG_INDEX(blockDim) __MG_INDEX(gridDim)

__MG_EXTERN int printf(const char *format, ...);
__MG_EXTERN void *malloc(__SIZE_TYPE__ size);
__MG_EXTERN void free(void *pointer);
__MG_LIBC long clock(void) { return clock64(); }
__MG_LIBC __attribute__((noreturn)) void __assert_fail(const char *what, const char *file,
						       unsigned line, const char *function)
{
	__assertfail(what, file, line, function, 1);
}

/* The overloads that the standard library does not make constexpr, and those that it lacks. */
__MG_DEVICE long abs(long x) { return labs(x); }
__MG_DEVICE long long abs(long long x) { return llabs(x); }
__MG_DEVICE float frexp(float x, int *exponent) { return frexpf(x, exponent); }
__MG_DEVICE float modf(float x, float *whole) { return modff(x, whole); }
__MG_DEVICE float remquo(float x, float y, int *quotient) { return remquof(x, y, quotient); }
__MG_DEVICE void sincos(float x, float *s, float *c) { sincosf(x, s, c); }
__MG_DEVICE void sincospi(float x, float *s, float *c) { sincospif(x, s, c); }
#define __MG_FLOAT_OVERLOAD(name)                                                    \
	template <class T, class = char[__is_same(T, float) ? 1 : -1]>               \
	__MG_DEVICE float name(T x) { return name##f(x); }
__MG_FLOAT_OVERLOAD(rsqrt) __MG_FLOAT_OVERLOAD(rcbrt) __MG_FLOAT_OVERLOAD(exp10)
__MG_FLOAT_OVERLOAD(sinpi) __MG_FLOAT_OVERLOAD(cospi) __MG_FLOAT_OVERLOAD(normcdf)
__MG_FLOAT_OVERLOAD(erfinv) __MG_FLOAT_OVERLOAD(erfcinv) __MG_FLOAT_OVERLOAD(normcdfinv)

/* The device has no cache for these hints to steer. */
#define __MG_LOAD(name) template <class T> __MG_DEVICE T name(const T *p) { return *p; }
#define __MG_STORE(name) template <class T, class U> __MG_DEVICE void name(T *p, U x) { *p = x; }
__MG_LOAD(__ldg) __MG_LOAD(__ldca) __MG_LOAD(__ldcg) __MG_LOAD(__ldcs) __MG_LOAD(__ldlu)
__MG_STORE(__stwb) __MG_STORE(__stcg) __MG_STORE(__stcs) __MG_STORE(__stwt)

/* nvcc includes these in every file, and programs count on it. */
#include <assert.h>
#include <cmath>
#include <cstdlib>
#include <math.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utility>

/* The host has these too. They are templates so that a program's or a newer libm's own win. */
template <class = void> inline double rsqrt(double x) { return 1 / sqrt(x); }
template <class = void> inline float rsqrtf(float x) { return 1 / sqrtf(x); }

#endif
