/* SPDX-License-Identifier: MIT */
/* The calls of the CUDA runtime that mockgpu's libcudart implements. */
#ifndef __MG_CUDA_RUNTIME_API_H
#define __MG_CUDA_RUNTIME_API_H

#include "driver_types.h"
#include "texture_types.h"

#define CUDART_VERSION 13000

/* With a default stream for each thread, a call that may use it goes to a twin. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __MG_BLOCKING(name, ...) name(__VA_ARGS__) __asm__(#name "_ptds")
#define __MG_QUEUED(name, ...) name(__VA_ARGS__) __asm__(#name "_ptsz")
#else
#define __MG_BLOCKING(name, ...) name(__VA_ARGS__)
#define __MG_QUEUED(name, ...) name(__VA_ARGS__)
#endif
#define __MG_STREAM cudaStream_t stream __MG_DEFAULT(0)

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Errors and versions */

cudaError_t cudaGetLastError(void);
cudaError_t cudaPeekAtLastError(void);
const char *cudaGetErrorName(cudaError_t error);
const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaRuntimeGetVersion(int *version);
cudaError_t cudaDriverGetVersion(int *version);

/* Devices */

cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDevice(int *device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDeviceFlags(unsigned int *flags);
cudaError_t cudaSetDeviceFlags(unsigned int flags);
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device);
cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted);
cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device);
cudaError_t cudaDeviceGetPCIBusId(char *id, int size, int device);
cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *id);
cudaError_t cudaDeviceSynchronize(void);
cudaError_t cudaDeviceReset(void);
cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit);
cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value);
cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference);
cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference);
cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer);
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned int flags);
cudaError_t cudaDeviceDisablePeerAccess(int peer);
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);
cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *banks);
cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig banks);
cudaError_t cudaCtxResetPersistingL2Cache(void);
cudaError_t cudaInitDevice(int device, unsigned int device_flags, unsigned int flags);
cudaError_t cudaSetValidDevices(int *devices, int count);
cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int from,
				      int to);

/* Streams and events */

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest);
cudaError_t cudaStreamCreate(cudaStream_t *stream);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned int flags);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned int flags, int priority);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t __MG_QUEUED(cudaStreamGetFlags, cudaStream_t stream, unsigned int *flags);
cudaError_t __MG_QUEUED(cudaStreamGetPriority, cudaStream_t stream, int *priority);
cudaError_t __MG_QUEUED(cudaStreamIsCapturing, cudaStream_t stream,
			enum cudaStreamCaptureStatus *status);
cudaError_t __MG_QUEUED(cudaStreamQuery, cudaStream_t stream);
cudaError_t __MG_QUEUED(cudaStreamSynchronize, cudaStream_t stream);
cudaError_t __MG_QUEUED(cudaStreamWaitEvent, cudaStream_t stream, cudaEvent_t event,
			unsigned int flags __MG_DEFAULT(0));
cudaError_t __MG_QUEUED(cudaStreamGetId, cudaStream_t stream, unsigned long long *id);
cudaError_t __MG_QUEUED(cudaStreamGetDevice, cudaStream_t stream, int *device);
cudaError_t __MG_QUEUED(cudaStreamGetAttribute, cudaStream_t stream, cudaLaunchAttributeID id,
			cudaLaunchAttributeValue *value);
cudaError_t __MG_QUEUED(cudaStreamSetAttribute, cudaStream_t stream, cudaLaunchAttributeID id,
			const cudaLaunchAttributeValue *value);
cudaError_t __MG_QUEUED(cudaStreamCopyAttributes, cudaStream_t to, cudaStream_t from);
cudaError_t __MG_QUEUED(cudaLaunchHostFunc, cudaStream_t stream, cudaHostFn_t function, void *data);
cudaError_t __MG_QUEUED(cudaStreamAddCallback, cudaStream_t stream, cudaStreamCallback_t callback,
			void *data, unsigned int flags);

