// SPDX-License-Identifier: MIT
/*
 * What the driver API returns for ordinary use and ordinary mistakes; api.out is an H100's output.
 * Each group of calls has a process of its own. Arguments name the groups to run, or else all run.
 */
#include <cuda.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define HEAD ".version 8.0\n.target sm_75\n.address_size 64\n"
#define MIB ((size_t)1 << 20)

static const char kernels[] =
	HEAD ".visible .global .u32 counter = 7;\n"
	     ".visible .const .u32 table[4] = {1, 2, 3, 4};\n"
	     ".visible .entry store(.param .u64 to, .param .u32 value) {\n"
	     ".reg .b64 p; .reg .b32 v;\n"
	     "ld.param.u64 p, [to]; ld.param.u32 v, [value]; st.u32 [p], v; ret; }\n"
	     ".visible .entry idle(.param .u8 a, .param .u64 b, .param .u32 c) { ret; }\n"
	     ".visible .entry small() .maxntid 64 { ret; }\n";
static const char caller[] = HEAD ".extern .func (.param .u32 r) answer();\n"
				  ".visible .entry ask(.param .u64 to) {\n"
				  ".reg .b64 p; .reg .b32 v; .param .u32 r;\n"
				  "call (r), answer, (); ld.param.u32 v, [r];\n"
				  "ld.param.u64 p, [to]; st.u32 [p], v; ret; }\n";
static const char callee[] =
	HEAD ".visible .func (.param .u32 r) answer() { st.param.u32 [r], 42; ret; }\n";
static const char nonsense[] = HEAD ".visible .entry bad() { frobnicate; ret; }\n";

static CUcontext context, other, seen;
static CUdeviceptr memory, pointer;
static CUmodule module;
static CUfunction function;
static CUstream stream;
static CUevent event, later;
static CUdevice device;
static unsigned int flags, words[64];
static size_t size, offset;
static int number, second;
static void *host;
static char text[256];

