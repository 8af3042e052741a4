// SPDX-License-Identifier: MIT
// usage: cases NAME [COUNT]
#include <mma.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ID (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void convolve(const float *in, float *out)
{
	out[ID] = (in[ID] + in[ID + 1] + in[ID + 2]) * 0.25f;
}

__global__ void convolve_shared(const float *in, float *out)
{
	__shared__ float s[130];

	s[threadIdx.x] = in[ID];
	if (threadIdx.x < 2)
		s[128 + threadIdx.x] = in[ID + 128];
	__syncthreads();
	out[ID] = (s[threadIdx.x] + s[threadIdx.x + 1] + s[threadIdx.x + 2]) * 0.25f;
}

__global__ void matmul(const float *a, const float *b, float *c, int n, int depth)
{
	int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
	float sum = 0;

	if (row >= n || column >= n)
		return;
	for (int k = 0; k < depth; k++)
		sum += a[row * depth + k] * b[k * n + column];
	c[row * n + column] = sum;
}

__global__ void collatz_step(unsigned int *out)
{
	unsigned int x = threadIdx.x;

	out[x] = x % 2 ? 3 * x + 1 : x / 2;
}

__global__ void sweep(const float *in, float *out, int size)
{
	float sum = 0;

	for (int i = threadIdx.x; i < 4 * size; i += 32)
		sum += in[i % size];
	out[ID] = sum;
}

__constant__ float weights[32];

__global__ void look_up(cudaTextureObject_t texture, float *out)
{
	out[ID] = weights[threadIdx.x % 4] * tex1Dfetch<float>(texture, 2 * threadIdx.x);
}

__global__ void tensor(const half *in, float *out)
{
	using namespace nvcuda::wmma;
	fragment<matrix_a, 16, 16, 16, half, row_major> a;
	fragment<matrix_b, 16, 16, 16, half, col_major> b;
	fragment<accumulator, 16, 16, 16, float> c;

	fill_fragment(c, 0);
	load_matrix_sync(a, in, 16);
	load_matrix_sync(b, in + 256, 16);
	mma_sync(c, a, b, c);
	store_matrix_sync(out, c, 16, mem_row_major);
}

__device__ void crowd(const volatile float *in, volatile float *out)
{
	float held[64];

#pragma unroll
	for (int i = 0; i < 64; i++)
		held[i] = in[ID + i];
#pragma unroll
	for (int i = 64; i--;)
		out[ID] = held[i];
}

__global__ void crowded(const float *in, float *out)
{
	crowd(in, out);
}

__global__ void __launch_bounds__(1024, 2) bounded(const float *in, float *out)
{
	crowd(in, out);
}

static cudaTextureObject_t make_texture(float *data)
{
	cudaResourceDesc resource = {};
	cudaTextureDesc sampling = {};
	cudaTextureObject_t texture;

	resource.resType = cudaResourceTypeLinear;
	resource.res.linear = { data, cudaCreateChannelDesc<float>(), 4096 };
	cudaCreateTextureObject(&texture, &resource, &sampling, NULL);
	return texture;
}

int main(int argc, char **argv)
{
	auto is = [&](const char *name) { return !strcmp(argv[1], name); };
	int count = argc > 2 ? atoi(argv[2]) : 1;
	float *in, *out;

	cudaMalloc(&in, 32 << 20);
	cudaMalloc(&out, 4 << 20);
	if (is("convolve")) {
		convolve<<<1, 128>>>(in, out);
		convolve_shared<<<1, 128>>>(in, out);
	} else if (is("matmul")) {
		matmul<<<1, dim3(16, 16)>>>(in, in + 4, out, 2, 2);
	} else if (is("gemm")) {
		matmul<<<dim3(count / 16, count / 16), dim3(16, 16)>>>(in, in + (4 << 20), out,
								       count, 4 * count);
	} else if (is("cache")) {
		sweep<<<1, 32>>>(in, out, 16384);
		cudaFuncSetCacheConfig(sweep, cudaFuncCachePreferShared);
		sweep<<<1, 32>>>(in, out, 16384);
	} else if (is("units")) {
		look_up<<<1, 32>>>(make_texture(in), out);
		tensor<<<1, 32>>>((half *)in, out);
	} else if (is("registers")) {
		crowded<<<1, 256>>>(in, out);
		bounded<<<1, 256>>>(in, out);
	} else if (is("trap")) {
		collatz_step<<<1, 32>>>(NULL);
	} else {
		while (count--)
			collatz_step<<<1, 32>>>((unsigned int *)out);
	}
	if (is("unwaited"))
		return 0;
	if (is("reset")) {
		cudaDeviceReset();
		cudaMalloc(&out, 128);
		collatz_step<<<1, 32>>>((unsigned int *)out);
	}
	cudaError_t error = cudaDeviceSynchronize();

	if (is("abrupt"))
		_exit(0);
	return error != (is("trap") ? cudaErrorIllegalAddress : cudaSuccess);
}
