/* SPDX-License-Identifier: MIT */
/*
 * Graphs: work that is described once and launched many times. A graph is built node by node, or
 * captured from streams. Enumerations have CUDA's numbers.
 */
#ifndef MOCKGPU_GRAPH_H
#define MOCKGPU_GRAPH_H

#include "mockgpu.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct mg_graph;
struct mg_graph_node;
struct mg_graph_exec;
struct mg_user_object;

enum mg_work_kind {
	MG_WORK_KERNEL,
	MG_WORK_COPY,
	MG_WORK_FILL,
	MG_WORK_HOST,
	MG_WORK_GRAPH,
	MG_WORK_EMPTY,
	MG_WORK_WAIT_EVENT,
	MG_WORK_RECORD_EVENT,
	MG_WORK_ALLOC = 10,
	MG_WORK_FREE,
};

struct mg_kernel_work {
	struct mg_kernel *kernel;
	struct mg_dim3 grid, block;
	size_t dynamic_shared;
	void **args; /* a node copies them, and gives back pointers to its copies */
	struct mg_launch_options options;
};

struct mg_host_work {
	void (*function)(void *data);
	void *data;
};

struct mg_alloc_work {
	size_t size;
	int device;
	unsigned int peers; /* a bit for each other device that may use it */
	void *address; /* set when the node is added; the same at every launch */
};

/* What a node does. */
struct mg_work {
	enum mg_work_kind kind;
	union {
		struct mg_kernel_work launch;
		struct mg_box_copy copy;
		struct mg_box_fill fill;
		struct mg_host_work host;
		struct mg_graph *graph; /* a node clones it, and gives back its clone */
		struct mg_event *event;
		struct mg_alloc_work alloc;
		void *to_free;
	};
};

/* Building */

enum mg_error mg_graph_create(struct mg_graph **graph);
enum mg_error mg_graph_destroy(struct mg_graph *graph);
enum mg_error mg_graph_clone(struct mg_graph **clone, struct mg_graph *graph);
enum mg_error mg_graph_find_in_clone(struct mg_graph_node **node, struct mg_graph_node *original,
				     struct mg_graph *clone);
enum mg_error mg_graph_add_node(struct mg_graph_node **node, struct mg_graph *graph,
				struct mg_graph_node *const *after, size_t count,
				struct mg_work *work);
enum mg_error mg_graph_add_edges(struct mg_graph *graph, struct mg_graph_node *const *from,
				 struct mg_graph_node *const *to, size_t count);
enum mg_error mg_graph_remove_edges(struct mg_graph *graph, struct mg_graph_node *const *from,
				    struct mg_graph_node *const *to, size_t count);
enum mg_error mg_node_destroy(struct mg_graph_node *node);
enum mg_error mg_node_get_work(struct mg_graph_node *node, struct mg_work *work);
/* The kind stays, and so do a kernel node's attributes. */
enum mg_error mg_node_set_work(struct mg_graph_node *node, const struct mg_work *work);
enum mg_error mg_node_get_attribute(struct mg_graph_node *node, enum mg_attribute attribute,
				    void *value);
enum mg_error mg_node_set_attribute(struct mg_graph_node *node, enum mg_attribute attribute,
				    const void *value);
enum mg_error mg_node_copy_attributes(struct mg_graph_node *to, struct mg_graph_node *from);

/* These count into @count if the array is NULL. Otherwise they fill its @count places, and say how many. */
enum mg_error mg_graph_get_nodes(struct mg_graph *graph, struct mg_graph_node **nodes,
				 size_t *count);
enum mg_error mg_graph_get_roots(struct mg_graph *graph, struct mg_graph_node **nodes,
				 size_t *count);
enum mg_error mg_graph_get_edges(struct mg_graph *graph, struct mg_graph_node **from,
				 struct mg_graph_node **to, size_t *count);
enum mg_error mg_node_get_dependencies(struct mg_graph_node *node, struct mg_graph_node **nodes,
				       size_t *count);
enum mg_error mg_node_get_dependents(struct mg_graph_node *node, struct mg_graph_node **nodes,
				     size_t *count);
/* Writes it in Graphviz's language. */
enum mg_error mg_graph_write_dot(struct mg_graph *graph, const char *path);

/* Launching */

#define MG_EXEC_AUTO_FREE 0x1u /* a launch frees what the one before left allocated */
#define MG_EXEC_NODE_PRIORITY 0x8u /* kernels have their node's priority, not the stream's */

