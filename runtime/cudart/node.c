// SPDX-License-Identifier: MIT
/* Nodes. Each kind of parameters is turned into the core's work once, for the three calls that take it. */

#include "cudart.h"

static cudaError_t kernel_work(struct mg_work *work, const struct cudaKernelNodeParams *params)
{
	struct cudart_kernel kernel;
	cudaError_t ret;

	if (!params)
		return cudart_fail(cudaErrorInvalidValue);
	if (params->extra)
		return cudart_unsupported("a kernel node with its arguments in one buffer");
	ret = cudart_find_kernel(params->func, &kernel);
	*work = (struct mg_work){
		.kind = MG_WORK_KERNEL,
		.launch = { .kernel = kernel.handle,
			    .grid = cudart_dim3(params->gridDim),
			    .block = cudart_dim3(params->blockDim),
			    .dynamic_shared = params->sharedMemBytes,
			    .args = params->kernelParams },
	};
	return ret;
}

static cudaError_t copy_work(struct mg_work *work, const struct cudaMemcpy3DParms *params)
{
	work->kind = MG_WORK_COPY;
	return cudart_box_copy(&work->copy, params);
}

static cudaError_t run_work(struct mg_work *work, void *to, const void *from, size_t size,
			    enum cudaMemcpyKind kind)
{
	return copy_work(work,
			 &(struct cudaMemcpy3DParms){ .srcPtr = { (void *)from, size, size, 1 },
						      .dstPtr = { to, size, size, 1 },
						      .extent = { size, 1, 1 },
						      .kind = kind });
}

static cudaError_t to_symbol_work(struct mg_work *work, const void *symbol, const void *from,
				  size_t size, size_t offset, enum cudaMemcpyKind kind)
{
	void *to;

	return FIRST_ERROR(cudart_locate(&to, symbol, size, offset, kind, cudaMemcpyDeviceToHost),
			   run_work(work, to, from, size, kind));
}

static cudaError_t from_symbol_work(struct mg_work *work, void *to, const void *symbol, size_t size,
				    size_t offset, enum cudaMemcpyKind kind)
{
	void *from;

	return FIRST_ERROR(cudart_locate(&from, symbol, size, offset, kind, cudaMemcpyHostToDevice),
			   run_work(work, to, from, size, kind));
}

static cudaError_t fill_work(struct mg_work *work, const struct cudaMemsetParams *params)
{
	if (params)
		*work = (struct mg_work){ .kind = MG_WORK_FILL,
					  .fill = { params->dst, params->pitch, params->value,
						    params->elementSize, params->width,
						    params->height } };
	return cudart_require(params);
}

static cudaError_t host_work(struct mg_work *work, const struct cudaHostNodeParams *params)
{
	if (params)
		*work = (struct mg_work){ .kind = MG_WORK_HOST,
					  .host = { params->fn, params->userData } };
	return cudart_require(params);
}

/* For the kinds that hold one handle or pointer. */
static cudaError_t simple_work(struct mg_work *work, enum mg_work_kind kind, void *object)
{
	*work = (struct mg_work){ .kind = kind, .to_free = object };
	return cudaSuccess;
}

static cudaError_t alloc_work(struct mg_work *work, const struct cudaMemAllocNodeParams *params)
{
	if (!params || params->poolProps.allocType != cudaMemAllocationTypePinned ||
	    params->poolProps.location.type != cudaMemLocationTypeDevice ||
	    (params->accessDescCount && !params->accessDescs))
		return cudart_fail(cudaErrorInvalidValue);
	*work = (struct mg_work){ .kind = MG_WORK_ALLOC,
				  .alloc = { .size = params->bytesize,
					     .device = params->poolProps.location.id } };
	for (size_t i = 0; i < params->accessDescCount; i++) {
		const struct cudaMemAccessDesc *access = &params->accessDescs[i];
		cudaError_t ret = cudart_check_device(access->location.id);

		if (ret)
			return ret;
		work->alloc.peers |= access->flags ? BIT(access->location.id) : 0;
	}
	return cudaSuccess;
}

