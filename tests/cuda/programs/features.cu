// SPDX-License-Identifier: MIT
/* What NVIDIA's own headers make of groups, the heap, asynchronous copies and tensor cores. */
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <mma.h>

#include "cases.h"

namespace cg = cooperative_groups;

/* Each round reads what the next block wrote in the one before. */
__global__ void rotate(int *values, int rounds)
{
	cg::grid_group grid = cg::this_grid();
	int me = grid.thread_rank(), value = me;

	while (rounds--) {
		values[me] = value;
		grid.sync();
		value = values[(me + blockDim.x) % grid.size()];
		grid.sync();
	}
	values[me] = value;
}

CASE(grid_sync)
{
	int blocks, sms, rounds = 3, *values[2];
	cudaStream_t streams[2];

	OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, rotate, 512, 0));
	OK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
	blocks *= sms;
	for (int i = 0; i < 2; i++) {
		values[i] = managed<int>(blocks * 512);
		OK(cudaStreamCreate(&streams[i]));
	}
	/* Each fills the GPU. */
	for (int i = 0; i < 2; i++) {
		void *args[] = { &values[i], &rounds };

		EXPECT(cudaLaunchCooperativeKernel(rotate, blocks + 1, 512, args) ==
		       cudaErrorCooperativeLaunchTooLarge);
		EXPECT(cudaGetLastError() == cudaErrorCooperativeLaunchTooLarge);
		OK(cudaLaunchCooperativeKernel(rotate, blocks, 512, args, 0, streams[i]));
	}
	finish();
	for (int i = 0; i < 2 * blocks * 512; i++)
		EXPECT(values[i % 2][i / 2] == (i / 2 + rounds * 512) % (blocks * 512));
}

__global__ void partition(int4 *out)
{
	__shared__ cg::block_tile_memory<256> memory;
	cg::thread_block block = cg::this_thread_block(memory);
	auto tile = cg::tiled_partition<128>(block);
	auto alike = cg::labeled_partition(cg::tiled_partition<32>(block), threadIdx.x % 3);
	int me = threadIdx.x;

	out[me].x = cg::reduce(tile, me, cg::plus<int>());
	out[me].y = cg::inclusive_scan(tile, 1);
	out[me].z = cg::reduce(alike, me, cg::less<int>());
	if (me % 4 == 1)
		out[me].w = cg::exclusive_scan(cg::coalesced_threads(), 2);
}

CASE(partitions)
{
	int4 *out = managed<int4>(256);

	partition<<<1, 256>>>(out);
	finish();
	for (int i = 0; i < 256; i++) {
		EXPECT(out[i].x == 8128 + i / 128 * 16384 && out[i].y == i % 128 + 1);
		EXPECT(out[i].z == i / 32 * 32 + i % 32 % 3);
		EXPECT(out[i].w == (i % 4 == 1 ? i % 32 / 4 * 2 : 0));
	}
}

struct shape {
	int side;
	__device__ virtual int area() = 0;
	__device__ virtual ~shape()
	{
	}
};

template <int halves> struct polygon : shape {
	char padding[1000];
	__device__ int area()
	{
		return side * side * halves / 2;
	}
};

__global__ void create(shape **shapes)
{
	int me = blockIdx.x * blockDim.x + threadIdx.x;

	shapes[me] = me % 2 ? (shape *)new polygon<1> : new polygon<2>;
	shapes[me]->side = me;
}

__global__ void destroy(shape **shapes, int *areas)
{
	int me = blockIdx.x * blockDim.x + threadIdx.x;

	areas[me] = shapes[me]->area();
	delete shapes[me];
}

__global__ void exhaust(int *count, size_t size)
{
	void **last = NULL;

	for (*count = 0; void **fresh = (void **)malloc(size); ++*count, last = fresh)
		*fresh = last;
	for (void **next; last; last = next) {
		next = (void **)*last;
		free(last);
	}
}

CASE(heap)
{
	shape **shapes = managed<shape *>(1024);
	int *areas = managed<int>(1024), *counts = managed<int>(3);

	OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
	create<<<16, 64>>>(shapes);
	exhaust<<<1, 1>>>(counts, 1 << 20);
	destroy<<<16, 64>>>(shapes, areas);
	exhaust<<<1, 1>>>(counts + 1, 1 << 20);
	exhaust<<<1, 1>>>(counts + 2, 16 << 20);
	finish();
	for (int i = 0; i < 1024; i++)
		EXPECT(areas[i] == i * i / (1 + i % 2));
	EXPECT(counts[0] > 8 && counts[0] < 16 && counts[1] >= counts[0] && counts[1] < 16);
	EXPECT(!counts[2]);
	EXPECT(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20) == cudaErrorInvalidValue);
	cudaGetLastError();
}

__device__ __noinline__ int sum_below(int count)
{
	volatile int *values = (int *)alloca(count * sizeof(int));
	int sum = 0;

	for (int i = 0; i < count; i++)
		values[i] = i;
	while (count--)
		sum += values[count];
	return sum;
}

