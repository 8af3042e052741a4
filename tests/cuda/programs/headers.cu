// SPDX-License-Identifier: MIT
/*
 * Prints a hash of what each function of the toolkit's headers gives, so that mockgpu-cc's headers
 * can be compared with a recording of NVIDIA's on a real GPU. Built for sm_80.
 */
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include "cases.h"

namespace cg = cooperative_groups;
using namespace nvcuda;

#define THREADS 512
#define MOST_RESULTS 64

static __managed__ unsigned long long results[MOST_RESULTS][THREADS];
__managed__ int launches = 100;

static __host__ __device__ unsigned int noise(unsigned int n)
{
	n = (n + 1) * 0x9e3779b1u;
	n = (n ^ n >> 15) * 0x85ebca6bu;
	return n ^ n >> 13;
}

template <class T, class From> static __host__ __device__ T as(From from)
{
	T to = {};

	memcpy((void *)&to, (void *)&from, sizeof(T) < sizeof(from) ? sizeof(T) : sizeof(from));
	return to;
}

static void report(const char *title, int count)
{
	finish();
	printf("%s:", title);
	for (int row = 0; row < count; row++) {
		unsigned long long hash = 0;

		for (unsigned long long result : results[row])
			hash = (hash ^ result ^ result >> 29) * 0x100000001b3ull + 1;
		printf(" %04x", (unsigned int)(hash >> 48));
	}
	printf("\n");
}

/* clang-format off */

/* Each of these runs its list of results with random words a, b and c, and a float x. */
#define KEEP(...) results[row++][i] = as<unsigned long long>(__VA_ARGS__);
#define COUNT(...) + 1
#define INPUTS                                                                     \
	unsigned int a = noise(i), b = i % 8 ? noise(~i) : a, c = noise(a), row = 0; \
	float x = ldexpf((float)(int)(a << i % 24), (int)(b % 52) - 58)
