// SPDX-License-Identifier: MIT
/* Executable graphs: their life, their launches, and changes to them. */
#include "graph.h"

struct mg_graph_exec {
	struct mg_handle handle;
	struct list_head node; /* in @allocating, if it has memory nodes */
	uint64_t source_id;
	unsigned long long flags;

	/** @lock: Guards all below. Nests inside the graphs' lock. */
	pthread_mutex_t lock;
	struct mg_graph *graph;
	struct mg_point last; /* the end of its latest launch */
	unsigned int resets; /* of that point's context */
};

/* Two of one graph would allocate the same addresses. */
static struct list_head allocating = LIST_HEAD_INIT(allocating);
static pthread_mutex_t allocating_lock = PTHREAD_MUTEX_INITIALIZER;

static struct mg_point last_launch_locked(const struct mg_graph_exec *exec)
{
	if (exec->last.context && READ_ONCE(exec->last.context->resets) == exec->resets)
		return exec->last;
	return (struct mg_point){ 0 };
}

static void free_graph(void *graph, enum mg_error status)
{
	mg_graph_free(graph);
}

/* Its memory and user objects must outlast the launches. */
static void retire_locked(struct mg_graph_exec *exec, struct mg_graph *graph)
{
	struct mg_point last = last_launch_locked(exec);

	mg_graph_close_branches(graph);
	mg_call_after(&last, free_graph, graph);
}

static void destroy_exec(struct mg_handle *handle)
{
	struct mg_graph_exec *exec = container_of(handle, struct mg_graph_exec, handle);

	pthread_mutex_lock(&allocating_lock);
	list_del(&exec->node);
	pthread_mutex_unlock(&allocating_lock);
	if (exec->graph)
		retire_locked(exec, exec->graph);
	pthread_mutex_destroy(&exec->lock);
	free(exec);
}

static enum mg_error claim_memory_nodes(struct mg_graph_exec *exec)
{
	enum mg_error error = MG_SUCCESS;
	struct mg_graph_exec *other;

	pthread_mutex_lock(&allocating_lock);
	list_for_each_entry(other, &allocating, node)
		if (other->source_id == exec->source_id)
			error = mg_refuse(
				MG_ERROR_NOT_SUPPORTED,
				"a graph that allocates or frees has one instance at a time");
	list_add(&exec->node, &allocating);
	pthread_mutex_unlock(&allocating_lock);
	return error;
}

static enum mg_error instantiate_locked(struct mg_graph_exec **result, struct mg_graph *graph,
					unsigned long long flags, struct mg_context *context)
{
	struct mg_graph_exec *exec = calloc(1, sizeof(*exec));
	enum mg_error error;

	if (!exec)
		return MG_ERROR_OUT_OF_MEMORY;
	pthread_mutex_init(&exec->lock, NULL);
	INIT_LIST_HEAD(&exec->node);
	exec->source_id = graph->id;
	exec->flags = flags;
	error = graph->has_memory_nodes ? claim_memory_nodes(exec) : MG_SUCCESS;
	error = error ?: mg_graph_copy_locked(&exec->graph, graph, true, 0);
	if (!error && !mg_handle_add(&exec->handle, MG_HANDLE_EXEC, context, destroy_exec))
		error = MG_ERROR_OUT_OF_MEMORY;
	if (error)
		destroy_exec(&exec->handle);
	else
		*result = exec;
	return error;
}

enum mg_error mg_graph_instantiate(struct mg_graph_exec **exec, struct mg_graph *graph,
				   unsigned long long flags)
{
	struct mg_context *context;
	enum mg_error error =
		exec && !(flags & ~(MG_EXEC_AUTO_FREE | MG_EXEC_NODE_PRIORITY | 0ull)) ?
			mg_context_current(&context) :
			MG_ERROR_INVALID_VALUE;

	return error ?:
		       mg_with_graphs(graph, GRAPH,
				      instantiate_locked(exec, graph, flags, context));
}

enum mg_error mg_exec_destroy(struct mg_graph_exec *exec)
{
	enum mg_error error =
		mg_graph_check(exec, MG_HANDLE_EXEC) ?: mg_handle_take(exec, MG_HANDLE_EXEC);

