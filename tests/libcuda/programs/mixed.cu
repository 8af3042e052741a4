// SPDX-License-Identifier: MIT
/* Both APIs in one process, on two GPUs. */
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <cuda.h>

#include <thread>

#include "../../cuda/programs/cases.h"

__global__ void add(int *to, int value)
{
	*to += value;
}

static CUcontext current()
{
	CUcontext context = NULL;

	EXPECT(!cuCtxGetCurrent(&context));
	return context;
}

static int read(CUdeviceptr from)
{
	int value = 0;

	EXPECT(!cuMemcpyDtoH(&value, from, sizeof(value)));
	return value;
}

CASE(runtime_binds_the_primary_context)
{
	CUcontext primary, owner;
	int *memory;

	EXPECT(!cudaSetDevice(1) && !cudaMalloc(&memory, sizeof(*memory)));
	EXPECT(!cuDevicePrimaryCtxRetain(&primary, 1) && current() == primary);
	EXPECT(!cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, (CUdeviceptr)memory));
	EXPECT(owner == primary && !cuDevicePrimaryCtxRelease(1));
	EXPECT(!cuMemsetD32((CUdeviceptr)memory, 40, 1));
	add<<<1, 1>>>(memory, 2);
	EXPECT(read((CUdeviceptr)memory) == 42);
	std::thread([] { EXPECT(!current()); }).join();
	EXPECT(!cudaSetDevice(0) && current() && current() != primary);
}

CASE(runtime_follows_a_created_context)
{
	CUcontext context;
	CUdeviceptr memory;
	CUstream stream;
	int device;

	EXPECT(!cuInit(0) && !cuCtxCreate(&context, NULL, 0, 1));
	EXPECT(!cudaGetDevice(&device) && device == 1);
	EXPECT(!cuMemAlloc(&memory, sizeof(int)) && !cuStreamCreate(&stream, 0));
	EXPECT(!cudaMemsetAsync((void *)memory, 0, sizeof(int), stream));
	add<<<1, 1, 0, stream>>>((int *)memory, 7);
	EXPECT(!cuStreamSynchronize(stream) && read(memory) == 7 && current() == context);
	EXPECT(!cuCtxDestroy(context) && !current());
	EXPECT(cudaStreamQuery(stream) == cudaErrorInvalidResourceHandle);
	EXPECT(cudaFree((void *)memory) == cudaErrorInvalidValue);
}

CASE(destroy_returns_memory)
{
	size_t before, during, after, total;
	CUcontext kept, context;
	CUdeviceptr memory;

	EXPECT(!cuInit(0) && !cuCtxCreate(&kept, NULL, 0, 0) && !cuMemGetInfo(&before, &total));
	EXPECT(!cuCtxCreate(&context, NULL, 0, 0) && !cuMemAlloc(&memory, 1 << 30));
	EXPECT(!cuMemGetInfo(&during, &total) && before - during == 1 << 30);
	EXPECT(!cuCtxDestroy(context) && !cuMemGetInfo(&after, &total) && after == before);
}

