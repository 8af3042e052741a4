// SPDX-License-Identifier: MIT
/* Work that is ordered by streams, shared or replayed. A case that breaks its promise hangs. */
#include <sys/wait.h>
#include <unistd.h>

#include "cases.h"

__global__ void add(int *to, int amount)
{
	atomicAdd(&to[blockIdx.x * blockDim.x + threadIdx.x], amount);
}

__global__ void wait_for(volatile int *flag)
{
	while (!*flag)
		;
}

__global__ void follow(int **pointer)
{
	++**pointer;
}

__global__ void take_turn(int *clock, int *ended)
{
	for (int i = 0; i < 2000; i++)
		*ended = atomicAdd(clock, 1);
}

static cudaStream_t new_stream(int priority = 0)
{
	cudaStream_t stream;

	OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority));
	return stream;
}

static void set(void *flag)
{
	__atomic_store_n((int *)flag, 1, __ATOMIC_RELEASE);
}

static void hold(void *flag)
{
	while (!__atomic_load_n((int *)flag, __ATOMIC_ACQUIRE))
		usleep(100);
}

static int read_int(const int *device)
{
	int value;

	OK(cudaMemcpy(&value, device, sizeof(value), cudaMemcpyDeviceToHost));
	return value;
}

CASE(callback_holds_its_stream_alone)
{
	cudaStream_t held = new_stream(), other = new_stream();
	int *words = managed<int>(3);

	OK(cudaLaunchHostFunc(held, hold, &words[0]));
	add<<<1, 1, 0, held>>>(&words[1], 1);
	add<<<1, 1, 0, other>>>(&words[2], 1);
	OK(cudaStreamSynchronize(other));
	EXPECT(!words[1] && cudaStreamQuery(held) == cudaErrorNotReady);
	OK(cudaLaunchHostFunc(other, set, &words[0]));
	finish();
	EXPECT(words[1] == 1);
}

CASE(branches_run_together)
{
	int *flag = managed<int>(), one = 1;
	void *wait_args[] = { &flag }, *add_args[] = { &flag, &one };
	cudaKernelNodeParams waits = { (void *)wait_for, 1, 1, 0, wait_args },
			     adds = { (void *)add, 1, 1, 0, add_args };
	cudaGraphExec_t exec;
	cudaGraphNode_t node;
	cudaGraph_t graph;

	OK(cudaGraphCreate(&graph, 0));
	OK(cudaGraphAddKernelNode(&node, graph, NULL, 0, &waits));
	OK(cudaGraphAddKernelNode(&node, graph, NULL, 0, &adds));
	OK(cudaGraphInstantiate(&exec, graph));
	OK(cudaGraphLaunch(exec, 0));
	OK(cudaGraphDebugDotPrint(graph, "graph.dot", 0));
	finish();
}

/* Pageable memory is read when the copy's turn comes, and a user object outlasts the launch. */
CASE(graph_runs_later)
{
	int *gate = managed<int>(), *device, in = 1, out = 0, destroyed = 0;
	cudaStream_t stream = new_stream();
	cudaUserObject_t object;
	cudaGraphExec_t exec;
	cudaGraph_t graph;

	OK(cudaMalloc(&device, sizeof(int)));
	OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
	OK(cudaLaunchHostFunc(stream, hold, gate));
	OK(cudaMemcpyAsync(device, &in, sizeof(int), cudaMemcpyHostToDevice, stream));
	add<<<1, 1, 0, stream>>>(device, 10);
	OK(cudaMemcpyAsync(&out, device, sizeof(int), cudaMemcpyDeviceToHost, stream));
	OK(cudaStreamEndCapture(stream, &graph));
	OK(cudaUserObjectCreate(&object, &destroyed, set, 1, cudaUserObjectNoDestructorSync));
	OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
	OK(cudaGraphInstantiate(&exec, graph));
	OK(cudaGraphLaunch(exec, stream));
	OK(cudaGraphDestroy(graph));
	OK(cudaGraphExecDestroy(exec));
	EXPECT(!destroyed);
	in = 5;
	set(gate);
	finish();
	EXPECT(out == 15);
	hold(&destroyed);
}

static void set_soon(void *flag)
{
	usleep(20000);
	set(flag);
}

