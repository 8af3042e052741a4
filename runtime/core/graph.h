/* SPDX-License-Identifier: MIT */
/*
 * Graphs inside the core. An executable graph is a private clone, which has no handles and which
 * its own lock guards. A launch walks it and queues ordinary commands.
 */
#ifndef MG_RUNTIME_GRAPH_H
#define MG_RUNTIME_GRAPH_H

#include "runtime.h"

/* How many streams a launch spreads over, beside one for each further device. */
#define MG_MAX_BRANCHES 4

/* Guards every graph that has a handle, and all captures. It is taken before any other lock. */
extern pthread_mutex_t mg_graph_lock;

struct mg_branch {
	struct mg_stream stream;
	unsigned int resets; /* of its context, when it was opened */
	/* During a launch. */
	struct mg_stream *used;
	const struct mg_graph_node *last;
};

struct mg_graph_node {
	struct mg_handle handle;
	struct mg_graph *graph;
	uint64_t id, original_id; /* the second is that of the node that it was cloned from */
	size_t index;
	struct mg_node_set after, before;
	struct mg_work work;
	struct mg_hints hints;
	struct mg_graph_alloc *alloc;
	/* In a private graph. */
	bool disabled;
	struct mg_branch *branch;
	struct mg_point done;
};

struct mg_graph {
	struct mg_handle handle;
	uint64_t id;
	struct mg_node_set nodes; /* oldest first */
	struct list_head holds; /* on user objects */
	unsigned int depth; /* 0 unless a node owns it */
	bool is_private, is_capturing;
	bool has_memory_nodes;
	/* In a private graph. */
	struct mg_node_set order; /* each node after those that it depends on */
	struct mg_branch *branches;
};

/* A stale or wild graph, node or user object is an invalid value, as in CUDA. */
static inline enum mg_error mg_graph_check(const void *handle, enum mg_handle_kind kind)
{
	enum mg_error error = mg_handle_check(handle, kind);

	return error == MG_ERROR_INVALID_HANDLE ? MG_ERROR_INVALID_VALUE : error;
}

/* Evaluates @call under the lock, if @handle is one of that kind. */
#define mg_with_graphs(handle, kind, call)                          \
	({                                                          \
		enum mg_error outcome;                              \
		pthread_mutex_lock(&mg_graph_lock);                 \
		outcome = mg_graph_check(handle, MG_HANDLE_##kind); \
		if (!outcome)                                       \
			outcome = (call);                           \
		pthread_mutex_unlock(&mg_graph_lock);               \
		outcome;                                            \
	})

/* graph.c */
bool mg_set_has(const struct mg_node_set *set, const struct mg_graph_node *node);
enum mg_error mg_set_add(struct mg_node_set *set, struct mg_graph_node *node);
enum mg_error mg_graph_make_locked(struct mg_graph **graph, bool is_private, unsigned int depth);
enum mg_error mg_graph_copy_locked(struct mg_graph **copy, const struct mg_graph *graph,
				   bool is_private, unsigned int depth);
void mg_graph_free(struct mg_graph *graph);
enum mg_error mg_graph_check_nodes_locked(const struct mg_graph *graph,
					  struct mg_graph_node *const *nodes, size_t count);
enum mg_error mg_graph_add_locked(struct mg_graph_node **node, struct mg_graph *graph,
				  struct mg_graph_node *const *after, size_t count,
				  struct mg_work *work);
struct mg_graph_node *mg_graph_find_copy(const struct mg_graph *graph,
					 const struct mg_graph_node *original);

/* node.c: the work that a node holds. */
enum mg_error mg_node_check_work_locked(const struct mg_work *work);
enum mg_error mg_node_hold_work_locked(struct mg_graph_node *node, const struct mg_work *work,
				       const struct mg_graph_node *source);
enum mg_error mg_node_change_work_locked(struct mg_graph_node *node, const struct mg_work *work);
void mg_node_drop_work(struct mg_graph_node *node);

/* replay.c */
enum mg_error mg_graph_sort(struct mg_graph *graph);
/* A NULL @priority leaves each kernel its own. */
enum mg_error mg_graph_replay(struct mg_graph *graph, struct mg_stream *stream,
			      const int *priority);
void mg_graph_close_branches(struct mg_graph *graph);

/* graph_memory.c: each of the first three gives a reference. */
enum mg_error mg_graph_alloc_make(struct mg_graph_alloc **alloc, struct mg_alloc_work *work);
struct mg_graph_alloc *mg_graph_alloc_find(const void *address);
struct mg_graph_alloc *mg_graph_alloc_get(struct mg_graph_alloc *alloc);
void mg_graph_alloc_put(struct mg_graph_alloc *alloc);
bool mg_graph_alloc_is_live(struct mg_graph_alloc *alloc);
enum mg_error mg_graph_alloc_set_live(struct mg_graph_alloc *alloc, bool live);

/* user_object.c */
enum mg_error mg_graph_copy_holds(struct mg_graph *to, const struct mg_graph *from);
void mg_graph_drop_holds(struct mg_graph *graph);

#endif