#define TRY(call) printf("%s = %d\n", #call, (int)(call))
/* The same, and then a value that the call has set. */
#define GET(call, value)                                                                   \
	do {                                                                               \
		int result = (call);                                                       \
		printf("%s = %d, %s = %lld\n", #call, result, #value, (long long)(value)); \
	} while (0)
#define LAUNCH(grid, block, shared, args, extra) \
	cuLaunchKernel(function, grid, 1, 1, block, 1, 1, shared, NULL, args, extra)

static void start(void)
{
	if (cuInit(0) || cuCtxCreate(&context, NULL, 0, 0) || cuMemAlloc(&memory, 4096))
		_exit(1);
}

static unsigned int word_at(CUdeviceptr address)
{
	unsigned int word = 0;

	cuMemcpyDtoH(&word, address, sizeof(word));
	return word;
}

static void before_init(void)
{
	const char *name = "";

	GET(cuDriverGetVersion(&number), number);
	TRY(cuDriverGetVersion(NULL));
	TRY(cuDeviceGetCount(&number));
	TRY(cuDeviceGet(&device, 0));
	TRY(cuCtxGetCurrent(&seen));
	TRY(cuCtxSetCurrent(NULL));
	TRY(cuCtxCreate(&context, NULL, 0, 0));
	TRY(cuMemAlloc(&memory, 4));
	TRY(cuStreamQuery(NULL));
	TRY(cuModuleLoadData(&module, kernels));
	GET(cuGetErrorName((CUresult)12345, &name), name == NULL);
	TRY(cuInit(1));
	TRY(cuInit(0));
	TRY(cuInit(0));
}

static void devices(void)
{
	CUmoduleLoadingMode mode;

	cuInit(0);
	TRY(cuDeviceGetCount(NULL));
	TRY(cuDeviceGet(&device, 1));
	TRY(cuDeviceGet(&device, -1));
	TRY(cuDeviceGet(NULL, 0));
	GET(cuDeviceGetName(text, 5, 0), strlen(text));
	TRY(cuDeviceGetName(text, 256, 9));
	TRY(cuDeviceTotalMem(&size, 9));
	TRY(cuDeviceGetAttribute(&number, (CUdevice_attribute)0, 0));
	TRY(cuDeviceGetAttribute(&number, (CUdevice_attribute)9999, 0));
	TRY(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 9));
	TRY(cuDeviceGetAttribute(NULL, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
	GET(cuDeviceComputeCapability(&number, &second, 0), number * 10 + second);
	GET(cuDeviceGetPCIBusId(text, 256, 0), strlen(text));
	GET(cuDeviceGetByPCIBusId(&device, text), device);
	TRY(cuDeviceGetByPCIBusId(&device, "7777:77:07.0"));
	TRY(cuDeviceGetByPCIBusId(&device, "what"));
	GET(cuDeviceCanAccessPeer(&number, 0, 0), number);
	TRY(cuDeviceCanAccessPeer(&number, 0, 9));
	TRY(cuDeviceGetP2PAttribute(&number, CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, 0, 0));
	GET(cuModuleGetLoadingMode(&mode), mode);
}

static void no_context(void)
{
	cuInit(0);
	GET(cuCtxGetCurrent(&seen), seen == NULL);
	TRY(cuCtxGetDevice(&device));
	TRY(cuCtxPopCurrent(&seen));
	TRY(cuCtxPushCurrent(NULL));
	TRY(cuCtxSetCurrent(NULL));
	TRY(cuCtxDestroy(NULL));
	TRY(cuCtxSynchronize());
	TRY(cuCtxGetApiVersion(NULL, &flags));
	TRY(cuMemAlloc(&memory, 4));
	TRY(cuMemAllocHost(&host, 4));
	TRY(cuMemFree(0));
	TRY(cuMemGetInfo(&size, &offset));
	TRY(cuStreamCreate(&stream, 0));
	TRY(cuStreamSynchronize(NULL));
	TRY(cuEventCreate(&event, 0));
	TRY(cuModuleLoadData(&module, kernels));

	start();
	cuStreamCreate(&stream, 0);
	cuEventCreate(&event, 0);
	cuModuleLoadData(&module, kernels);
	cuMemAllocHost(&host, 4);
	cuCtxPopCurrent(NULL);
	TRY(cuMemcpyDtoH(words, memory, 4));
	TRY(cuMemsetD8(memory, 0, 4));
	TRY(cuMemsetD8Async(memory, 0, 4, stream));
	TRY(cuMemcpyDtoHAsync(host, memory, 4, stream));
	TRY(cuEventRecord(event, stream));
	TRY(cuEventSynchronize(event));
	TRY(cuStreamSynchronize(stream));
	TRY(cuModuleGetFunction(&function, module, "small"));
	TRY(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
	TRY(LAUNCH(1, 1, 0, NULL, NULL));
	TRY(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL));
	TRY(cuModuleGetGlobal(&pointer, &size, module, "counter"));
	TRY(cuPointerGetAttribute(&flags, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, memory));
	TRY(cuMemGetAddressRange(&pointer, &size, memory));
	TRY(cuStreamSynchronize(stream));
	TRY(cuStreamDestroy(stream));
	TRY(cuEventDestroy(event));
	TRY(cuModuleUnload(module));
	TRY(cuMemFreeHost(host));
	TRY(cuMemFree(memory));
}

static void primary_context(void)
{
	cuInit(0);
	GET(cuDevicePrimaryCtxGetState(0, &flags, &number), flags * 10 + number);
	TRY(cuDevicePrimaryCtxRelease(0));
	TRY(cuDevicePrimaryCtxReset(0));
	TRY(cuDevicePrimaryCtxRetain(&context, 9));
	TRY(cuDevicePrimaryCtxSetFlags(0, 0x1000));
	TRY(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD));
	TRY(cuDevicePrimaryCtxRetain(&context, 0));
	GET(cuDevicePrimaryCtxRetain(&other, 0), other == context);
	GET(cuDevicePrimaryCtxGetState(0, &flags, &number), flags * 10 + number);
	TRY(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_SPIN));
	GET(cuCtxGetCurrent(&seen), seen == NULL);
	TRY(cuCtxSetCurrent(context));
	GET(cuCtxGetFlags(&flags), flags);
	TRY(cuMemAlloc(&memory, 4));
	TRY(cuDevicePrimaryCtxRelease(0));
	TRY(cuMemsetD8(memory, 0, 4));
	TRY(cuCtxSynchronize());
	TRY(cuDevicePrimaryCtxRelease(0));
	GET(cuDevicePrimaryCtxGetState(0, &flags, &number), flags * 10 + number);
	GET(cuCtxGetCurrent(&seen), seen == context);
	TRY(cuMemAlloc(&pointer, 4));
	GET(cuDevicePrimaryCtxRetain(&other, 0), other == context);
	TRY(cuMemFree(memory));
	TRY(cuMemAlloc(&memory, 4));
	TRY(cuDevicePrimaryCtxReset(0));
	GET(cuDevicePrimaryCtxGetState(0, &flags, &number), flags * 10 + number);
	TRY(cuMemAlloc(&pointer, 4));
	TRY(cuDevicePrimaryCtxRelease(0));
	TRY(cuDevicePrimaryCtxRelease(0));
	TRY(cuDevicePrimaryCtxRetain(&context, 0));
	TRY(cuCtxDestroy(context));
}