	if (!error)
		destroy_exec(&exec->handle);
	return error;
}

enum mg_error mg_exec_get_flags(struct mg_graph_exec *exec, unsigned long long *flags)
{
	enum mg_error error = flags ? mg_graph_check(exec, MG_HANDLE_EXEC) : MG_ERROR_INVALID_VALUE;

	if (!error)
		*flags = exec->flags;
	return error;
}

/* Its kernels were compiled and its memory set aside as the nodes were added. */
enum mg_error mg_exec_upload(struct mg_graph_exec *exec, struct mg_stream *stream)
{
	enum mg_error error = mg_graph_check(exec, MG_HANDLE_EXEC) ?: mg_stream_resolve(&stream);

	return error ?: mg_capture_refuse(stream);
}

static enum mg_error free_leftovers_locked(const struct mg_graph_exec *exec)
{
	const struct mg_node_set *all = &exec->graph->nodes;

	for (size_t i = 0; exec->graph->has_memory_nodes && i < all->count; i++) {
		const struct mg_graph_node *node = all->nodes[i];

		if (node->work.kind != MG_WORK_ALLOC || !mg_graph_alloc_is_live(node->alloc))
			continue;
		if (!(exec->flags & MG_EXEC_AUTO_FREE))
			return mg_refuse(MG_ERROR_INVALID_VALUE,
					 "the graph's last launch left %p allocated",
					 node->work.alloc.address);
		mg_graph_alloc_set_live(node->alloc, false);
	}
	return MG_SUCCESS;
}

static enum mg_error launch_locked(struct mg_graph_exec *exec, struct mg_stream *stream)
{
	struct mg_point last = last_launch_locked(exec);
	int priority = READ_ONCE(stream->options.priority);
	enum mg_error error = free_leftovers_locked(exec);

	if (!error && (last.context != stream->handle.context || last.lane != stream->lane))
		error = mg_queue_wait(stream, &last);
	if (error)
		return error;
	error = mg_graph_replay(exec->graph, stream,
				exec->flags & MG_EXEC_NODE_PRIORITY ? NULL : &priority);
	exec->resets = READ_ONCE(stream->handle.context->resets);
	return mg_queue_tail(stream, &exec->last) ?: error;
}

enum mg_error mg_exec_launch(struct mg_graph_exec *exec, struct mg_stream *stream)
{
	enum mg_error error = mg_graph_check(exec, MG_HANDLE_EXEC) ?: mg_stream_resolve(&stream);

	error = error ?: mg_capture_refuse(stream);
	if (error)
		return error;
	pthread_mutex_lock(&exec->lock);
	error = launch_locked(exec, stream);
	pthread_mutex_unlock(&exec->lock);
	return error;
}

static enum mg_update_result compare_work(const struct mg_work *old, const struct mg_work *new)
{
	if (old->kind != new->kind)
		return MG_UPDATE_KIND_CHANGED;
	if (new->kind == MG_WORK_KERNEL &&
	    (old->launch.options.flags ^ new->launch.options.flags) & MG_LAUNCH_COOPERATIVE)
		return MG_UPDATE_PARAMETERS_CHANGED;
	return MG_UPDATE_DONE;
}

/* Nodes are paired by their age. Returns whether they all match. */
static bool compare(const struct mg_graph *old, const struct mg_graph *new,
		    struct mg_update_info *info)
{
	*info = (struct mg_update_info){ .result = MG_UPDATE_TOPOLOGY_CHANGED };
	if (old->nodes.count != new->nodes.count)
		return false;
	for (size_t i = 0; i < new->nodes.count; i++) {
		struct mg_graph_node *was = old->nodes.nodes[i], *node = new->nodes.nodes[i];

		*info = (struct mg_update_info){ MG_UPDATE_TOPOLOGY_CHANGED, node, NULL };
		if (was->after.count != node->after.count)
			return false;
		for (size_t j = 0; j < node->after.count; j++) {
			info->from = node->after.nodes[j];
			if (was->after.nodes[j]->index != info->from->index)
				return false;
		}
		*info = (struct mg_update_info){ compare_work(&was->work, &node->work), node,
						 NULL };
		if (info->result || (node->work.kind == MG_WORK_GRAPH &&
				     !compare(was->work.graph, node->work.graph, info)))
			return false;
	}
	*info = (struct mg_update_info){ .result = MG_UPDATE_DONE };
	return true;
}

