// SPDX-License-Identifier: MIT
// Launches that show the hardware's rules. An H100's counters for them stand in rules.csv, in this order.
#include <initializer_list>
#include <cuda_runtime.h>
#define ID (blockIdx.x * blockDim.x + threadIdx.x)
#define KERNEL extern "C" __global__ void

// For each lane, an index; those of lanes that are off are negative.
struct Lanes {
	int at[32];
};

template <class T> __device__ void banks(T *out, const Lanes &lanes)
{
	__shared__ T s[1024];
	int i = lanes.at[threadIdx.x];
	if (i >= 0)
		s[i] = T();
	__syncthreads();
	if (i >= 0)
		out[threadIdx.x] = s[i];
}
KERNEL banks1(char *out, Lanes lanes)
{
	banks(out, lanes);
}
KERNEL banks4(float *out, Lanes lanes)
{
	banks(out, lanes);
}
KERNEL banks8(double *out, Lanes lanes)
{
	banks(out, lanes);
}
KERNEL banks16(float4 *out, Lanes lanes)
{
	banks(out, lanes);
}

template <class T> __device__ void move(const T *in, T *out, const Lanes &lanes)
{
	int i = lanes.at[threadIdx.x];
	if (i >= 0)
		out[i] = in[i];
}
KERNEL move1(const char *in, char *out, Lanes lanes)
{
	move(in, out, lanes);
}
KERNEL move4(const float *in, float *out, Lanes lanes)
{
	move(in, out, lanes);
}
KERNEL move8(const double *in, double *out, Lanes lanes)
{
	move(in, out, lanes);
}
KERNEL move16(const float4 *in, float4 *out, Lanes lanes)
{
	move(in, out, lanes);
}

KERNEL atomics(int *out, Lanes lanes)
{
	__shared__ int s[1024];
	int i = lanes.at[threadIdx.x];
	if (i >= 0)
		atomicAdd(&out[i], atomicAdd(&s[i], threadIdx.x));
}
KERNEL local(float *out, Lanes lanes)
{
	float a[128];
	int i = lanes.at[threadIdx.x];
#pragma unroll 1
	for (int k = 0; k < 128; k++)
		a[k] = k;
	if (i >= 0)
		out[threadIdx.x] = a[i % 128];
}

KERNEL scatter(float *out, int stride)
{
	out[ID * stride] = ID;
}
KERNEL gather(const float *in, float *out, int stride)
{
	out[ID] = in[ID * stride];
}
KERNEL update(float *data)
{
	data[ID] += 1;
}
KERNEL reread(const float4 *in, float *out, unsigned size, unsigned shift)
{
	float4 v = in[(ID + ID / size * shift) % size];
	if (v.x + v.y + v.z + v.w != 0)
		*out = 1;
}
KERNEL table(const float *in, float *out, unsigned size)
{
	float sum = 0;
	for (unsigned k = 0; k < 16; k++)
		sum += in[((ID * 16 + k) * 2654435761u >> 4) % size];
	out[ID] = sum;
}
KERNEL sweep(const float *in, float *out, int size)
{
	float sum = 0;
	for (int pass = 0; pass < 8; pass++)
		for (int i = threadIdx.x; i < size; i += blockDim.x)
			sum += in[blockIdx.x * size + i];
	out[ID] = sum;
}
KERNEL transpose(const float *in, float *out, int n)
{
	int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
	if (x < n && y < n)
		out[x * n + y] = in[y * n + x];
}
KERNEL stencil(const float *in, float *out, int n)
{
	int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
	    i = y * n + x;
	if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
		out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}
KERNEL reduce(const float *in, float *out)
{
	extern __shared__ float sums[];
	sums[threadIdx.x] = in[ID];
	__syncthreads();
	for (unsigned d = blockDim.x / 2; d; d /= 2) {
		if (threadIdx.x < d)
			sums[threadIdx.x] += sums[threadIdx.x + d];
		__syncthreads();
	}
	if (!threadIdx.x)
		out[blockIdx.x] = sums[0];
}
KERNEL histogram(int *out, unsigned bins)
{
	atomicAdd(&out[(ID * 2654435761u >> 8) % bins], 1);
}
KERNEL total(float *out)
{
	atomicAdd(out, 1.0f);
}
KERNEL count(int *out)
{
	atomicAdd(out, 1);
}
template <class T> __device__ void iterate(T *out, int n)
{
	T x = ID;
	for (int i = 0; i < n; i++)
		x = x * T(0.5) + T(1);
	out[ID] = x;
}
KERNEL iterate4(float *out, int n)
{
	iterate(out, n);
}
KERNEL iterate8(double *out, int n)
{
	iterate(out, n);
}
KERNEL divide(const float *in, float *out)
{
	out[ID] = (in[ID] + 1) / (ID + 3);
}
KERNEL root(const float *in, float *out)
{
	out[ID] = sqrtf(in[ID] + 2);
}
KERNEL chase(const int *in, int *out, int n, int step)
{
	int i = 0;
	while (n--)
		i += in[i] + step;
	*out = i;
}
KERNEL mandelbrot(int *out, int n)
{
	int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, i = 0;
	float cr = x * 0.006f - 2, ci = y * 0.006f - 1.5f, a = 0, b = 0;
	for (; i < 256 && a * a + b * b <= 4; i++) {
		float t = a * a - b * b + cr;
		b = 2 * a * b + ci;
		a = t;
	}
	out[y * n + x] = i;
}

