// SPDX-License-Identifier: MIT
/*
 * The twins that "--default-stream per-thread" makes a program call. For them, stream 0 is
 * cudaStreamPerThread. A _ptsz twin takes a stream, and a _ptds twin blocks.
 */
#include "abi.h"
#include "array.h"

#define TWIN(name, parameters, result)             \
	CUDART_EXPORT cudaError_t name parameters; \
	cudaError_t name parameters                \
	{                                          \
		return result;                     \
	}
#define OWN(stream) ((stream) ?: cudaStreamPerThread)
#define STREAM OWN(stream)
#define QUEUED(name, parameters, ...) TWIN(name##_ptsz, parameters, name(__VA_ARGS__))

#define UNWRAP(...) __VA_ARGS__
/* The twins of NAME and of NAMEAsync, which takes a stream after the same parameters. */
#define TRANSFER(name, parameters, ...)                                                    \
	QUEUED(name##Async, (UNWRAP parameters, cudaStream_t stream), __VA_ARGS__, STREAM) \
	TWIN(name##_ptds, parameters,                                                      \
	     FIRST_ERROR(name##Async(__VA_ARGS__, cudaStreamPerThread),                    \
			 cudaStreamSynchronize(cudaStreamPerThread)))

/* clang-format off */
TRANSFER(cudaMemcpy, (void *to, const void *from, size_t size, enum cudaMemcpyKind kind),
	 to, from, size, kind)
TRANSFER(cudaMemcpy2D, (void *to, size_t to_pitch, const void *from, size_t from_pitch,
			size_t width, size_t height, enum cudaMemcpyKind kind),
	 to, to_pitch, from, from_pitch, width, height, kind)
TRANSFER(cudaMemcpy3D, (const struct cudaMemcpy3DParms *copy), copy)
TRANSFER(cudaMemcpyToSymbol, (const void *symbol, const void *from, size_t size, size_t offset,
			      enum cudaMemcpyKind kind),
	 symbol, from, size, offset, kind)
TRANSFER(cudaMemcpyFromSymbol, (void *to, const void *symbol, size_t size, size_t offset,
				enum cudaMemcpyKind kind),
	 to, symbol, size, offset, kind)
TRANSFER(cudaMemcpyToArray, (cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
			     enum cudaMemcpyKind kind),
	 to, x, y, from, size, kind)
TRANSFER(cudaMemcpyFromArray, (void *to, cudaArray_const_t from, size_t x, size_t y, size_t size,
			       enum cudaMemcpyKind kind),
	 to, from, x, y, size, kind)
TRANSFER(cudaMemcpy2DToArray, (cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
			       size_t width, size_t height, enum cudaMemcpyKind kind),
	 to, x, y, from, pitch, width, height, kind)
TRANSFER(cudaMemcpy2DFromArray, (void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
				 size_t width, size_t height, enum cudaMemcpyKind kind),
	 to, pitch, from, x, y, width, height, kind)
TWIN(cudaMemcpyArrayToArray_ptds,
     (cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x, size_t from_y,
      size_t size, enum cudaMemcpyKind kind),
     cudart_copy_array_run(to, to_x, to_y, from, from_x, from_y, size, kind, cudaStreamPerThread) ?:
     cudaStreamSynchronize(cudaStreamPerThread))
TWIN(cudaMemcpy2DArrayToArray_ptds,
     (cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x, size_t from_y,
      size_t width, size_t height, enum cudaMemcpyKind kind),
     cudart_copy_array_box(to, to_x, to_y, from, from_x, from_y, width, height, kind,
			   cudaStreamPerThread) ?: cudaStreamSynchronize(cudaStreamPerThread))
TRANSFER(cudaMemset, (void *to, int byte, size_t size), to, byte, size)
TRANSFER(cudaMemset2D, (void *to, size_t pitch, int byte, size_t width, size_t height),
	 to, pitch, byte, width, height)
TRANSFER(cudaMemset3D, (struct cudaPitchedPtr to, int byte, struct cudaExtent extent),
	 to, byte, extent)

QUEUED(cudaLaunchKernel, (const void *function, dim3 grid, dim3 block, void **args, size_t shared,
			  cudaStream_t stream),
       function, grid, block, args, shared, STREAM)
QUEUED(cudaLaunchCooperativeKernel, (const void *function, dim3 grid, dim3 block, void **args,
				     size_t shared, cudaStream_t stream),
       function, grid, block, args, shared, STREAM)
QUEUED(__cudaLaunchKernel, (cudaKernel_t kernel, dim3 grid, dim3 block, void **args, size_t shared,
			    cudaStream_t stream),
       kernel, grid, block, args, shared, STREAM)
QUEUED(cudaStreamGetFlags, (cudaStream_t stream, unsigned int *flags), STREAM, flags)
QUEUED(cudaStreamGetPriority, (cudaStream_t stream, int *priority), STREAM, priority)
QUEUED(cudaStreamIsCapturing, (cudaStream_t stream, enum cudaStreamCaptureStatus *status),
       STREAM, status)
QUEUED(cudaStreamQuery, (cudaStream_t stream), STREAM)
QUEUED(cudaStreamSynchronize, (cudaStream_t stream), STREAM)
QUEUED(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned int flags),
       STREAM, event, flags)
QUEUED(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), event, STREAM)
QUEUED(cudaEventRecordWithFlags, (cudaEvent_t event, cudaStream_t stream, unsigned int flags),
       event, STREAM, flags)
