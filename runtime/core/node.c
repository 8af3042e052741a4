// SPDX-License-Identifier: MIT
/* The work in a node. It owns copies of a kernel's arguments and of a child graph. */
#include "graph.h"

#define ARG_ALIGN 16

enum mg_error mg_node_check_work_locked(const struct mg_work *work)
{
	switch (work->kind) {
	case MG_WORK_KERNEL:
		return mg_launch_check(&work->launch);
	case MG_WORK_COPY:
		return mg_copy_check(&work->copy);
	case MG_WORK_FILL:
		return mg_fill_check(&work->fill);
	case MG_WORK_HOST:
		return work->host.function ? MG_SUCCESS : MG_ERROR_INVALID_VALUE;
	case MG_WORK_GRAPH:
		return mg_graph_check(work->graph, MG_HANDLE_GRAPH);
	case MG_WORK_WAIT_EVENT:
	case MG_WORK_RECORD_EVENT:
		return mg_graph_check(work->event, MG_HANDLE_EVENT);
	case MG_WORK_EMPTY:
	case MG_WORK_ALLOC:
	case MG_WORK_FREE:
		return MG_SUCCESS;
	}
	return MG_ERROR_INVALID_VALUE;
}

/* One allocation: the pointers, then the values. */
static enum mg_error copy_args(struct mg_kernel_work *launch)
{
	const struct mg_kernel *kernel = launch->kernel;
	enum mg_error error = mg_handle_check(kernel, MG_HANDLE_KERNEL);
	const struct mg_param_desc *params;
	size_t start;
	void **args;

	if (error)
		return error;
	params = mg_desc_params(kernel->module->desc) + kernel->desc->first_param;
	start = ALIGN((kernel->desc->nr_params + 1) * sizeof(void *), ARG_ALIGN);
	args = calloc(1, start + kernel->desc->arg_size);
	if (!args)
		return MG_ERROR_OUT_OF_MEMORY;
	for (uint32_t i = 0; i < kernel->desc->nr_params; i++)
		args[i] = memcpy((char *)args + start + params[i].offset, launch->args[i],
				 params[i].size);
	launch->args = args;
	return MG_SUCCESS;
}

/* @source is the node that it is cloned from, if any. What the node held before is dropped. */
enum mg_error mg_node_hold_work_locked(struct mg_graph_node *node, const struct mg_work *work,
				       const struct mg_graph_node *source)
{
	const struct mg_graph *graph = node->graph;
	struct mg_graph_alloc *alloc = NULL;
	enum mg_error error = MG_SUCCESS;
	struct mg_work held = *work;

	if (source && source->alloc)
		alloc = mg_graph_alloc_get(source->alloc);
	else if (work->kind == MG_WORK_KERNEL)
		error = copy_args(&held.launch);
	else if (work->kind == MG_WORK_GRAPH)
		error = mg_graph_copy_locked(&held.graph, work->graph, graph->is_private,
					     graph->depth + 1);
	else if (work->kind == MG_WORK_ALLOC)
		error = mg_graph_alloc_make(&alloc, &held.alloc);
	else if (work->kind == MG_WORK_FREE)
		alloc = mg_graph_alloc_find(work->to_free);
	if (work->kind == MG_WORK_FREE && !alloc)
		error = mg_refuse(MG_ERROR_INVALID_VALUE, "no graph has allocated %p",
				  work->to_free);
	if (error)
		return error;
	mg_node_drop_work(node);
	node->work = held;
	node->alloc = alloc;
	return MG_SUCCESS;
}

void mg_node_drop_work(struct mg_graph_node *node)
{
	if (node->work.kind == MG_WORK_KERNEL)
		free(node->work.launch.args);
	if (node->work.kind == MG_WORK_GRAPH)
		mg_graph_free(node->work.graph);
	if (node->alloc)
		mg_graph_alloc_put(node->alloc);
}

enum mg_error mg_node_change_work_locked(struct mg_graph_node *node, const struct mg_work *work)
{
	struct mg_work changed;

	if (!work || work->kind != node->work.kind)
		return mg_refuse(MG_ERROR_INVALID_VALUE, "a node keeps its kind");
	if (node->alloc)
		return mg_refuse(MG_ERROR_NOT_SUPPORTED, "a node that allocates or frees is fixed");
	changed = *work;
	if (work->kind == MG_WORK_KERNEL)
		changed.launch.options = node->work.launch.options;
	return mg_node_check_work_locked(&changed) ?:
						     mg_node_hold_work_locked(node, &changed, NULL);
}

enum mg_error mg_node_set_work(struct mg_graph_node *node, const struct mg_work *work)
{
	return mg_with_graphs(node, NODE, mg_node_change_work_locked(node, work));
}

enum mg_error mg_node_get_work(struct mg_graph_node *node, struct mg_work *work)
{
	if (!work)
		return MG_ERROR_INVALID_VALUE;
	return mg_with_graphs(node, NODE, (*work = node->work, MG_SUCCESS));
}

static enum mg_error check_kernel_node(const struct mg_graph_node *node)
{
	if (mg_graph_check(node, MG_HANDLE_NODE) || node->work.kind != MG_WORK_KERNEL)
		return mg_refuse(MG_ERROR_INVALID_VALUE, "only a kernel node has attributes");
	return MG_SUCCESS;
}

enum mg_error mg_node_get_attribute(struct mg_graph_node *node, enum mg_attribute attribute,
				    void *value)
{
	return mg_with_graphs(node, NODE,
			      check_kernel_node(node) ?:
				      mg_attribute_get(&node->hints, &node->work.launch.options,
						       attribute, value));
}

enum mg_error mg_node_set_attribute(struct mg_graph_node *node, enum mg_attribute attribute,
				    const void *value)
{
	return mg_with_graphs(node, NODE,
			      check_kernel_node(node) ?:
				      mg_attribute_set(&node->hints, &node->work.launch.options,
						       attribute, value));
}

static enum mg_error copy_attributes_locked(struct mg_graph_node *to, struct mg_graph_node *from)
{
	enum mg_error error = check_kernel_node(to) ?: check_kernel_node(from);

	if (error)
		return error;
	to->hints = from->hints;
	to->work.launch.options = from->work.launch.options;
	return MG_SUCCESS;
}

enum mg_error mg_node_copy_attributes(struct mg_graph_node *to, struct mg_graph_node *from)
{
	return mg_with_graphs(to, NODE, copy_attributes_locked(to, from));
}