cudaError_t cudaEventCreate(cudaEvent_t *event);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t __MG_QUEUED(cudaEventRecord, cudaEvent_t event, __MG_STREAM);
cudaError_t __MG_QUEUED(cudaEventRecordWithFlags, cudaEvent_t event, __MG_STREAM,
			unsigned int flags __MG_DEFAULT(0));
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end);

/* Allocation */

cudaError_t cudaMalloc(void **pointer, size_t size);
cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height);
cudaError_t cudaMalloc3D(struct cudaPitchedPtr *box, struct cudaExtent extent);
cudaError_t cudaMallocManaged(void **pointer, size_t size,
			      unsigned int flags __MG_DEFAULT(cudaMemAttachGlobal));
cudaError_t cudaFree(void *pointer);
cudaError_t cudaMallocHost(void **pointer, size_t size);
cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned int flags);
cudaError_t cudaFreeHost(void *pointer);
cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned int flags);
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer);
cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes);
cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
			  struct cudaMemLocation location);
cudaError_t __MG_QUEUED(cudaMemPrefetchAsync, const void *pointer, size_t size,
			struct cudaMemLocation location, unsigned int flags, __MG_STREAM);
cudaError_t __MG_QUEUED(cudaStreamAttachMemAsync, cudaStream_t stream, void *pointer,
			size_t size __MG_DEFAULT(0),
			unsigned int flags __MG_DEFAULT(cudaMemAttachSingle));
struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
						   enum cudaChannelFormatKind kind);

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device);
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device);
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
				    void *value);
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
				    void *value);
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t keep);
cudaError_t __MG_QUEUED(cudaMallocAsync, void **pointer, size_t size, cudaStream_t stream);
cudaError_t __MG_QUEUED(cudaMallocFromPoolAsync, void **pointer, size_t size, cudaMemPool_t pool,
			cudaStream_t stream);
cudaError_t __MG_QUEUED(cudaFreeAsync, void *pointer, cudaStream_t stream);
cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties);
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool);
cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool);
cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t *pool, struct cudaMemLocation *location,
				     enum cudaMemAllocationType type);
cudaError_t cudaMemGetMemPool(cudaMemPool_t *pool, struct cudaMemLocation *location,
			      enum cudaMemAllocationType type);
cudaError_t cudaMemSetMemPool(struct cudaMemLocation *location, enum cudaMemAllocationType type,
			      cudaMemPool_t pool);
cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t pool,
				 struct cudaMemLocation *location);
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const struct cudaMemAccessDesc *list,
				 size_t count);

cudaError_t cudaHostGetFlags(unsigned int *flags, void *pointer);
cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned int flags);
cudaError_t cudaHostUnregister(void *pointer);
cudaError_t __MG_QUEUED(cudaMemPrefetchBatchAsync, void **pointers, size_t *sizes, size_t count,
			struct cudaMemLocation *locations, size_t *firsts, size_t nr_locations,
			unsigned long long flags, cudaStream_t stream);
cudaError_t cudaMemRangeGetAttribute(void *value, size_t value_size,
				     enum cudaMemRangeAttribute attribute, const void *pointer,
				     size_t size);
cudaError_t cudaMemRangeGetAttributes(void **values, size_t *value_sizes,
				      enum cudaMemRangeAttribute *attributes, size_t count,
				      const void *pointer, size_t size);

/* Sharing between processes */

cudaError_t cudaMemPoolExportToShareableHandle(void *fd, cudaMemPool_t pool,
					       enum cudaMemAllocationHandleType type,
					       unsigned int flags);
cudaError_t cudaMemPoolImportFromShareableHandle(cudaMemPool_t *pool, void *fd,
						 enum cudaMemAllocationHandleType type,
						 unsigned int flags);
cudaError_t cudaMemPoolExportPointer(struct cudaMemPoolPtrExportData *handle, void *pointer);
cudaError_t cudaMemPoolImportPointer(void **pointer, cudaMemPool_t pool,
				     struct cudaMemPoolPtrExportData *handle);
cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *handle, void *pointer);
cudaError_t cudaIpcOpenMemHandle(void **pointer, cudaIpcMemHandle_t handle, unsigned int flags);
cudaError_t cudaIpcCloseMemHandle(void *pointer);
cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t *handle, cudaEvent_t event);
cudaError_t cudaIpcOpenEventHandle(cudaEvent_t *event, cudaIpcEventHandle_t handle);

/* Copies and fills */

cudaError_t __MG_BLOCKING(cudaMemcpy, void *to, const void *from, size_t size,
			  enum cudaMemcpyKind kind);
cudaError_t __MG_QUEUED(cudaMemcpyAsync, void *to, const void *from, size_t size,
			enum cudaMemcpyKind kind, __MG_STREAM);
cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size);
cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
				size_t size, __MG_STREAM);
cudaError_t __MG_BLOCKING(cudaMemcpy2D, void *to, size_t to_pitch, const void *from,
			  size_t from_pitch, size_t width, size_t height, enum cudaMemcpyKind kind);
cudaError_t __MG_QUEUED(cudaMemcpy2DAsync, void *to, size_t to_pitch, const void *from,
			size_t from_pitch, size_t width, size_t height, enum cudaMemcpyKind kind,
			__MG_STREAM);
cudaError_t __MG_BLOCKING(cudaMemcpy3D, const struct cudaMemcpy3DParms *copy);
cudaError_t __MG_QUEUED(cudaMemcpy3DAsync, const struct cudaMemcpy3DParms *copy, __MG_STREAM);
cudaError_t __MG_QUEUED(cudaMemcpy3DPeerAsync, const struct cudaMemcpy3DPeerParms *copy,
			__MG_STREAM);
cudaError_t __MG_BLOCKING(cudaMemcpy3DPeer, const struct cudaMemcpy3DPeerParms *copy);
cudaError_t __MG_QUEUED(cudaMemcpyBatchAsync, void *const *to, const void *const *from,
			const size_t *sizes, size_t count, struct cudaMemcpyAttributes *attributes,
			size_t *firsts, size_t nr_attributes, cudaStream_t stream);
cudaError_t __MG_QUEUED(cudaMemcpy3DBatchAsync, size_t count, struct cudaMemcpy3DBatchOp *copies,
			unsigned long long flags, cudaStream_t stream);

cudaError_t __MG_BLOCKING(cudaMemset, void *to, int byte, size_t size);
cudaError_t __MG_QUEUED(cudaMemsetAsync, void *to, int byte, size_t size, __MG_STREAM);
cudaError_t __MG_BLOCKING(cudaMemset2D, void *to, size_t pitch, int byte, size_t width,
			  size_t height);
cudaError_t __MG_QUEUED(cudaMemset2DAsync, void *to, size_t pitch, int byte, size_t width,
			size_t height, __MG_STREAM);
cudaError_t __MG_BLOCKING(cudaMemset3D, struct cudaPitchedPtr to, int byte,
			  struct cudaExtent extent);
cudaError_t __MG_QUEUED(cudaMemset3DAsync, struct cudaPitchedPtr to, int byte,
			struct cudaExtent extent, __MG_STREAM);

/* __device__ and __constant__ variables */

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol);
cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol);
cudaError_t __MG_BLOCKING(cudaMemcpyToSymbol, const void *symbol, const void *from, size_t size,
			  size_t offset __MG_DEFAULT(0),
			  enum cudaMemcpyKind kind __MG_DEFAULT(cudaMemcpyHostToDevice));
cudaError_t __MG_QUEUED(cudaMemcpyToSymbolAsync, const void *symbol, const void *from, size_t size,
			size_t offset, enum cudaMemcpyKind kind, __MG_STREAM);
cudaError_t __MG_BLOCKING(cudaMemcpyFromSymbol, void *to, const void *symbol, size_t size,
			  size_t offset __MG_DEFAULT(0),
			  enum cudaMemcpyKind kind __MG_DEFAULT(cudaMemcpyDeviceToHost));
