// SPDX-License-Identifier: MIT
/* What a node does. Each kind's own calls fill in a CUgraphNodeParams, and go one common way. */
#include <string.h>

#include "graph.h"

/* The first version of the structure ends here. */
#define OLD_LAUNCH_SIZE offsetof(CUDA_KERNEL_NODE_PARAMS, kern)

/* Where a description goes: a new node of @graph, or else @node, in @exec if there is one. */
struct target {
	CUgraphNode *added;
	CUgraph graph;
	const CUgraphNode *after;
	size_t count;
	CUgraphNode node;
	CUgraphExec exec;
};

#define NEW (&(struct target){ .added = node, .graph = graph, .after = after, .count = count })
#define IN_GRAPH (&(struct target){ .node = node })
#define IN_EXEC (exec ? &(struct target){ .node = node, .exec = exec } : NULL)

static CUresult read_launch(const CUDA_KERNEL_NODE_PARAMS *from, struct mg_kernel_work *launch,
			    struct arguments *arguments)
{
	const struct object *function = libcuda_find(from->func, OBJECT_FUNCTION);
	CUcontext context = function ? function->context : from->func ? NULL : from->ctx;
	CUresult ret;

	*launch = (struct mg_kernel_work){
		.grid = { from->gridDimX, from->gridDimY, from->gridDimZ },
		.block = { from->blockDimX, from->blockDimY, from->blockDimZ },
		.dynamic_shared = from->sharedMemBytes,
	};
	ret = FIRST_ERROR(
		libcuda_resolve(&context),
		libcuda_kernel(from->func ?: (CUfunction)from->kern, context, &launch->kernel),
		libcuda_arguments(launch->kernel, from->kernelParams, from->extra, arguments));
	launch->args = arguments->each;
	return ret;
}

static CUresult read_allocation(const CUDA_MEM_ALLOC_NODE_PARAMS *from, struct mg_alloc_work *alloc)
{
	CUresult ret = libcuda_require(from->accessDescs || !from->accessDescCount);
	int peer;

	*alloc = (struct mg_alloc_work){ .size = from->bytesize };
	for (size_t i = 0; !ret && i < from->accessDescCount; i++) {
		ret = libcuda_location(from->accessDescs[i].location, &peer);
		if (!ret && peer != MG_ON_HOST && from->accessDescs[i].flags)
			alloc->peers |= BIT(peer);
	}
	return ret ?: libcuda_location(from->poolProps.location, &alloc->device);
}

static CUresult read_work(const CUgraphNodeParams *from, struct mg_work *work,
			  struct arguments *arguments)
{
	work->kind = (enum mg_work_kind)from->type;
	switch (from->type) {
	case CU_GRAPH_NODE_TYPE_KERNEL:
		return read_launch(&from->kernel, &work->launch, arguments);
	case CU_GRAPH_NODE_TYPE_MEMCPY:
		return libcuda_box_copy(&from->memcpy.copyParams, &work->copy);
	case CU_GRAPH_NODE_TYPE_MEMSET:
		work->fill = (struct mg_box_fill){
			address_of(from->memset.dst), from->memset.pitch, from->memset.value,
			from->memset.elementSize,     from->memset.width, from->memset.height
		};
		return CUDA_SUCCESS;
	case CU_GRAPH_NODE_TYPE_HOST:
		work->host = (struct mg_host_work){ from->host.fn, from->host.userData };
		return CUDA_SUCCESS;
	case CU_GRAPH_NODE_TYPE_GRAPH:
		work->graph = GRAPH(from->graph.graph);
		return CUDA_SUCCESS;
	case CU_GRAPH_NODE_TYPE_EMPTY:
		return CUDA_SUCCESS;
	case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
	case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
		work->event = (struct mg_event *)from->eventWait.event;
		return CUDA_SUCCESS;
	case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
		return read_allocation(&from->alloc, &work->alloc);
	case CU_GRAPH_NODE_TYPE_MEM_FREE:
		work->to_free = address_of(from->free.dptr);
		return CUDA_SUCCESS;
	}
	return libcuda_unsupported("a graph node of this type");
}

static enum mg_error deliver(const struct target *target, struct mg_work *work)
{
	if (target->graph)
		return mg_graph_add_node(NODES(target->added), GRAPH(target->graph),
					 NODES(target->after), target->count, work);
	if (target->exec)
		return mg_exec_set_work(EXEC(target->exec), NODE(target->node), work);
	return mg_node_set_work(NODE(target->node), work);
}

