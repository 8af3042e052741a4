// SPDX-License-Identifier: MIT
/* A graph's shape: its nodes and edges. */
#include "graph.h"

#define MAX_DEPTH 256

pthread_mutex_t mg_graph_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t last_id;

static size_t set_find(const struct mg_node_set *set, const struct mg_graph_node *node)
{
	size_t i = 0;

	while (i < set->count && set->nodes[i] != node)
		i++;
	return i;
}

bool mg_set_has(const struct mg_node_set *set, const struct mg_graph_node *node)
{
	return set_find(set, node) < set->count;
}

enum mg_error mg_set_add(struct mg_node_set *set, struct mg_graph_node *node)
{
	if (set->count == set->room) {
		size_t room = set->room * 2 + 2;
		struct mg_graph_node **grown = reallocarray(set->nodes, room, sizeof(void *));

		if (!grown)
			return MG_ERROR_OUT_OF_MEMORY;
		set->nodes = grown;
		set->room = room;
	}
	set->nodes[set->count++] = node;
	return MG_SUCCESS;
}

static void set_remove(struct mg_node_set *set, const struct mg_graph_node *node)
{
	size_t i = set_find(set, node);

	if (i < set->count)
		memmove(set->nodes + i, set->nodes + i + 1, (--set->count - i) * sizeof(void *));
}

static void unlink_nodes(struct mg_graph_node *from, struct mg_graph_node *to)
{
	set_remove(&from->before, to);
	set_remove(&to->after, from);
}

static enum mg_error link_nodes(struct mg_graph_node *from, struct mg_graph_node *to)
{
	enum mg_error error;

	if (from == to || mg_set_has(&to->after, from))
		return mg_refuse(MG_ERROR_INVALID_VALUE,
				 "an edge joins two different nodes, and only once");
	error = mg_set_add(&from->before, to) ?: mg_set_add(&to->after, from);
	if (error)
		unlink_nodes(from, to);
	return error;
}

static void free_node(struct mg_graph_node *node)
{
	if (!node->graph->is_private)
		mg_handle_remove(&node->handle);
	mg_node_drop_work(node);
	free(node->after.nodes);
	free(node->before.nodes);
	free(node);
}

static void remove_node_locked(struct mg_graph_node *node)
{
	struct mg_node_set *all = &node->graph->nodes;

	while (node->after.count)
		unlink_nodes(node->after.nodes[0], node);
	while (node->before.count)
		unlink_nodes(node, node->before.nodes[0]);
	set_remove(all, node);
	for (size_t i = node->index; i < all->count; i++)
		all->nodes[i]->index = i;
	free_node(node);
}

static enum mg_error append_empty_locked(struct mg_graph *graph, struct mg_graph_node **result)
{
	struct mg_graph_node *node = calloc(1, sizeof(*node));

	if (!node ||
	    (!graph->is_private && !mg_handle_add(&node->handle, MG_HANDLE_NODE, NULL, NULL))) {
		free(node);
		return MG_ERROR_OUT_OF_MEMORY;
	}
	node->graph = graph;
	node->id = ++last_id;
	node->index = graph->nodes.count;
	node->work.kind = MG_WORK_EMPTY;
	node->hints = MG_DEFAULT_HINTS;
	if (mg_set_add(&graph->nodes, node)) {
		free_node(node);
		return MG_ERROR_OUT_OF_MEMORY;
	}
	*result = node;
	return MG_SUCCESS;
}

/* Needs the lock unless the graph is private. */
void mg_graph_free(struct mg_graph *graph)
{
	if (!graph->is_private)
		mg_handle_remove(&graph->handle);
	for (size_t i = 0; i < graph->nodes.count; i++)
		free_node(graph->nodes.nodes[i]);
	mg_graph_drop_holds(graph);
	free(graph->nodes.nodes);
	free(graph->order.nodes);
	free(graph);
}

enum mg_error mg_graph_make_locked(struct mg_graph **result, bool is_private, unsigned int depth)
{
	struct mg_graph *graph;

	if (depth > MAX_DEPTH)
		return mg_refuse(MG_ERROR_INVALID_VALUE, "graphs nest at most %d deep", MAX_DEPTH);
	graph = calloc(1, sizeof(*graph));
	if (!graph ||
	    (!is_private && !mg_handle_add(&graph->handle, MG_HANDLE_GRAPH, NULL, NULL))) {
		free(graph);
		return MG_ERROR_OUT_OF_MEMORY;
	}
	graph->id = ++last_id;
	graph->is_private = is_private;
	graph->depth = depth;
	INIT_LIST_HEAD(&graph->holds);
	*result = graph;
	return MG_SUCCESS;
}