cudaError_t __MG_QUEUED(cudaMemcpyFromSymbolAsync, void *to, const void *symbol, size_t size,
			size_t offset, enum cudaMemcpyKind kind, __MG_STREAM);

/* Arrays, textures and surfaces. In the copies, x and the width count bytes. */

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
			    size_t width, size_t height __MG_DEFAULT(0),
			    unsigned int flags __MG_DEFAULT(0));
cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
			      struct cudaExtent extent, unsigned int flags __MG_DEFAULT(0));
cudaError_t cudaFreeArray(cudaArray_t array);
cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
			     unsigned int *flags, cudaArray_t array);
cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format, cudaArray_const_t array);
cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *mipmap,
				     const struct cudaChannelFormatDesc *format,
				     struct cudaExtent extent, unsigned int levels,
				     unsigned int flags __MG_DEFAULT(0));
cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap);
cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *array, cudaMipmappedArray_const_t mipmap,
				       unsigned int level);
cudaError_t __MG_BLOCKING(cudaMemcpyToArray, cudaArray_t to, size_t x, size_t y, const void *from,
			  size_t size, enum cudaMemcpyKind kind);
cudaError_t __MG_QUEUED(cudaMemcpyToArrayAsync, cudaArray_t to, size_t x, size_t y,
			const void *from, size_t size, enum cudaMemcpyKind kind, __MG_STREAM);
cudaError_t __MG_BLOCKING(cudaMemcpyFromArray, void *to, cudaArray_const_t from, size_t x, size_t y,
			  size_t size, enum cudaMemcpyKind kind);
cudaError_t __MG_QUEUED(cudaMemcpyFromArrayAsync, void *to, cudaArray_const_t from, size_t x,
			size_t y, size_t size, enum cudaMemcpyKind kind, __MG_STREAM);
cudaError_t __MG_BLOCKING(cudaMemcpyArrayToArray, cudaArray_t to, size_t to_x, size_t to_y,
			  cudaArray_const_t from, size_t from_x, size_t from_y, size_t size,
			  enum cudaMemcpyKind kind __MG_DEFAULT(cudaMemcpyDeviceToDevice));
cudaError_t __MG_BLOCKING(cudaMemcpy2DToArray, cudaArray_t to, size_t x, size_t y, const void *from,
			  size_t pitch, size_t width, size_t height, enum cudaMemcpyKind kind);
cudaError_t __MG_QUEUED(cudaMemcpy2DToArrayAsync, cudaArray_t to, size_t x, size_t y,
			const void *from, size_t pitch, size_t width, size_t height,
			enum cudaMemcpyKind kind, __MG_STREAM);
cudaError_t __MG_BLOCKING(cudaMemcpy2DFromArray, void *to, size_t pitch, cudaArray_const_t from,
			  size_t x, size_t y, size_t width, size_t height,
			  enum cudaMemcpyKind kind);
cudaError_t __MG_QUEUED(cudaMemcpy2DFromArrayAsync, void *to, size_t pitch, cudaArray_const_t from,
			size_t x, size_t y, size_t width, size_t height, enum cudaMemcpyKind kind,
			__MG_STREAM);
cudaError_t __MG_BLOCKING(cudaMemcpy2DArrayToArray, cudaArray_t to, size_t to_x, size_t to_y,
			  cudaArray_const_t from, size_t from_x, size_t from_y, size_t width,
			  size_t height,
			  enum cudaMemcpyKind kind __MG_DEFAULT(cudaMemcpyDeviceToDevice));
cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture,
				    const struct cudaResourceDesc *resource,
				    const struct cudaTextureDesc *sampler,
				    const struct cudaResourceViewDesc *view);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture);
cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *resource,
					     cudaTextureObject_t texture);
cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *sampler,
					    cudaTextureObject_t texture);
