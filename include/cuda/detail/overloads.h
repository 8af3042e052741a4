/* SPDX-License-Identifier: MIT */
/* The C++ forms of the runtime's calls, which take typed pointers, variables and kernels. */
#ifndef __MG_DETAIL_OVERLOADS_H
#define __MG_DETAIL_OVERLOADS_H

/* clang-format off */

static inline cudaError_t cudaMallocAsync(void **p, size_t size, cudaMemPool_t pool,
					  cudaStream_t stream)
{
	return cudaMallocFromPoolAsync(p, size, pool, stream);
}

/* Two older forms, which report in other ways. */
static inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph,
					       cudaGraphNode_t *, char *, size_t)
{
	return cudaGraphInstantiate(exec, graph, 0);
}

static inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
					      cudaGraphNode_t *node, cudaGraphExecUpdateResult *result)
{
	cudaGraphExecUpdateResultInfo info;
	cudaError_t error = cudaGraphExecUpdate(exec, graph, &info);

	if (node)
		*node = info.errorNode;
	if (result)
		*result = info.result;
	return error;
}

template <class T>
static inline cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, T *wrapped,
					       unsigned references, unsigned flags)
{
	return cudaUserObjectCreate(object, wrapped, [](void *p) { delete (T *)p; }, references, flags);
}

#define __MG_FORWARD(name, parameters, ...) \
	template <class T> static inline cudaError_t name parameters { return ::name(__VA_ARGS__); }

__MG_FORWARD(cudaMalloc, (T **p, size_t size), (void **)p, size)
__MG_FORWARD(cudaMallocPitch, (T **p, size_t *pitch, size_t width, size_t height),
	     (void **)p, pitch, width, height)
__MG_FORWARD(cudaMallocManaged, (T **p, size_t size, unsigned flags = cudaMemAttachGlobal),
	     (void **)p, size, flags)
__MG_FORWARD(cudaMallocAsync, (T **p, size_t size, cudaStream_t stream), (void **)p, size, stream)
__MG_FORWARD(cudaMallocAsync, (T **p, size_t size, cudaMemPool_t pool, cudaStream_t stream),
	     (void **)p, size, pool, stream)
__MG_FORWARD(cudaMallocFromPoolAsync, (T **p, size_t size, cudaMemPool_t pool, cudaStream_t stream),
	     (void **)p, size, pool, stream)
__MG_FORWARD(cudaHostAlloc, (T **p, size_t size, unsigned flags), (void **)p, size, flags)
__MG_FORWARD(cudaHostGetDevicePointer, (T **p, void *host, unsigned flags), (void **)p, host, flags)

template <class T> static inline cudaError_t cudaMallocHost(T **p, size_t size, unsigned flags = 0)
{
	return cudaHostAlloc(p, size, flags);
}

static inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags)
{
	return cudaEventCreateWithFlags(event, flags);
}

/* CUDA 12 named the place by a device number. Much code still does. */
static inline cudaMemLocation __mg_location(int device)
{
	return { device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device };
}
__MG_FORWARD(cudaMemPrefetchAsync, (const T *p, size_t size, int device, cudaStream_t stream = 0),
	     p, size, __mg_location(device), 0, stream)
__MG_FORWARD(cudaMemAdvise, (const T *p, size_t size, cudaMemoryAdvise advice, int device),
	     p, size, advice, __mg_location(device))

#define __MG_SYMBOL (const void *)__builtin_addressof(symbol)
__MG_FORWARD(cudaGetSymbolAddress, (void **address, const T &symbol), address, __MG_SYMBOL)
__MG_FORWARD(cudaGetSymbolSize, (size_t *size, const T &symbol), size, __MG_SYMBOL)
__MG_FORWARD(cudaMemcpyToSymbol, (const T &symbol, const void *from, size_t size, size_t offset = 0,
				  cudaMemcpyKind kind = cudaMemcpyHostToDevice),
	     __MG_SYMBOL, from, size, offset, kind)
__MG_FORWARD(cudaMemcpyToSymbolAsync, (const T &symbol, const void *from, size_t size,
				       size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
				       cudaStream_t stream = 0),
	     __MG_SYMBOL, from, size, offset, kind, stream)
__MG_FORWARD(cudaMemcpyFromSymbol, (void *to, const T &symbol, size_t size, size_t offset = 0,
				    cudaMemcpyKind kind = cudaMemcpyDeviceToHost),
	     to, __MG_SYMBOL, size, offset, kind)
__MG_FORWARD(cudaMemcpyFromSymbolAsync, (void *to, const T &symbol, size_t size, size_t offset = 0,
					 cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
					 cudaStream_t stream = 0),
	     to, __MG_SYMBOL, size, offset, kind, stream)
