// SPDX-License-Identifier: MIT
/* Each case has one bug, on the line that names it. Those called sound_* have none. */
#include "../cuda/programs/cases.h"

template <class T> static T *device(size_t bytes, size_t written)
{
	T *memory;

	OK(cudaMalloc(&memory, bytes));
	OK(cudaMemset(memory, 1, written));
	return memory;
}

static __global__ void poke(char *bytes, int last)
{
	if (threadIdx.x == 5 && blockIdx.x == 1)
		bytes[last] = 1; /* poke */
}

static __global__ void sum(const int *in, int *out)
{
	atomicAdd(out, in[threadIdx.x]); /* sum */
}

static void poke_and_free(size_t size, int at)
{
	char *bytes = device<char>(size, 0), *next = device<char>(size, 0);

	poke<<<2, 8>>>(bytes, at);
	finish();
	OK(cudaFree(bytes));
	OK(cudaFree(next));
}

CASE(one_byte_over)
{
	poke_and_free(512, 512);
}

CASE(wild)
{
	poke<<<2, 8>>>((char *)16, 0);
	EXPECT(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

CASE(freed)
{
	char *bytes = device<char>(100, 100);

	OK(cudaFree(bytes));
	char *reuse = device<char>(100, 100);

	poke<<<2, 8>>>(bytes, 7);
	OK(cudaFree(reuse));
}

/* The last of 64 ints has only three bytes written, and a copy of them has no more. */
static void sum_a_copy(size_t written)
{
	int *first = device<int>(256, written), *copy = device<int>(260, 0),
	    *out = device<int>(4, 4);

	OK(cudaMemcpy(copy + 1, first, 256, cudaMemcpyDeviceToDevice));
	sum<<<1, 64>>>(copy + 1, out);
	OK(cudaDeviceReset());
}

CASE(unwritten)
{
	sum_a_copy(255);
}

CASE(leak)
{
	device<int>(1000, 0);
}

enum lapse {
	NONE,
	BETWEEN_WARPS,
	WITHIN_WARP,
	OVERRUN,
	SOME_WAIT,
	TWO_BARRIERS
};

template <lapse Lapse> static __global__ void share(int *out, int threads)
{
	__shared__ int words[64];
	int t = threadIdx.x;

	words[t + (Lapse == OVERRUN)] = t; /* store */
	if (Lapse == WITHIN_WARP)
		out[t] = words[t ^ 1]; /* neighbour */
	__syncwarp();
	out[t] += Lapse == OVERRUN ? 0 : words[t ^ 2];
	if (Lapse == TWO_BARRIERS && t >= threads) {
		out[t]++;
		asm volatile("barrier.sync 0; // late" ::: "memory");
		out[t] *= 3;
	} else if (Lapse != BETWEEN_WARPS && (Lapse != SOME_WAIT || t < threads)) {
		__syncthreads(); /* barrier */
	}
	if (Lapse != SOME_WAIT)
		out[t] += words[(t + 32) % 64]; /* across */
}

template <lapse Lapse> static void run_share(void)
{
	int *out = device<int>(256, 256);

	share<Lapse><<<1, 64>>>(out, 32);
	OK(cudaFree(out));
}

/* clang-format off */
CASE(race) { run_share<BETWEEN_WARPS>(); }
CASE(race_in_warp) { run_share<WITHIN_WARP>(); }
CASE(shared_over) { run_share<OVERRUN>(); }
CASE(some_wait) { run_share<SOME_WAIT>(); }
CASE(two_barriers) { run_share<TWO_BARRIERS>(); }
/* clang-format on */

/* Neighbouring bytes, a lock, and a barrier for only two of three warps. */
static __global__ void cooperate(int *out)
{
	__shared__ char bytes[96];
	__shared__ int lock, total;
	int t = threadIdx.x;

	bytes[t] = t;
	if (!t)
		lock = total = 0;
	__syncthreads();
	for (bool done = false; !done;) {
		done = !atomicCAS(&lock, 0, 1);
		if (done) {
			__threadfence_block();
			total += bytes[95 - t];
			__threadfence_block();
			atomicExch(&lock, 0);
		}
	}
	__syncthreads();
	if (t < 64) {
		bytes[t] = total;
		asm volatile("bar.sync 1, 64;" ::: "memory");
		atomicAdd(out, bytes[63 - t]);
	}
}

static __device__ int raise_flag(int *flag, int bits)
{
	asm volatile("atom.or.acq_rel.cta.b32 %0, [%1], %0;" : "+r"(bits) : "l"(flag) : "memory");
	return bits;
}

/* A cluster's barrier, and an atomic that both acquires and releases. */
static __global__ void hand_over(int *out)
{
	__shared__ int flag, early, word;

	if (!threadIdx.x)
		flag = early = 0;
	asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
	atomicAdd(out, *(volatile int *)&early);
	if (!threadIdx.x) {
		word = 1;
		raise_flag(&flag, 1);
	} else if (threadIdx.x == 32) {
		while (!raise_flag(&flag, 0))
			;
		atomicAdd(out, word - 1);
	}
}

/* Where NVIDIA's cooperative groups keep the state of tiles larger than a warp. */
static __global__ void use_reserved(void)
{
	unsigned int offset;

	asm("mov.u32 %0, %%reserved_smem_offset_1;" : "=r"(offset));
	asm volatile("st.shared.u32 [%0], %0;" ::"r"(offset) : "memory");
}

CASE(sound_program)
{
	int *out = device<int>(4, 4), *pooled, *pinned;

	poke_and_free(513, 512);
	run_share<NONE>();
	cooperate<<<3, 96>>>(out);
	hand_over<<<1, 64>>>(out);
	use_reserved<<<1, 32>>>();
	OK(cudaMallocHost(&pinned, 256));
	OK(cudaMallocAsync(&pooled, 256, 0));
	OK(cudaMemcpyAsync(pooled, pinned, 256, cudaMemcpyHostToDevice));
	sum<<<1, 64>>>(pooled, out);
	OK(cudaFreeAsync(pooled, 0));
	sum<<<1, 64>>>(pinned, out);
	OK(cudaFreeHost(pinned));
	sum_a_copy(256);
}
