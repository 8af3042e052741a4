/* SPDX-License-Identifier: MIT */
/* __half and __half2. */
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__
#pragma clang system_header

#include "detail/float16.def"

/* clang-format off */
#ifdef __CUDA_NO_HALF_CONVERSIONS__
__MG_FLOAT16(__half, half, "f16", 5, 10, explicit)
#else
__MG_FLOAT16(__half, half, "f16", 5, 10, )
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
__MG_FLOAT16_OPERATORS(__half)
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
__MG_FLOAT16_PAIR_OPERATORS(__half)
#endif

typedef __half half;
typedef __half2 half2;
typedef __half nv_half;
typedef __half2 nv_half2;
typedef __half __nv_half;
typedef __half2 __nv_half2;

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)

#endif
