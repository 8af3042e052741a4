// SPDX-License-Identifier: MIT
// Access patterns whose hardware counters stand in counters.csv, one row a launch, in this order.
#include <initializer_list>
#include <cuda_runtime.h>
#define ID (blockIdx.x * blockDim.x + threadIdx.x)

extern "C" __global__ void gather(const float *in, float *out, int stride, int offset)
{
	out[ID] = in[ID * stride + offset];
}
extern "C" __global__ void copy16(const float4 *in, float4 *out)
{
	out[ID] = in[ID];
}
extern "C" __global__ void banks(float *out, int stride)
{
	__shared__ float s[32 * 33];
	for (int i = threadIdx.x; i < 32 * 33; i += 32)
		s[i] = i;
	__syncthreads();
	out[ID] = s[threadIdx.x * stride];
}
extern "C" __global__ void collatz(int *out)
{
	int n = 0;
	for (unsigned x = ID + 1; x != 1; n++)
		x = x & 1 ? 3 * x + 1 : x / 2;
	out[ID] = n;
}
extern "C" __global__ void convolve(const float *in, float *out)
{
	out[ID] = (in[ID] + in[ID + 1] + in[ID + 2]) * 0.25f;
}
extern "C" __global__ void convolve_shared(const float *in, float *out)
{
	__shared__ float s[130];
	s[threadIdx.x] = in[ID];
	if (threadIdx.x < 2)
		s[128 + threadIdx.x] = in[ID + 128];
	__syncthreads();
	out[ID] = (s[threadIdx.x] + s[threadIdx.x + 1] + s[threadIdx.x + 2]) * 0.25f;
}
extern "C" __global__ void matmul(const float *a, const float *b, float *c, int n)
{
	int row = blockIdx.y * 16 + threadIdx.y, col = blockIdx.x * 16 + threadIdx.x;
	float sum = 0;
	if (row >= n || col >= n)
		return;
	for (int k = 0; k < n; k++)
		sum += a[row * n + k] * b[k * n + col];
	c[row * n + col] = sum;
}
extern "C" __global__ void matmul_tiled(const float *a, const float *b, float *c, int n)
{
	__shared__ float sa[16][16], sb[16][16];
	int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
	float sum = 0;
	for (int t = 0; t < n; t += 16) {
		sa[y][x] = a[row * n + t + x];
		sb[y][x] = b[(t + y) * n + col];
		__syncthreads();
		for (int k = 0; k < 16; k++)
			sum += sa[y][k] * sb[k][x];
		__syncthreads();
	}
	c[row * n + col] = sum;
}

// Any argument leaves out the last three.
int main(int argc, char **)
{
	float *in, *out;
	cudaMalloc(&in, 256 << 20);
	cudaMalloc(&out, 256 << 20);
	cudaMemset(in, 0, 256 << 20);
	for (int stride : { 0, 1, 2, 8, 32 })
		gather<<<4096, 256>>>(in, out, stride, 0);
	gather<<<4096, 256>>>(in, out, 1, 1);
	copy16<<<65536, 256>>>((float4 *)in, (float4 *)out);
	for (int stride : { 0, 1, 2, 32, 33 })
		banks<<<1, 32>>>(out, stride);
	collatz<<<256, 256>>>((int *)out);
	convolve<<<8192, 128>>>(in, out);
	convolve_shared<<<8192, 128>>>(in, out);
	for (int n : { 2, 256, 1024 })
		if (n < 1024 || argc < 2)
			matmul<<<dim3((n + 15) / 16, (n + 15) / 16), dim3(16, 16)>>>(
				in, in + (4 << 20), out, n);
	for (int n : { 256, 1024 })
		if (argc < 2)
			matmul_tiled<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(in, in + (4 << 20),
									     out, n);
	return cudaDeviceSynchronize();
}