static void contexts(void)
{
	unsigned long long id, other_id;
	CUfunc_cache cache;

	start();
	TRY(cuCtxCreate(&other, NULL, 0x1000, 0));
	TRY(cuCtxCreate(&other, NULL, 3, 0));
	TRY(cuCtxCreate(&other, NULL, 0, 9));
	TRY(cuCtxCreate(NULL, NULL, 0, 0));
	GET(cuCtxGetFlags(&flags), flags);
	GET(cuCtxGetApiVersion(context, &flags), flags);
	GET(cuCtxGetStreamPriorityRange(&number, &second), number * 10 + second);
	GET(cuCtxGetCacheConfig(&cache), cache);
	TRY(cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1));
	GET(cuCtxGetCacheConfig(&cache), cache);
	TRY(cuCtxSetCacheConfig((CUfunc_cache)9));
	GET(cuCtxGetLimit(&size, CU_LIMIT_STACK_SIZE), size);
	GET(cuCtxGetLimit(&size, CU_LIMIT_MALLOC_HEAP_SIZE), size);
	GET(cuCtxGetLimit(&size, CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT), size);
	GET(cuCtxGetLimit(&size, CU_LIMIT_MAX_L2_FETCH_GRANULARITY), size);
	TRY(cuCtxGetLimit(&size, CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH));
	TRY(cuCtxGetLimit(&size, (CUlimit)99));
	TRY(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048));
	GET(cuCtxGetLimit(&size, CU_LIMIT_STACK_SIZE), size);
	TRY(cuCtxEnablePeerAccess(context, 0));
	TRY(cuCtxDisablePeerAccess(context));

	TRY(cuCtxCreate(&other, NULL, CU_CTX_SCHED_BLOCKING_SYNC, 0));
	GET(cuCtxGetCurrent(&seen), seen == other);
	GET(cuCtxGetFlags(&flags), flags);
	GET(cuCtxGetId(context, &id) || cuCtxGetId(NULL, &other_id), id != other_id);
	TRY(cuCtxEnablePeerAccess(context, 0));
	TRY(cuMemAlloc(&pointer, 4));
	GET(cuPointerGetAttribute(&seen, CU_POINTER_ATTRIBUTE_CONTEXT, memory), seen == context);
	TRY(cuMemcpyPeer(pointer, other, memory, context, 4));
	TRY(cuCtxPushCurrent(context));
	GET(cuCtxPopCurrent(&seen), seen == context);
	TRY(cuCtxSynchronize());
	TRY(cuCtxDestroy(other));
	GET(cuCtxGetCurrent(&seen), seen == context);
	TRY(cuMemFree(pointer));
	TRY(cuMemFree(memory));
	TRY(cuCtxPushCurrent(context));
	TRY(cuCtxSetCurrent(NULL));
	GET(cuCtxGetCurrent(&seen), seen == context);
	TRY(cuCtxPushCurrent(context));
	TRY(cuCtxDestroy(context));
	GET(cuCtxGetCurrent(&seen), seen == context);
	TRY(cuMemAlloc(&memory, 4));
}

static void foreign_handles(void)
{
	start();
	cuStreamCreate(&stream, 0);
	cuEventCreate(&event, 0);
	cuModuleLoadData(&module, kernels);
	cuModuleGetFunction(&function, module, "small");
	cuCtxCreate(&other, NULL, 0, 0);
	TRY(LAUNCH(1, 1, 0, NULL, NULL));
	TRY(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL));
	TRY(cuEventRecord(event, NULL));
	TRY(cuEventRecord(event, stream));
	TRY(cuStreamWaitEvent(NULL, event, 0));
	GET(cuStreamGetCtx(stream, &seen), seen == context);
	GET(cuStreamGetCtx(NULL, &seen), seen == other);
	TRY(cuStreamSynchronize(stream));
}

static void allocations(void)
{
	start();
	TRY(cuMemAlloc(&pointer, 0));
	TRY(cuMemAlloc(NULL, 4));
	TRY(cuMemAlloc(&pointer, MIB * MIB));
	TRY(cuMemAllocManaged(&pointer, 0, CU_MEM_ATTACH_GLOBAL));
	TRY(cuMemAllocManaged(&pointer, 4, 0));
	GET(cuMemAllocPitch(&pointer, &size, 100, 3, 4), size);
	TRY(cuMemAllocPitch(&pointer, &size, 100, 3, 3));
	TRY(cuMemAllocPitch(&pointer, &size, 0, 3, 4));
	TRY(cuMemFree(0));
	TRY(cuMemFree(memory + 4));
	TRY(cuMemFree((CUdeviceptr)words));
	TRY(cuMemGetInfo(NULL, NULL));
	GET(cuMemGetAddressRange(&pointer, &size, memory + 9), size + (pointer - memory));
	TRY(cuMemGetAddressRange(&pointer, &size, (CUdeviceptr)words));
	GET(cuMemAllocHost(&host, 0), host == NULL);
	TRY(cuMemHostAlloc(&host, 64, 0x100));
	TRY(cuMemHostAlloc(&host, 64, CU_MEMHOSTALLOC_PORTABLE));
	GET(cuMemHostGetFlags(&flags, host), flags);
	TRY(cuMemHostGetFlags(&flags, words));
	GET(cuMemHostGetDevicePointer(&pointer, host, 0), pointer == (CUdeviceptr)host);
	TRY(cuMemHostGetDevicePointer(&pointer, host, 1));
	TRY(cuMemHostGetDevicePointer(&pointer, words, 0));
	TRY(cuMemFreeHost(words));
	TRY(cuMemFreeHost(NULL));
	TRY(cuMemFreeHost((void *)memory));
	TRY(cuMemFreeHost(host));
	TRY(cuMemFreeHost(host));
	TRY(cuMemFree(memory));
	TRY(cuMemFree(memory));

	host = aligned_alloc(4096, 8192);
	TRY(cuMemHostRegister(host, 0, 0));
	TRY(cuMemHostRegister(host, 8192, CU_MEMHOSTREGISTER_DEVICEMAP));
	TRY(cuMemHostRegister(host, 4096, 0));
	TRY(cuMemHostGetDevicePointer(&pointer, host, 0));
	TRY(cuMemHostUnregister(host));
	TRY(cuMemHostUnregister(host));
}

