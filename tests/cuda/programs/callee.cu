// SPDX-License-Identifier: MIT
/* The other half of caller.cu. */
#include <stdio.h>

__managed__ int calls;
__constant__ int factor;

static __device__ __noinline__ int offset()
{
	return 100;
}

__device__ int scale(int x)
{
	calls++;
	return x * factor + offset();
}

__global__ void report()
{
	printf("calls %d\n", calls);
}