CASE(blocking_copy_follows_host_work)
{
	int *word = managed<int>(), pageable = 0;

	OK(cudaLaunchHostFunc(0, set_soon, &pageable));
	OK(cudaMemcpy(word, &pageable, sizeof(int), cudaMemcpyDefault));
	EXPECT(*word == 1);
}

CASE(batch_reads_when_told)
{
	int *gate = managed<int>(), *got = managed<int>(7), in[] = { 1, 2, 3, 4, 5, 6 };
	void *to[] = { &got[0], &got[1], &got[2] };
	const void *from[] = { &in[0], &in[1], &in[2] };
	size_t sizes[] = { sizeof(int), sizeof(int), sizeof(int) }, firsts[] = { 0, 2 };
	cudaMemcpyAttributes orders[] = { { cudaMemcpySrcAccessOrderDuringApiCall },
					  { cudaMemcpySrcAccessOrderStream } };
	cudaMemcpy3DBatchOp box = { { cudaMemcpyOperandTypePointer, { { in, 3 * sizeof(int) } } },
				    { cudaMemcpyOperandTypePointer, { { &got[3] } } },
				    { 2 * sizeof(int), 2, 1 },
				    cudaMemcpySrcAccessOrderStream };
	const int wanted[] = { 1, 2, 30, 10, 20, 40, 50 };
	cudaStream_t stream = new_stream();

	OK(cudaLaunchHostFunc(stream, hold, gate));
	OK(cudaMemcpyBatchAsync(to, from, sizes, 3, orders, firsts, 2, stream));
	OK(cudaMemcpy3DBatchAsync(1, &box, 0, stream));
	for (int &each : in)
		each *= 10;
	set(gate);
	finish();
	EXPECT(!memcmp(got, wanted, sizeof(wanted)));
}

__managed__ int everywhere;

__global__ void count_everywhere(void)
{
	atomicAdd(&everywhere, 1);
}

CASE(graph_spans_devices)
{
	cudaStream_t streams[2];
	cudaEvent_t events[2];
	cudaGraphExec_t exec;
	cudaGraph_t graph;

	for (int device = 1; device >= 0; device--) {
		OK(cudaSetDevice(device));
		streams[device] = new_stream();
		OK(cudaEventCreate(&events[device]));
	}
	OK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
	for (int device = 0; device < 2; device++) {
		OK(cudaSetDevice(device));
		count_everywhere<<<1, 1, 0, streams[device]>>>();
		OK(cudaEventRecord(events[device], streams[device]));
		OK(cudaStreamWaitEvent(streams[!device], events[device]));
	}
	OK(cudaSetDevice(0));
	OK(cudaStreamEndCapture(streams[0], &graph));
	OK(cudaGraphInstantiate(&exec, graph));
	for (int i = 0; i < 3; i++)
		OK(cudaGraphLaunch(exec, streams[0]));
	finish();
	EXPECT(everywhere == 6);
}

CASE(pool_reuses_only_in_order)
{
	cudaStream_t held = new_stream(), other = new_stream();
	int *gate = managed<int>(), *first, *again, *elsewhere;

	OK(cudaMallocAsync(&first, 32 << 20, held));
	OK(cudaLaunchHostFunc(held, hold, gate));
	OK(cudaFreeAsync(first, held));
	OK(cudaMallocAsync(&elsewhere, 32 << 20, other));
	OK(cudaMallocAsync(&again, 32 << 20, held));
	EXPECT(again == first && elsewhere != first);
	set(gate);
	finish();
}

CASE(priority_overtakes)
{
	cudaStream_t slow = new_stream(), urgent = new_stream(-5);
	int *words = managed<int>(4);
	cudaEvent_t start;

	OK(cudaEventCreate(&start));
	OK(cudaLaunchHostFunc(slow, hold, &words[3]));
	OK(cudaEventRecord(start, slow));
	OK(cudaStreamWaitEvent(urgent, start));
	take_turn<<<300, 1, 0, slow>>>(&words[0], &words[1]);
	take_turn<<<1200, 1, 0, urgent>>>(&words[0], &words[2]);
	set(&words[3]);
	finish();
	EXPECT(words[2] < words[1]);
}