static void show_pointer(const char *kind, CUdeviceptr address)
{
	CUpointer_attribute all[] = {
		CU_POINTER_ATTRIBUTE_CONTEXT,
		CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
		CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
		CU_POINTER_ATTRIBUTE_HOST_POINTER,
		CU_POINTER_ATTRIBUTE_SYNC_MEMOPS,
		CU_POINTER_ATTRIBUTE_IS_MANAGED,
		CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
		CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE,
		CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
		CU_POINTER_ATTRIBUTE_RANGE_SIZE,
		CU_POINTER_ATTRIBUTE_MAPPED,
		CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES,
		CU_POINTER_ATTRIBUTE_ACCESS_FLAGS,
		CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE,
	};

	for (size_t i = 0; i < sizeof(all) / sizeof(*all); i++) {
		printf("%s pointer, attribute %d:", kind, all[i]);
		for (int many = 0; many < 2; many++) {
			CUdeviceptr value = 0x5555555555555555;
			void *data = &value;

			printf(" %d", many ? cuPointerGetAttributes(1, &all[i], &data, address) :
					     cuPointerGetAttribute(data, all[i], address));
			if (value == address || value == (CUdeviceptr)context)
				printf(value == address ? " itself" : " context");
			else
				printf(" %llx", value);
		}
		printf("\n");
	}
}

static void pointers(void)
{
	start();
	cuMemAllocHost(&host, 4096);
	cuMemAllocManaged(&pointer, 4096, CU_MEM_ATTACH_GLOBAL);
	show_pointer("device", memory);
	show_pointer("pinned", (CUdeviceptr)host);
	show_pointer("managed", pointer);
	show_pointer("pageable", (CUdeviceptr)words);
	TRY(cuPointerGetAttribute(&size, (CUpointer_attribute)99, memory));
	TRY(cuPointerGetAttribute(NULL, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, memory));
	flags = 1;
	TRY(cuPointerSetAttribute(&flags, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory));
	TRY(cuPointerSetAttribute(&flags, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, memory));
	GET(cuPointerGetAttribute(&number, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory), number);
}

static void copies(void)
{
	CUDA_MEMCPY2D box = { .srcMemoryType = CU_MEMORYTYPE_HOST,
			      .srcHost = words,
			      .srcPitch = 16,
			      .srcY = 1,
			      .dstMemoryType = CU_MEMORYTYPE_DEVICE,
			      .dstPitch = 512,
			      .dstXInBytes = 4,
			      .WidthInBytes = 8,
			      .Height = 3 };

	start();
	for (int i = 0; i < 64; i++)
		words[i] = i;
	TRY(cuMemcpyHtoD(memory, words, 0));
	TRY(cuMemcpyHtoD(0, NULL, 0));
	TRY(cuMemcpyHtoD(0, words, 4));
	TRY(cuMemcpyHtoD(memory, NULL, 4));
	TRY(cuMemcpyHtoD(memory + 4090, words, 8));
	TRY(cuMemcpyHtoD((CUdeviceptr)text, words, 8));
	TRY(cuMemcpyDtoH(text, (CUdeviceptr)words, 8));
	TRY(cuMemcpyDtoD(memory, (CUdeviceptr)words, 8));
	GET(cuMemcpy((CUdeviceptr)text, (CUdeviceptr)words, 8), text[4]);
	GET(cuMemcpy(memory, (CUdeviceptr)words, 256), word_at(memory + 20));
	GET(cuMemcpyDtoD(memory + 512, memory, 256), word_at(memory + 532));
	GET(cuMemsetD32(memory, 0x01020304, 1024), word_at(memory + 4092));
	GET(cuMemsetD16(memory + 2, 0x0506, 2), word_at(memory + 4));
	GET(cuMemsetD8(memory + 1, 7, 1), word_at(memory));
	TRY(cuMemsetD32(memory + 2, 0, 1));
	TRY(cuMemsetD16(memory + 1, 0, 1));
	TRY(cuMemsetD32(memory, 0, 1025));
	TRY(cuMemsetD32(0, 0, 0));
	TRY(cuMemsetD8((CUdeviceptr)text, 0, 4));
	GET(cuMemsetD2D32(memory, 512, 9, 2, 2), word_at(memory + 516) + word_at(memory + 520));
	TRY(cuMemsetD2D32(memory, 4, 9, 2, 2));
	TRY(cuMemsetD2D32(memory, 514, 9, 2, 2));
	TRY(cuMemsetD2D8(memory, 0, 9, 2, 1));
	TRY(cuMemsetD2D8(memory, 512, 9, 2, 9));
	box.dstDevice = memory;
	GET(cuMemcpy2D(&box), word_at(memory + 1032));
	box.srcPitch = 4;
	TRY(cuMemcpy2D(&box));
	box.Height = 1;
	box.srcY = box.srcPitch = box.dstXInBytes = box.dstPitch = 0;
	TRY(cuMemcpy2D(&box));
	box.Height = 2;
	TRY(cuMemcpy2D(&box));
	box.Height = 0;
	TRY(cuMemcpy2D(&box));
	box.Height = 1;
	box.srcMemoryType = (CUmemorytype)0;
	TRY(cuMemcpy2D(&box));
	TRY(cuMemcpy2D(NULL));
}

