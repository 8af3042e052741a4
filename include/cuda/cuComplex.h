/* SPDX-License-Identifier: MIT */
/* Complex numbers as pairs: x is the real part. */
#ifndef __MG_CU_COMPLEX_H
#define __MG_CU_COMPLEX_H

#include <math.h>

#include "vector_functions.h"

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

/* clang-format off */
#define __MG_COMPLEX_FUNCTION static __host__ __device__ __inline__
#define __MG_COMPLEX(C, T, F)                                                                      \
	__MG_COMPLEX_FUNCTION C make_##C(T real, T imaginary) { return make_##T##2(real, imaginary); } \
	__MG_COMPLEX_FUNCTION T cuCreal##F(C a) { return a.x; }                                    \
	__MG_COMPLEX_FUNCTION T cuCimag##F(C a) { return a.y; }                                    \
	__MG_COMPLEX_FUNCTION T cuCabs##F(C a) { return hypot##F(a.x, a.y); }                      \
	__MG_COMPLEX_FUNCTION C cuConj##F(C a) { return make_##C(a.x, -a.y); }                     \
	__MG_COMPLEX_FUNCTION C cuCadd##F(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); }     \
	__MG_COMPLEX_FUNCTION C cuCsub##F(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); }     \
	__MG_COMPLEX_FUNCTION C cuCmul##F(C a, C b)                                                \
	{                                                                                          \
		return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                     \
	}                                                                                          \
	__MG_COMPLEX_FUNCTION C cuCfma##F(C a, C b, C c) { return cuCadd##F(cuCmul##F(a, b), c); } \
	/* The divisor is scaled first, so that its square does not overflow. */                   \
	__MG_COMPLEX_FUNCTION C cuCdiv##F(C a, C b)                                                \
	{                                                                                          \
		T scale = fmax##F(fabs##F(b.x), fabs##F(b.y));                                     \
		C turn = make_##C(b.x / scale, -b.y / scale), top = cuCmul##F(a, turn);            \
		T bottom = b.x * turn.x - b.y * turn.y;                                            \
		return make_##C(top.x / bottom, top.y / bottom);                                   \
	}
__MG_COMPLEX(cuFloatComplex, float, f)
__MG_COMPLEX(cuDoubleComplex, double, )

__MG_COMPLEX_FUNCTION cuComplex make_cuComplex(float real, float imaginary) { return make_float2(real, imaginary); }
__MG_COMPLEX_FUNCTION cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return make_double2(a.x, a.y); }
__MG_COMPLEX_FUNCTION cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) { return make_float2((float)a.x, (float)a.y); }

#endif
