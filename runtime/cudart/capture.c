// SPDX-License-Identifier: MIT
/* Capturing the work of streams into a graph. */
#include "cudart.h"

#define MAX_EDGE_DATA 4096

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
	return cudart_core(mg_capture_begin(CORE(stream), (int)mode, NULL, NULL, 0));
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
					  const cudaGraphNode_t *after,
					  const cudaGraphEdgeData *data, size_t count,
					  enum cudaStreamCaptureMode mode)
{
	return FIRST_ERROR(cudart_require(graph),
			   cudart_core(mg_capture_begin(CORE(stream), (int)mode, CORE(graph),
							CORE(after), count)));
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph)
{
	return cudart_core(mg_capture_end(CORE(stream), CORE(graph)));
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
				     unsigned long long *id, cudaGraph_t *graph,
				     const cudaGraphNode_t **after, const cudaGraphEdgeData **data,
				     size_t *count)
{
	static cudaGraphEdgeData plain_edges[MAX_EDGE_DATA];
	struct mg_capture_info info;
	cudaError_t ret;

	if (!status)
		return cudart_fail(cudaErrorInvalidValue);
	ret = cudart_core(mg_capture_get_info(CORE(stream), &info));
	if (ret)
		return ret;
	if (data && info.count > MAX_EDGE_DATA)
		return cudart_unsupported("the data of more than 4096 edges in a capture");
	*status = (int)info.status;
	if (id)
		*id = info.id;
	if (graph)
		*graph = (void *)info.graph;
	if (after)
		*after = (const void *)info.after;
	if (data)
		*data = plain_edges;
	if (count)
		*count = info.count;
	return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status)
{
	return cudaStreamGetCaptureInfo(stream, status, NULL, NULL, NULL, NULL, NULL);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *after,
						const cudaGraphEdgeData *data, size_t count,
						unsigned int flags)
{
	return FIRST_ERROR(
		cudart_require(flags <= cudaStreamSetCaptureDependencies),
		cudart_core(mg_capture_depend(CORE(stream), CORE(after), count, flags != 0)));
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
	return cudart_core(mg_capture_exchange_mode((enum mg_capture_mode *)mode));
}
