// SPDX-License-Identifier: MIT
/*
 * The shape of graphs, launching them, and capture. Edge data only lets a kernel start before the
 * one that it follows has ended, so every edge here is a plain one.
 */
#include <string.h>

#include "graph.h"

#define OBJECT(handle) ((struct mg_user_object *)(handle))
#define MAX_PLAIN_EDGES 4096

/* clang-format off */
FORWARD(cuGraphCreate, (CUgraph *graph, unsigned int flags),
	flags ? MG_ERROR_INVALID_VALUE : mg_graph_create((struct mg_graph **)graph))
FORWARD(cuGraphDestroy, (CUgraph graph), mg_graph_destroy(GRAPH(graph)))
FORWARD(cuGraphClone, (CUgraph *clone, CUgraph graph),
	mg_graph_clone((struct mg_graph **)clone, GRAPH(graph)))
FORWARD(cuGraphNodeFindInClone, (CUgraphNode *node, CUgraphNode original, CUgraph clone),
	mg_graph_find_in_clone(NODES(node), NODE(original), GRAPH(clone)))
FORWARD(cuGraphDebugDotPrint, (CUgraph graph, const char *path, unsigned int flags),
	mg_graph_write_dot(GRAPH(graph), path))
FORWARD(cuGraphGetNodes, (CUgraph graph, CUgraphNode *nodes, size_t *count),
	mg_graph_get_nodes(GRAPH(graph), NODES(nodes), count))
FORWARD(cuGraphGetRootNodes, (CUgraph graph, CUgraphNode *nodes, size_t *count),
	mg_graph_get_roots(GRAPH(graph), NODES(nodes), count))
FORWARD(cuGraphAddDependencies_v2, (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
				    const CUgraphEdgeData *edges, size_t count),
	mg_graph_add_edges(GRAPH(graph), NODES(from), NODES(to), count))
FORWARD(cuGraphRemoveDependencies_v2, (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
				       const CUgraphEdgeData *edges, size_t count),
	mg_graph_remove_edges(GRAPH(graph), NODES(from), NODES(to), count))
FORWARD(cuGraphDestroyNode, (CUgraphNode node), mg_node_destroy(NODE(node)))

FORWARD(cuGraphInstantiateWithFlags, (CUgraphExec *exec, CUgraph graph, unsigned long long flags),
	mg_graph_instantiate((struct mg_graph_exec **)exec, GRAPH(graph), flags))
FORWARD(cuGraphExecDestroy, (CUgraphExec exec), mg_exec_destroy(EXEC(exec)))
FORWARD(cuGraphExecGetFlags, (CUgraphExec exec, cuuint64_t *flags),
	mg_exec_get_flags(EXEC(exec), (unsigned long long *)flags))
FORWARD(cuGraphExecUpdate_v2, (CUgraphExec exec, CUgraph graph, CUgraphExecUpdateResultInfo *info),
	mg_exec_update(EXEC(exec), GRAPH(graph), (struct mg_update_info *)info))
FORWARD(cuGraphNodeGetEnabled, (CUgraphExec exec, CUgraphNode node, unsigned int *enabled),
	mg_exec_get_enabled(EXEC(exec), NODE(node), enabled))
FORWARD(cuGraphNodeSetEnabled, (CUgraphExec exec, CUgraphNode node, unsigned int enabled),
	mg_exec_set_enabled(EXEC(exec), NODE(node), enabled))
FORWARD_QUEUED(cuGraphUpload, (CUgraphExec exec, CUstream handle), mg_exec_upload(EXEC(exec), stream))
FORWARD_QUEUED(cuGraphLaunch, (CUgraphExec exec, CUstream handle), mg_exec_launch(EXEC(exec), stream))

FORWARD(cuDeviceGetGraphMemAttribute, (CUdevice device, CUgraphMem_attribute attribute, void *value),
	mg_graph_memory_get(device, (enum mg_graph_memory)attribute, value))
FORWARD(cuDeviceSetGraphMemAttribute, (CUdevice device, CUgraphMem_attribute attribute, void *value),
	value ? mg_graph_memory_set(device, (enum mg_graph_memory)attribute, *(uint64_t *)value) :
		MG_ERROR_INVALID_VALUE)
FORWARD(cuDeviceGraphMemTrim, (CUdevice device), mg_graph_memory_trim(device))

FORWARD(cuUserObjectCreate, (CUuserObject *object, void *data, CUhostFn destroy,
			     unsigned int references, unsigned int flags),
	flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC ?
		mg_user_object_create((struct mg_user_object **)object, destroy, data, references) :
		MG_ERROR_INVALID_VALUE)
FORWARD(cuUserObjectRetain, (CUuserObject object, unsigned int count),
	mg_user_object_retain(OBJECT(object), count))
FORWARD(cuUserObjectRelease, (CUuserObject object, unsigned int count),
	mg_user_object_release(OBJECT(object), count))
FORWARD(cuGraphRetainUserObject,
	(CUgraph graph, CUuserObject object, unsigned int count, unsigned int flags),
	mg_graph_retain(GRAPH(graph), OBJECT(object), count, flags & CU_GRAPH_USER_OBJECT_MOVE))
FORWARD(cuGraphReleaseUserObject, (CUgraph graph, CUuserObject object, unsigned int count),
	mg_graph_release(GRAPH(graph), OBJECT(object), count))

