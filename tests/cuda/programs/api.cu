// clang-format off
// What the runtime API answers to ordinary use and ordinary mistakes. No kernel here faults.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <cuda_runtime.h>

#define SHOW(call) do { printf("%s -> %s\n", #call, cudaGetErrorName(call)); cudaGetLastError(); } while (0)
#define LAUNCH(...) do { __VA_ARGS__; printf("%s -> %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError())); } while (0)
#define VALUE(x) printf("%s = %lld\n", #x, (long long)(x))

__device__ int symbol[4] = {1, 2, 3, 4};
__constant__ int scale = 7;
__global__ void empty() {}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void add(int *p, int x) { p[threadIdx.x] = p[threadIdx.x] * 2 + x * scale; }
__global__ void dynamic(int *p) { extern __shared__ int s[]; s[threadIdx.x] = 1; __syncthreads(); *p = s[0]; }
__global__ void wait_for(volatile int *flag) { for (long n = 0; !*flag && n < 20000000; n++) {} }
__global__ void formats() { printf("[%d] [%5u] [%-6x] [%lld] [%.3f] [%e] [%g] [%s] [%c] [%%] [%08.2f]\n", -3, 7u, 255, 1LL << 40, 3.14159f, 1e-7, 0.5, "text", 'z', -1.5); }
static void CUDART_CB note(void *p) { *(int *)p += 1; }

static void devices()
{
	int n;
	SHOW(cudaGetDeviceCount(&n)); VALUE(n);
	SHOW(cudaGetDeviceCount(NULL));
	SHOW(cudaSetDevice(1)); SHOW(cudaSetDevice(-1)); SHOW(cudaSetDevice(0));
	SHOW(cudaDeviceGetAttribute(&n, (cudaDeviceAttr)9999, 0));
	SHOW(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 5));
	SHOW(cudaRuntimeGetVersion(&n)); VALUE(n);
	SHOW(cudaDriverGetVersion(&n)); VALUE(n);
	size_t limit;
	SHOW(cudaDeviceGetLimit(&limit, cudaLimitStackSize)); VALUE(limit);
	SHOW(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize)); VALUE(limit);
	SHOW(cudaDeviceCanAccessPeer(&n, 0, 0)); VALUE(n);
	SHOW(cudaDeviceEnablePeerAccess(0, 0));
	cudaSetDevice(9);
	printf("peek %s\n", cudaGetErrorName(cudaPeekAtLastError()));
	cudaSetDevice(0);
	printf("last %s\n", cudaGetErrorName(cudaGetLastError()));
	printf("last %s\n", cudaGetErrorName(cudaGetLastError()));
}

static void memory()
{
	char *p, *q, *pinned, host[4096];
	size_t pitch;
	cudaPointerAttributes at;
	SHOW(cudaMalloc(&p, 0)); VALUE(p == NULL);
	SHOW(cudaMalloc(&p, 1ULL << 41));
	SHOW(cudaMalloc((void **)NULL, 16));
	SHOW(cudaMalloc(&p, 1000)); SHOW(cudaMalloc(&q, 1)); VALUE((size_t)p % 512); VALUE((size_t)q % 512);
	SHOW(cudaFree(NULL)); SHOW(cudaFree(host)); SHOW(cudaFree(p + 8)); SHOW(cudaFree(q)); SHOW(cudaFree(q));
	SHOW(cudaMemset(p, 0x1234, 1000)); SHOW(cudaMemset(p, 0, 1 << 30)); SHOW(cudaMemset(host, 0, 16));
	SHOW(cudaMemcpy(host, p + 999, 1, cudaMemcpyDeviceToHost)); VALUE(host[0]);
	SHOW(cudaMemcpy(host, p, 1001, cudaMemcpyDeviceToHost));
	SHOW(cudaMemcpy(host, p, 4096, cudaMemcpyDeviceToHost));
	SHOW(cudaMemcpy(host, p, 16, cudaMemcpyHostToDevice));
	SHOW(cudaMemcpy(host, p, 16, cudaMemcpyDefault));
	SHOW(cudaMemcpy(host, p, 16, (cudaMemcpyKind)9));
	SHOW(cudaMemcpy(NULL, NULL, 0, cudaMemcpyHostToDevice));
	SHOW(cudaMemcpy(NULL, host, 4, cudaMemcpyHostToDevice));
	SHOW(cudaMallocPitch(&q, &pitch, 100, 3)); VALUE(pitch);
	SHOW(cudaMemcpy2D(q, pitch, host, 100, 100, 3, cudaMemcpyHostToDevice));
	SHOW(cudaMemcpy2D(q, pitch, host, 50, 100, 3, cudaMemcpyHostToDevice));
	SHOW(cudaMallocHost(&pinned, 64)); SHOW(cudaFree(pinned)); SHOW(cudaFreeHost(p));
	SHOW(cudaPointerGetAttributes(&at, p + 5)); VALUE(at.type); VALUE(at.device); VALUE(at.hostPointer == NULL);
	SHOW(cudaPointerGetAttributes(&at, pinned)); VALUE(at.type); VALUE(at.devicePointer == pinned);
	SHOW(cudaPointerGetAttributes(&at, host)); VALUE(at.type); VALUE(at.device);
	SHOW(cudaHostGetDevicePointer(&q, host, 0));
	char *heap = (char *)aligned_alloc(4096, 8192);
	SHOW(cudaHostRegister(heap, 8192, 0)); SHOW(cudaHostRegister(heap, 8192, 0));
	SHOW(cudaHostUnregister(heap)); SHOW(cudaHostUnregister(heap)); free(heap);
	SHOW(cudaMallocAsync(&q, 256, 0)); SHOW(cudaFreeAsync(q, 0));
	int four[4], local = 0;
	SHOW(cudaMemcpyFromSymbol(four, symbol, 8, 8)); VALUE(four[0]);
	SHOW(cudaMemcpyToSymbol(symbol, four, 16, 4));
	SHOW(cudaMemcpyToSymbol(local, four, 4));
	SHOW(cudaGetSymbolSize(&pitch, symbol)); VALUE(pitch);
}

