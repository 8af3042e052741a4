/* SPDX-License-Identifier: MIT */
/* make_char1() to make_double4(). */
#ifndef __MG_VECTOR_FUNCTIONS_H
#define __MG_VECTOR_FUNCTIONS_H

#include "vector_types.h"

#define __MG_MAKE(type, parameters, ...)                                  \
	static __inline__ __host__ __device__ type make_##type parameters \
	{                                                                 \
		type vector = { __VA_ARGS__ };                            \
		return vector;                                            \
	}
#define __MG_MAKERS(name, T)                         \
	__MG_MAKE(name##1, (T x), x)                 \
	__MG_MAKE(name##2, (T x, T y), x, y)         \
	__MG_MAKE(name##3, (T x, T y, T z), x, y, z) \
	__MG_MAKE(name##4, (T x, T y, T z, T w), x, y, z, w)
__MG_VECTOR_ELEMENTS(__MG_MAKERS)
#undef __MG_MAKERS
#define __MG_MAKERS(name, T)                                     \
	__MG_MAKE(name##4_16a, (T x, T y, T z, T w), x, y, z, w) \
	__MG_MAKE(name##4_32a, (T x, T y, T z, T w), x, y, z, w)
__MG_WIDE_ELEMENTS(__MG_MAKERS)
#undef __MG_MAKERS
#undef __MG_MAKE

#endif