QUEUED(cudaMallocAsync, (void **pointer, size_t size, cudaStream_t stream), pointer, size, STREAM)
QUEUED(cudaMallocFromPoolAsync, (void **pointer, size_t size, cudaMemPool_t pool,
				 cudaStream_t stream),
       pointer, size, pool, STREAM)
QUEUED(cudaFreeAsync, (void *pointer, cudaStream_t stream), pointer, STREAM)
QUEUED(cudaMemPrefetchAsync, (const void *pointer, size_t size, struct cudaMemLocation location,
			      unsigned int flags, cudaStream_t stream),
       pointer, size, location, flags, STREAM)
QUEUED(cudaStreamAttachMemAsync, (cudaStream_t stream, void *pointer, size_t size,
				  unsigned int flags),
       STREAM, pointer, size, flags)
QUEUED(cudaStreamGetId, (cudaStream_t stream, unsigned long long *id),
       STREAM, id)
QUEUED(cudaStreamGetDevice, (cudaStream_t stream, int *device),
       STREAM, device)
QUEUED(cudaStreamGetAttribute, (cudaStream_t stream, cudaLaunchAttributeID id,
	cudaLaunchAttributeValue *value),
       STREAM, id, value)
QUEUED(cudaStreamSetAttribute, (cudaStream_t stream, cudaLaunchAttributeID id,
	const cudaLaunchAttributeValue *value),
       STREAM, id, value)
QUEUED(cudaStreamCopyAttributes, (cudaStream_t to, cudaStream_t from),
       OWN(to), OWN(from))
QUEUED(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void *data),
       STREAM, function, data)
QUEUED(cudaStreamAddCallback, (cudaStream_t stream, cudaStreamCallback_t callback,
	void *data, unsigned int flags),
       STREAM, callback, data, flags)
QUEUED(cudaMemPrefetchBatchAsync, (void **pointers, size_t *sizes, size_t count,
	struct cudaMemLocation *locations, size_t *firsts, size_t nr_locations,
	unsigned long long flags, cudaStream_t stream),
       pointers, sizes, count, locations, firsts, nr_locations, flags, STREAM)
QUEUED(cudaMemcpyBatchAsync, (void *const *to, const void *const *from, const size_t *sizes,
	size_t count, struct cudaMemcpyAttributes *attributes, size_t *firsts,
	size_t nr_attributes, cudaStream_t stream),
       to, from, sizes, count, attributes, firsts, nr_attributes, STREAM)
QUEUED(cudaMemcpy3DBatchAsync, (size_t count, struct cudaMemcpy3DBatchOp *copies,
	unsigned long long flags, cudaStream_t stream),
       count, copies, flags, STREAM)
QUEUED(cudaGraphUpload, (cudaGraphExec_t exec, cudaStream_t stream),
       exec, STREAM)
QUEUED(cudaGraphLaunch, (cudaGraphExec_t exec, cudaStream_t stream),
       exec, STREAM)
QUEUED(cudaStreamBeginCapture, (cudaStream_t stream, enum cudaStreamCaptureMode mode),
       STREAM, mode)
QUEUED(cudaStreamBeginCaptureToGraph, (cudaStream_t stream, cudaGraph_t graph,
	const cudaGraphNode_t *after, const cudaGraphEdgeData *data, size_t count,
	enum cudaStreamCaptureMode mode),
       STREAM, graph, after, data, count, mode)
QUEUED(cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t *graph),
       STREAM, graph)
QUEUED(cudaStreamGetCaptureInfo, (cudaStream_t stream, enum cudaStreamCaptureStatus *status,
	unsigned long long *id, cudaGraph_t *graph, const cudaGraphNode_t **after,
	const cudaGraphEdgeData **data, size_t *count),
       STREAM, status, id, graph, after, data, count)
QUEUED(cudaStreamUpdateCaptureDependencies, (cudaStream_t stream, cudaGraphNode_t *after,
	const cudaGraphEdgeData *data, size_t count, unsigned int flags),
       STREAM, after, data, count, flags)
TRANSFER(cudaMemcpy3DPeer, (const struct cudaMemcpy3DPeerParms *copy), copy)
QUEUED(cudaGraphInstantiateWithParams, (cudaGraphExec_t *exec, cudaGraph_t graph,
	cudaGraphInstantiateParams *params),
       exec, graph, params)
QUEUED(cudaGetDriverEntryPoint, (const char *name, void **address, unsigned long long flags,
	enum cudaDriverEntryPointQueryResult *status),
       name, address, flags ?: cudaEnablePerThreadDefaultStream, status)
QUEUED(cudaGetDriverEntryPointByVersion, (const char *name, void **address,
	unsigned int version, unsigned long long flags,
	enum cudaDriverEntryPointQueryResult *status),
       name, address, version, flags ?: cudaEnablePerThreadDefaultStream, status)

static cudaError_t launch_configured(cudaLaunchConfig_t config, const void *function, void **args)
{
	config.stream = config.stream ?: cudaStreamPerThread;
	return cudaLaunchKernelExC(&config, function, args);
}

TWIN(cudaLaunchKernelExC_ptsz, (const cudaLaunchConfig_t *config, const void *function, void **args),
     config ? launch_configured(*config, function, args) : cudart_fail(cudaErrorInvalidValue))
