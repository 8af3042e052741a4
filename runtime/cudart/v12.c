// SPDX-License-Identifier: MIT
/*
 * What libcudart.so.12 has beside the objects of libcudart.so.13, in which the build has renamed
 * each function that changed between the two from NAME to today_NAME.
 */
#include <string.h>

#include "cudart.h"

#define VERSION 12090
#define PROPERTIES_SIZE 1032
#define RESOURCE_SIZE 64
#define VIEW_SIZE 48

/* A twin has the type of the plain call. */
#define TWIN_TYPE(name) extern __typeof__(name) name##_ptsz
TWIN_TYPE(cudaMemPrefetchAsync);
TWIN_TYPE(cudaMemcpyBatchAsync);
TWIN_TYPE(cudaMemcpy3DBatchAsync);
TWIN_TYPE(cudaStreamGetCaptureInfo);
TWIN_TYPE(cudaStreamUpdateCaptureDependencies);

#define CHANGED(name) extern __typeof__(name) today_##name;
#define MOVED(name, target)
#define LACKING(name) CUDART_UNSUPPORTED(name)
#include "v12.def"

#define OLD(name, ...)                                                    \
	CUDART_EXPORT cudaError_t old_##name(__VA_ARGS__) __asm__(#name); \
	cudaError_t old_##name(__VA_ARGS__)
#define UNWRAP(...) __VA_ARGS__
#define FORWARD_TO(name, today, parameters, ...)   \
	OLD(name, UNWRAP parameters)               \
	{                                          \
		return today_##today(__VA_ARGS__); \
	}
#define FORWARD(name, ...) FORWARD_TO(name, name, __VA_ARGS__)
#define FORWARD_TWINS(name, ...) FORWARD(name, __VA_ARGS__) FORWARD(name##_ptsz, __VA_ARGS__)

static struct cudaMemLocation location_of(int device)
{
	return (struct cudaMemLocation){ device == cudaCpuDeviceId ? cudaMemLocationTypeHost :
								     cudaMemLocationTypeDevice,
					 device };
}

/* Which copy of a batch failed is not known. */
static cudaStream_t blame_none(size_t *failed, cudaStream_t stream)
{
	if (failed)
		*failed = SIZE_MAX;
	return stream;
}

/* clang-format off */
FORWARD(cudaGraphAddDependencies, (cudaGraph_t graph, const cudaGraphNode_t *from,
				   const cudaGraphNode_t *to, size_t count),
	graph, from, to, NULL, count)
FORWARD(cudaGraphRemoveDependencies, (cudaGraph_t graph, const cudaGraphNode_t *from,
				      const cudaGraphNode_t *to, size_t count),
	graph, from, to, NULL, count)
FORWARD(cudaGraphAddNode, (cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
			   size_t count, struct cudaGraphNodeParams *params),
	node, graph, after, NULL, count, params)
FORWARD(cudaGraphGetEdges, (cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
			    size_t *count),
	graph, from, to, NULL, count)
FORWARD(cudaGraphNodeGetDependencies, (cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count),
	node, nodes, NULL, count)
FORWARD(cudaGraphNodeGetDependentNodes, (cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count),
	node, nodes, NULL, count)
FORWARD(cudaMemAdvise, (const void *pointer, size_t size, enum cudaMemoryAdvise advice, int device),
	pointer, size, advice, location_of(device))
FORWARD_TWINS(cudaMemPrefetchAsync, (const void *pointer, size_t size, int device, cudaStream_t stream),
	      pointer, size, location_of(device), 0, stream)
FORWARD_TWINS(cudaMemcpyBatchAsync, (void **to, const void **from, size_t *sizes, size_t count,
				     struct cudaMemcpyAttributes *attributes, size_t *firsts,
				     size_t nr_attributes, size_t *failed, cudaStream_t stream),
	      to, from, sizes, count, attributes, firsts, nr_attributes, blame_none(failed, stream))
FORWARD_TWINS(cudaMemcpy3DBatchAsync, (size_t count, struct cudaMemcpy3DBatchOp *copies,
				       size_t *failed, unsigned long long flags, cudaStream_t stream),
	      count, copies, flags, blame_none(failed, stream))
FORWARD_TWINS(cudaStreamUpdateCaptureDependencies, (cudaStream_t stream, cudaGraphNode_t *after,
						    size_t count, unsigned int flags),
	      stream, after, NULL, count, flags)
FORWARD_TWINS(cudaStreamGetCaptureInfo, (cudaStream_t stream, enum cudaStreamCaptureStatus *status,
					 unsigned long long *id),
	      stream, status, id, NULL, NULL, NULL, NULL)
#define CAPTURE_INFO_V2(twin)                                                               \
	FORWARD_TO(cudaStreamGetCaptureInfo_v2##twin, cudaStreamGetCaptureInfo##twin,       \
		   (cudaStream_t stream, enum cudaStreamCaptureStatus *status,              \
		    unsigned long long *id, cudaGraph_t *graph, const cudaGraphNode_t **after, \
		    size_t *count),                                                         \
		   stream, status, id, graph, after, NULL, count)