static cudaError_t any_work(struct mg_work *work, const struct cudaGraphNodeParams *params)
{
	switch (params ? params->type : cudaGraphNodeTypeCount) {
	case cudaGraphNodeTypeKernel:
		return kernel_work(work, &params->kernel);
	case cudaGraphNodeTypeMemcpy:
		return copy_work(work, &params->memcpy.copyParams);
	case cudaGraphNodeTypeMemset:
		return fill_work(work, &params->memset);
	case cudaGraphNodeTypeHost:
		return host_work(work, &params->host);
	case cudaGraphNodeTypeGraph:
		if (params->graph.ownership)
			return cudart_unsupported("moving a graph into a node");
		return simple_work(work, MG_WORK_GRAPH, params->graph.graph);
	case cudaGraphNodeTypeEmpty:
	case cudaGraphNodeTypeWaitEvent:
	case cudaGraphNodeTypeEventRecord:
	case cudaGraphNodeTypeMemFree:
		return simple_work(work, (int)params->type, params->free.dptr);
	case cudaGraphNodeTypeMemAlloc:
		return alloc_work(work, &params->alloc);
	case cudaGraphNodeTypeExtSemaphoreSignal:
	case cudaGraphNodeTypeExtSemaphoreWait:
	case cudaGraphNodeTypeConditional:
		return cudart_unsupported("a conditional or semaphore node");
	default:
		return cudart_fail(cudaErrorInvalidValue);
	}
}

/* Each defines a call from its further parameters, and an expression that fills in @work from them. */
#define DEFINE(name, parameters, translate, call)        \
	cudaError_t name parameters                      \
	{                                                \
		struct mg_work work;                     \
		return (translate) ?: cudart_core(call); \
	}