/* Neighbours on one page, a pointer that the kernel finds in memory, and a child's own copy. */
CASE(registered_memory)
{
	constexpr int COUNT = 1 << 16;
	int *block = (int *)malloc((2 * COUNT + 3) * sizeof(int)), **pointer = managed<int *>(),
	    status;
	int *halves[] = { block + 1, block + 1 + COUNT }, on_stack[64] = { 7 };

	for (int i = 0; i < 2 * COUNT + 3; i++)
		block[i] = i;
	OK(cudaHostRegister(on_stack, sizeof(on_stack), cudaHostRegisterMapped));
	for (int *half : halves) {
		OK(cudaHostRegister(half, COUNT * sizeof(int), cudaHostRegisterMapped));
		add<<<COUNT / 256, 256>>>(half, 5);
	}
	finish();
	if (!fork()) {
		block[COUNT / 2] = block[0] = on_stack[0] = -1;
		_exit(block[COUNT] == COUNT + 5 ? 0 : 1);
	}
	EXPECT(wait(&status) > 0 && !status);
	OK(cudaHostUnregister(halves[0]));
	*pointer = on_stack;
	follow<<<1, 1>>>(pointer);
	OK(cudaMemcpyAsync(on_stack + 1, halves[1], sizeof(int), cudaMemcpyDefault));
	OK(cudaHostUnregister(halves[1]));
	OK(cudaHostUnregister(on_stack));
	EXPECT(on_stack[0] == 8 && on_stack[1] == COUNT + 6);
	for (int i = 0; i < 2 * COUNT + 3; i++)
		EXPECT(block[i] == i + (i && i <= 2 * COUNT ? 5 : 0));
	free(block);
}

CASE(cluster_occupancy)
{
	cudaLaunchAttribute shape = { cudaLaunchAttributeClusterDimension };
	cudaLaunchConfig_t config = { 8, 1024, 0, NULL, &shape, 1 };
	int size, count;

	shape.val.clusterDim = { 2, 2, 1 };
	OK(cudaOccupancyMaxPotentialClusterSize(&size, add, &config));
	OK(cudaOccupancyMaxActiveClusters(&count, add, &config));
	EXPECT(size == 8 && count == 132 * 2 / 4);
}

CASE(library)
{
	static const char ptx[] = ".version 7.0\n.target sm_70\n.address_size 64\n"
				  ".visible .global .u32 answer;\n"
				  ".visible .entry fill() { st.global.u32 [answer], 42; ret; }\n";
	cudaKernel_t kernel, listed;
	cudaLibrary_t library;
	void *address;
	int (*get_version)(int *version), version;

	OK(cudaLibraryLoadData(&library, ptx, NULL, NULL, 0, NULL, NULL, 0));
	OK(cudaLibraryGetKernel(&kernel, library, "fill"));
	OK(cudaLibraryEnumerateKernels(&listed, 1, library));
	OK(cudaLaunchKernel(listed, 1, 1, NULL, 0, 0));
	OK(cudaLibraryGetGlobal(&address, NULL, library, "answer"));
	EXPECT(kernel == listed && read_int((int *)address) == 42);
	OK(cudaLibraryUnload(library));
	OK(cudaGetDriverEntryPoint("cuDriverGetVersion", (void **)&get_version, 0));
	EXPECT(!get_version(&version) && version == CUDART_VERSION);
}

CASE(reset_ends_it_all)
{
	static int pinned[16];
	cudaPointerAttributes attributes;
	int *pooled;

	for (int round = 0; round < 2; round++) {
		cudaStream_t stream = new_stream();

		OK(cudaHostRegister(pinned, sizeof(pinned), 0));
		OK(cudaMallocAsync(&pooled, 64, stream));
		OK(cudaLaunchHostFunc(stream, set, &pinned[round]));
		OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
		OK(cudaDeviceReset());
		OK(cudaPointerGetAttributes(&attributes, pooled));
		EXPECT(pinned[round] && attributes.type == cudaMemoryTypeUnregistered);
	}
}

static void note_error(cudaStream_t, cudaError_t status, void *place)
{
	*(cudaError_t *)place = status;
}

/* This comes last, since the error stays. */
CASE(callback_learns_of_a_fault)
{
	cudaError_t told = cudaSuccess;
	int *gate = managed<int>(), ran = 0;

	OK(cudaLaunchHostFunc(0, hold, gate));
	add<<<1, 1>>>(NULL, 1);
	OK(cudaLaunchHostFunc(0, set, &ran));
	OK(cudaStreamAddCallback(0, note_error, &told, 0));
	set(gate);
	EXPECT(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
	EXPECT(told == cudaErrorIllegalAddress && !ran);
}
