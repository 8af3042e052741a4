// SPDX-License-Identifier: MIT
/* Older versions of calls that differ from a newer one only in their arguments. */
#include "libcuda.h"

#define SAME(name, newer, parameters, ...)                                                    \
	__attribute__((visibility("default"))) CUresult old_##name parameters __asm__(#name); \
	CUresult old_##name parameters                                                        \
	{                                                                                     \
		return name##newer(__VA_ARGS__);                                              \
	}

/* clang-format off */
SAME(cuDeviceGetUuid, _v2, (CUuuid *uuid, CUdevice device), uuid, device)
SAME(cuDevicePrimaryCtxRelease, _v2, (CUdevice device), device)
SAME(cuDevicePrimaryCtxReset, _v2, (CUdevice device), device)
SAME(cuDevicePrimaryCtxSetFlags, _v2, (CUdevice device, unsigned int flags), device, flags)
SAME(cuCtxCreate, _v2, (CUcontext *context, unsigned int flags, CUdevice device),
     context, flags, device)
SAME(cuCtxDestroy, _v2, (CUcontext context), context)
SAME(cuCtxPushCurrent, _v2, (CUcontext context), context)
SAME(cuCtxPopCurrent, _v2, (CUcontext *context), context)
SAME(cuMemHostRegister, _v2, (void *pointer, size_t size, unsigned int flags), pointer, size, flags)
SAME(cuIpcOpenMemHandle, _v2, (CUdeviceptr *pointer, CUipcMemHandle handle, unsigned int flags),
     pointer, handle, flags)
SAME(cuStreamDestroy, _v2, (CUstream stream), stream)
SAME(cuStreamWaitValue32, _v2,
     (CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned int flags),
     stream, address, value, flags)
SAME(cuStreamWaitValue64, _v2,
     (CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned int flags),
     stream, address, value, flags)
SAME(cuStreamWriteValue32, _v2,
     (CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned int flags),
     stream, address, value, flags)
SAME(cuStreamWriteValue64, _v2,
     (CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned int flags),
     stream, address, value, flags)
SAME(cuStreamBatchMemOp, _v2,
     (CUstream stream, unsigned int count, CUstreamBatchMemOpParams *steps, unsigned int flags),
     stream, count, steps, flags)
SAME(cuEventDestroy, _v2, (CUevent event), event)
SAME(cuEventElapsedTime, _v2, (float *ms, CUevent start, CUevent end), ms, start, end)
SAME(cuLinkCreate, _v2, (unsigned int count, CUjit_option *options, void **values,
			 CUlinkState *link),
     count, options, values, link)
SAME(cuLinkAddData, _v2, (CUlinkState link, CUjitInputType type, void *data, size_t size,
			  const char *name, unsigned int count, CUjit_option *options, void **values),
     link, type, data, size, name, count, options, values)
SAME(cuLinkAddFile, _v2, (CUlinkState link, CUjitInputType type, const char *path,
			  unsigned int count, CUjit_option *options, void **values),
     link, type, path, count, options, values)
SAME(cuGraphInstantiate, _v2,
     (CUgraphExec *exec, CUgraph graph, CUgraphNode *culprit, char *log, size_t log_size),
     exec, graph, culprit, log, log_size)
SAME(cuGraphAddNode, _v2, (__MG_CU_NEW_NODE, CUgraphNodeParams *work),
     node, graph, after, NULL, count, work)
SAME(cuGraphGetEdges, _v2, (CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count),
     graph, from, to, NULL, count)
SAME(cuGraphNodeGetDependencies, _v2, (CUgraphNode node, CUgraphNode *nodes, size_t *count),
     node, nodes, NULL, count)
SAME(cuGraphNodeGetDependentNodes, _v2, (CUgraphNode node, CUgraphNode *nodes, size_t *count),
     node, nodes, NULL, count)
SAME(cuGraphAddDependencies, _v2,
     (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count),
     graph, from, to, NULL, count)
SAME(cuGraphRemoveDependencies, _v2,
     (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count),
     graph, from, to, NULL, count)
SAME(cuStreamBeginCapture, _v2, (CUstream stream), stream, CU_STREAM_CAPTURE_MODE_GLOBAL)
SAME(cuStreamGetCaptureInfo, _v2, (CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id),
     stream, status, id, NULL, NULL, NULL)
SAME(cuStreamUpdateCaptureDependencies, _v2,
     (CUstream stream, CUgraphNode *after, size_t count, unsigned int flags),
     stream, after, NULL, count, flags)
/* clang-format on */

OLD(cuDeviceTotalMem, (unsigned int *size, CUdevice device))
{
	size_t whole;
	CUresult ret = cuDeviceTotalMem_v2(&whole, device) ?: libcuda_require(size);

	if (!ret)
		*size = min(whole, (size_t)UINT32_MAX);
	return ret;
}