#define ON_DEVICE(name, LIST)                                                      \
	static __global__ void name##_kernel(void)                                 \
	{                                                                          \
		unsigned int i = threadIdx.x + blockIdx.x * blockDim.x;            \
		INPUTS;                                                            \
		LIST(KEEP)                                                         \
	}                                                                          \
	CASE(name)                                                                 \
	{                                                                          \
		name##_kernel<<<THREADS / 128, 128>>>();                           \
		report(#name, 0 LIST(COUNT));                                      \
	}
#define ON_BOTH(name, LIST)                                                        \
	ON_DEVICE(name, LIST)                                                      \
	CASE(name##_on_host)                                                       \
	{                                                                          \
		for (unsigned int i = 0; i < THREADS; i++) {                       \
			INPUTS;                                                    \
			LIST(KEEP)                                                 \
		}                                                                  \
		report(#name " on the host", 0 LIST(COUNT));                       \
	}

#define FLOAT16(X, T, N)                                                                           \
	X(__float2##N(x)) X(__float2##N##_rz(x)) X(__float2##N##_ru(x)) X(__float2##N##_rd(x))     \
	X(__double2##N(x * 1.000001)) X(__int2##N##_rn((int)a >> i % 32)) X(__ull2##N##_rn(1ull * a * c)) \
	X(__##N##2int_rz(as<T>(a))) X(__##N##2ushort_rz(as<T>(a))) X(__##N##2float(T(x)))           \
	X(as<T##2>(a) + as<T##2>(b)) X(as<T##2>(a) * as<T##2>(c)) X(__hsub_sat(as<T>(a), as<T>(b))) \
	X(__hmax2(as<T##2>(a), as<T##2>(c))) X(__hmin_nan(as<T>(a), as<T>(b))) X(__habs(T(x)))     \
	X(__hgeu2_mask(as<T##2>(a), as<T##2>(b))) X(__hlt2(as<T##2>(a), as<T##2>(c)))              \
	X(as<T>(a) != as<T>(b)) X(__hisinf(T(x))) X(__highs2##N##2(as<T##2>(a), as<T##2>(c)))
#define HALF(X) FLOAT16(X, __half, half)
#define BFLOAT(X) FLOAT16(X, __nv_bfloat16, bfloat16)
#define FP8(X)                                                                                     \
	X(__nv_fp8_e4m3(x)) X(__nv_fp8_e5m2(x)) X(__nv_cvt_float_to_fp8(x, __NV_NOSAT, __NV_E5M2)) \
	X((float)__nv_fp8_e4m3(x)) X((__half)__nv_fp8_e5m2(x)) X(__nv_fp8x2_e4m3(make_float2(x, -x / 3)))
#define IN_KERNELS(X)                                                                              \
	X(__hfma2(as<__half2>(a), as<__half2>(b), as<__half2>(c))) X(hfloor(__half(x)))            \
	X(__hfma_relu(as<__nv_bfloat16>(a), as<__nv_bfloat16>(b), as<__nv_bfloat16>(c)))           \
	X(__shfl_xor_sync(~0u, as<__half2>(a), 5)) X(__vadd4(a, b)) X(__vsubss2(a, b))             \
	X(__vaddus4(a, b)) X(__vavgs4(a, b)) X(__vavgu2(a, b)) X(__vhaddu4(a, b)) X(__vabsss4(a))  \
	X(__vneg2(a)) X(__vabsdiffs4(a, b)) X(__vsadu4(a, b)) X(__vmins2(a, b)) X(__vcmpges4(a, b)) \
	X(__vsetltu4(a, b)) X(__dp4a((int)a, (int)b, (int)c)) X(__dp2a_hi(a, b, c))                \
	X(__funnelshift_lc(a, b, i % 40)) X(__funnelshift_rc(a, b, i % 40)) X(__fns(a, i % 32, 2)) \
	X(__half2int_rn(as<__half>(a))) X(__ull2bfloat16_rd(1ull * a * c))                         \
	X(cuCmulf(make_cuComplex(a % 99, b % 99), cuConjf(make_cuComplex(c % 99, 3))))
#define TILE cg::tiled_partition<16>(cg::this_thread_block())
#define GROUPS(X)                                                                                  \
	X(cg::inclusive_scan(TILE, a)) X(cg::exclusive_scan(TILE, a)) X(TILE.match_any(a % 3))     \
	X(cg::reduce(cg::labeled_partition(TILE, a % 3), b, cg::plus<unsigned int>()))             \
	X(cg::binary_partition(TILE, a & 1).thread_rank()) X(cg::this_grid().thread_rank())

ON_BOTH(half, HALF)
ON_BOTH(bfloat, BFLOAT)
ON_BOTH(fp8, FP8)
ON_DEVICE(intrinsics, IN_KERNELS)
ON_DEVICE(groups, GROUPS)

/* clang-format on */

template <int M, int N, int K, class Operand, class T, class Sum>
static __device__ void multiply(int row)
{
	__shared__ __align__(32) char memory[2][32 * 32 * 8];
	T *in = (T *)memory[0];
	Sum *out = (Sum *)memory[1];
	wmma::fragment<wmma::matrix_a, M, N, K, Operand, wmma::row_major> a;
	wmma::fragment<wmma::matrix_b, M, N, K, Operand, wmma::col_major> b;
	wmma::fragment<wmma::accumulator, M, N, K, Sum> sum;

	for (int i = threadIdx.x; i < 32 * 32; i += 32) {
		in[i] = T((float)(noise(i) % 9));
		out[i] = Sum(0.0f);
	}
	__syncwarp();
	wmma::fill_fragment(sum, Sum(2.0f));
	wmma::load_matrix_sync(a, in, 32);
	wmma::load_matrix_sync(b, in + 16, 32);
	wmma::mma_sync(sum, a, b, sum);
	wmma::store_matrix_sync(out, sum, 32, wmma::mem_col_major);
	__syncwarp();
	for (int i = threadIdx.x; i < THREADS; i += 32)
		results[row][i] = (int)(float)out[i] + 999 * (int)(float)out[THREADS + i];
	__syncwarp();
}

static __global__ void multiply_all(void)
{
	multiply<16, 16, 16, __half, __half, float>(0);
	multiply<32, 8, 16, __half, __half, __half>(1);
	multiply<8, 32, 16, __nv_bfloat16, __nv_bfloat16, float>(2);
	multiply<32, 8, 16, signed char, signed char, int>(3);
	multiply<16, 16, 8, wmma::precision::tf32, float, float>(4);
	multiply<8, 8, 4, double, double, double>(5);
}

CASE(matrices)
{
	multiply_all<<<1, 32>>>();
	report("matrices", 6);
}

/* Passes values from block to block, through copies into shared memory. */
static __global__ void pass_around(void)
{
	__shared__ unsigned long long first[128], second[128];
	cg::grid_group grid = cg::this_grid();
	unsigned long long *next = results[0] + (blockIdx.x + 1) % gridDim.x * 128;

	results[0][grid.thread_rank()] = noise(grid.thread_rank() + launches);
	for (int round = 0; round < 3; round++) {
		grid.sync();
		cg::memcpy_async(cg::this_thread_block(), first, next, sizeof(first));
		__pipeline_memcpy_async(second + threadIdx.x, next + 127 - threadIdx.x, 8);
		__pipeline_commit();
		__pipeline_wait_prior(0);
		cg::wait(cg::this_thread_block());
		grid.sync();
		results[0][grid.thread_rank()] += first[threadIdx.x ^ 77] * 3 + second[threadIdx.x];
	}
}

CASE(grid)
{
	launches++;
	OK(cudaLaunchCooperativeKernel((void *)pass_around, THREADS / 128, 128, NULL));
	report("grid", 1);
}