cudaError_t cudaGetTextureObjectResourceViewDesc(struct cudaResourceViewDesc *view,
						 cudaTextureObject_t texture);
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface,
				    const struct cudaResourceDesc *resource);
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface);
cudaError_t cudaGetSurfaceObjectResourceDesc(struct cudaResourceDesc *resource,
					     cudaSurfaceObject_t surface);
cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *width,
						 const struct cudaChannelFormatDesc *format,
						 int device);

/* Kernels */

cudaError_t __MG_QUEUED(cudaLaunchKernel, const void *function, dim3 grid, dim3 block, void **args,
			size_t shared, cudaStream_t stream);
cudaError_t __MG_QUEUED(cudaLaunchCooperativeKernel, const void *function, dim3 grid, dim3 block,
			void **args, size_t shared, cudaStream_t stream);
cudaError_t __MG_QUEUED(cudaLaunchKernelExC, const cudaLaunchConfig_t *config, const void *function,
			void **args);
cudaError_t cudaGetKernel(cudaKernel_t *kernel, const void *function);
cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *function);
cudaError_t cudaFuncSetAttribute(const void *function, enum cudaFuncAttribute attribute, int value);
cudaError_t cudaFuncSetCacheConfig(const void *function, enum cudaFuncCache preference);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function,
							  int threads, size_t shared);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks,
								   const void *function,
								   int threads, size_t shared,
								   unsigned int flags);
cudaError_t cudaOccupancyMaxPotentialClusterSize(int *size, const void *function,
						 const cudaLaunchConfig_t *config);
cudaError_t cudaOccupancyMaxActiveClusters(int *count, const void *function,
					   const cudaLaunchConfig_t *config);
cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attribute,
					    int value, int device);
cudaError_t cudaFuncSetSharedMemConfig(const void *function, enum cudaSharedMemConfig banks);
cudaError_t cudaFuncGetName(const char **name, const void *function);
cudaError_t cudaFuncGetParamInfo(const void *function, size_t index, size_t *offset, size_t *size);
cudaError_t cudaGetFuncBySymbol(cudaFunction_t *handle, const void *function);
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared, const void *function,
						      int blocks, int threads);

/* Code that is loaded at run time */

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code,
				enum cudaJitOption *jit_options, void **jit_values,
				unsigned int nr_jit_options, enum cudaLibraryOption *options,
				void **values, unsigned int nr_options);
cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t *library, const char *path,
				    enum cudaJitOption *jit_options, void **jit_values,
				    unsigned int nr_jit_options, enum cudaLibraryOption *options,
				    void **values, unsigned int nr_options);
cudaError_t cudaLibraryUnload(cudaLibrary_t library);
cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name);
cudaError_t cudaLibraryGetGlobal(void **pointer, size_t *size, cudaLibrary_t library,
				 const char *name);
cudaError_t cudaLibraryGetManaged(void **pointer, size_t *size, cudaLibrary_t library,
				  const char *name);
cudaError_t cudaLibraryGetKernelCount(unsigned int *count, cudaLibrary_t library);
cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *kernels, unsigned int count,
					cudaLibrary_t library);
cudaError_t __MG_QUEUED(cudaGetDriverEntryPointByVersion, const char *name, void **address,
			unsigned int version, unsigned long long flags,
			enum cudaDriverEntryPointQueryResult *status __MG_DEFAULT(0));
cudaError_t __MG_QUEUED(cudaGetDriverEntryPoint, const char *name, void **address,
			unsigned long long flags,
			enum cudaDriverEntryPointQueryResult *status __MG_DEFAULT(0));

#include "detail/graph_api.h"

/* The compiler looks these up by name, for <<<>>>. */
unsigned int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared __MG_DEFAULT(0),
					 __MG_STREAM);
cudaError_t cudaLaunchKernel_ptsz(const void *function, dim3 grid, dim3 block, void **args,
				  size_t shared, cudaStream_t stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#undef __MG_STREAM
#undef __MG_QUEUED
#undef __MG_BLOCKING

#endif
