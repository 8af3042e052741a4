// SPDX-License-Identifier: MIT
/* Reading a graph's shape: as lists, or as a drawing. */
#include <inttypes.h>

#include "graph.h"

/* Clears the places that were left over. */
static void end_list(struct mg_graph_node **list, size_t room, size_t found, size_t *count)
{
	for (size_t i = found; list && i < room; i++)
		list[i] = NULL;
	*count = list ? min(found, room) : found;
}

static enum mg_error list_nodes(const struct mg_node_set *set, bool only_roots,
				struct mg_graph_node **list, size_t *count)
{
	size_t found = 0;

	if (!count)
		return MG_ERROR_INVALID_VALUE;
	for (size_t i = 0; i < set->count; i++) {
		if (only_roots && set->nodes[i]->after.count)
			continue;
		if (list && found < *count)
			list[found] = set->nodes[i];
		found++;
	}
	end_list(list, list ? *count : 0, found, count);
	return MG_SUCCESS;
}

enum mg_error mg_graph_get_nodes(struct mg_graph *graph, struct mg_graph_node **nodes,
				 size_t *count)
{
	return mg_with_graphs(graph, GRAPH, list_nodes(&graph->nodes, false, nodes, count));
}

enum mg_error mg_graph_get_roots(struct mg_graph *graph, struct mg_graph_node **nodes,
				 size_t *count)
{
	return mg_with_graphs(graph, GRAPH, list_nodes(&graph->nodes, true, nodes, count));
}

enum mg_error mg_node_get_dependencies(struct mg_graph_node *node, struct mg_graph_node **nodes,
				       size_t *count)
{
	return mg_with_graphs(node, NODE, list_nodes(&node->after, false, nodes, count));
}

enum mg_error mg_node_get_dependents(struct mg_graph_node *node, struct mg_graph_node **nodes,
				     size_t *count)
{
	return mg_with_graphs(node, NODE, list_nodes(&node->before, false, nodes, count));
}

static enum mg_error list_edges(const struct mg_graph *graph, struct mg_graph_node **from,
				struct mg_graph_node **to, size_t *count)
{
	size_t found = 0, room;

	if (!count || !from != !to)
		return MG_ERROR_INVALID_VALUE;
	room = from ? *count : 0;
	for (size_t i = 0; i < graph->nodes.count; i++) {
		struct mg_graph_node *node = graph->nodes.nodes[i];

		for (size_t j = 0; j < node->after.count; j++, found++) {
			if (found < room) {
				from[found] = node->after.nodes[j];
				to[found] = node;
			}
		}
	}
	end_list(from, room, found, count);
	end_list(to, room, found, count);
	return MG_SUCCESS;
}

enum mg_error mg_graph_get_edges(struct mg_graph *graph, struct mg_graph_node **from,
				 struct mg_graph_node **to, size_t *count)
{
	return mg_with_graphs(graph, GRAPH, list_edges(graph, from, to, count));
}

static const char *label_of(const struct mg_work *work)
{
	static const char *const kinds[] = {
		[MG_WORK_KERNEL] = "KERNEL",	     [MG_WORK_COPY] = "MEMCPY",
		[MG_WORK_FILL] = "MEMSET",	     [MG_WORK_HOST] = "HOST",
		[MG_WORK_GRAPH] = "GRAPH",	     [MG_WORK_EMPTY] = "EMPTY",
		[MG_WORK_WAIT_EVENT] = "EVENT_WAIT", [MG_WORK_RECORD_EVENT] = "EVENT_RECORD",
		[MG_WORK_ALLOC] = "MEM_ALLOC",	     [MG_WORK_FREE] = "MEM_FREE",
	};
	const struct mg_kernel *kernel = work->launch.kernel;

	if (work->kind == MG_WORK_KERNEL && !mg_handle_check(kernel, MG_HANDLE_KERNEL))
		return mg_desc_strings(kernel->module->desc) + kernel->desc->name;
	return kinds[work->kind];
}

static void draw(const struct mg_graph *graph, FILE *out)
{
	fprintf(out, "subgraph cluster_%" PRIu64 " {\n", graph->id);
	for (size_t i = 0; i < graph->nodes.count; i++) {
		const struct mg_graph_node *node = graph->nodes.nodes[i];

		fprintf(out, "node_%" PRIu64 " [label=\"%zu\\n%s\"];\n", node->id, i,
			label_of(&node->work));
		for (size_t j = 0; j < node->after.count; j++)
			fprintf(out, "node_%" PRIu64 " -> node_%" PRIu64 ";\n",
				node->after.nodes[j]->id, node->id);
		if (node->work.kind == MG_WORK_GRAPH)
			draw(node->work.graph, out);
	}
	fputs("}\n", out);
}

static enum mg_error write_dot(const struct mg_graph *graph, const char *path)
{
	FILE *out = fopen(path, "we");

	if (out) {
		fputs("digraph dot {\n", out);
		draw(graph, out);
		fputs("}\n", out);
	}
	if (!out || fclose(out))
		return mg_refuse(MG_ERROR_OPERATING_SYSTEM, "cannot write %s: %m", path);
	return MG_SUCCESS;
}

enum mg_error mg_graph_write_dot(struct mg_graph *graph, const char *path)
{
	return path ? mg_with_graphs(graph, GRAPH, write_dot(graph, path)) : MG_ERROR_INVALID_VALUE;
}
