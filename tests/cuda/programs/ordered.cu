// SPDX-License-Identifier: MIT
/* Prints what graphs, capture, callbacks, pools, registered memory and IPC return, mistakes included. */
#include <initializer_list>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <thread>

#define TRY(call) (printf("%s -> %s\n", #call, cudaGetErrorName(call)), (void)cudaGetLastError())
#define SHOW(value) printf("%s = %lld\n", #value, (long long)(value))

__global__ void add(int *to, int amount)
{
	atomicAdd(to, amount);
}

static cudaStream_t s, t, u;
static cudaEvent_t e, f;
static int *d, *h;
static cudaGraph_t g;
static cudaGraphExec_t x;
static size_t n;

static cudaError_t launch(cudaStream_t stream, int *to = d, int amount = 1)
{
	add<<<1, 1, 0, stream>>>(to, amount);
	return cudaGetLastError();
}

/* Also clears it. */
static int total(void)
{
	int value = -1;

	cudaDeviceSynchronize();
	cudaMemcpy(&value, d, sizeof(value), cudaMemcpyDeviceToHost);
	cudaMemset(d, 0, sizeof(value));
	cudaDeviceSynchronize();
	return value;
}

static int status(cudaStream_t stream)
{
	cudaStreamCaptureStatus value = cudaStreamCaptureStatusNone;

	return cudaStreamIsCapturing(stream, &value) ?: (int)value;
}

static void twice(void *word)
{
	*(int *)word *= 2;
}

static void told(cudaStream_t stream, cudaError_t error, void *word)
{
	*(int *)word = 100 + error + (stream == s);
}

static void calls_cuda(void *word)
{
	*(int *)word = cudaStreamQuery(t);
}

static void callbacks(void)
{
	int word = 0;

	TRY(cudaLaunchHostFunc(s, NULL, NULL));
	TRY(cudaStreamAddCallback(s, told, &word, 1));
	TRY(cudaStreamAddCallback(s, NULL, &word, 0));
	TRY(cudaStreamAddCallback(s, told, &word, 0));
	TRY(cudaLaunchHostFunc(s, twice, &word));
	TRY(cudaStreamSynchronize(s));
	SHOW(word);
	cudaLaunchHostFunc(s, calls_cuda, &word);
	cudaStreamSynchronize(s);
	SHOW(word);
}

#define IN_CAPTURE(call)                                                               \
	(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal), launch(s), TRY(call), \
	 SHOW(status(s)), TRY(cudaStreamEndCapture(s, &g)))

static cudaError_t elsewhere(cudaError_t (*call)(void))
{
	cudaError_t error;

	std::thread([&] { error = call(); }).join();
	return error;
}

static cudaError_t allocate(void)
{
	void *p;

	return cudaMalloc(&p, 64);
}

static cudaError_t end_capture(void)
{
	return cudaStreamEndCapture(s, &g);
}