static void modules(void)
{
	CUjit_option options[] = { CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
				   (CUjit_option)999 };
	void *values[] = { text, (void *)sizeof(text), NULL };
	const char *name = "";
	CUmodule owner;

	start();
	TRY(cuModuleLoad(&module, "/nonexistent.ptx"));
	TRY(cuModuleLoadData(&module, NULL));
	TRY(cuModuleLoadData(NULL, kernels));
	TRY(cuModuleLoadData(&module, ""));
	TRY(cuModuleLoadData(&module, "this is not a module at all"));
	TRY(cuModuleLoadData(&module, nonsense));
	TRY(cuModuleLoadData(&module, caller));
	TRY(cuModuleLoadData(&module, ".version 99.0\n.target sm_75\n.address_size 64\n"));
	TRY(cuModuleLoadData(&module, ".version 8.7\n.target sm_120\n.address_size 64\n"));
	GET(cuModuleLoadDataEx(&module, nonsense, 2, options, values),
	    !!strstr(text, "frobnicate"));
	GET(0, (size_t)values[1] - strlen(text));
	values[1] = (void *)sizeof(text);
	TRY(cuModuleLoadDataEx(&module, kernels, 3, options, values));
	TRY(cuModuleLoadDataEx(&module, kernels, 2, NULL, NULL));
	values[1] = (void *)sizeof(text);
	GET(cuModuleLoadDataEx(&module, kernels, 2, options, values), (size_t)values[1]);
	TRY(cuModuleGetFunction(&function, module, "absent"));
	TRY(cuModuleGetFunction(&function, module, "counter"));
	TRY(cuModuleGetFunction(&function, module, NULL));
	TRY(cuModuleGetFunction(&function, NULL, "idle"));
	TRY(cuModuleGetGlobal(&pointer, &size, module, "absent"));
	TRY(cuModuleGetGlobal(NULL, NULL, module, "counter"));
	GET(cuModuleGetGlobal(&pointer, NULL, module, "counter"), word_at(pointer));
	GET(cuModuleGetGlobal(NULL, &size, module, "table"), size);
	TRY(cuMemFree(pointer));
	GET(cuModuleGetFunctionCount(&flags, module), flags);
	TRY(cuModuleGetFunction(&function, module, "idle"));
	GET(cuFuncGetName(&name, function), strcmp(name, "idle"));
	GET(cuFuncGetModule(&owner, function), owner == module);
	GET(cuFuncGetParamInfo(function, 2, &offset, &size), offset * 100 + size);
	TRY(cuFuncGetParamInfo(function, 3, &offset, &size));
	cuModuleGetFunction(&function, module, "small");
	for (int i = 0; i <= CU_FUNC_ATTRIBUTE_MAX; i++)
		if (i != CU_FUNC_ATTRIBUTE_NUM_REGS)
			GET(cuFuncGetAttribute(&number, (CUfunction_attribute)i, function), number);
	TRY(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS, 8));
	TRY(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1 << 20));
	TRY(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 101));
	TRY(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 50));
	GET(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
			       function),
	    number);
	TRY(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_NUM_REGS, NULL));
	TRY(cuModuleUnload(NULL));
	TRY(cuModuleUnload(module));
}

static size_t shared_for(int threads)
{
	return (size_t)threads * 128;
}

static void launches(void)
{
	unsigned int value = 5;
	void *args[] = { &memory, &value };
	CUdeviceptr packed[8] = { 0 };
	void *extra[] = { CU_LAUNCH_PARAM_BUFFER_POINTER, packed, CU_LAUNCH_PARAM_BUFFER_SIZE,
			  &size, CU_LAUNCH_PARAM_END };
	CUlaunchAttribute attribute = { .id = CU_LAUNCH_ATTRIBUTE_PRIORITY };
	CUlaunchConfig config = { 1, 1, 1, 1, 1, 1, 0, NULL, &attribute, 1 };

	start();
	cuModuleLoadData(&module, kernels);
	TRY(LAUNCH(1, 1, 0, args, NULL));
	cuModuleGetFunction(&function, module, "store");
	GET(LAUNCH(1, 1, 0, args, NULL), word_at(memory));
	packed[0] = memory;
	packed[1] = 6;
	size = 12;
	GET(LAUNCH(1, 1, 0, NULL, extra), word_at(memory));
	GET(cuLaunchKernelEx(&config, function, args, NULL), word_at(memory));
	TRY(cuLaunchKernelEx(NULL, function, args, NULL));
	TRY(cuLaunchCooperativeKernel(function, 2, 1, 1, 1, 1, 1, 0, NULL, args));
	TRY(cuLaunchCooperativeKernel(function, 99999, 1, 1, 1, 1, 1, 0, NULL, args));
	TRY(LAUNCH(1, 1, 0, args, extra));
	TRY(LAUNCH(0, 1, 0, args, NULL));
	TRY(LAUNCH(1, 0, 0, args, NULL));
	TRY(LAUNCH(1, 1025, 0, args, NULL));
	TRY(LAUNCH(1, 1, 49153, args, NULL));
	TRY(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 65536));
	TRY(LAUNCH(1, 1, 49153, args, NULL));
	cuModuleGetFunction(&function, module, "idle");
	TRY(LAUNCH(1, 1, 0, NULL, NULL));
	for (size = 0; size <= 32; size += 4)
		GET(LAUNCH(1, 1, 0, NULL, extra), size);
	extra[2] = CU_LAUNCH_PARAM_END;
	TRY(LAUNCH(1, 1, 0, NULL, extra));
	extra[0] = (void *)9;
	TRY(LAUNCH(1, 1, 0, NULL, extra));
	GET(cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, function, 256, 0), number);
	GET(cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, function, 32, 40000), number);
	GET(cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, function, 2048, 0), number);
	TRY(cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, function, 0, 0));
	GET(cuOccupancyMaxPotentialBlockSize(&number, &second, function, NULL, 0, 0),
	    number * 10000 + second);
	GET(cuOccupancyMaxPotentialBlockSize(&number, &second, function, NULL, 0, 200),
	    number * 10000 + second);
	GET(cuOccupancyMaxPotentialBlockSize(&number, &second, function, shared_for, 0, 0),
	    number * 10000 + second);
	GET(cuOccupancyAvailableDynamicSMemPerBlock(&size, function, 8, 128), size);
	GET(cuOccupancyAvailableDynamicSMemPerBlock(&size, function, 1, 128), size);
	cuModuleGetFunction(&function, module, "small");
	TRY(LAUNCH(1, 65, 0, NULL, NULL));
	TRY(cuCtxSynchronize());
}