CAPTURE_INFO_V2()
CAPTURE_INFO_V2(_ptsz)

OLD(cudaGetDriverEntryPoint, const char *name, void **address, unsigned long long flags,
    enum cudaDriverEntryPointQueryResult *status)
{
	return cudaGetDriverEntryPointByVersion(name, address, VERSION, flags, status);
}
/* clang-format on */

OLD(cudaRuntimeGetVersion, int *version)
{
	if (version)
		*version = VERSION;
	return cudart_require(version);
}

/* These structures have since grown at their ends. */
#define SHORTER(name, type, size, key_type)                                  \
	OLD(name, void *answer, key_type key)                                \
	{                                                                    \
		struct type whole;                                           \
		cudaError_t ret = today_##name(answer ? &whole : NULL, key); \
		if (!ret && answer)                                          \
			memcpy(answer, &whole, size);                        \
		return ret;                                                  \
	}
#define WIDENED(type, old, size) ((old) ? memcpy(&(struct type){ 0 }, old, size) : NULL)

/* clang-format off */
SHORTER(cudaPointerGetAttributes, cudaPointerAttributes,
	offsetof(struct cudaPointerAttributes, reserved), const void *)
SHORTER(cudaGetSurfaceObjectResourceDesc, cudaResourceDesc, RESOURCE_SIZE, cudaSurfaceObject_t)
SHORTER(cudaGetTextureObjectResourceDesc, cudaResourceDesc, RESOURCE_SIZE, cudaTextureObject_t)
SHORTER(cudaGetTextureObjectResourceViewDesc, cudaResourceViewDesc, VIEW_SIZE, cudaTextureObject_t)
FORWARD(cudaCreateSurfaceObject, (cudaSurfaceObject_t *surface, const void *resource),
	surface, WIDENED(cudaResourceDesc, resource, RESOURCE_SIZE))
FORWARD(cudaCreateTextureObject, (cudaTextureObject_t *texture, const void *resource,
				  const struct cudaTextureDesc *sampler, const void *view),
	texture, WIDENED(cudaResourceDesc, resource, RESOURCE_SIZE), sampler,
	WIDENED(cudaResourceViewDesc, view, VIEW_SIZE))

#define FIELD(name) (((struct cudaDeviceProp *)0)->name)
#define RUN(first, last, then)                                                            \
	{ offsetof(struct cudaDeviceProp, first),                                         \
	  offsetof(struct cudaDeviceProp, last) + sizeof(FIELD(last)), __alignof__(FIELD(first)), then }
#define MULTI_DEVICE_LAUNCH 96

/* CUDA 12's cudaDeviceProp: runs of today's fields, and after some an attribute that has left it. */
static const struct run {
	size_t start, end, alignment;
	int attribute;
} runs[] = {
	RUN(name, maxGridSize, cudaDevAttrClockRate),
	RUN(totalConstMem, texturePitchAlignment, cudaDevAttrGpuOverlap),
	RUN(multiProcessorCount, multiProcessorCount, cudaDevAttrKernelExecTimeout),
	RUN(integrated, canMapHostMemory, cudaDevAttrComputeMode),
	RUN(maxTexture1D, maxTexture1DMipmap, cudaDevAttrMaxTexture1DLinearWidth),
	RUN(maxTexture2D, maxSurfaceCubemapLayered, 0),
	RUN(surfaceAlignment, unifiedAddressing, cudaDevAttrMemoryClockRate),
	RUN(memoryBusWidth, localL1CacheSupported, 0),
	RUN(sharedMemPerMultiprocessor, hostNativeAtomicSupported,
	    cudaDevAttrSingleToDoublePrecisionPerfRatio),
	RUN(pageableMemoryAccess, cooperativeLaunch, MULTI_DEVICE_LAUNCH),
	RUN(sharedMemPerBlockOptin, unifiedFunctionPointers, 0),
};
/* clang-format on */

OLD(cudaGetDeviceProperties, char *properties, int device)
{
	struct cudaDeviceProp today;
	cudaError_t ret = today_cudaGetDeviceProperties(&today, device);
	size_t offset = 0;

	if (ret || !properties)
		return ret ?: cudart_fail(cudaErrorInvalidValue);
	memset(properties, 0, PROPERTIES_SIZE);
	for (const struct run *run = runs; !ret && run < runs + ARRAY_SIZE(runs); run++) {
		offset = ALIGN(offset, run->alignment);
		memcpy(properties + offset, (char *)&today + run->start, run->end - run->start);
		offset += run->end - run->start;
		if (run->attribute) {
			ret = cudaDeviceGetAttribute((int *)(properties + offset), run->attribute,
						     device);
			offset += sizeof(int);
		}
	}
	return ret;
}
