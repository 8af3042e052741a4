// SPDX-License-Identifier: MIT
/* Graphs and their executable forms. Every edge is a full dependency, whatever its data allows. */
#include <string.h>

#include "cudart.h"

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned int flags)
{
	return cudart_require(!flags) ?: cudart_core(mg_graph_create(CORE(graph)));
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
	return cudart_core(mg_graph_destroy(CORE(graph)));
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph)
{
	return cudart_core(mg_graph_clone(CORE(clone), CORE(graph)));
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *node, cudaGraphNode_t original,
				     cudaGraph_t clone)
{
	return cudart_core(mg_graph_find_in_clone(CORE(node), CORE(original), CORE(clone)));
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node)
{
	return cudart_core(mg_node_destroy(CORE(node)));
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
				     const cudaGraphNode_t *to, const cudaGraphEdgeData *data,
				     size_t count)
{
	return cudart_core(mg_graph_add_edges(CORE(graph), CORE(from), CORE(to), count));
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
					const cudaGraphNode_t *to, const cudaGraphEdgeData *data,
					size_t count)
{
	return cudart_core(mg_graph_remove_edges(CORE(graph), CORE(from), CORE(to), count));
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
	return cudart_core(mg_graph_get_nodes(CORE(graph), CORE(nodes), count));
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
	return cudart_core(mg_graph_get_roots(CORE(graph), CORE(nodes), count));
}

static cudaError_t clear_edge_data(cudaGraphEdgeData *data, const void *nodes, const size_t *count)
{
	if (data && nodes && count)
		memset(data, 0, *count * sizeof(*data));
	return cudart_require(nodes || !data);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
			      cudaGraphEdgeData *data, size_t *count)
{
	return FIRST_ERROR(
		clear_edge_data(data, from, count),
		cudart_core(mg_graph_get_edges(CORE(graph), CORE(from), CORE(to), count)));
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
					 cudaGraphEdgeData *data, size_t *count)
{
	return FIRST_ERROR(clear_edge_data(data, nodes, count),
			   cudart_core(mg_node_get_dependencies(CORE(node), CORE(nodes), count)));
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
					   cudaGraphEdgeData *data, size_t *count)
{
	return FIRST_ERROR(clear_edge_data(data, nodes, count),
			   cudart_core(mg_node_get_dependents(CORE(node), CORE(nodes), count)));
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned int flags)
{
	return cudart_core(mg_graph_write_dot(CORE(graph), path));
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *exec, cudaGraph_t graph,
					  unsigned long long flags)
{
	if (flags & cudaGraphInstantiateFlagDeviceLaunch)
		return cudart_unsupported("launching a graph from a kernel");
	return cudart_core(mg_graph_instantiate(CORE(exec), CORE(graph), flags));
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph, unsigned long long flags)
{
	return cudaGraphInstantiateWithFlags(exec, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *exec, cudaGraph_t graph,
					   cudaGraphInstantiateParams *params)
{
	const unsigned long long upload = cudaGraphInstantiateFlagUpload;
	cudaError_t ret;

	if (!params)
		return cudart_fail(cudaErrorInvalidValue);
	ret = cudaGraphInstantiateWithFlags(exec, graph, params->flags & ~upload);
	params->errNode_out = NULL;
	params->result_out = ret ? cudaGraphInstantiateError : cudaGraphInstantiateSuccess;
	return ret || !(params->flags & upload) ? ret :
						  cudaGraphUpload(*exec, params->uploadStream);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec)
{
	return cudart_core(mg_exec_destroy(CORE(exec)));
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t exec, unsigned long long *flags)
{
	return cudart_core(mg_exec_get_flags(CORE(exec), flags));
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
				cudaGraphExecUpdateResultInfo *info)
{
	struct mg_update_info core = { .result = MG_UPDATE_FAILED };
	cudaError_t ret;

	if (!info)
		return cudart_fail(cudaErrorInvalidValue);
	ret = cudart_core(mg_exec_update(CORE(exec), CORE(graph), &core));
	*info = (cudaGraphExecUpdateResultInfo){ (int)core.result, (void *)core.node,
						 (void *)core.from };
	return ret;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node,
				    unsigned int enabled)
{
	return cudart_core(mg_exec_set_enabled(CORE(exec), CORE(node), enabled));
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node,
				    unsigned int *enabled)
{
	return cudart_core(mg_exec_get_enabled(CORE(exec), CORE(node), enabled));
}

cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream)
{
	return cudart_core(mg_exec_upload(CORE(exec), CORE(stream)));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream)
{
	return cudart_core(mg_exec_launch(CORE(exec), CORE(stream)));
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType figure,
					   void *value)
{
	return cudart_core(mg_graph_memory_get(device, (int)figure, value));
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType figure,
					   void *value)
{
	if (!value)
		return cudart_fail(cudaErrorInvalidValue);
	return cudart_core(mg_graph_memory_set(device, (int)figure, *(uint64_t *)value));
}

cudaError_t cudaDeviceGraphMemTrim(int device)
{
	return cudart_core(mg_graph_memory_trim(device));
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, void *data, cudaHostFn_t destroy,
				 unsigned int references, unsigned int flags)
{
	return FIRST_ERROR(
		cudart_require(flags == cudaUserObjectNoDestructorSync),
		cudart_core(mg_user_object_create(CORE(object), destroy, data, references)));
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned int count)
{
	return cudart_core(mg_user_object_retain(CORE(object), count));
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned int count)
{
	return cudart_core(mg_user_object_release(CORE(object), count));
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object,
				      unsigned int count, unsigned int flags)
{
	return FIRST_ERROR(
		cudart_require(flags <= cudaGraphUserObjectMove),
		cudart_core(mg_graph_retain(CORE(graph), CORE(object), count, flags != 0)));
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object,
				       unsigned int count)
{
	return cudart_core(mg_graph_release(CORE(graph), CORE(object), count));
}
