/* SPDX-License-Identifier: MIT */
/* Graphs, their nodes and what is made from them are the core's own, and belong to no context. */
#ifndef MG_LIBCUDA_GRAPH_H
#define MG_LIBCUDA_GRAPH_H

#include "libcuda.h"
#include "mockgpu_graph.h"

#define GRAPH(handle) ((struct mg_graph *)(handle))
#define NODE(handle) ((struct mg_graph_node *)(handle))
#define NODES(array) ((struct mg_graph_node **)(array))
#define EXEC(handle) ((struct mg_graph_exec *)(handle))

#endif