enum mg_update_result {
	MG_UPDATE_DONE,
	MG_UPDATE_FAILED,
	MG_UPDATE_TOPOLOGY_CHANGED,
	MG_UPDATE_KIND_CHANGED,
	MG_UPDATE_FUNCTION_CHANGED,
	MG_UPDATE_PARAMETERS_CHANGED,
	MG_UPDATE_NOT_SUPPORTED,
};

struct mg_update_info {
	enum mg_update_result result;
	struct mg_graph_node *node, *from; /* the node, or the edge to it, that is in the way */
};

enum mg_error mg_graph_instantiate(struct mg_graph_exec **exec, struct mg_graph *graph,
				   unsigned long long flags);
/* Launches that are already queued still run, here and after any change below. */
enum mg_error mg_exec_destroy(struct mg_graph_exec *exec);
enum mg_error mg_exec_get_flags(struct mg_graph_exec *exec, unsigned long long *flags);
enum mg_error mg_exec_upload(struct mg_graph_exec *exec, struct mg_stream *stream);
enum mg_error mg_exec_launch(struct mg_graph_exec *exec, struct mg_stream *stream);
/* Takes over the work of a graph of the same shape. */
enum mg_error mg_exec_update(struct mg_graph_exec *exec, struct mg_graph *graph,
			     struct mg_update_info *info);
/* @node is of the graph that was instantiated. */
enum mg_error mg_exec_set_work(struct mg_graph_exec *exec, struct mg_graph_node *node,
			       const struct mg_work *work);
enum mg_error mg_exec_set_enabled(struct mg_graph_exec *exec, struct mg_graph_node *node,
				  unsigned int enabled);
enum mg_error mg_exec_get_enabled(struct mg_graph_exec *exec, struct mg_graph_node *node,
				  unsigned int *enabled);

/* Capture: meanwhile a stream's work becomes nodes, and events draw other streams in. */

enum mg_capture_mode {
	MG_CAPTURE_GLOBAL, /* no thread may make a call that could wait, such as mg_malloc() */
	MG_CAPTURE_THREAD_LOCAL, /* this thread may not */
	MG_CAPTURE_RELAXED,
};

enum mg_capture_status {
	MG_CAPTURE_NONE,
	MG_CAPTURE_ACTIVE,
	MG_CAPTURE_INVALIDATED,
};

struct mg_capture_info {
	enum mg_capture_status status;
	unsigned long long id;
	struct mg_graph *graph;
	struct mg_graph_node *const *after; /* what the stream's next node will depend on */
	size_t count;
};

/* Captures into @graph, after those of its nodes; or into a new one, if it is NULL. */
enum mg_error mg_capture_begin(struct mg_stream *stream, enum mg_capture_mode mode,
			       struct mg_graph *graph, struct mg_graph_node *const *after,
			       size_t count);
enum mg_error mg_capture_end(struct mg_stream *stream, struct mg_graph **graph);
enum mg_error mg_capture_get_info(struct mg_stream *stream, struct mg_capture_info *info);
/* Adds to what the next node depends on, or with @replace, replaces it. */
enum mg_error mg_capture_depend(struct mg_stream *stream, struct mg_graph_node *const *after,
				size_t count, int replace);
enum mg_error mg_capture_exchange_mode(enum mg_capture_mode *mode);
/* In a capture these become event nodes, where the plain calls only tie streams together. */
enum mg_error mg_event_record_external(struct mg_event *event, struct mg_stream *stream);
enum mg_error mg_stream_wait_external(struct mg_stream *stream, struct mg_event *event);

/* The memory of allocation nodes */

enum mg_graph_memory {
	MG_GRAPH_MEMORY_USED,
	MG_GRAPH_MEMORY_USED_HIGH,
	MG_GRAPH_MEMORY_RESERVED,
	MG_GRAPH_MEMORY_RESERVED_HIGH,
};

enum mg_error mg_graph_memory_get(int device, enum mg_graph_memory figure, uint64_t *value);
/* Only a high mark can be set, and only to 0. */
enum mg_error mg_graph_memory_set(int device, enum mg_graph_memory figure, uint64_t value);
enum mg_error mg_graph_memory_trim(int device);

/* User objects: @destroy is called once the user, graphs and their launches have all let go. */

enum mg_error mg_user_object_create(struct mg_user_object **object, void (*destroy)(void *data),
				    void *data, unsigned int references);
enum mg_error mg_user_object_retain(struct mg_user_object *object, unsigned int count);
enum mg_error mg_user_object_release(struct mg_user_object *object, unsigned int count);
/* With @move the references are the caller's own. */
enum mg_error mg_graph_retain(struct mg_graph *graph, struct mg_user_object *object,
			      unsigned int count, int move);
enum mg_error mg_graph_release(struct mg_graph *graph, struct mg_user_object *object,
			       unsigned int count);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