static int (*const patterns[])(int) = {
	[](int l) { return l; },
	[](int l) { return 0; },
	[](int l) { return 2 * l; },
	[](int l) { return 32 * l; },
	[](int l) { return l / 2; },
	[](int l) { return l % 2; },
	[](int l) { return l % 4; },
	[](int l) { return l % 16; },
	[](int l) { return l / 2 * 16; },
	[](int l) { return l % 2 * 32; },
	[](int l) { return l / 16 * 32; },
	[](int l) { return l / 8 * 32; },
	[](int l) { return l % 8 ? -1 : 4 * l; },
	[](int l) { return l < 5 ? 3 * l : -1; },
	[](int l) { return l * l * 7 % 61; },
	[](int l) { return l < 16 ? l / 2 * 8 : l; },
};

int main(int argc, char **)
{
	float *in, *out;
	cudaMalloc(&in, 256 << 20);
	cudaMalloc(&out, 256 << 20);
	cudaMemset(in, 0, argc > 1 ? 1 << 20 : 256 << 20);
	for (auto pattern : patterns) {
		Lanes lanes;
		for (int l = 0; l < 32; l++)
			lanes.at[l] = pattern(l);
		banks1<<<1, 32>>>((char *)out, lanes);
		banks4<<<1, 32>>>(out, lanes);
		banks8<<<1, 32>>>((double *)out, lanes);
		banks16<<<1, 32>>>((float4 *)out, lanes);
		move1<<<1, 32>>>((char *)in, (char *)out, lanes);
		move4<<<1, 32>>>(in, out, lanes);
		move8<<<1, 32>>>((double *)in, (double *)out, lanes);
		move16<<<1, 32>>>((float4 *)in, (float4 *)out, lanes);
		atomics<<<1, 32>>>((int *)out, lanes);
		local<<<1, 32>>>(out, lanes);
	}
	// Any argument leaves out the large launches.
	if (argc > 1)
		return cudaDeviceSynchronize();
	for (int stride : { 1, 2, 8, 16, 64 })
		scatter<<<4096, 256>>>(out, stride);
	for (int stride : { 3, 16, 24, 64 })
		gather<<<4096, 256>>>(in, out, stride);
	gather<<<32768, 32>>>(in, out, 1);
	gather<<<1000, 1000>>>(in, out, 1);
	update<<<16384, 256>>>(out);
	for (unsigned mib : { 8, 16, 24, 32, 40, 64 })
		reread<<<mib * 1024, 256>>>((float4 *)in, out, mib << 16, 4096);
	for (unsigned kib : { 16, 512, 16384, 131072 })
		table<<<1024, 256>>>(in, out, kib << 8);
	for (int kib : { 16, 128 })
		sweep<<<132, 256>>>(in, out, kib << 8);
	for (int kib : { 16, 64 })
		sweep<<<1056, 256>>>(in, out, kib << 8);
	cudaFuncSetCacheConfig(sweep, cudaFuncCachePreferShared);
	sweep<<<132, 256>>>(in, out, 128 << 8);
	transpose<<<dim3(125, 125), dim3(16, 16)>>>(in, out, 2000);
	transpose<<<dim3(32, 126), dim3(32, 8)>>>(in, out, 1001);
	stencil<<<dim3(125, 125), dim3(16, 16)>>>(in, out, 2000);
	stencil<<<dim3(84, 84), dim3(12, 12)>>>(in, out, 1000);
	for (int shared : { 1024, 40960 })
		reduce<<<8192, 256, shared>>>(in, out);
	cudaFuncSetCacheConfig(reduce, cudaFuncCachePreferL1);
	reduce<<<8192, 256, 4096>>>(in, out);
	for (unsigned bins : { 1, 16, 256, 65536 })
		histogram<<<1024, 256>>>((int *)out, bins);
	total<<<1024, 256>>>(out);
	count<<<1024, 256>>>((int *)out);
	for (int blocks : { 1, 2048 })
		iterate4<<<blocks, 256>>>(out, 2000);
	for (int blocks : { 1, 2048 })
		iterate8<<<blocks, 256>>>((double *)out, 2000);
	divide<<<4096, 256>>>(in, out);
	root<<<4096, 256>>>(in, out);
	for (int step : { 0, 32 })
		chase<<<1, 1>>>((int *)in, (int *)out, 1000, step);
	mandelbrot<<<dim3(32, 32), dim3(16, 16)>>>((int *)out, 512);
	return cudaDeviceSynchronize();
}