static void launches()
{
	int *p, blocks;
	cudaFuncAttributes fa;
	cudaMalloc(&p, 4096);
	LAUNCH(empty<<<0, 1>>>()); LAUNCH(empty<<<1, 0>>>()); LAUNCH(empty<<<1, 1024>>>()); LAUNCH(empty<<<1, 1025>>>());
	LAUNCH(empty<<<1, dim3(32, 32, 2)>>>()); LAUNCH(empty<<<1, dim3(1, 1, 65)>>>());
	LAUNCH(empty<<<dim3(1, 65535), 1>>>()); LAUNCH(empty<<<dim3(1, 65536), 1>>>());
	LAUNCH(bounded<<<1, 128>>>()); LAUNCH(bounded<<<1, 129>>>());
	LAUNCH(dynamic<<<1, 1, 49152>>>(p)); LAUNCH(dynamic<<<1, 1, 49153>>>(p));
	SHOW(cudaFuncSetAttribute(dynamic, cudaFuncAttributeMaxDynamicSharedMemorySize, 232449));
	SHOW(cudaFuncSetAttribute(dynamic, cudaFuncAttributeMaxDynamicSharedMemorySize, 232448));
	LAUNCH(dynamic<<<1, 1, 232448>>>(p));
	SHOW(cudaFuncSetCacheConfig(dynamic, cudaFuncCachePreferShared));
	SHOW(cudaFuncGetAttributes(&fa, bounded)); VALUE(fa.maxThreadsPerBlock); VALUE(fa.sharedSizeBytes);
	SHOW(cudaLaunchKernel((void *)note, 1, 1, NULL, 0, 0));
	SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, empty, 32, 0)); VALUE(blocks);
	SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, empty, 200, 0)); VALUE(blocks);
	SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, empty, 128, 40000)); VALUE(blocks);
	SHOW(cudaLaunchCooperativeKernel((void *)empty, 132, 1024, NULL, 0, 0));
	SHOW(cudaLaunchCooperativeKernel((void *)empty, 265, 1024, NULL, 0, 0));
	LAUNCH(formats<<<1, 1>>>());
	SHOW(cudaDeviceSynchronize());
}

static void streams()
{
	cudaStream_t s, t;
	cudaEvent_t a, b, untimed;
	int *flag, *p, low, high, calls = 0, got;
	float ms;
	cudaMallocHost(&flag, 4); cudaMalloc(&p, 4); cudaMemset(p, 0, 4); cudaDeviceSynchronize();
	SHOW(cudaDeviceGetStreamPriorityRange(&low, &high)); VALUE(low); VALUE(high);
	SHOW(cudaStreamCreateWithFlags(&s, 99));
	SHOW(cudaStreamCreate(&s)); SHOW(cudaStreamCreateWithPriority(&t, cudaStreamNonBlocking, -100));
	SHOW(cudaStreamGetPriority(t, &got)); VALUE(got);
	SHOW(cudaStreamDestroy(0));
	cudaEventCreate(&a); cudaEventCreate(&b); cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
	SHOW(cudaEventQuery(a)); SHOW(cudaEventSynchronize(a)); SHOW(cudaEventElapsedTime(&ms, a, b));
	add<<<1, 1, 0, s>>>(p, 0);
	*flag = 0;
	cudaEventRecord(a, s); wait_for<<<1, 1, 0, s>>>(flag); cudaEventRecord(b, s);
	add<<<1, 1, 0, s>>>(p, 1); cudaEventRecord(untimed, s);
	SHOW(cudaStreamWaitEvent(t, untimed));
	add<<<1, 1, 0, t>>>(p, 2);
	SHOW(cudaLaunchHostFunc(t, note, &calls));
	SHOW(cudaStreamQuery(s)); SHOW(cudaStreamQuery(t)); SHOW(cudaEventQuery(b)); SHOW(cudaEventElapsedTime(&ms, a, b)); VALUE(calls);
	cudaStreamQuery(s); printf("last after a query %s\n", cudaGetErrorName(cudaGetLastError()));
	*(volatile int *)flag = 1;
	SHOW(cudaStreamSynchronize(t)); VALUE(calls);
	SHOW(cudaEventElapsedTime(&ms, a, b)); VALUE(ms > 0); SHOW(cudaEventElapsedTime(&ms, a, untimed));
	cudaMemcpy(&got, p, 4, cudaMemcpyDeviceToHost); VALUE(got);

	cudaGraph_t graph;
	cudaGraphExec_t exec;
	size_t nodes;
	SHOW(cudaStreamEndCapture(s, &graph));
	SHOW(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
	SHOW(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
	add<<<1, 1, 0, s>>>(p, 1); add<<<1, 1, 0, s>>>(p, 3);
	SHOW(cudaStreamEndCapture(s, &graph)); SHOW(cudaGraphGetNodes(graph, NULL, &nodes)); VALUE(nodes);
	SHOW(cudaGraphInstantiate(&exec, graph)); SHOW(cudaGraphLaunch(exec, s)); SHOW(cudaGraphLaunch(exec, s));
	cudaMemcpy(&got, p, 4, cudaMemcpyDeviceToHost); VALUE(got);
	SHOW(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal)); SHOW(cudaStreamSynchronize(s)); SHOW(cudaStreamEndCapture(s, &graph));
}

int main()
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	devices(); memory(); launches(); streams();
}