/* The user goes on naming nodes by the first graph's, and a disabled one stays so. */
static void inherit(struct mg_graph *new, const struct mg_graph *old)
{
	for (size_t i = 0; i < new->nodes.count; i++) {
		struct mg_graph_node *was = old->nodes.nodes[i], *node = new->nodes.nodes[i];

		node->original_id = was->original_id;
		node->disabled = was->disabled;
		if (node->work.kind == MG_WORK_GRAPH)
			inherit(node->work.graph, was->work.graph);
	}
}

static enum mg_error replace_locked(struct mg_graph_exec *exec, struct mg_graph **place,
				    struct mg_graph *graph, struct mg_update_info *info)
{
	enum mg_error error = mg_graph_check(graph, MG_HANDLE_GRAPH);
	struct mg_graph *old = *place;

	if (error)
		return error;
	if (!compare(old, graph, info))
		return MG_ERROR_UPDATE_FAILED;
	error = mg_graph_copy_locked(place, graph, true, old->depth);
	if (error) {
		info->result = MG_UPDATE_FAILED;
		return error;
	}
	inherit(*place, old);
	retire_locked(exec, old);
	return MG_SUCCESS;
}

#define with_exec(exec, call)                                       \
	mg_with_graphs(exec, EXEC, ({                               \
			       enum mg_error changed;               \
			       pthread_mutex_lock(&(exec)->lock);   \
			       changed = (call);                    \
			       pthread_mutex_unlock(&(exec)->lock); \
			       changed;                             \
		       }))

enum mg_error mg_exec_update(struct mg_graph_exec *exec, struct mg_graph *graph,
			     struct mg_update_info *info)
{
	if (!info)
		return MG_ERROR_INVALID_VALUE;
	*info = (struct mg_update_info){ .result = MG_UPDATE_FAILED };
	return with_exec(exec, replace_locked(exec, &exec->graph, graph, info));
}

static struct mg_graph_node *find_locked(const struct mg_graph_exec *exec,
					 const struct mg_graph_node *original)
{
	return mg_graph_check(original, MG_HANDLE_NODE) ? NULL :
							  mg_graph_find_copy(exec->graph, original);
}

static enum mg_error set_work_locked(struct mg_graph_exec *exec, struct mg_graph_node *original,
				     const struct mg_work *work)
{
	struct mg_graph_node *node = find_locked(exec, original);
	struct mg_update_info info;
	enum mg_error error;

	if (!node || !work)
		return MG_ERROR_INVALID_VALUE;
	if (work->kind != MG_WORK_GRAPH || node->work.kind != MG_WORK_GRAPH)
		return mg_node_change_work_locked(node, work);
	error = replace_locked(exec, &node->work.graph, work->graph, &info);
	return error == MG_ERROR_UPDATE_FAILED ? MG_ERROR_INVALID_VALUE : error;
}

enum mg_error mg_exec_set_work(struct mg_graph_exec *exec, struct mg_graph_node *node,
			       const struct mg_work *work)
{
	return with_exec(exec, set_work_locked(exec, node, work));
}

static enum mg_error switch_locked(struct mg_graph_exec *exec, struct mg_graph_node *original,
				   unsigned int *enabled, bool set)
{
	struct mg_graph_node *node = find_locked(exec, original);

	if (!node || !enabled || node->work.kind > MG_WORK_FILL)
		return mg_refuse(MG_ERROR_INVALID_VALUE,
				 "only a kernel, copy or fill of this graph can be disabled");
	if (set)
		node->disabled = !*enabled;
	*enabled = !node->disabled;
	return MG_SUCCESS;
}

enum mg_error mg_exec_set_enabled(struct mg_graph_exec *exec, struct mg_graph_node *node,
				  unsigned int enabled)
{
	return with_exec(exec, switch_locked(exec, node, &enabled, true));
}

enum mg_error mg_exec_get_enabled(struct mg_graph_exec *exec, struct mg_graph_node *node,
				  unsigned int *enabled)
{
	return with_exec(exec, switch_locked(exec, node, enabled, false));
}