static CUresult put(const struct target *target, CUgraphNodeParams *from)
{
	struct arguments arguments = { 0 };
	struct mg_work work = { 0 };
	CUresult ret = FIRST_ERROR(libcuda_ready(), libcuda_require(target && from),
				   read_work(from, &work, &arguments),
				   libcuda_core(deliver(target, &work)));

	if (!ret && from->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
		from->alloc.dptr = (uintptr_t)work.alloc.address;
	free(arguments.storage);
	return ret;
}

/* @body is @size bytes of one kind's description, and lies @offset bytes into the common one. */
static CUresult put_body(const struct target *target, CUgraphNodeType type, size_t offset,
			 const void *body, size_t size)
{
	CUgraphNodeParams whole = { .type = type };

	if (!body)
		return CUDA_ERROR_INVALID_VALUE;
	memcpy((char *)&whole + offset, body, size);
	return put(target, &whole);
}

#define PUT_PART(target, type, field, body, size) \
	put_body(target, CU_GRAPH_NODE_TYPE_##type, offsetof(CUgraphNodeParams, field), body, size)
/* NOLINTNEXTLINE(bugprone-sizeof-expression) */
#define PUT(target, type, field, body) PUT_PART(target, type, field, body, sizeof(*(body)))
#define CALL(name, parameters, result) \
	CUresult name parameters       \
	{                              \
		return result;         \
	}

/* clang-format off */
CALL(cuGraphAddNode_v2, (CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
			 const CUgraphEdgeData *edges, size_t count, CUgraphNodeParams *work),
     put(NEW, work))
CALL(cuGraphNodeSetParams, (CUgraphNode node, CUgraphNodeParams *work), put(IN_GRAPH, work))
CALL(cuGraphExecNodeSetParams, (CUgraphExec exec, CUgraphNode node, CUgraphNodeParams *work),
     put(IN_EXEC, work))

CALL(cuGraphAddEmptyNode, (__MG_CU_NEW_NODE),
     put(NEW, &(CUgraphNodeParams){ .type = CU_GRAPH_NODE_TYPE_EMPTY }))
CALL(cuGraphAddKernelNode_v2, (__MG_CU_NEW_NODE, const CUDA_KERNEL_NODE_PARAMS *launch),
     PUT(NEW, KERNEL, kernel, launch))
CALL(cuGraphKernelNodeSetParams_v2, (CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch),
     PUT(IN_GRAPH, KERNEL, kernel, launch))
CALL(cuGraphExecKernelNodeSetParams_v2,
     (CUgraphExec exec, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch),
     PUT(IN_EXEC, KERNEL, kernel, launch))
CALL(cuGraphAddMemcpyNode, (__MG_CU_NEW_NODE, const CUDA_MEMCPY3D *copy, CUcontext context),
     PUT(NEW, MEMCPY, memcpy.copyParams, copy))
CALL(cuGraphMemcpyNodeSetParams, (CUgraphNode node, const CUDA_MEMCPY3D *copy),
     PUT(IN_GRAPH, MEMCPY, memcpy.copyParams, copy))
CALL(cuGraphExecMemcpyNodeSetParams,
     (CUgraphExec exec, CUgraphNode node, const CUDA_MEMCPY3D *copy, CUcontext context),
     PUT(IN_EXEC, MEMCPY, memcpy.copyParams, copy))
CALL(cuGraphAddMemsetNode, (__MG_CU_NEW_NODE, const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context),
     PUT(NEW, MEMSET, memset, fill))
CALL(cuGraphMemsetNodeSetParams, (CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *fill),
     PUT(IN_GRAPH, MEMSET, memset, fill))
CALL(cuGraphExecMemsetNodeSetParams,
     (CUgraphExec exec, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context),
     PUT(IN_EXEC, MEMSET, memset, fill))
CALL(cuGraphAddHostNode, (__MG_CU_NEW_NODE, const CUDA_HOST_NODE_PARAMS *call),
     PUT(NEW, HOST, host, call))
CALL(cuGraphHostNodeSetParams, (CUgraphNode node, const CUDA_HOST_NODE_PARAMS *call),
     PUT(IN_GRAPH, HOST, host, call))
CALL(cuGraphExecHostNodeSetParams,
     (CUgraphExec exec, CUgraphNode node, const CUDA_HOST_NODE_PARAMS *call),
     PUT(IN_EXEC, HOST, host, call))
CALL(cuGraphAddChildGraphNode, (__MG_CU_NEW_NODE, CUgraph child), PUT(NEW, GRAPH, graph, &child))
CALL(cuGraphExecChildGraphNodeSetParams, (CUgraphExec exec, CUgraphNode node, CUgraph child),
     PUT(IN_EXEC, GRAPH, graph, &child))
CALL(cuGraphAddEventRecordNode, (__MG_CU_NEW_NODE, CUevent event),
     PUT(NEW, EVENT_RECORD, eventRecord, &event))
CALL(cuGraphEventRecordNodeSetEvent, (CUgraphNode node, CUevent event),
     PUT(IN_GRAPH, EVENT_RECORD, eventRecord, &event))
CALL(cuGraphExecEventRecordNodeSetEvent, (CUgraphExec exec, CUgraphNode node, CUevent event),
     PUT(IN_EXEC, EVENT_RECORD, eventRecord, &event))
CALL(cuGraphAddEventWaitNode, (__MG_CU_NEW_NODE, CUevent event), PUT(NEW, WAIT_EVENT, eventWait, &event))
CALL(cuGraphEventWaitNodeSetEvent, (CUgraphNode node, CUevent event),
     PUT(IN_GRAPH, WAIT_EVENT, eventWait, &event))
CALL(cuGraphExecEventWaitNodeSetEvent, (CUgraphExec exec, CUgraphNode node, CUevent event),
     PUT(IN_EXEC, WAIT_EVENT, eventWait, &event))
CALL(cuGraphAddMemFreeNode, (__MG_CU_NEW_NODE, CUdeviceptr pointer), PUT(NEW, MEM_FREE, free, &pointer))

FORWARD(cuGraphKernelNodeGetAttribute,
	(CUgraphNode node, CUkernelNodeAttrID id, CUkernelNodeAttrValue *value),
	mg_node_get_attribute(NODE(node), (enum mg_attribute)id, value))
FORWARD(cuGraphKernelNodeSetAttribute,
	(CUgraphNode node, CUkernelNodeAttrID id, const CUkernelNodeAttrValue *value),
	mg_node_set_attribute(NODE(node), (enum mg_attribute)id, value))
FORWARD(cuGraphKernelNodeCopyAttributes, (CUgraphNode to, CUgraphNode from),
	mg_node_copy_attributes(NODE(to), NODE(from)))
/* clang-format on */

OLD(cuGraphAddKernelNode, (__MG_CU_NEW_NODE, const void *launch))
{
	return PUT_PART(NEW, KERNEL, kernel, launch, OLD_LAUNCH_SIZE);
}

OLD(cuGraphKernelNodeSetParams, (CUgraphNode node, const void *launch))
{
	return PUT_PART(IN_GRAPH, KERNEL, kernel, launch, OLD_LAUNCH_SIZE);
}

OLD(cuGraphExecKernelNodeSetParams, (CUgraphExec exec, CUgraphNode node, const void *launch))
{
	return PUT_PART(IN_EXEC, KERNEL, kernel, launch, OLD_LAUNCH_SIZE);
}

CUresult cuGraphAddMemAllocNode(__MG_CU_NEW_NODE, CUDA_MEM_ALLOC_NODE_PARAMS *allocation)
{
	CUgraphNodeParams whole = { .type = CU_GRAPH_NODE_TYPE_MEM_ALLOC };
	CUresult ret;

	if (!allocation)
		return CUDA_ERROR_INVALID_VALUE;
	whole.alloc = *allocation;
	ret = put(NEW, &whole);
	allocation->dptr = whole.alloc.dptr;
	return ret;
}

static CUresult get_any(CUgraphNode node, const void *result, struct mg_work *work)
{
	return FIRST_ERROR(libcuda_ready(), libcuda_require(result),
			   libcuda_core(mg_node_get_work(NODE(node), work)));
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type)
{
	struct mg_work work;
	CUresult ret = get_any(node, type, &work);

	if (!ret)
		*type = (CUgraphNodeType)work.kind;
	return ret;
}

static CUDA_KERNEL_NODE_PARAMS describe_launch(const struct mg_kernel_work *launch)
{
	return (CUDA_KERNEL_NODE_PARAMS){
		.func = (CUfunction)launch->kernel,
		.gridDimX = launch->grid.x,
		.gridDimY = launch->grid.y,
		.gridDimZ = launch->grid.z,
		.blockDimX = launch->block.x,
		.blockDimY = launch->block.y,
		.blockDimZ = launch->block.z,
		.sharedMemBytes = launch->dynamic_shared,
		.kernelParams = launch->args,
	};
}

static CUmemorytype type_at(const void *address)
{
	struct mg_pointer_info info;

	return libcuda_locate((uintptr_t)address, &info) || info.kind == MG_MEMORY_PINNED ?
		       CU_MEMORYTYPE_HOST :
		       CU_MEMORYTYPE_DEVICE;
}

#define SIDE(end, box)                                                        \
	.end##MemoryType = type_at((box).start), .end##Host = (box).start,    \
	.end##Device = (uintptr_t)(box).start, .end##Pitch = (box).row_pitch, \
	.end##Height = (box).row_pitch ? (box).slice_pitch / (box).row_pitch : 0

static CUDA_MEMCPY3D describe_copy(const struct mg_box_copy *copy)
{
	return (CUDA_MEMCPY3D){ SIDE(src, copy->from), SIDE(dst, copy->to),
				.WidthInBytes = copy->width, .Height = copy->height,
				.Depth = copy->depth };
}

static CUDA_MEMSET_NODE_PARAMS describe_fill(const struct mg_box_fill *fill)
{
	return (CUDA_MEMSET_NODE_PARAMS){ (uintptr_t)fill->to, fill->pitch, fill->value,
					  fill->element_size,  fill->width, fill->height };
}

static CUDA_MEM_ALLOC_NODE_PARAMS describe_allocation(const struct mg_alloc_work *alloc)
{
	return (CUDA_MEM_ALLOC_NODE_PARAMS){
		.poolProps = { .allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
			       .location = { CU_MEM_LOCATION_TYPE_DEVICE, alloc->device } },
		.bytesize = alloc->size,
		.dptr = (uintptr_t)alloc->address,
	};
}

#define GETTER(name, type, wanted, ...)                                                         \
	CUresult name(CUgraphNode node, __typeof__(type) *result)                               \
	{                                                                                       \
		struct mg_work work;                                                            \
		CUresult ret =                                                                  \
			get_any(node, result, &work) ?: libcuda_require(work.kind == (wanted)); \
                                                                                                \
		if (!ret)                                                                       \
			*result = __VA_ARGS__;                                                  \
		return ret;                                                                     \
	}

/* clang-format off */
GETTER(cuGraphKernelNodeGetParams_v2, CUDA_KERNEL_NODE_PARAMS, MG_WORK_KERNEL,
       describe_launch(&work.launch))
GETTER(cuGraphMemcpyNodeGetParams, CUDA_MEMCPY3D, MG_WORK_COPY, describe_copy(&work.copy))
GETTER(cuGraphMemsetNodeGetParams, CUDA_MEMSET_NODE_PARAMS, MG_WORK_FILL, describe_fill(&work.fill))
GETTER(cuGraphHostNodeGetParams, CUDA_HOST_NODE_PARAMS, MG_WORK_HOST,
       (CUDA_HOST_NODE_PARAMS){ work.host.function, work.host.data })
GETTER(cuGraphChildGraphNodeGetGraph, CUgraph, MG_WORK_GRAPH, (CUgraph)work.graph)
GETTER(cuGraphEventRecordNodeGetEvent, CUevent, MG_WORK_RECORD_EVENT, (CUevent)work.event)
GETTER(cuGraphEventWaitNodeGetEvent, CUevent, MG_WORK_WAIT_EVENT, (CUevent)work.event)
GETTER(cuGraphMemAllocNodeGetParams, CUDA_MEM_ALLOC_NODE_PARAMS, MG_WORK_ALLOC,
       describe_allocation(&work.alloc))
GETTER(cuGraphMemFreeNodeGetParams, CUdeviceptr, MG_WORK_FREE, (uintptr_t)work.to_free)
/* clang-format on */

OLD(cuGraphKernelNodeGetParams, (CUgraphNode node, void *launch))
{
	CUDA_KERNEL_NODE_PARAMS whole;
	CUresult ret = libcuda_require(launch) ?: cuGraphKernelNodeGetParams_v2(node, &whole);

	if (!ret)
		memcpy(launch, &whole, OLD_LAUNCH_SIZE);
	return ret;
}