CASE(peers)
{
	CUcontext contexts[2];
	CUdeviceptr memory[2];

	EXPECT(!cuInit(0));
	for (int i = 0; i < 2; i++)
		EXPECT(!cuCtxCreate(&contexts[i], NULL, 0, i) && !cuMemAlloc(&memory[i], 4));
	EXPECT(!cuMemsetD32(memory[1], 5, 1));
	EXPECT(!cuMemcpyPeer(memory[0], contexts[0], memory[1], contexts[1], 4));
	EXPECT(!cuCtxEnablePeerAccess(contexts[0], 0));
	EXPECT(cuCtxEnablePeerAccess(contexts[0], 0) == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
	add<<<1, 1>>>((int *)memory[0], 1);
	EXPECT(!cuCtxSynchronize() && read(memory[0]) == 6);
}

CASE(stream_zero_is_the_threads_own)
{
	unsigned long long zero, own, legacy;

	EXPECT(!cudaSetDevice(0) && !cuStreamGetId(NULL, &zero));
	EXPECT(!cuStreamGetId(CU_STREAM_PER_THREAD, &own) && zero == own);
	EXPECT(!cuStreamGetId(CU_STREAM_LEGACY, &legacy) && zero != legacy);
}

CASE(unsupported)
{
	CUresult (*call)(void *);

	EXPECT(!cuGetProcAddress("cuGraphicsUnregisterResource", (void **)&call, CUDA_VERSION, 0,
				 NULL));
	EXPECT(call(NULL) == CUDA_ERROR_NOT_SUPPORTED && call(NULL) == CUDA_ERROR_NOT_SUPPORTED);
}

CASE(stream_waits_for_a_value)
{
	int *flag = managed<int>(), *sum = managed<int>();
	CUstream waiter, writer;

	EXPECT(!cuStreamCreate(&waiter, CU_STREAM_NON_BLOCKING));
	EXPECT(!cuStreamCreate(&writer, CU_STREAM_NON_BLOCKING));
	EXPECT(!cuStreamWaitValue32(waiter, (CUdeviceptr)flag, 5, CU_STREAM_WAIT_VALUE_GEQ));
	add<<<1, 1, 0, waiter>>>(sum, 1);
	EXPECT(!cuStreamWriteValue32(writer, (CUdeviceptr)flag, 4, 0));
	EXPECT(!cuStreamSynchronize(writer) && cuStreamQuery(waiter) == CUDA_ERROR_NOT_READY);
	EXPECT(!cuStreamWriteValue32(writer, (CUdeviceptr)flag, 6, 0));
	EXPECT(!cuStreamSynchronize(waiter) && *sum == 1);
}

CASE(value_in_registered_memory)
{
	static int words[2];
	CUdeviceptr on_device;

	EXPECT(!cudaHostRegister(words, sizeof(words), cudaHostRegisterMapped));
	EXPECT(!cuMemHostGetDevicePointer(&on_device, words, 0));
	EXPECT(!cuStreamWaitValue32(NULL, on_device, 1, CU_STREAM_WAIT_VALUE_EQ));
	EXPECT(!cuStreamWriteValue32(NULL, on_device + sizeof(int), 2, 0));
	EXPECT(cuStreamQuery(NULL) == CUDA_ERROR_NOT_READY);
	__atomic_store_n(words, 1, __ATOMIC_RELEASE);
	EXPECT(!cuStreamSynchronize(NULL) && words[1] == 2 && !cudaHostUnregister(words));
}

CASE(context_forgets_what_a_stream_frees)
{
	CUcontext context;
	CUdeviceptr freed;
	void *neighbour, *heir;

	EXPECT(!cudaSetDevice(0) && !cudaMalloc(&neighbour, 5000) &&
	       !cuCtxCreate(&context, NULL, 0, 0));
	EXPECT(!cuMemAlloc(&freed, 5000) && !cuMemFreeAsync(freed, NULL));
	EXPECT(!cuCtxPopCurrent(NULL) && !cudaMalloc(&heir, 5000) && heir == (void *)freed);
	EXPECT(!cuCtxDestroy(context) && !cudaFree(heir) && !cudaFree(neighbour));
}

CASE(both_apis_have_the_same_limits)
{
	size_t size;

	EXPECT(!cudaSetDevice(0) && !cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 32));
	EXPECT(!cuCtxGetLimit(&size, CU_LIMIT_MAX_L2_FETCH_GRANULARITY) && size == 32);
}

/* Memory of GPU 1, mapped twice: once for GPU 0 too, and once through a shared handle. */
CASE(mapping_admits_chosen_devices)
{
	CUmemAllocationProp kind = { CU_MEM_ALLOCATION_TYPE_PINNED,
				     CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
				     { CU_MEM_LOCATION_TYPE_DEVICE, 1 } };
	CUmemAccessDesc access = { kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE };
	CUmemGenericAllocationHandle own, imported;
	const size_t size = 2 << 20;
	CUdeviceptr base;
	int file;

	EXPECT(!cudaSetDevice(0) && !cuMemAddressReserve(&base, 2 * size, 0, 0, 0));
	EXPECT(!cuMemCreate(&own, size, &kind, 0) && !cuMemMap(base, size, 0, own, 0));
	EXPECT(!cuMemExportToShareableHandle(&file, own, kind.requestedHandleTypes, 0));
	EXPECT(!cuMemImportFromShareableHandle(&imported, (void *)(long)file,
					       kind.requestedHandleTypes));
	EXPECT(!cuMemMap(base + size, size, 0, imported, 0));
	EXPECT(!cuMemSetAccess(base, 2 * size, &access, 1) && !cuMemsetD32(base, 1, 1));
	access.location.id = 0;
	EXPECT(!cuMemSetAccess(base, size, &access, 1));
	add<<<1, 1>>>((int *)base, 2);
	EXPECT(!cuCtxSynchronize() && read(base + size) == 3);
	add<<<1, 1>>>((int *)(base + size), 2);
	EXPECT(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
}
