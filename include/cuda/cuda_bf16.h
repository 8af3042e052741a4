/* SPDX-License-Identifier: MIT */
/* __nv_bfloat16 and __nv_bfloat162. */
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__
#pragma clang system_header

#include "detail/float16.def"

/* clang-format off */
#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
__MG_FLOAT16(__nv_bfloat16, bfloat16, "bf16", 8, 7, explicit)
#else
__MG_FLOAT16(__nv_bfloat16, bfloat16, "bf16", 8, 7, )
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
__MG_FLOAT16_OPERATORS(__nv_bfloat16)
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
__MG_FLOAT16_PAIR_OPERATORS(__nv_bfloat16)
#endif

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)

#endif