static enum mg_error copy_nodes_locked(struct mg_graph *copy, const struct mg_graph *graph)
{
	enum mg_error error = MG_SUCCESS;

	for (size_t i = 0; !error && i < graph->nodes.count; i++) {
		const struct mg_graph_node *original = graph->nodes.nodes[i];
		struct mg_graph_node *node;

		error = append_empty_locked(copy, &node);
		if (error)
			return error;
		node->original_id = original->id;
		node->hints = original->hints;
		error = mg_node_hold_work_locked(node, &original->work, original);
	}
	for (size_t i = 0; !error && i < graph->nodes.count; i++) {
		const struct mg_node_set *after = &graph->nodes.nodes[i]->after;

		for (size_t j = 0; !error && j < after->count; j++)
			error = link_nodes(copy->nodes.nodes[after->nodes[j]->index],
					   copy->nodes.nodes[i]);
	}
	return error;
}

enum mg_error mg_graph_copy_locked(struct mg_graph **result, const struct mg_graph *graph,
				   bool is_private, unsigned int depth)
{
	struct mg_graph *copy;
	enum mg_error error;

	if (graph->has_memory_nodes && (!is_private || depth))
		return mg_refuse(MG_ERROR_NOT_SUPPORTED,
				 "a graph that allocates or frees cannot be cloned or nested");
	error = mg_graph_make_locked(&copy, is_private, depth);
	if (error)
		return error;
	copy->has_memory_nodes = graph->has_memory_nodes;
	error = copy_nodes_locked(copy, graph) ?: mg_graph_copy_holds(copy, graph);
	if (!error && is_private)
		error = mg_graph_sort(copy);
	if (error)
		mg_graph_free(copy);
	else
		*result = copy;
	return error;
}

enum mg_error mg_graph_create(struct mg_graph **graph)
{
	enum mg_error error = graph ? mg_enter() : MG_ERROR_INVALID_VALUE;

	pthread_mutex_lock(&mg_graph_lock);
	error = error ?: mg_graph_make_locked(graph, false, 0);
	pthread_mutex_unlock(&mg_graph_lock);
	return error;
}

static enum mg_error destroy_locked(struct mg_graph *graph)
{
	if (graph->is_capturing)
		return MG_ERROR_ILLEGAL_STATE;
	if (graph->depth)
		return mg_refuse(MG_ERROR_INVALID_VALUE, "a child graph goes with its node");
	mg_graph_free(graph);
	return MG_SUCCESS;
}

enum mg_error mg_graph_destroy(struct mg_graph *graph)
{
	return mg_with_graphs(graph, GRAPH, destroy_locked(graph));
}

enum mg_error mg_graph_clone(struct mg_graph **clone, struct mg_graph *graph)
{
	if (!clone)
		return MG_ERROR_INVALID_VALUE;
	return mg_with_graphs(graph, GRAPH, mg_graph_copy_locked(clone, graph, false, 0));
}

/* Looks into child graphs too. */
struct mg_graph_node *mg_graph_find_copy(const struct mg_graph *graph,
					 const struct mg_graph_node *original)
{
	struct mg_graph_node *const *nodes = graph->nodes.nodes, *found = NULL;

	if (original->index < graph->nodes.count &&
	    nodes[original->index]->original_id == original->id)
		return nodes[original->index];
	for (size_t i = 0; !found && i < graph->nodes.count; i++) {
		if (nodes[i]->original_id == original->id)
			found = nodes[i];
		else if (nodes[i]->work.kind == MG_WORK_GRAPH)
			found = mg_graph_find_copy(nodes[i]->work.graph, original);
	}
	return found;
}

static enum mg_error find_in_clone_locked(struct mg_graph_node **node,
					  struct mg_graph_node *original, struct mg_graph *clone)
{
	struct mg_graph_node *found = NULL;

	if (!mg_graph_check(original, MG_HANDLE_NODE))
		found = mg_graph_find_copy(clone, original);
	if (!node || !found)
		return MG_ERROR_INVALID_VALUE;
	*node = found;
	return MG_SUCCESS;
}

enum mg_error mg_graph_find_in_clone(struct mg_graph_node **node, struct mg_graph_node *original,
				     struct mg_graph *clone)
{
	return mg_with_graphs(clone, GRAPH, find_in_clone_locked(node, original, clone));
}

enum mg_error mg_graph_check_nodes_locked(const struct mg_graph *graph,
					  struct mg_graph_node *const *nodes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!nodes || mg_graph_check(nodes[i], MG_HANDLE_NODE) || nodes[i]->graph != graph)
			return mg_refuse(MG_ERROR_INVALID_VALUE, "node %zu is not in the graph", i);
	return MG_SUCCESS;
}

