/* SPDX-License-Identifier: MIT */
/* CUDA's keywords. They are clang's attributes in CUDA source, and nothing in host C or C++. */
#ifndef __MG_HOST_DEFINES_H
#define __MG_HOST_DEFINES_H

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
/* clang has no such variables for CUDA. mockgpu-cc finds them by this section, and makes them so. */
#define __managed__ __attribute__((device, section("mockgpu.managed")))
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __launch_bounds__(...)
#define __managed__
#endif

#define __grid_constant__
#define __maxnreg__(count)
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define CUDARTAPI
#define CUDART_CB

#ifdef __cplusplus
#define __MG_DEFAULT(value) = value
#else
#define __MG_DEFAULT(value)
#endif

#endif