static void linking(void)
{
	CUjit_option options[] = { CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES };
	void *values[] = { text, (void *)sizeof(text) }, *args[] = { &memory }, *image;
	CUlinkState link;

#define ADD(type, ptx) cuLinkAddData(link, type, (void *)(ptx), sizeof(ptx), #ptx, 0, NULL, NULL)
	cuInit(0);
	TRY(cuLinkCreate(0, NULL, NULL, &link));
	start();
	TRY(cuLinkCreate(2, options, values, &link));
	GET(ADD(CU_JIT_INPUT_PTX, nonsense), !!strstr(text, "frobnicate"));
	TRY(cuLinkDestroy(link));
	values[1] = (void *)sizeof(text);
	TRY(cuLinkCreate(2, options, values, &link));
	TRY(ADD(CU_JIT_INPUT_PTX, caller));
	GET(cuLinkComplete(link, &image, &size), !!strstr(text, "answer"));
	TRY(cuLinkDestroy(link));
	TRY(cuLinkCreate(0, NULL, NULL, &link));
	TRY(cuLinkAddFile(link, CU_JIT_INPUT_PTX, "/nonexistent.ptx", 0, NULL, NULL));
	TRY(ADD((CUjitInputType)99, caller));
	TRY(ADD(CU_JIT_INPUT_PTX, caller));
	TRY(ADD(CU_JIT_INPUT_PTX, callee));
	TRY(cuLinkComplete(link, &image, &size));
	TRY(cuModuleLoadData(&module, image));
	TRY(cuLinkDestroy(link));
	TRY(cuLinkDestroy(NULL));
	TRY(cuModuleGetFunction(&function, module, "ask"));
	GET(LAUNCH(1, 1, 0, args, NULL), word_at(memory));
}

static void libraries(void)
{
	unsigned int value = 8;
	void *args[] = { &memory, &value };
	const char *name = "";
	CUlibrary library, owner;
	CUkernel kernel;

	cuInit(0);
	TRY(cuLibraryLoadData(&library, NULL, NULL, NULL, 0, NULL, NULL, 0));
	TRY(cuLibraryLoadFromFile(&library, "/nonexistent.ptx", NULL, NULL, 0, NULL, NULL, 0));
	TRY(cuLibraryLoadData(&library, nonsense, NULL, NULL, 0, NULL, NULL, 0));
	TRY(cuLibraryLoadData(&library, kernels, NULL, NULL, 0, NULL, NULL, 0));
	TRY(cuLibraryGetKernel(&kernel, library, "absent"));
	TRY(cuLibraryGetKernel(&kernel, library, "store"));
	GET(cuLibraryGetKernelCount(&flags, library), flags);
	GET(cuKernelGetName(&name, kernel), strcmp(name, "store"));
	GET(cuKernelGetLibrary(&owner, kernel), owner == library);
	GET(cuKernelGetParamInfo(kernel, 1, &offset, &size), offset * 100 + size);
	GET(cuKernelGetAttribute(&number, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel, 0),
	    number);
	TRY(cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 65536, kernel,
				 0));
	TRY(cuKernelGetFunction(&function, kernel));
	TRY(cuLibraryGetGlobal(&pointer, &size, library, "counter"));
	start();
	function = (CUfunction)kernel;
	GET(LAUNCH(1, 1, 65536, args, NULL), word_at(memory));
	TRY(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_NUM_REGS, function));
	GET(cuKernelGetFunction(&function, kernel), function != (CUfunction)kernel);
	GET(cuLibraryGetGlobal(&pointer, &size, library, "counter"), word_at(pointer));
	TRY(cuLibraryGetManaged(&pointer, &size, library, "counter"));
	TRY(cuMemsetD32(pointer, 9, 1));
	TRY(cuLibraryGetModule(&module, library));
	TRY(cuModuleUnload(module));
	cuCtxCreate(&other, NULL, 0, 0);
	GET(cuLibraryGetGlobal(&pointer, &size, library, "counter"), word_at(pointer));
	TRY(cuLibraryUnload(NULL));
	TRY(cuLibraryUnload(library));
}

