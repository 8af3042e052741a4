/* SPDX-License-Identifier: MIT */
/* Capture and graphs. This is a part of cuda_runtime_api.h, and uses its macros. */

#define __MG_EDGES const cudaGraphEdgeData *data
#define __MG_NEW_NODE \
	cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count
#define __MG_IN_EXEC cudaGraphExec_t exec, cudaGraphNode_t node
#define __MG_RUN void *to, const void *from, size_t size, enum cudaMemcpyKind kind
#define __MG_TO_SYMBOL \
	const void *symbol, const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind
#define __MG_FROM_SYMBOL \
	void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind

cudaError_t __MG_QUEUED(cudaStreamBeginCapture, cudaStream_t stream,
			enum cudaStreamCaptureMode mode);
cudaError_t __MG_QUEUED(cudaStreamBeginCaptureToGraph, cudaStream_t stream, cudaGraph_t graph,
			const cudaGraphNode_t *after, __MG_EDGES, size_t count,
			enum cudaStreamCaptureMode mode);
cudaError_t __MG_QUEUED(cudaStreamEndCapture, cudaStream_t stream, cudaGraph_t *graph);
cudaError_t __MG_QUEUED(cudaStreamGetCaptureInfo, cudaStream_t stream,
			enum cudaStreamCaptureStatus *status,
			unsigned long long *id __MG_DEFAULT(0), cudaGraph_t *graph __MG_DEFAULT(0),
			const cudaGraphNode_t **after __MG_DEFAULT(0),
			const cudaGraphEdgeData **data __MG_DEFAULT(0),
			size_t *count __MG_DEFAULT(0));
cudaError_t __MG_QUEUED(cudaStreamUpdateCaptureDependencies, cudaStream_t stream,
			cudaGraphNode_t *after, __MG_EDGES, size_t count,
			unsigned int flags __MG_DEFAULT(0));
cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode);

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned int flags);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph);
cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *node, cudaGraphNode_t original,
				     cudaGraph_t clone);
cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node);
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
				     const cudaGraphNode_t *to, __MG_EDGES, size_t count);
cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
					const cudaGraphNode_t *to, __MG_EDGES, size_t count);
cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count);
cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count);
cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
			      cudaGraphEdgeData *data, size_t *count);
cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
					 cudaGraphEdgeData *data, size_t *count);
cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
					   cudaGraphEdgeData *data, size_t *count);
cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type);
cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned int flags);

cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
			     __MG_EDGES, size_t count, struct cudaGraphNodeParams *params);
cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, struct cudaGraphNodeParams *params);
cudaError_t cudaGraphExecNodeSetParams(__MG_IN_EXEC, struct cudaGraphNodeParams *params);

cudaError_t cudaGraphAddKernelNode(__MG_NEW_NODE, const struct cudaKernelNodeParams *params);
cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, struct cudaKernelNodeParams *params);
cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
					 const struct cudaKernelNodeParams *params);
cudaError_t cudaGraphExecKernelNodeSetParams(__MG_IN_EXEC,
					     const struct cudaKernelNodeParams *params);
cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID id,
					    cudaLaunchAttributeValue *value);
cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID id,
					    const cudaLaunchAttributeValue *value);
cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from);

cudaError_t cudaGraphAddMemcpyNode(__MG_NEW_NODE, const struct cudaMemcpy3DParms *params);
cudaError_t cudaGraphAddMemcpyNode1D(__MG_NEW_NODE, __MG_RUN);
cudaError_t cudaGraphAddMemcpyNodeToSymbol(__MG_NEW_NODE, __MG_TO_SYMBOL);
cudaError_t cudaGraphAddMemcpyNodeFromSymbol(__MG_NEW_NODE, __MG_FROM_SYMBOL);
cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, struct cudaMemcpy3DParms *params);
cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node,
					 const struct cudaMemcpy3DParms *params);
cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, __MG_RUN);
cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, __MG_TO_SYMBOL);
cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, __MG_FROM_SYMBOL);
cudaError_t cudaGraphExecMemcpyNodeSetParams(__MG_IN_EXEC, const struct cudaMemcpy3DParms *params);
cudaError_t cudaGraphExecMemcpyNodeSetParams1D(__MG_IN_EXEC, __MG_RUN);
cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(__MG_IN_EXEC, __MG_TO_SYMBOL);
cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(__MG_IN_EXEC, __MG_FROM_SYMBOL);

cudaError_t cudaGraphAddMemsetNode(__MG_NEW_NODE, const struct cudaMemsetParams *params);
cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, struct cudaMemsetParams *params);
cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node,
					 const struct cudaMemsetParams *params);
cudaError_t cudaGraphExecMemsetNodeSetParams(__MG_IN_EXEC, const struct cudaMemsetParams *params);

cudaError_t cudaGraphAddHostNode(__MG_NEW_NODE, const struct cudaHostNodeParams *params);
cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, struct cudaHostNodeParams *params);
cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node,
				       const struct cudaHostNodeParams *params);
cudaError_t cudaGraphExecHostNodeSetParams(__MG_IN_EXEC, const struct cudaHostNodeParams *params);

cudaError_t cudaGraphAddEmptyNode(__MG_NEW_NODE);
cudaError_t cudaGraphAddChildGraphNode(__MG_NEW_NODE, cudaGraph_t child);
cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *child);
cudaError_t cudaGraphExecChildGraphNodeSetParams(__MG_IN_EXEC, cudaGraph_t child);

cudaError_t cudaGraphAddEventRecordNode(__MG_NEW_NODE, cudaEvent_t event);
cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event);
cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event);
cudaError_t cudaGraphExecEventRecordNodeSetEvent(__MG_IN_EXEC, cudaEvent_t event);
cudaError_t cudaGraphAddEventWaitNode(__MG_NEW_NODE, cudaEvent_t event);
cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event);
cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event);
cudaError_t cudaGraphExecEventWaitNodeSetEvent(__MG_IN_EXEC, cudaEvent_t event);

cudaError_t cudaGraphAddMemAllocNode(__MG_NEW_NODE, struct cudaMemAllocNodeParams *params);
cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node,
					   struct cudaMemAllocNodeParams *params);
cudaError_t cudaGraphAddMemFreeNode(__MG_NEW_NODE, void *pointer);
cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *place);
cudaError_t cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType figure,
					   void *value);
cudaError_t cudaDeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType figure,
					   void *value);
cudaError_t cudaDeviceGraphMemTrim(int device);

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph,
				 unsigned long long flags __MG_DEFAULT(0));
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *exec, cudaGraph_t graph,
					  unsigned long long flags __MG_DEFAULT(0));
cudaError_t __MG_QUEUED(cudaGraphInstantiateWithParams, cudaGraphExec_t *exec, cudaGraph_t graph,
			cudaGraphInstantiateParams *params);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec);
cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t exec, unsigned long long *flags);
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
				cudaGraphExecUpdateResultInfo *info);
cudaError_t cudaGraphNodeSetEnabled(__MG_IN_EXEC, unsigned int enabled);
cudaError_t cudaGraphNodeGetEnabled(__MG_IN_EXEC, unsigned int *enabled);
cudaError_t __MG_QUEUED(cudaGraphUpload, cudaGraphExec_t exec, cudaStream_t stream);
cudaError_t __MG_QUEUED(cudaGraphLaunch, cudaGraphExec_t exec, cudaStream_t stream);

cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, void *data, cudaHostFn_t destroy,
				 unsigned int references, unsigned int flags);
cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned int count __MG_DEFAULT(1));
cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned int count __MG_DEFAULT(1));
cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object,
				      unsigned int count __MG_DEFAULT(1),
				      unsigned int flags __MG_DEFAULT(0));
cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object,
				       unsigned int count __MG_DEFAULT(1));

#undef __MG_FROM_SYMBOL
#undef __MG_TO_SYMBOL
#undef __MG_RUN
#undef __MG_IN_EXEC
#undef __MG_NEW_NODE
#undef __MG_EDGES
