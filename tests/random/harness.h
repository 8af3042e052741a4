/* SPDX-License-Identifier: MIT */
/*
 * Runs generated kernels on the device, and their same source on the CPU, and compares all that
 * they wrote. On the CPU each thread is a coroutine, which stops at barriers and warp operations.
 */
#ifndef HARNESS_H
#define HARNESS_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "sizes.h"

#define BOTH static __host__ __device__

typedef unsigned int u32;
typedef unsigned long long u64;

struct memory {
	__align__(16) u32 in[INPUTS];
	__align__(16) u32 out[SLOTS * MOST_THREADS * MOST_BLOCKS];
	u32 sums[BINS], maxima[BINS];
};

/* A thread's view: @t numbers it in its block of @threads, and @g among @all of the grid. */
struct thread {
	u32 x, y, z, block, t, threads, g, all;
	u32 *shared;
};

enum state {
	RUNNABLE,
	AT_BARRIER,
	AT_WARP_OPERATION,
	DONE
};

static struct coroutine {
	ucontext_t context;
	struct thread thread;
	enum state state;
	u32 mask, offered, seen[32], count;
	char stack[32 << 10];
} coroutines[MOST_THREADS], *current;
static ucontext_t scheduler;

static void stop_at(enum state state, u32 mask, u32 value)
{
	current->state = state;
	current->mask = mask;
	current->offered = value;
	swapcontext(&current->context, &scheduler);
}

BOTH u32 barrier_count(bool condition)
{
#ifdef __CUDA_ARCH__
	return __syncthreads_count(condition);
#else
	stop_at(AT_BARRIER, 0, condition);
	return current->count;
#endif
}

BOTH void barrier(void)
{
#ifdef __CUDA_ARCH__
	__syncthreads();
#else
	barrier_count(false);
#endif
}

BOTH u32 ballot(u32 mask, bool condition)
{
#ifdef __CUDA_ARCH__
	return __ballot_sync(mask, condition);
#else
	u32 votes = 0;

	stop_at(AT_WARP_OPERATION, mask, condition);
	for (int lane = 0; lane < 32; lane++)
		votes |= (mask >> lane & current->seen[lane] & 1) << lane;
	return votes;
#endif
}

/* Reads @lane if that is a member, and else the thread's own value. */
BOTH u32 shuffle(u32 mask, u32 value, u32 lane, u32 own)
{
	lane = (mask >> lane % 32 & 1 ? lane : own) % 32;
#ifdef __CUDA_ARCH__
	return __shfl_sync(mask, value, lane);
#else
	stop_at(AT_WARP_OPERATION, mask, value);
	return current->seen[lane];
#endif
}

BOTH void add_to(u32 *word, u32 value)
{
#ifdef __CUDA_ARCH__
	atomicAdd(word, value);
#else
	*word += value;
#endif
}

BOTH void raise_to(u32 *word, u32 value)
{
#ifdef __CUDA_ARCH__
	atomicMax(word, value);
#else
	*word = *word > value ? *word : value;
#endif
}

/* The lanes that the thread's warp has. */
BOTH u32 whole_warp(const thread &me)
{
	u32 lanes = me.threads - me.t / 32 * 32;

	return lanes < 32 ? (1u << lanes) - 1 : ~0u;
}

BOTH u32 clamp(int value, int most)
{
	return value < 0 ? 0 : value > most ? most : value;
}

/* A NaN's bits are not the same on every processor. */
BOTH u32 bits(float value)
{
	u32 word = 0;

	if (value == value)
		memcpy(&word, &value, sizeof(word));
	return word;
}

BOTH int whole(double value)
{
	return fabs(value) < 1e9 ? (int)value : 7;
}

BOTH __noinline__ u32 recurse(u32 value, u32 depth)
{
	return depth ? recurse(value * 3 + 1, depth - 1) ^ (value & 1 ? depth : value >> 3) : value;
}

typedef void body(memory *m, const thread &me, u32 uniform);