static void streams(void)
{
	CUstreamCaptureStatus status;
	float ms = -1;

	start();
	TRY(cuStreamCreate(&stream, 2));
	TRY(cuStreamCreate(NULL, 0));
	TRY(cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, -99));
	GET(cuStreamGetPriority(stream, &number), number);
	GET(cuStreamGetFlags(stream, &flags), flags);
	GET(cuStreamGetFlags(CU_STREAM_PER_THREAD, &flags), flags);
	GET(cuStreamGetDevice(stream, &device), device);
	GET(cuStreamIsCapturing(stream, &status), status);
	TRY(cuStreamQuery(stream));
	TRY(cuStreamDestroy(NULL));
	TRY(cuStreamDestroy(CU_STREAM_LEGACY));
	TRY(cuEventCreate(&event, 0x100));
	TRY(cuEventCreate(&event, CU_EVENT_INTERPROCESS));
	TRY(cuEventCreate(&event, CU_EVENT_BLOCKING_SYNC));
	TRY(cuEventCreate(&later, 0));
	TRY(cuEventQuery(event));
	TRY(cuEventSynchronize(event));
	TRY(cuEventElapsedTime(&ms, event, later));
	TRY(cuEventRecord(NULL, stream));
	TRY(cuEventQuery(NULL));
	TRY(cuEventDestroy(NULL));
	TRY(cuStreamWaitEvent(stream, NULL, 0));
	TRY(cuStreamWaitEvent(stream, event, 8));
	TRY(cuEventRecord(event, stream));
	TRY(cuStreamWriteValue32(stream, memory, 77, 0));
	TRY(cuStreamWaitValue32(stream, memory, 77, CU_STREAM_WAIT_VALUE_EQ));
	TRY(cuStreamWriteValue32(stream, memory + 1, 77, 0));
	TRY(cuEventRecord(later, stream));
	GET(cuEventSynchronize(later), word_at(memory));
	GET(cuEventElapsedTime(&ms, event, later), ms >= 0);
	TRY(cuEventElapsedTime(NULL, event, later));
	TRY(cuEventCreate(&later, CU_EVENT_DISABLE_TIMING));
	TRY(cuEventRecord(later, stream) || cuEventSynchronize(later));
	TRY(cuEventElapsedTime(&ms, event, later));
	TRY(cuLaunchHostFunc(stream, NULL, NULL));
	TRY(cuStreamAddCallback(stream, NULL, NULL, 0));
	GET(cuMemAllocAsync(&pointer, 0, stream), pointer);
	TRY(cuMemAllocAsync(&pointer, 64, stream));
	TRY(cuMemFreeAsync(pointer, stream));
	TRY(cuMemFreeAsync(0, stream));
	TRY(cuStreamDestroy(stream));
}

static void virtual_memory(void)
{
	CUmemAllocationProp kind = { .type = CU_MEM_ALLOCATION_TYPE_PINNED,
				     .location = { CU_MEM_LOCATION_TYPE_DEVICE, 0 } };
	CUmemAccessDesc access = { kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE };
	CUmemGenericAllocationHandle handle, found;
	unsigned long long allowed;
	CUdeviceptr base;

	start();
	GET(cuMemGetAllocationGranularity(&size, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM), size);
	GET(cuMemGetAllocationGranularity(&size, &kind, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED),
	    size);
	TRY(cuMemAddressReserve(&base, 100, 0, 0, 0));
	TRY(cuMemAddressReserve(&base, 8 * MIB, 3, 0, 0));
	TRY(cuMemAddressReserve(&base, 8 * MIB, 0, 0, 0));
	TRY(cuMemCreate(&handle, MIB, &kind, 0));
	TRY(cuMemCreate(&handle, MIB * MIB, &kind, 0));
	TRY(cuMemCreate(&handle, 2 * MIB, &kind, 0));
	TRY(cuMemSetAccess(base, 2 * MIB, &access, 1));
	TRY(cuMemMap(base + 4096, 2 * MIB, 0, handle, 0));
	TRY(cuMemMap(base, 4 * MIB, 0, handle, 0));
	TRY(cuMemMap(base, 2 * MIB, 0, handle, 0));
	TRY(cuMemMap(base, 2 * MIB, 0, handle, 0));
	TRY(cuMemMap(base + 2 * MIB, 2 * MIB, 0, handle, 0));
	GET(cuMemGetAccess(&allowed, &kind.location, base), allowed);
	TRY(cuMemSetAccess(base, 6 * MIB, &access, 1));
	TRY(cuMemSetAccess(base, 4 * MIB, &access, 1));
	GET(cuMemGetAccess(&allowed, &kind.location, base), allowed);
	GET(cuMemRetainAllocationHandle(&found, (void *)base), found == handle);
	TRY(cuMemRelease(found));
	TRY(cuMemRelease(handle));
	GET(cuMemsetD32(base + 2 * MIB - 4, 3, 2), word_at(base) + word_at(base + 4 * MIB - 4));
	GET(cuPointerGetAttribute(&flags, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, base), flags);
	TRY(cuMemAddressFree(base, 8 * MIB));
	TRY(cuMemUnmap(base, MIB));
	TRY(cuMemUnmap(base, 4 * MIB));
	TRY(cuMemAddressFree(base, 2 * MIB));
	TRY(cuMemAddressFree(base, 8 * MIB));
}

