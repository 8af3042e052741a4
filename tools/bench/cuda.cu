// SPDX-License-Identifier: MIT
/* The CUDA side of the benchmark. */
#include <stdio.h>
#include <stdlib.h>

#include "device.h"

static void *buffers[NR_BUFFERS];
static struct launch prepared;

static void check(cudaError_t error)
{
	if (error) {
		fprintf(stderr, "a CUDA call failed: %s\n", cudaGetErrorName(error));
		exit(EXIT_FAILURE);
	}
}

static void free_buffers(void)
{
	for (void *buffer : buffers)
		cudaFree(buffer);
}

void device_open(char **args, size_t buffer_size)
{
	for (void *&buffer : buffers)
		check(cudaMalloc(&buffer, buffer_size));
	atexit(free_buffers);
}

const char *device_name(void)
{
	static cudaDeviceProp properties;

	check(cudaGetDeviceProperties(&properties, 0));
	return properties.name;
}

void *device_alloc_pinned(size_t size)
{
	void *memory;

	check(cudaMallocHost(&memory, size));
	return memory;
}

void device_upload(enum buffer to, const void *from, size_t size)
{
	check(cudaMemcpy(buffers[to], from, size, cudaMemcpyHostToDevice));
	check(cudaDeviceSynchronize());
}

void device_download(void *to, enum buffer from, size_t size)
{
	check(cudaMemcpy(to, buffers[from], size, cudaMemcpyDeviceToHost));
}

void device_prepare(const struct launch *launch)
{
	prepared = *launch;
}

void device_launch(void)
{
#define KERNEL_ADDRESS(name, ...) (const void *)name,
	static const void *const kernels[] = { SUITE(KERNEL_ADDRESS) SHAPES(KERNEL_ADDRESS)
						       KERNEL_ADDRESS(empty) };
	void *args[] = { &buffers[BUFFER_X], &buffers[BUFFER_Y], &buffers[BUFFER_Z], &prepared.n };
	dim3 grid(prepared.grid_x, prepared.grid_y), block(prepared.block_x, prepared.block_y);

	check(cudaLaunchKernel(kernels[prepared.id], grid, block, args, 0, 0));
	check(cudaDeviceSynchronize());
}