#define __MG_UNWRAP(...) __VA_ARGS__
#define __MG_SYMBOL_NODE(name, parameters, ...)                                                      \
	__MG_FORWARD(name##ToSymbol, (__MG_UNWRAP parameters, const T &symbol, const void *from,     \
				      size_t size, size_t offset, cudaMemcpyKind kind),              \
		     __VA_ARGS__, __MG_SYMBOL, from, size, offset, kind)                             \
	__MG_FORWARD(name##FromSymbol, (__MG_UNWRAP parameters, void *to, const T &symbol,           \
					size_t size, size_t offset, cudaMemcpyKind kind),            \
		     __VA_ARGS__, to, __MG_SYMBOL, size, offset, kind)
__MG_SYMBOL_NODE(cudaGraphAddMemcpyNode, (cudaGraphNode_t *node, cudaGraph_t graph,
					  const cudaGraphNode_t *after, size_t count),
		 node, graph, after, count)
__MG_SYMBOL_NODE(cudaGraphMemcpyNodeSetParams, (cudaGraphNode_t node), node)
__MG_SYMBOL_NODE(cudaGraphExecMemcpyNodeSetParams, (cudaGraphExec_t exec, cudaGraphNode_t node),
		 exec, node)
#undef __MG_SYMBOL_NODE
#undef __MG_UNWRAP
#undef __MG_SYMBOL

__MG_FORWARD(cudaLaunchKernel, (T *kernel, dim3 grid, dim3 block, void **args, size_t shared = 0,
				cudaStream_t stream = 0),
	     (const void *)kernel, grid, block, args, shared, stream)
__MG_FORWARD(cudaLaunchCooperativeKernel, (T *kernel, dim3 grid, dim3 block, void **args,
					   size_t shared = 0, cudaStream_t stream = 0),
	     (const void *)kernel, grid, block, args, shared, stream)
__MG_FORWARD(cudaGetKernel, (cudaKernel_t *handle, T *kernel), handle, (const void *)kernel)
__MG_FORWARD(cudaFuncGetAttributes, (cudaFuncAttributes *attributes, T *kernel),
	     attributes, (const void *)kernel)
__MG_FORWARD(cudaFuncSetAttribute, (T *kernel, cudaFuncAttribute attribute, int value),
	     (const void *)kernel, attribute, value)
__MG_FORWARD(cudaFuncSetCacheConfig, (T *kernel, cudaFuncCache preference),
	     (const void *)kernel, preference)
__MG_FORWARD(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
	     (int *blocks, T kernel, int threads, size_t shared),
	     blocks, (const void *)kernel, threads, shared)
__MG_FORWARD(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
	     (int *blocks, T kernel, int threads, size_t shared, unsigned flags),
	     blocks, (const void *)kernel, threads, shared, flags)
__MG_FORWARD(cudaOccupancyAvailableDynamicSMemPerBlock,
	     (size_t *shared, T *kernel, int blocks, int threads),
	     shared, (const void *)kernel, blocks, threads)
__MG_FORWARD(cudaOccupancyMaxPotentialClusterSize,
	     (int *size, T *kernel, const cudaLaunchConfig_t *config),
	     size, (const void *)kernel, config)
__MG_FORWARD(cudaOccupancyMaxActiveClusters,
	     (int *count, T *kernel, const cudaLaunchConfig_t *config),
	     count, (const void *)kernel, config)
__MG_FORWARD(cudaFuncSetSharedMemConfig, (T *kernel, cudaSharedMemConfig banks),
	     (const void *)kernel, banks)
__MG_FORWARD(cudaFuncGetName, (const char **name, T *kernel), name, (const void *)kernel)
#undef __MG_FORWARD

/* clang-format on */

template <class... Parameters, class... Arguments>
static inline cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config,
					     void (*kernel)(Parameters...),
					     Arguments &&...arguments)
{
	return [&](Parameters... converted) {
		void *args[] = { (void *)&converted..., nullptr };

		return cudaLaunchKernelExC(config, (const void *)kernel, args);
	}(static_cast<Arguments &&>(arguments)...);
}

/* The largest block that keeps the most threads on an SM, and the grid that fills the device. */
template <class T, class SharedForBlock>
static inline cudaError_t
cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid, int *block, T kernel,
					       SharedForBlock shared, int limit = 0)
{
	cudaFuncAttributes attributes;
	int device, sms, most = 0;
	cudaError_t error;

	if (!grid || !block)
		return cudaErrorInvalidValue;
	if ((error = cudaGetDevice(&device)) ||
	    (error = cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device)) ||
	    (error = cudaFuncGetAttributes(&attributes, kernel)))
		return error;
	if (limit <= 0 || limit > attributes.maxThreadsPerBlock)
		limit = attributes.maxThreadsPerBlock;
	*grid = *block = 0;
	for (int threads = limit, blocks; threads > 0; threads = (threads - 1) / 32 * 32) {
		error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads,
								      shared(threads));
		if (error)
			return error;
		if (blocks * threads > most) {
			most = blocks * threads;
			*grid = blocks * sms;
			*block = threads;
		}
	}
	return cudaSuccess;
}

template <class T>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid, int *block, T kernel,
							     size_t shared = 0, int limit = 0)
{
	return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
		grid, block, kernel, [shared](int) { return shared; }, limit);
}

#endif