static enum mg_error check_memory_node(const struct mg_graph *graph, const struct mg_work *work)
{
	if (graph->depth)
		return mg_refuse(MG_ERROR_NOT_SUPPORTED, "a child graph cannot allocate or free");
	for (size_t i = 0; work->kind == MG_WORK_FREE && i < graph->nodes.count; i++) {
		const struct mg_work *other = &graph->nodes.nodes[i]->work;

		if (other->kind == MG_WORK_FREE && other->to_free == work->to_free)
			return mg_refuse(MG_ERROR_INVALID_VALUE, "the graph already frees %p",
					 work->to_free);
	}
	return MG_SUCCESS;
}

enum mg_error mg_graph_add_locked(struct mg_graph_node **result, struct mg_graph *graph,
				  struct mg_graph_node *const *after, size_t count,
				  struct mg_work *work)
{
	bool is_memory = work->kind == MG_WORK_ALLOC || work->kind == MG_WORK_FREE;
	enum mg_error error =
		mg_graph_check_nodes_locked(graph, after, count) ?: mg_node_check_work_locked(work);
	struct mg_graph_node *node;

	if (!error && is_memory)
		error = check_memory_node(graph, work);
	error = error ?: append_empty_locked(graph, &node);
	if (error)
		return error;
	error = mg_node_hold_work_locked(node, work, NULL);
	for (size_t i = 0; !error && i < count; i++)
		error = link_nodes(after[i], node);
	if (error) {
		remove_node_locked(node);
		return error;
	}
	if (work->kind == MG_WORK_ALLOC)
		work->alloc.address = node->work.alloc.address;
	graph->has_memory_nodes |= is_memory;
	*result = node;
	return MG_SUCCESS;
}

enum mg_error mg_graph_add_node(struct mg_graph_node **node, struct mg_graph *graph,
				struct mg_graph_node *const *after, size_t count,
				struct mg_work *work)
{
	if (!node || !work)
		return MG_ERROR_INVALID_VALUE;
	return mg_with_graphs(graph, GRAPH, mg_graph_add_locked(node, graph, after, count, work));
}

static enum mg_error check_removal(const struct mg_graph *graph)
{
	if (graph->has_memory_nodes)
		return mg_refuse(MG_ERROR_NOT_SUPPORTED,
				 "nothing can be removed from a graph that allocates or frees");
	return MG_SUCCESS;
}

static enum mg_error destroy_node_locked(struct mg_graph_node *node)
{
	enum mg_error error =
		node->graph->is_capturing ? MG_ERROR_ILLEGAL_STATE : check_removal(node->graph);

	if (!error)
		remove_node_locked(node);
	return error;
}

enum mg_error mg_node_destroy(struct mg_graph_node *node)
{
	return mg_with_graphs(node, NODE, destroy_node_locked(node));
}

static enum mg_error add_edges_locked(struct mg_graph *graph, struct mg_graph_node *const *from,
				      struct mg_graph_node *const *to, size_t count)
{
	enum mg_error error = mg_graph_check_nodes_locked(graph, from, count) ?:
				      mg_graph_check_nodes_locked(graph, to, count);

	for (size_t i = 0; !error && i < count; i++) {
		error = link_nodes(from[i], to[i]);
		for (size_t added = 0; error && added < i; added++)
			unlink_nodes(from[added], to[added]);
	}
	return error;
}

enum mg_error mg_graph_add_edges(struct mg_graph *graph, struct mg_graph_node *const *from,
				 struct mg_graph_node *const *to, size_t count)
{
	return mg_with_graphs(graph, GRAPH, add_edges_locked(graph, from, to, count));
}

static enum mg_error remove_edges_locked(struct mg_graph *graph, struct mg_graph_node *const *from,
					 struct mg_graph_node *const *to, size_t count)
{
	enum mg_error error = mg_graph_check_nodes_locked(graph, from, count) ?:
				      mg_graph_check_nodes_locked(graph, to, count);

	error = error ?: check_removal(graph);
	for (size_t i = 0; !error && i < count; i++)
		if (!mg_set_has(&to[i]->after, from[i]))
			error = mg_refuse(MG_ERROR_INVALID_VALUE, "edge %zu is not in the graph",
					  i);
	for (size_t i = 0; !error && i < count; i++)
		unlink_nodes(from[i], to[i]);
	return error;
}

enum mg_error mg_graph_remove_edges(struct mg_graph *graph, struct mg_graph_node *const *from,
				    struct mg_graph_node *const *to, size_t count)
{
	return mg_with_graphs(graph, GRAPH, remove_edges_locked(graph, from, to, count));
}
