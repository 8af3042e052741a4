// SPDX-License-Identifier: MIT
/* With callee.cu: device code that crosses files. Each has a static function of the same name. */
#include <stdio.h>

extern __managed__ int calls;
extern __constant__ int factor;
__device__ int scale(int x);
__global__ void report();

static __device__ __noinline__ int offset()
{
	return 1;
}

static __device__ int input;

static __global__ void use_other_file()
{
	printf("scaled %d\n", scale(input) + offset());
	calls += 10;
}

int main()
{
	int four = 4, five = 5;

	cudaMemcpyToSymbol(input, &four, sizeof(four));
	cudaMemcpyToSymbol(factor, &five, sizeof(five));
	use_other_file<<<1, 1>>>();
	report<<<1, 1>>>();
	return cudaGetLastError() || cudaDeviceSynchronize() || calls != 11;
}
