/* SPDX-License-Identifier: MIT */
/*
 * The kernels, in a dialect that compiles as CUDA and as OpenCL C. Each reads x and y and writes z.
 * For OpenCL, IX is the type of an index: PoCL's speed depends on it, so both choices are tried.
 */
#ifndef MG_BENCH_SUITE_H
#define MG_BENCH_SUITE_H

#if defined(__OPENCL_VERSION__)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define KERNEL(name, Z) \
	kernel void name(global const float *x, global const float *y, global Z *z, int n)
#define SHARED local
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define GX ((IX)get_global_id(0))
#define GY ((IX)get_global_id(1))
#define TX ((IX)get_local_id(0))
#define TY ((IX)get_local_id(1))
#define BX ((IX)get_group_id(0))
#define BY ((IX)get_group_id(1))
#define THREADS ((IX)get_global_size(0))
#define GLOBAL global
#define STORE_HALF(value, i, to) vstore_half(value, i, (global half *)(to))
#define FAST_SIN native_sin
#define atomicAdd atomic_add
#elif defined(__CUDACC__)
#define KERNEL(name, Z) __global__ void name(const float *x, const float *y, Z *z, int n)
#define SHARED __shared__
#define SYNC() __syncthreads()
#define IX int
#define GX ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define GY ((int)(blockIdx.y * blockDim.y + threadIdx.y))
#define TX ((int)threadIdx.x)
#define TY ((int)threadIdx.y)
#define BX ((int)blockIdx.x)
#define BY ((int)blockIdx.y)
#define THREADS ((int)(gridDim.x * blockDim.x))
#define GLOBAL
#define STORE_HALF(value, i, to)                                                                 \
	asm("{ .reg .b16 h; cvt.rn.f16.f32 h, %1; st.b16 [%0], h; }" ::"l"((short *)(to) + (i)), \
	    "f"(value))
#define FAST_SIN __sinf
#endif

#include "shapes.h"

/* name, n, grid x, grid y, block x, block y, whether z holds integers */
#define SUITE(X)                                    \
	X(saxpy, 1 << 22, 1 << 14, 1, 256, 1, 0)    \
	X(matmul, 500, 32, 32, 16, 16, 0)           \
	X(matmul_tiled, 512, 32, 32, 16, 16, 0)     \
	X(reduce, 1 << 22, 1 << 14, 1, 256, 1, 0)   \
	X(convolve, 1 << 22, 1 << 14, 1, 256, 1, 0) \
	X(mandelbrot, 512, 32, 32, 16, 16, 1)       \
	X(collatz, 1 << 17, 1 << 9, 1, 256, 1, 1)   \
	X(histogram, 1 << 22, 64, 1, 256, 1, 1)     \
	X(series, 1 << 16, 256, 1, 256, 1, 0)       \
	X(transposed, 2000, 125, 125, 16, 16, 0)    \
	X(gather, 0, 1024, 1, 256, 1, 0)            \
	X(branchy, 500, 32, 1, 256, 1, 0)           \
	X(stencil, 2000, 125, 125, 16, 16, 0)

#ifdef KERNEL
KERNEL(empty, float)
{
}

KERNEL(saxpy, float)
{
	IX i = GX;
	if (i < n)
		z[i] = 2.5f * x[i] + y[i];
}

KERNEL(matmul, float)
{
	IX c = GX, r = GY;
	float s = 0;
	if (r >= n || c >= n)
		return;
	for (int k = 0; k < n; k++)
		s += x[r * n + k] * y[k * n + c];
	z[r * n + c] = s;
}

KERNEL(matmul_tiled, float)
{
	SHARED float a[16][16], b[16][16];
	IX tx = TX, ty = TY, c = GX, r = GY;
	float s = 0;
	for (int t = 0; t < n; t += 16) {
		a[ty][tx] = x[r * n + t + tx];
		b[ty][tx] = y[(t + ty) * n + c];
		SYNC();
#pragma unroll
		for (int k = 0; k < 16; k++)
			s += a[ty][k] * b[k][tx];
		SYNC();
	}
	z[r * n + c] = s;
}

KERNEL(reduce, float)
{
	SHARED float s[256];
	IX t = TX, i = GX;
	s[t] = i < n ? x[i] : 0;
	SYNC();
	for (int d = 128; d > 0; d >>= 1) {
		if (t < d)
			s[t] += s[t + d];
		SYNC();
	}
	if (t == 0)
		z[BX] = s[0];
}

KERNEL(convolve, float)
{
	SHARED float s[272];
	IX t = TX, i = GX;
	float a = 0;
	s[t + 8] = x[i];
	if (t < 8) {
		s[t] = i >= 8 ? x[i - 8] : 0;
		s[t + 264] = i + 256 < n ? x[i + 256] : 0;
	}
	SYNC();
#pragma unroll
	for (int k = 0; k < 17; k++)
		a += s[t + k] * y[k];
	z[i] = a;
}

KERNEL(mandelbrot, int)
{
	int c = GX, r = GY, i = 0;
	float cr = c * (3.0f / n) - 2.0f, ci = r * (3.0f / n) - 1.5f, a = 0, b = 0;
	for (; i < 256 && a * a + b * b <= 4.0f; i++) {
		float t = a * a - b * b + cr;
		b = 2 * a * b + ci;
		a = t;
	}
	z[r * n + c] = i;
}

KERNEL(collatz, int)
{
	int i = GX, steps = 0;
	for (unsigned long v = i + 1; v != 1; steps++)
		v = v & 1 ? 3 * v + 1 : v >> 1;
	z[i] = steps;
}

KERNEL(histogram, int)
{
	SHARED int h[256];
	h[TX] = 0;
	SYNC();
	for (int i = GX; i < n; i += 64 * 256)
		atomicAdd(&h[(int)(x[i] * 256)], 1);
	SYNC();
	atomicAdd(&z[TX], h[TX]);
}

KERNEL(series, float)
{
	double s = 0, b = x[GX] + 0.5;
#pragma unroll 1
	for (int k = 1; k <= 8; k++)
		s += pow(b, k * 0.37);
	z[GX] = s;
}

KERNEL(transposed, float)
{
	z[GX * n + GY] = x[GY * n + GX];
}

KERNEL(gather, float)
{
	float s = 0;
	for (int k = 0; k < 16; k++)
		s += y[(int)(x[GX * 16 + k] * 65535.f)];
	z[GX] = s;
}

KERNEL(branchy, float)
{
	IX i = GX;
	float s = 0;
	for (int k = 0; k < n; k++) {
		float v = x[k * 8200 + i];
		if (v > 0.5f)
			s += v * y[k * 8200 + i];
	}
	z[i] = s;
}

KERNEL(stencil, float)
{
	IX c = GX, r = GY, i = r * n + c;
	if (c > 0 && r > 0 && c < n - 1 && r < n - 1)
		z[i] = 0.2f * (x[i] + x[i - 1] + x[i + 1] + x[i - n] + x[i + n]);
}
#endif

#endif