BOTH thread place(dim3 shape, u32 blocks, u32 block, u32 x, u32 y, u32 z, u32 *shared)
{
	u32 threads = shape.x * shape.y * shape.z, t = x + shape.x * (y + shape.y * z);

	return { x, y, z, block, t, threads, block * threads + t, blocks * threads, shared };
}

template <body *Body> static __global__ void kernel(memory *m, u32 uniform)
{
	__shared__ u32 shared[SHARED_WORDS];

	Body(m,
	     place(blockDim, gridDim.x, blockIdx.x, threadIdx.x, threadIdx.y, threadIdx.z, shared),
	     uniform);
}

static memory expected;
static body *cpu_body;
static u32 cpu_uniform;

static void start_coroutine(void)
{
	cpu_body(&expected, current->thread, cpu_uniform);
	current->state = DONE;
}

/* Lets the members of @waiter's warp operation go on, if all have come. */
static bool release_warp(coroutine *waiter)
{
	coroutine *warp = waiter - waiter->thread.t % 32;
	u32 seen[32] = {};

	for (int lane = 0; lane < 32; lane++) {
		if (!(waiter->mask >> lane & 1))
			continue;
		if (warp[lane].state != AT_WARP_OPERATION || warp[lane].mask != waiter->mask)
			return false;
		seen[lane] = warp[lane].offered;
	}
	for (int lane = 0; lane < 32; lane++) {
		if (waiter->mask >> lane & 1) {
			memcpy(warp[lane].seen, seen, sizeof(seen));
			warp[lane].state = RUNNABLE;
		}
	}
	return true;
}

static bool release(coroutine *end)
{
	bool released = false;
	u32 count = 0;

	for (coroutine *each = coroutines; each < end; each++) {
		released |= each->state == AT_WARP_OPERATION && release_warp(each);
		count += each->state == AT_BARRIER && each->offered;
	}
	if (released)
		return true;
	for (coroutine *each = coroutines; each < end; each++) {
		if (each->state == AT_BARRIER) {
			each->state = RUNNABLE;
			each->count = count;
			released = true;
		}
	}
	return released;
}

static void run_block_on_cpu(dim3 shape, u32 blocks, u32 block)
{
	coroutine *end = coroutines + shape.x * shape.y * shape.z;
	static u32 shared[SHARED_WORDS];

	for (current = coroutines; current < end; current++) {
		u32 t = current - coroutines;

		current->thread = place(shape, blocks, block, t % shape.x, t / shape.x % shape.y,
					t / shape.x / shape.y, shared);
		current->state = RUNNABLE;
		getcontext(&current->context);
		current->context.uc_stack = { current->stack, 0, sizeof(current->stack) };
		current->context.uc_link = &scheduler;
		makecontext(&current->context, start_coroutine, 0);
	}
	do {
		for (current = coroutines; current < end; current++)
			if (current->state == RUNNABLE)
				swapcontext(&scheduler, &current->context);
	} while (release(end));
}

/* Exits, naming the seed, unless both agree. */
template <body *Body> static void compare(u32 seed, dim3 shape, u32 blocks)
{
	static memory got, *on_device;
	cudaError_t error = on_device ? cudaSuccess : cudaMalloc(&on_device, sizeof(got));

	expected = {};
	for (u32 i = 0, word = seed; i < INPUTS; i++) {
		word = word * 1664525 + 1013904223;
		expected.in[i] = (word ^ word >> 15) >> (word >> 30) * 9;
	}
	cudaMemcpy(on_device, &expected, sizeof(got), cudaMemcpyHostToDevice);
	cpu_body = Body;
	cpu_uniform = expected.in[0];
	kernel<Body><<<blocks, shape>>>(on_device, cpu_uniform);
	for (u32 block = 0; block < blocks; block++)
		run_block_on_cpu(shape, blocks, block);
	cudaMemcpy(&got, on_device, sizeof(got), cudaMemcpyDeviceToHost);
	error = error ? error : cudaGetLastError();
	if (error || memcmp(&got, &expected, sizeof(got))) {
		printf("seed %u: %s\n", seed, error ? cudaGetErrorName(error) : "results differ");
		exit(EXIT_FAILURE);
	}
	printf("seed %u agrees\n", seed);
}

#endif