__global__ void stack_up(int *out)
{
	for (int i = 0; i < 20; i++)
		out[threadIdx.x] += sum_below(threadIdx.x + 1);
}

CASE(alloca)
{
	int *out = managed<int>(64);

	stack_up<<<1, 64>>>(out);
	finish();
	for (int i = 0; i < 64; i++)
		EXPECT(out[i] == 10 * i * (i + 1));
}

/* One warp feeds another through two buffers, and then all copy behind a barrier. */
__global__ void stream_in(const int *in, int *out, int batches)
{
	__shared__ alignas(16) int buffers[2][32], whole[64];
	__shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
	__shared__ cuda::barrier<cuda::thread_scope_block> barrier;
	cg::thread_block block = cg::this_thread_block();
	int me = threadIdx.x, sum = 0;

	if (!me)
		init(&barrier, blockDim.x);
	auto pipe = cuda::make_pipeline(block, &state, 32);
	for (int i = 0; i < batches; i++) {
		if (me < 32) {
			pipe.producer_acquire();
			cuda::memcpy_async(&buffers[i % 2][me], in + 32 * i + me, sizeof(int),
					   pipe);
			pipe.producer_commit();
		} else {
			pipe.consumer_wait();
			sum += buffers[i % 2][63 - me];
			pipe.consumer_release();
		}
	}
	cuda::memcpy_async(block, whole, in, cuda::aligned_size_t<16>(sizeof(whole)), barrier);
	barrier.arrive_and_wait();
	sum += whole[63 - me];
	block.sync();
	cg::memcpy_async(block, whole, in + 1, sizeof(whole));
	cg::wait(block);
	out[me] = sum + whole[63 - me];
}

CASE(asynchronous_copies)
{
	int *in = managed<int>(320), *out = managed<int>(64);

	for (int i = 0; i < 320; i++)
		in[i] = i;
	stream_in<<<1, 64>>>(in, out, 10);
	finish();
	for (int i = 0; i < 64; i++)
		EXPECT(out[i] == 2 * (63 - i) + 1 + (i < 32 ? 0 : 1440 + 10 * (63 - i)));
}

/* A warp for each tile of 32 by 32 numbers. */
__global__ void square(const half *in, float *out)
{
	using namespace nvcuda::wmma;
	fragment<matrix_a, 16, 16, 16, half, row_major> a;
	fragment<matrix_b, 16, 16, 16, half, row_major> b;
	fragment<accumulator, 16, 16, 16, float> sum;
	int row = threadIdx.x / 64 * 16, column = threadIdx.x / 32 % 2 * 16;

	if (row >= 32)
		return;
	fill_fragment(sum, 1);
	for (int k = 0; k < 32; k += 16) {
		load_matrix_sync(a, in + row * 32 + k, 32);
		load_matrix_sync(b, in + k * 32 + column, 32);
		mma_sync(sum, a, b, sum);
	}
	store_matrix_sync(out + row * 32 + column, sum, 32, mem_row_major);
}

CASE(tensor_cores)
{
	half *in = managed<half>(1024);
	float *out = managed<float>(1024);

	for (int i = 0; i < 1024; i++)
		in[i] = i % 13 - 6;
	square<<<1, 160>>>(in, out);
	finish();
	for (int i = 0; i < 1024; i++) {
		float sum = 1;

		for (int k = 0; k < 32; k++)
			sum += (float)in[i / 32 * 32 + k] * (float)in[k * 32 + i % 32];
		EXPECT(out[i] == sum);
	}
}

/* Each block counts itself in every block of its cluster, and reads its neighbour's number. */
__global__ void gossip(int2 *out)
{
#if __CUDA_ARCH__ >= 900
	__shared__ int count, number;
	cg::cluster_group cluster = cg::this_cluster();
	int me = blockIdx.y * gridDim.x + blockIdx.x;

	count = 0;
	number = me;
	cluster.sync();
	atomicAdd(cluster.map_shared_rank(&count, threadIdx.x % cluster.num_blocks()), 1);
	out[me].y = *cluster.map_shared_rank(&number, cluster.block_rank() ^ 2);
	cluster.sync();
	out[me].x = count;
#endif
}

CASE(clusters)
{
	cudaLaunchAttribute shape = { cudaLaunchAttributeClusterDimension };
	cudaLaunchConfig_t config = { dim3(6, 4), 96, 0, 0, &shape, 1 };
	int2 *out = managed<int2>(24);
	cudaFuncAttributes built;

	OK(cudaFuncGetAttributes(&built, gossip));
	if (built.ptxVersion < 90)
		return;
	shape.val.clusterDim = { 2, 2, 1 };
	OK(cudaLaunchKernelEx(&config, gossip, out));
	finish();
	for (int i = 0; i < 24; i++)
		EXPECT(out[i].x == 96 && out[i].y == (i / 6 ^ 1) * 6 + i % 6);
	shape.val.clusterDim = { 4, 1, 1 };
	EXPECT(cudaLaunchKernelEx(&config, gossip, out) == cudaErrorInvalidClusterSize);
	cudaGetLastError();
}
