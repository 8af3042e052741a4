// SPDX-License-Identifier: MIT
/*
 * Launching a private graph. Its nodes are queued in order, on the launch's stream and on a few
 * of the graph's own, so that branches run side by side; an edge between streams is a wait.
 */
#include "graph.h"

#define NR_BRANCHES (MG_MAX_BRANCHES + MG_MAX_GPUS)

enum mg_error mg_graph_sort(struct mg_graph *graph)
{
	struct mg_node_set *all = &graph->nodes, *order = &graph->order;
	size_t *met = calloc(all->count + 1, sizeof(*met));
	enum mg_error error = met ? MG_SUCCESS : MG_ERROR_OUT_OF_MEMORY;

	for (size_t i = 0; !error && i < all->count; i++)
		if (!all->nodes[i]->after.count)
			error = mg_set_add(order, all->nodes[i]);
	for (size_t i = 0; !error && i < order->count; i++) {
		const struct mg_node_set *next = &order->nodes[i]->before;

		for (size_t j = 0; !error && j < next->count; j++)
			if (++met[next->nodes[j]->index] == next->nodes[j]->after.count)
				error = mg_set_add(order, next->nodes[j]);
	}
	free(met);
	if (!error && order->count < all->count)
		return mg_refuse(MG_ERROR_INVALID_VALUE, "the graph has a cycle");
	return error;
}

static void close_branch(struct mg_branch *branch)
{
	struct mg_context *context = branch->stream.handle.context;

	if (context && branch->resets == READ_ONCE(context->resets))
		mg_stream_close(&branch->stream);
	branch->stream.handle.context = NULL;
}

void mg_graph_close_branches(struct mg_graph *graph)
{
	for (size_t i = 0; i < graph->nodes.count; i++)
		if (graph->nodes.nodes[i]->work.kind == MG_WORK_GRAPH)
			mg_graph_close_branches(graph->nodes.nodes[i]->work.graph);
	for (size_t i = 0; graph->branches && i < NR_BRANCHES; i++)
		close_branch(&graph->branches[i]);
	free(graph->branches);
	graph->branches = NULL;
}

static enum mg_error open_branch(struct mg_branch *branch, struct mg_context *context,
				 const struct mg_point *start)
{
	unsigned int resets = READ_ONCE(context->resets);

	if (branch->stream.handle.context != context || branch->resets != resets) {
		close_branch(branch);
		mg_stream_open(&branch->stream, context, MG_STREAM_NON_BLOCKING);
		branch->resets = resets;
	}
	branch->used = &branch->stream;
	return mg_queue_wait(branch->used, start);
}

/* A kernel or an event belongs to a device. All else runs on that of the launch's stream. */
static enum mg_error find_context(const struct mg_work *work, struct mg_context **context)
{
	const struct mg_handle *handle;
	enum mg_error error;

	if (work->kind != MG_WORK_KERNEL && work->kind != MG_WORK_RECORD_EVENT)
		return MG_SUCCESS;
	handle = work->kind == MG_WORK_KERNEL ? (void *)work->launch.kernel : (void *)work->event;
	error = mg_handle_check(handle,
				work->kind == MG_WORK_KERNEL ? MG_HANDLE_KERNEL : MG_HANDLE_EVENT);
	if (!error)
		*context = handle->context;
	return error;
}

/* One that ends in a node that this one follows, or an unused one, or else one that is shared. */
static struct mg_branch *pick_branch(const struct mg_graph_node *node,
				     const struct mg_context *context)
{
	struct mg_branch *branches = node->graph->branches, *shared = NULL;
	size_t used;

	for (used = 0; used < NR_BRANCHES && branches[used].used; used++) {
		struct mg_branch *branch = &branches[used];

		if (branch->used->handle.context != context)
			continue;
		if (!branch->last || mg_set_has(&node->after, branch->last))
			return branch;
		if (!shared || branch->last->done.seqno < shared->last->done.seqno)
			shared = branch;
	}
	return shared && used >= MG_MAX_BRANCHES ? shared : &branches[used];
}

static enum mg_error run_kernel(struct mg_stream *stream, struct mg_kernel_work launch,
				const int *priority)
{
	launch.options.flags |= MG_LAUNCH_PRIORITY;
	if (priority)
		launch.options.priority = *priority;
	return mg_launch_run(stream, &launch);
}

static enum mg_error run(const struct mg_graph_node *node, struct mg_stream *stream,
			 const int *priority)
{
	const struct mg_work *work = &node->work;

	switch (node->disabled ? MG_WORK_EMPTY : work->kind) {
	case MG_WORK_KERNEL:
		return run_kernel(stream, work->launch, priority);
	case MG_WORK_COPY:
		return mg_copy_run_later(stream, &work->copy);
	case MG_WORK_FILL:
		return mg_fill_run(stream, &work->fill);
	case MG_WORK_HOST:
		return mg_host_run(stream, &work->host);
	case MG_WORK_GRAPH:
		return mg_graph_replay(work->graph, stream, priority);
	case MG_WORK_WAIT_EVENT:
		return mg_event_run_wait(stream, work->event);
	case MG_WORK_RECORD_EVENT:
		return mg_event_run_record(stream, work->event);
	case MG_WORK_ALLOC:
	case MG_WORK_FREE:
		return mg_graph_alloc_set_live(node->alloc, work->kind == MG_WORK_ALLOC);
	default:
		return MG_SUCCESS;
	}
}

static enum mg_error queue_node(struct mg_graph_node *node, const struct mg_point *start,
				const int *priority)
{
	struct mg_context *context = start->context;
	enum mg_error error = find_context(&node->work, &context);
	struct mg_branch *branch = pick_branch(node, context);

	if (!error && !branch->used)
		error = open_branch(branch, context, start);
	for (size_t i = 0; !error && i < node->after.count; i++)
		if (node->after.nodes[i]->branch != branch)
			error = mg_queue_wait(branch->used, &node->after.nodes[i]->done);
	node->branch = branch;
	branch->last = node;
	error = error ?: run(node, branch->used, priority);
	return error ?: mg_queue_tail(branch->used, &node->done);
}

enum mg_error mg_graph_replay(struct mg_graph *graph, struct mg_stream *stream, const int *priority)
{
	struct mg_point start, tail;
	enum mg_error error = mg_queue_tail(stream, &start);

	graph->branches = graph->branches ?: calloc(NR_BRANCHES, sizeof(*graph->branches));
	if (!graph->branches)
		return MG_ERROR_OUT_OF_MEMORY;
	graph->branches[0].used = stream;
	for (size_t i = 0; !error && i < graph->order.count; i++)
		error = queue_node(graph->order.nodes[i], &start, priority);
	/* Even after an error: the stream answers for whatever has been queued. */
	for (struct mg_branch *branch = graph->branches; branch < graph->branches + NR_BRANCHES;
	     branch++) {
		if (branch->used && branch->used != stream && !mg_queue_tail(branch->used, &tail))
			error = mg_queue_wait(stream, &tail) ?: error;
		branch->used = NULL;
		branch->last = NULL;
	}
	return error;
}