static void addresses(void)
{
	CUdriverProcAddressQueryResult status;
	void *legacy;

#define FIND(name, version, flags) cuGetProcAddress(name, &host, version, flags, &status)
	GET(FIND("cuMemAlloc", 13000, 0), status * 10 + !!host);
	GET(FIND("cuMemAlloc_v2", 13000, 0), status * 10 + !!host);
	GET(FIND("cuNothing", 13000, 0), status * 10 + !!host);
	GET(FIND("", 13000, 0), status * 10 + !!host);
	GET(FIND("cuLibraryLoadData", 11000, 0), status * 10 + !!host);
	TRY(FIND("cuMemAlloc", 99000, 0));
	TRY(FIND("cuMemAlloc", 13000, 99));
	FIND("cuStreamQuery", 13000, CU_GET_PROC_ADDRESS_LEGACY_STREAM);
	legacy = host;
	GET(FIND("cuStreamQuery", 13000, CU_GET_PROC_ADDRESS_DEFAULT), host == legacy);
	GET(FIND("cuStreamQuery", 13000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM),
	    host == legacy);
	GET(FIND("cuInit", 13000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM), !!host);
}

static void graphs(void)
{
	unsigned int value = 5;
	void *args[] = { &memory, &value };
	CUDA_KERNEL_NODE_PARAMS launch = { NULL, 1, 1, 1, 1, 1, 1, 0, args, NULL, NULL, NULL };
	CUDA_MEMSET_NODE_PARAMS fill = {
		.value = 0x01020304, .elementSize = 4, .width = 2, .height = 1
	};
	CUgraphNode first, node;
	CUgraphNodeType type;
	CUgraphExec exec;
	CUgraph graph;

	start();
	cuModuleLoadData(&module, kernels);
	cuModuleGetFunction(&function, module, "store");
	cuStreamCreate(&stream, 0);
	TRY(cuGraphCreate(&graph, 1));
	TRY(cuGraphCreate(&graph, 0));
	fill.dst = memory;
	TRY(cuGraphAddMemsetNode(&first, graph, NULL, 0, &fill, context));
	TRY(cuGraphAddKernelNode(&node, graph, &first, 1, NULL));
	launch.func = function;
	TRY(cuGraphAddKernelNode(&node, graph, NULL, 1, &launch));
	TRY(cuGraphAddKernelNode(&node, graph, &first, 1, &launch));
	GET(cuGraphGetNodes(graph, NULL, &size), size);
	GET(cuGraphNodeGetType(first, &type), type);
	TRY(cuGraphAddDependencies(graph, &first, &node, NULL, 1));
	TRY(cuGraphInstantiate(&exec, graph, 0));
	value = 6;
	GET(cuGraphLaunch(exec, stream), word_at(memory) + word_at(memory + 4));
	TRY(cuGraphExecKernelNodeSetParams(exec, first, &launch));
	TRY(cuGraphExecKernelNodeSetParams(exec, node, &launch));
	TRY(cuGraphDestroy(graph));
	GET(cuGraphLaunch(exec, NULL), word_at(memory));
	TRY(cuGraphExecDestroy(exec));
	TRY(cuGraphDestroy(NULL));
	TRY(cuGraphLaunch(NULL, stream));

	TRY(cuStreamBeginCapture(NULL, CU_STREAM_CAPTURE_MODE_GLOBAL));
	TRY(cuStreamEndCapture(stream, &graph));
	TRY(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
	TRY(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
	TRY(cuMemsetD32Async(memory, 0x01020304, 2, stream));
	TRY(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, args, NULL));
	TRY(cuStreamEndCapture(stream, &graph));
	GET(cuGraphGetNodes(graph, NULL, &size), size);
	TRY(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
	TRY(cuStreamSynchronize(stream));
	TRY(cuStreamEndCapture(stream, &graph));
}

#define GROUP(name) { #name, name }
static const struct group {
	const char *name;
	void (*run)(void);
} groups[] = {
	GROUP(before_init), GROUP(devices),	    GROUP(no_context),	   GROUP(primary_context),
	GROUP(contexts),    GROUP(foreign_handles), GROUP(allocations),	   GROUP(pointers),
	GROUP(copies),	    GROUP(modules),	    GROUP(launches),	   GROUP(linking),
	GROUP(libraries),   GROUP(streams),	    GROUP(virtual_memory), GROUP(addresses),
	GROUP(graphs),
};

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	for (size_t i = 0; i < sizeof(groups) / sizeof(*groups); i++) {
		int wanted = argc == 1, status;

		for (int j = 1; j < argc; j++)
			wanted |= !strcmp(argv[j], groups[i].name);
		if (!wanted)
			continue;
		printf("# %s\n", groups[i].name);
		if (!fork()) {
			alarm(60);
			groups[i].run();
			_exit(0);
		}
		if (wait(&status) < 0 || status)
			printf("ended with status %#x\n", status);
	}
	return 0;
}