#define ADD_WORK mg_graph_add_node(CORE(node), CORE(graph), CORE(after), count, &work)
#define ADD(name, translate, ...)                                                        \
	DEFINE(name,                                                                     \
	       (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after, \
		size_t count, ##__VA_ARGS__),                                            \
	       translate, ADD_WORK)
#define SET(name, translate, ...)                                    \
	DEFINE(name, (cudaGraphNode_t node, __VA_ARGS__), translate, \
	       mg_node_set_work(CORE(node), &work))
#define SET_IN_EXEC(name, translate, ...)                                                  \
	DEFINE(name, (cudaGraphExec_t exec, cudaGraphNode_t node, __VA_ARGS__), translate, \
	       mg_exec_set_work(CORE(exec), CORE(node), &work))
#define KIND(kind, setter, variant, translate, ...)                            \
	ADD(cudaGraphAdd##kind##Node##variant, translate, __VA_ARGS__)         \
	SET(cudaGraph##kind##NodeSet##setter##variant, translate, __VA_ARGS__) \
	SET_IN_EXEC(cudaGraphExec##kind##NodeSet##setter##variant, translate, __VA_ARGS__)

/* clang-format off */
KIND(Kernel, Params, , kernel_work(&work, params), const struct cudaKernelNodeParams *params)
KIND(Memcpy, Params, , copy_work(&work, params), const struct cudaMemcpy3DParms *params)
KIND(Memcpy, Params, 1D, run_work(&work, to, from, size, kind),
     void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
KIND(Memcpy, Params, ToSymbol, to_symbol_work(&work, symbol, from, size, offset, kind),
     const void *symbol, const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind)
KIND(Memcpy, Params, FromSymbol, from_symbol_work(&work, to, symbol, size, offset, kind),
     void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind)
KIND(Memset, Params, , fill_work(&work, params), const struct cudaMemsetParams *params)
KIND(Host, Params, , host_work(&work, params), const struct cudaHostNodeParams *params)
KIND(EventRecord, Event, , simple_work(&work, MG_WORK_RECORD_EVENT, event), cudaEvent_t event)
KIND(EventWait, Event, , simple_work(&work, MG_WORK_WAIT_EVENT, event), cudaEvent_t event)
ADD(cudaGraphAddEmptyNode, simple_work(&work, MG_WORK_EMPTY, NULL))
ADD(cudaGraphAddMemFreeNode, simple_work(&work, MG_WORK_FREE, pointer), void *pointer)
ADD(cudaGraphAddChildGraphNode, simple_work(&work, MG_WORK_GRAPH, child), cudaGraph_t child)
SET_IN_EXEC(cudaGraphExecChildGraphNodeSetParams, simple_work(&work, MG_WORK_GRAPH, child),
	    cudaGraph_t child)
SET(cudaGraphNodeSetParams, any_work(&work, params), struct cudaGraphNodeParams *params)
SET_IN_EXEC(cudaGraphExecNodeSetParams, any_work(&work, params), struct cudaGraphNodeParams *params)
/* clang-format on */

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t *node, cudaGraph_t graph,
				     const cudaGraphNode_t *after, size_t count,
				     struct cudaMemAllocNodeParams *params)
{
	struct mg_work work;
	cudaError_t ret = alloc_work(&work, params) ?: cudart_core(ADD_WORK);

	if (!ret)
		params->dptr = work.alloc.address;
	return ret;
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
			     const cudaGraphEdgeData *data, size_t count,
			     struct cudaGraphNodeParams *params)
{
	struct mg_work work;

	if (params && params->type == cudaGraphNodeTypeMemAlloc)
		return cudaGraphAddMemAllocNode(node, graph, after, count, &params->alloc);
	return any_work(&work, params) ?: cudart_core(ADD_WORK);
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type)
{
	struct mg_work work;
	cudaError_t ret = cudart_require(type) ?: cudart_core(mg_node_get_work(CORE(node), &work));

	if (!ret)
		*type = (int)work.kind;
	return ret;
}

/* Defines a call that stores an expression in @work, if the node is of that kind. */
#define GET(name, of_kind, type, ...)                                                            \
	cudaError_t name(cudaGraphNode_t node, type *answer)                                     \
	{                                                                                        \
		struct mg_work work;                                                             \
		cudaError_t ret = FIRST_ERROR(cudart_core(mg_node_get_work(CORE(node), &work)),  \
					      cudart_require(answer && work.kind == (of_kind))); \
		if (!ret)                                                                        \
			*answer = (type)__VA_ARGS__;                                             \
		return ret;                                                                      \
	}

static dim3 cuda_dim3(struct mg_dim3 size)
{
	return (dim3){ size.x, size.y, size.z };
}

static bool is_on_device(const void *pointer)
{
	struct mg_pointer_info info;

	return !mg_pointer_get_info(pointer, &info) && info.kind >= MG_MEMORY_DEVICE;
}

static struct cudaPitchedPtr pitched(struct mg_box box, size_t width)
{
	return (struct cudaPitchedPtr){ box.start, box.row_pitch, width,
					box.slice_pitch / (box.row_pitch ?: 1) };
}

/* Corners have become part of the addresses, and arrays the memory behind them. */
static struct cudaMemcpy3DParms copy_params(const struct mg_box_copy *copy)
{
	return (struct cudaMemcpy3DParms){
		.srcPtr = pitched(copy->from, copy->width),
		.dstPtr = pitched(copy->to, copy->width),
		.extent = { copy->width, copy->height, copy->depth },
		.kind = is_on_device(copy->from.start) * cudaMemcpyDeviceToHost +
			is_on_device(copy->to.start) * cudaMemcpyHostToDevice,
	};
}

/* clang-format off */
GET(cudaGraphKernelNodeGetParams, MG_WORK_KERNEL, struct cudaKernelNodeParams,
    { (void *)cudart_function_of(work.launch.kernel), cuda_dim3(work.launch.grid),
      cuda_dim3(work.launch.block), work.launch.dynamic_shared, work.launch.args, NULL })
GET(cudaGraphMemcpyNodeGetParams, MG_WORK_COPY, struct cudaMemcpy3DParms, copy_params(&work.copy))
GET(cudaGraphMemsetNodeGetParams, MG_WORK_FILL, struct cudaMemsetParams,
    { work.fill.to, work.fill.pitch, work.fill.value, work.fill.element_size, work.fill.width,
      work.fill.height })
GET(cudaGraphHostNodeGetParams, MG_WORK_HOST, struct cudaHostNodeParams,
    { work.host.function, work.host.data })
GET(cudaGraphChildGraphNodeGetGraph, MG_WORK_GRAPH, cudaGraph_t, work.graph)
GET(cudaGraphEventRecordNodeGetEvent, MG_WORK_RECORD_EVENT, cudaEvent_t, work.event)
GET(cudaGraphEventWaitNodeGetEvent, MG_WORK_WAIT_EVENT, cudaEvent_t, work.event)
GET(cudaGraphMemAllocNodeGetParams, MG_WORK_ALLOC, struct cudaMemAllocNodeParams,
    { .poolProps = { .allocType = cudaMemAllocationTypePinned,
		     .location = { cudaMemLocationTypeDevice, work.alloc.device } },
      .bytesize = work.alloc.size, .dptr = work.alloc.address })
static GET(get_freed, MG_WORK_FREE, void *, work.to_free)

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *place)
{
	return get_freed(node, place);
}
/* clang-format on */

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID id,
					    cudaLaunchAttributeValue *value)
{
	return cudart_core(mg_node_get_attribute(CORE(node), (int)id, value));
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID id,
					    const cudaLaunchAttributeValue *value)
{
	return cudart_core(mg_node_set_attribute(CORE(node), (int)id, value));
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from)
{
	return cudart_core(mg_node_copy_attributes(CORE(to), CORE(from)));
}
