/* SPDX-License-Identifier: MIT */
/* char1 to double4, and dim3. A pair is aligned to its size, and so is a quad, up to 16 bytes. */
#ifndef __MG_VECTOR_TYPES_H
#define __MG_VECTOR_TYPES_H

#include "host_defines.h"

#define __MG_VECTOR_ELEMENTS(X)          \
	X(char, signed char)             \
	X(uchar, unsigned char)          \
	X(short, short)                  \
	X(ushort, unsigned short)        \
	X(int, int)                      \
	X(uint, unsigned int)            \
	X(long, long)                    \
	X(ulong, unsigned long)          \
	X(longlong, long long)           \
	X(ulonglong, unsigned long long) \
	X(float, float)                  \
	X(double, double)

#define __MG_VECTORS(name, T)                                                \
	typedef struct name##1                                               \
	{                                                                    \
		T x;                                                         \
	}                                                                    \
	name##1;                                                             \
	typedef struct __align__(2 * sizeof(T)) name##2                      \
	{                                                                    \
		T x, y;                                                      \
	}                                                                    \
	name##2;                                                             \
	typedef struct name##3                                               \
	{                                                                    \
		T x, y, z;                                                   \
	}                                                                    \
	name##3;                                                             \
	typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 \
	{                                                                    \
		T x, y, z, w;                                                \
	}                                                                    \
	name##4;
__MG_VECTOR_ELEMENTS(__MG_VECTORS)
#undef __MG_VECTORS

/* CUDA 13 spells out the alignment of the widest. */
#define __MG_WIDE_ELEMENTS(X)            \
	X(long, long)                    \
	X(ulong, unsigned long)          \
	X(longlong, long long)           \
	X(ulonglong, unsigned long long) \
	X(double, double)

#define __MG_ALIGNED_QUAD(name, T, bytes)                  \
	typedef struct __align__(bytes) name##4_##bytes##a \
	{                                                  \
		T x, y, z, w;                              \
	}                                                  \
	name##4_##bytes##a;
#define __MG_ALIGNED_QUADS(name, T) __MG_ALIGNED_QUAD(name, T, 16) __MG_ALIGNED_QUAD(name, T, 32)
__MG_WIDE_ELEMENTS(__MG_ALIGNED_QUADS)

typedef struct dim3 {
	unsigned int x, y, z;
#ifdef __cplusplus
	__host__ __device__ constexpr dim3(unsigned int nx = 1, unsigned int ny = 1,
					   unsigned int nz = 1)
	    : x(nx), y(ny), z(nz)
	{
	}
	__host__ __device__ constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z)
	{
	}
	__host__ __device__ constexpr operator uint3() const
	{
		return uint3{ x, y, z };
	}
#endif
} dim3;

#endif