static void capture_mistakes(void)
{
	cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
	void *p;
	float ms;

	TRY(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
	TRY(cudaStreamBeginCapture(s, (cudaStreamCaptureMode)7));
	TRY(cudaStreamEndCapture(s, &g));
	TRY(cudaStreamUpdateCaptureDependencies(s, NULL, NULL, 0, 0));
	IN_CAPTURE(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
	IN_CAPTURE(cudaStreamSynchronize(s));
	SHOW(g == NULL);
	IN_CAPTURE(cudaStreamQuery(s));
	IN_CAPTURE(cudaStreamSynchronize(u));
	IN_CAPTURE(cudaStreamQuery(u));
	IN_CAPTURE(cudaStreamSynchronize(0));
	IN_CAPTURE(cudaEventQuery(f));
	IN_CAPTURE(cudaEventSynchronize(f));
	IN_CAPTURE(cudaDeviceSynchronize());
	IN_CAPTURE(allocate());
	IN_CAPTURE(elsewhere(allocate));
	IN_CAPTURE(elsewhere(end_capture));
	IN_CAPTURE(cudaMallocHost(&p, 64));
	IN_CAPTURE(cudaFree(NULL));
	IN_CAPTURE(cudaMemcpy(d, h, 4, cudaMemcpyDefault));
	IN_CAPTURE(launch(0));
	IN_CAPTURE(launch(u));
	IN_CAPTURE((cudaError_t)status(0));
	IN_CAPTURE(cudaStreamAddCallback(s, told, h, 0));
	IN_CAPTURE(cudaMemcpyAsync(d, NULL, 4, cudaMemcpyDefault, s));
	IN_CAPTURE((add<<<1, 4096, 0, s>>>(d, 1), cudaGetLastError()));
	IN_CAPTURE((cudaStreamQuery(s), launch(s)));
	IN_CAPTURE((cudaEventRecord(e, s), cudaEventQuery(e)));
	IN_CAPTURE((cudaEventRecord(e, s), cudaEventSynchronize(e)));
	IN_CAPTURE((cudaEventRecord(e, s), cudaStreamWaitEvent(0, e)));
	IN_CAPTURE((cudaEventRecord(e, s), cudaStreamWaitEvent(t, e)));
	IN_CAPTURE((cudaEventRecord(e, s), cudaStreamWaitEvent(t, e), launch(t)));
	SHOW(status(t));
	IN_CAPTURE((cudaEventRecord(e, s), cudaStreamWaitEvent(t, e), cudaStreamEndCapture(t, &g)));
	TRY(cudaEventQuery(e));
	TRY(cudaEventSynchronize(e));
	TRY(cudaStreamWaitEvent(t, e));
	TRY(cudaEventElapsedTime(&ms, e, e));
	IN_CAPTURE(cudaStreamWaitEvent(s, f));
	cudaEventRecord(f, u);
	cudaStreamSynchronize(u);
	IN_CAPTURE(cudaStreamWaitEvent(s, f));
	IN_CAPTURE(cudaStreamWaitEvent(s, f, 0x01));
	cudaStreamBeginCapture(t, cudaStreamCaptureModeRelaxed);
	cudaEventRecord(e, t);
	IN_CAPTURE(cudaStreamWaitEvent(s, e));
	TRY(cudaStreamEndCapture(t, &g));
	TRY(cudaThreadExchangeStreamCaptureMode(&mode));
	SHOW(mode);
	IN_CAPTURE(allocate());
	cudaThreadExchangeStreamCaptureMode(&mode);
	TRY(cudaEventRecordWithFlags(e, s, cudaEventRecordExternal));
	TRY(cudaStreamWaitEvent(s, f, cudaEventWaitExternal));
	SHOW(total());
}

static void capture(void)
{
	cudaGraphNode_t nodes[16];
	cudaGraphNodeType type;
	int pageable = 0, *p;

	TRY(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
	TRY(cudaMemsetAsync(d, 0, 4, s));
	cudaEventRecord(e, s);
	cudaStreamWaitEvent(t, e);
	SHOW(status(t));
	launch(s);
	launch(t, d, 10);
	cudaEventRecord(f, t);
	cudaStreamWaitEvent(s, f);
	TRY(cudaMallocAsync(&p, 4, s));
	TRY(cudaMemcpyAsync(p, d, 4, cudaMemcpyDeviceToDevice, s));
	TRY(cudaMemcpyAsync(&pageable, p, 4, cudaMemcpyDeviceToHost, s));
	TRY(cudaFreeAsync(p, s));
	TRY(cudaLaunchHostFunc(s, twice, &pageable));
	TRY(cudaMemcpyAsync(d, &pageable, 4, cudaMemcpyHostToDevice, s));
	TRY(cudaStreamEndCapture(s, &g));
	SHOW((cudaGraphGetEdges(g, NULL, NULL, NULL, &n), n));
	SHOW((n = 16, cudaGraphGetNodes(g, nodes, &n), n));
	for (size_t i = 0; i < n; i++)
		SHOW((cudaGraphNodeGetType(nodes[i], &type), type));
	TRY(cudaGraphInstantiate(&x, g, 0));
	TRY(cudaGraphDestroy(g));
	TRY(cudaGraphUpload(x, s));
	TRY(cudaGraphLaunch(x, s));
	TRY(cudaGraphLaunch(x, u));
	total();
	IN_CAPTURE(cudaGraphLaunch(x, s));
	TRY(cudaGraphExecDestroy(x));
	cudaGraphInstantiate(&x, (IN_CAPTURE(launch(s)), g), 0);
	IN_CAPTURE(cudaGraphLaunch(x, s));
}

static void explicit_graphs(void)
{
	int amount = 5;
	void *args[] = { &d, &amount };
	cudaKernelNodeParams kernel = { (void *)add, dim3(1), dim3(1), 0, args, NULL }, got;
	cudaMemsetParams fill = { d, 0, 0x1020304, 4, 1, 1 };
	cudaGraphNode_t a, b, c, found, both[2];
	cudaGraphExecUpdateResultInfo info;
	cudaLaunchAttributeValue value = {};
	cudaMemcpy3DParms copy;
	cudaGraph_t clone, child;
	unsigned enabled;

	TRY(cudaGraphCreate(&g, 1));
	TRY(cudaGraphCreate(&g, 0));
	TRY(cudaGraphInstantiate(&x, g, 0));
	TRY(cudaGraphLaunch(x, s));
	TRY(cudaGraphAddMemsetNode(&a, g, NULL, 0, &fill));
	TRY(cudaGraphAddKernelNode(&b, g, &a, 1, &kernel));
	TRY(cudaGraphAddEmptyNode(&c, g, NULL, 1));
	both[0] = both[1] = a;
	TRY(cudaGraphAddEmptyNode(&c, g, both, 2));
	TRY(cudaGraphAddMemcpyNode1D(&c, g, &b, 1, h, d, 0, cudaMemcpyDeviceToHost));
	TRY(cudaGraphAddMemcpyNode1D(&c, g, &b, 1, h, d, 1 << 30, cudaMemcpyDeviceToHost));
	TRY(cudaGraphAddMemcpyNode1D(&c, g, &b, 1, h, d, 4, cudaMemcpyDeviceToHost));
	TRY(cudaGraphMemcpyNodeGetParams(c, &copy));
	SHOW(copy.kind);
	SHOW(copy.extent.width + copy.extent.height + copy.extent.depth);
	TRY(cudaGraphAddDependencies(g, &a, &b, NULL, 1));
	TRY(cudaGraphAddDependencies(g, &a, &a, NULL, 1));
	TRY(cudaGraphRemoveDependencies(g, &a, &c, NULL, 1));
	TRY(cudaGraphAddDependencies(g, &c, &a, NULL, 1));
	TRY(cudaGraphInstantiate(&x, g, 0));
	TRY(cudaGraphRemoveDependencies(g, &c, &a, NULL, 1));
	TRY(cudaGraphKernelNodeGetParams(a, &got));
	TRY(cudaGraphKernelNodeGetParams(b, &got));
	SHOW(got.func == (void *)add && *(int *)got.kernelParams[1] == 5);
	TRY(cudaGraphKernelNodeSetParams(a, &kernel));
	value.priority = -2;
	TRY(cudaGraphKernelNodeSetAttribute(b, cudaLaunchAttributePriority, &value));
	TRY(cudaGraphKernelNodeGetAttribute(a, cudaLaunchAttributePriority, &value));
	TRY(cudaGraphInstantiate(&x, g, 64));
	TRY(cudaGraphInstantiate(&x, g, 0));
	amount = 7;
	SHOW((cudaGraphLaunch(x, s), total()));
	TRY(cudaGraphExecKernelNodeSetParams(x, b, &kernel));
	TRY(cudaGraphExecKernelNodeSetParams(x, a, &kernel));
	SHOW((cudaGraphLaunch(x, s), total()));
	TRY(cudaGraphNodeSetEnabled(x, a, 0));
	SHOW((cudaGraphNodeGetEnabled(x, a, &enabled), enabled));
	SHOW((cudaGraphLaunch(x, s), total()));
	TRY(cudaGraphClone(&clone, g));
	TRY(cudaGraphNodeFindInClone(&found, b, clone));
	TRY(cudaGraphNodeFindInClone(&c, b, g));
	TRY(cudaGraphAddEmptyNode(&c, clone, &a, 1));
	TRY(cudaGraphExecKernelNodeSetParams(x, found, &kernel));
	amount = 9;
	TRY(cudaGraphKernelNodeSetParams(found, &kernel));
	TRY(cudaGraphExecUpdate(x, clone, &info));
	SHOW((cudaGraphLaunch(x, s), total()));
	TRY(cudaGraphAddChildGraphNode(&c, clone, &found, 1, g));
	TRY(cudaGraphExecUpdate(x, clone, &info));
	SHOW(info.result);
	TRY(cudaGraphChildGraphNodeGetGraph(c, &child));
	SHOW((cudaGraphGetRootNodes(child, NULL, &n), n));
	TRY(cudaGraphDestroy(child == g ? NULL : g));
	TRY(cudaGraphInstantiate(&x, clone, 0));
	TRY(cudaGraphNodeSetEnabled(x, c, 0));
	SHOW((cudaGraphLaunch(x, s), total()));
	TRY(cudaGraphDestroyNode(c));
	SHOW((cudaGraphNodeGetDependentNodes(found, NULL, NULL, &n), n));
	kernel.blockDim.x = 4096;
	TRY(cudaGraphAddKernelNode(&c, clone, NULL, 0, &kernel));
	fill.elementSize = 3;
	TRY(cudaGraphAddMemsetNode(&c, clone, NULL, 0, &fill));
	TRY(cudaGraphLaunch(NULL, s));
	TRY(cudaGraphDestroy(NULL));
	TRY(cudaGraphExecDestroy(NULL));
}

static uint64_t graph_memory(cudaGraphMemAttributeType figure)
{
	uint64_t value = 1;

	cudaDeviceGetGraphMemAttribute(0, figure, &value);
	return value >> 20;
}

static void memory_nodes(void)
{
	cudaMemAllocNodeParams alloc = {};
	cudaGraphExec_t second;
	cudaGraphNode_t a, b;
	cudaGraph_t other;

	alloc.poolProps.allocType = cudaMemAllocationTypePinned;
	alloc.poolProps.location.type = cudaMemLocationTypeDevice;
	alloc.bytesize = 64 << 20;
	cudaDeviceGraphMemTrim(0);
	cudaGraphCreate(&g, 0);
	TRY(cudaGraphAddMemAllocNode(&a, g, NULL, 0, &alloc));
	TRY(cudaGraphClone(&other, g));
	TRY(cudaGraphDestroyNode(a));
	TRY(cudaGraphAddMemFreeNode(&b, g, &a, 1, d));
	TRY(cudaGraphInstantiate(&x, g, 0));
	TRY(cudaGraphInstantiate(&second, g, 0));
	SHOW(graph_memory(cudaGraphMemAttrReservedMemCurrent));
	TRY(cudaGraphLaunch(x, s));
	TRY(cudaGraphLaunch(x, s));
	TRY(cudaMemsetAsync(alloc.dptr, 1, 64, s));
	SHOW(graph_memory(cudaGraphMemAttrUsedMemCurrent));
	TRY(cudaFreeAsync(alloc.dptr, s));
	TRY(cudaGraphLaunch(x, s));
	cudaStreamSynchronize(s);
	TRY(cudaFree(alloc.dptr));
	SHOW(graph_memory(cudaGraphMemAttrUsedMemCurrent));
	SHOW(graph_memory(cudaGraphMemAttrReservedMemCurrent));
	TRY(cudaDeviceGraphMemTrim(0));
	SHOW(graph_memory(cudaGraphMemAttrReservedMemCurrent));
	SHOW(graph_memory(cudaGraphMemAttrUsedMemHigh));
}

static uint64_t figure(cudaMemPool_t pool, cudaMemPoolAttr attribute)
{
	uint64_t value = 1;

	cudaMemPoolGetAttribute(pool, attribute, &value);
	return value;
}

static void pools(void)
{
	cudaMemLocation here = { cudaMemLocationTypeDevice, 0 };
	cudaMemAccessDesc none = { here, cudaMemAccessFlagsProtNone };
	cudaMemPoolProps props = {};
	cudaMemAccessFlags access;
	cudaMemPool_t pool, first;
	uint64_t keep = UINT64_MAX;
	void *p, *q;

	TRY(cudaMemPoolCreate(&pool, &props));
	props.allocType = cudaMemAllocationTypePinned;
	props.location = here;
	props.maxSize = 64 << 20;
	TRY(cudaMemPoolCreate(&pool, &props));
	TRY(cudaMallocFromPoolAsync(&p, 1000, pool, s));
	SHOW(figure(pool, cudaMemPoolAttrUsedMemCurrent));
	SHOW(figure(pool, cudaMemPoolAttrReservedMemCurrent));
	TRY(cudaFreeAsync(p, s));
	SHOW(figure(pool, cudaMemPoolAttrUsedMemCurrent));
	TRY(cudaMallocFromPoolAsync(&q, 1000, pool, s));
	SHOW(p == q);
	TRY(cudaMallocFromPoolAsync(&p, 128 << 20, pool, s));
	TRY(cudaFreeAsync((char *)q + 8, s));
	TRY(cudaFreeAsync(q, s));
	cudaStreamSynchronize(s);
	SHOW(figure(pool, cudaMemPoolAttrReservedMemCurrent));
	SHOW(figure(pool, cudaMemPoolAttrUsedMemHigh));
	TRY(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &keep));
	TRY(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &keep));
	TRY(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
	TRY(cudaDeviceSetMemPool(0, pool));
	TRY(cudaMallocAsync(&p, 40 << 20, s));
	cudaStreamSynchronize(s);
	TRY(cudaFree(p));
	SHOW(figure(pool, cudaMemPoolAttrReservedMemCurrent));
	TRY(cudaMemPoolTrimTo(pool, 0));
	SHOW(figure(pool, cudaMemPoolAttrReservedMemCurrent));
	SHOW((cudaMemPoolGetAccess(&access, pool, &here), access));
	TRY(cudaMemPoolSetAccess(pool, &none, 1));
	TRY(cudaMemPoolDestroy(pool));
	cudaDeviceGetMemPool(&pool, 0);
	SHOW((cudaDeviceGetDefaultMemPool(&first, 0), first == pool));
	TRY(cudaMemPoolDestroy(first));
	TRY(cudaMallocAsync(&p, 0, s));
	TRY(cudaFreeAsync(NULL, s));
	TRY(cudaFreeAsync(h, s));
	cudaMalloc(&p, 64);
	TRY(cudaFreeAsync(p, s));
}

static void registered(void)
{
	char *pages = (char *)mmap(NULL, 1 << 16, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	cudaPointerAttributes attributes;
	unsigned flags = 99;
	int on_stack = 3;
	void *p;

	TRY(cudaHostRegister(NULL, 64, 0));
	TRY(cudaHostRegister(pages, 0, 0));
	TRY(cudaHostRegister(pages, 64, 64));
	TRY(cudaHostRegister(h, 4, 0));
	TRY(cudaHostRegister(d, 4, 0));
	TRY(cudaHostUnregister(pages));
	TRY(cudaHostUnregister(h));
	TRY(cudaHostGetFlags(&flags, pages));
	TRY(cudaHostGetFlags(&flags, d));
	SHOW((cudaHostGetFlags(&flags, h), flags));
	TRY(cudaHostRegister(pages + 100, 5000, cudaHostRegisterPortable));
	SHOW((cudaHostGetFlags(&flags, pages + 200), flags));
	TRY(cudaHostRegister(pages + 200, 8, 0));
	TRY(cudaHostRegister(pages + 5200, 5000, 0));
	SHOW((cudaHostGetDevicePointer(&p, pages + 200, 0), p == pages + 200));
	TRY(cudaHostGetDevicePointer(&p, pages, 0));
	SHOW((cudaPointerGetAttributes(&attributes, pages + 200), attributes.type));
	TRY(cudaMemcpy(d, pages + 5096, 8, cudaMemcpyHostToDevice));
	TRY(cudaMemcpy(d, pages + 96, 8, cudaMemcpyHostToDevice));
	TRY(cudaFreeHost(pages + 100));
	TRY(cudaHostUnregister(pages + 200));
	TRY(cudaHostUnregister(pages + 100));
	TRY(cudaHostUnregister(pages + 5200));
	mprotect(pages, 1 << 16, PROT_READ);
	TRY(cudaHostRegister(pages, 64, 0));
	munmap(pages, 1 << 16);
	TRY(cudaHostRegister(pages, 64, 0));
	TRY(cudaHostRegister(&on_stack, 4, cudaHostRegisterMapped));
	launch(s, &on_stack);
	TRY(cudaStreamSynchronize(s));
	TRY(cudaHostUnregister(&on_stack));
	SHOW(on_stack);
}

static void sharing(void)
{
	cudaIpcEventHandle_t event_handle;
	cudaIpcMemHandle_t handle = {};
	cudaEvent_t shared, opened;
	void *p;

	TRY(cudaIpcOpenMemHandle(&p, handle, cudaIpcMemLazyEnablePeerAccess));
	TRY(cudaIpcGetMemHandle(&handle, h));
	TRY(cudaIpcGetMemHandle(&handle, &handle));
	cudaMallocAsync(&p, 64, s);
	TRY(cudaIpcGetMemHandle(&handle, p));
	TRY(cudaIpcGetMemHandle(&handle, d));
	TRY(cudaIpcOpenMemHandle(&p, handle, 8));
	TRY(cudaIpcOpenMemHandle(&p, handle, cudaIpcMemLazyEnablePeerAccess));
	TRY(cudaIpcCloseMemHandle(d));
	TRY(cudaEventCreateWithFlags(&shared, cudaEventInterprocess));
	TRY(cudaEventCreateWithFlags(&shared, cudaEventInterprocess | cudaEventDisableTiming));
	TRY(cudaIpcGetEventHandle(&event_handle, e));
	TRY(cudaIpcGetEventHandle(&event_handle, shared));
	TRY(cudaIpcOpenEventHandle(&opened, event_handle));
	TRY(cudaEventRecord(shared, s));
	TRY(cudaEventSynchronize(shared));
	TRY(cudaEventDestroy(shared));
}

static int range(cudaMemRangeAttribute attribute, void *start, size_t size)
{
	int value = 99;

	return cudaMemRangeGetAttribute(&value, sizeof(value), attribute, start, size) * 100 ?:
											       value;
}

static void hints(void)
{
	cudaMemLocation here = { cudaMemLocationTypeDevice, 0 }, host = { cudaMemLocationTypeHost };
	cudaLaunchAttributeValue value = {};
	cudaFuncAttributes attributes;
	cudaSharedMemConfig banks;
	size_t offset;
	char *m;
	int got;

	cudaMallocManaged(&m, 1 << 16);
	SHOW(range(cudaMemRangeAttributePreferredLocation, m, 4096));
	TRY(cudaMemAdvise(m, 4096, cudaMemAdviseSetReadMostly, here));
	TRY(cudaMemAdvise(m, 8192, cudaMemAdviseSetPreferredLocation, host));
	TRY(cudaMemAdvise(m, 8192, cudaMemAdviseSetAccessedBy, here));
	TRY(cudaMemAdvise(m, 0, cudaMemAdviseSetReadMostly, here));
	TRY(cudaMemPrefetchAsync(m, 4096, here, 0, s));
	TRY(cudaMemPrefetchAsync(d, 4, here, 0, s));
	cudaStreamSynchronize(s);
	SHOW(range(cudaMemRangeAttributeReadMostly, m, 4096));
	SHOW(range(cudaMemRangeAttributeReadMostly, m, 8192));
	SHOW(range(cudaMemRangeAttributePreferredLocation, m, 8192));
	SHOW(range(cudaMemRangeAttributePreferredLocationType, m, 8192));
	SHOW(range(cudaMemRangeAttributeAccessedBy, m, 8192));
	SHOW(range(cudaMemRangeAttributeLastPrefetchLocation, m, 4096));
	SHOW(range(cudaMemRangeAttributeReadMostly, d, 4));
	TRY(cudaStreamAttachMemAsync(0, m));
	TRY(cudaStreamAttachMemAsync(s, m, 100));
	TRY(cudaStreamAttachMemAsync(s, m));
	SHOW((cudaStreamGetAttribute(s, cudaLaunchAttributeSynchronizationPolicy, &value),
	      value.syncPolicy));
	TRY(cudaStreamGetAttribute(s, cudaLaunchAttributeCooperative, &value));
	value.priority = -100;
	TRY(cudaStreamSetAttribute(s, cudaLaunchAttributePriority, &value));
	TRY(cudaStreamCopyAttributes(t, s));
	SHOW((cudaStreamGetPriority(t, &got), got));
	value.accessPolicyWindow = { d, 64, 2.0f, cudaAccessPropertyPersisting,
				     cudaAccessPropertyStreaming };
	TRY(cudaStreamSetAttribute(s, cudaLaunchAttributeAccessPolicyWindow, &value));
	value.accessPolicyWindow.hitRatio = 0.5f;
	TRY(cudaStreamSetAttribute(s, cudaLaunchAttributeAccessPolicyWindow, &value));
	for (int limit = cudaLimitDevRuntimeSyncDepth; limit <= cudaLimitPersistingL2CacheSize;
	     limit++)
		SHOW((n = 1, cudaDeviceGetLimit(&n, (cudaLimit)limit), n));
	TRY(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1 << 30));
	TRY(cudaCtxResetPersistingL2Cache());
	TRY(cudaFuncSetAttribute(add, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
	SHOW((cudaFuncGetAttributes(&attributes, add), attributes.preferredShmemCarveout));
	SHOW((cudaDeviceGetSharedMemConfig(&banks), banks));
	SHOW((cudaOccupancyAvailableDynamicSMemPerBlock(&n, add, 1, 128), n));
	TRY(cudaOccupancyAvailableDynamicSMemPerBlock(&n, add, 64, 128));
	SHOW((cudaFuncGetParamInfo((void *)add, 1, &offset, &n), offset * 100 + n));
	TRY(cudaFuncGetParamInfo((void *)add, 2, &offset, &n));
	TRY(cudaDeviceGetP2PAttribute(&got, cudaDevP2PAttrAccessSupported, 0, 0));
}

int main(void)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	cudaStreamCreate(&s);
	cudaStreamCreate(&t);
	cudaStreamCreateWithFlags(&u, cudaStreamNonBlocking);
	cudaEventCreate(&e);
	cudaEventCreate(&f);
	cudaMalloc(&d, 64);
	cudaMallocHost(&h, 64);
	launch(s);
	total();
	for (auto part : { callbacks, pools, registered, sharing, hints, explicit_graphs, capture,
			   memory_nodes, capture_mistakes })
		part();
	return 0;
}