FORWARD_QUEUED(cuStreamBeginCapture_v2, (CUstream handle, CUstreamCaptureMode mode),
	       mg_capture_begin(stream, (enum mg_capture_mode)mode, NULL, NULL, 0))
FORWARD_QUEUED(cuStreamBeginCaptureToGraph,
	       (CUstream handle, CUgraph graph, const CUgraphNode *after,
		const CUgraphEdgeData *edges, size_t count, CUstreamCaptureMode mode),
	       graph ? mg_capture_begin(stream, (enum mg_capture_mode)mode, GRAPH(graph),
					NODES(after), count) :
		       MG_ERROR_INVALID_VALUE)
FORWARD_QUEUED(cuStreamEndCapture, (CUstream handle, CUgraph *graph),
	       mg_capture_end(stream, (struct mg_graph **)graph))
FORWARD_QUEUED(cuStreamUpdateCaptureDependencies_v2,
	       (CUstream handle, CUgraphNode *after, const CUgraphEdgeData *edges, size_t count,
		unsigned int flags),
	       flags <= CU_STREAM_SET_CAPTURE_DEPENDENCIES ?
		       mg_capture_depend(stream, NODES(after), count, flags) :
		       MG_ERROR_INVALID_VALUE)
FORWARD(cuThreadExchangeStreamCaptureMode, (CUstreamCaptureMode *mode),
	mg_capture_exchange_mode((enum mg_capture_mode *)mode))
/* clang-format on */

static CUresult with_plain_edges(enum mg_error listed, CUgraphEdgeData *edges, const size_t *count)
{
	if (!listed && edges)
		memset(edges, 0, *count * sizeof(*edges));
	return libcuda_core(listed);
}

CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode *from, CUgraphNode *to,
			    CUgraphEdgeData *edges, size_t *count)
{
	return FIRST_ERROR(
		libcuda_ready(), libcuda_require(from || !edges),
		with_plain_edges(mg_graph_get_edges(GRAPH(graph), NODES(from), NODES(to), count),
				 edges, count));
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode *nodes, CUgraphEdgeData *edges,
				       size_t *count)
{
	return FIRST_ERROR(
		libcuda_ready(), libcuda_require(nodes || !edges),
		with_plain_edges(mg_node_get_dependencies(NODE(node), NODES(nodes), count), edges,
				 count));
}

CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode node, CUgraphNode *nodes,
					 CUgraphEdgeData *edges, size_t *count)
{
	return FIRST_ERROR(libcuda_ready(), libcuda_require(nodes || !edges),
			   with_plain_edges(mg_node_get_dependents(NODE(node), NODES(nodes), count),
					    edges, count));
}

CUresult cuGraphInstantiate_v2(CUgraphExec *exec, CUgraph graph, CUgraphNode *culprit, char *log,
			       size_t log_size)
{
	if (culprit)
		*culprit = NULL;
	if (log && log_size)
		*log = '\0';
	return cuGraphInstantiateWithFlags(exec, graph, 0);
}

CUresult cuGraphInstantiateWithParams(CUgraphExec *exec, CUgraph graph,
				      CUDA_GRAPH_INSTANTIATE_PARAMS *parameters)
{
	CUresult ret;

	if (!parameters)
		return CUDA_ERROR_INVALID_VALUE;
	ret = cuGraphInstantiateWithFlags(exec, graph,
					  parameters->flags & ~CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD);
	parameters->hErrNode_out = NULL;
	parameters->result_out =
		ret ? CUDA_GRAPH_INSTANTIATE_ERROR : CUDA_GRAPH_INSTANTIATE_SUCCESS;
	if (!ret && parameters->flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD)
		return cuGraphUpload(*exec, parameters->hUploadStream);
	return ret;
}

OLD(cuGraphExecUpdate,
    (CUgraphExec exec, CUgraph graph, CUgraphNode *culprit, CUgraphExecUpdateResult *result))
{
	CUgraphExecUpdateResultInfo info = { .result = CU_GRAPH_EXEC_UPDATE_ERROR };
	CUresult ret = cuGraphExecUpdate_v2(exec, graph, &info);

	if (culprit)
		*culprit = info.errorNode;
	if (result)
		*result = info.result;
	return ret;
}

CUresult cuStreamGetCaptureInfo_v3(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id,
				   CUgraph *graph, const CUgraphNode **after,
				   const CUgraphEdgeData **edges, size_t *count)
{
	static CUgraphEdgeData plain[MAX_PLAIN_EDGES];
	struct mg_capture_info info;
	struct mg_stream *stream;
	CUresult ret = FIRST_ERROR(libcuda_stream(handle, &stream), libcuda_require(status),
				   libcuda_core(mg_capture_get_info(stream, &info)));

	if (ret)
		return ret;
	*status = (CUstreamCaptureStatus)info.status;
	if (id)
		*id = info.id;
	if (graph)
		*graph = (CUgraph)info.graph;
	if (after)
		*after = (const CUgraphNode *)info.after;
	if (edges)
		*edges = info.count <= MAX_PLAIN_EDGES ? plain : NULL;
	if (count)
		*count = info.count;
	return CUDA_SUCCESS;
}

CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id,
				   CUgraph *graph, const CUgraphNode **after, size_t *count)
{
	return cuStreamGetCaptureInfo_v3(stream, status, id, graph, after, NULL, count);
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
	return cuStreamGetCaptureInfo_v2(stream, status, NULL, NULL, NULL, NULL);
}
