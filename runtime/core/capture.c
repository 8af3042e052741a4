// SPDX-License-Identifier: MIT
/*
 * Capture. Each of its streams has a set of nodes that its next one will follow, and an event
 * carries such a set from stream to stream. A call that a graph cannot express spoils the capture.
 */
#include "graph.h"

struct mg_capture {
	struct list_head node;
	uint64_t id;
	struct mg_graph *graph;
	size_t first_node;
	struct mg_stream *origin;
	struct list_head streams;
	enum mg_capture_mode mode;
	pthread_t thread;
	bool owns_graph, is_spoilt;
};

static struct list_head captures = LIST_HEAD_INIT(captures);
static uint64_t last_id;
static __thread enum mg_capture_mode thread_mode;

static enum mg_error spoil(struct mg_capture *capture, enum mg_error error)
{
	capture->is_spoilt |= error != MG_SUCCESS;
	return error;
}

static enum mg_error check_sound(const struct mg_capture *capture)
{
	return capture->is_spoilt ? MG_ERROR_CAPTURE_INVALIDATED : MG_SUCCESS;
}

static enum mg_error merge(struct mg_node_set *set, struct mg_graph_node *const *nodes,
			   size_t count)
{
	enum mg_error error = MG_SUCCESS;

	for (size_t i = 0; !error && i < count; i++)
		if (!mg_set_has(set, nodes[i]))
			error = mg_set_add(set, nodes[i]);
	return error;
}

static void join_locked(struct mg_capture *capture, struct mg_stream *stream)
{
	stream->capture = capture;
	list_add_tail(&stream->capture_node, &capture->streams);
}

static void leave_locked(struct mg_stream *stream)
{
	list_del(&stream->capture_node);
	free(stream->after.nodes);
	stream->after = (struct mg_node_set){ 0 };
	stream->capture = NULL;
}

static void close_locked(struct mg_capture *capture, bool keep_graph)
{
	struct mg_stream *stream, *next;

	list_for_each_entry_safe(stream, next, &capture->streams, capture_node)
		leave_locked(stream);
	capture->graph->is_capturing = false;
	if (capture->owns_graph && !keep_graph)
		mg_graph_free(capture->graph);
	list_del(&capture->node);
	free(capture);
	WRITE_ONCE(mg_runtime.is_capturing, !list_empty(&captures));
}

static bool has_stream_on(const struct mg_capture *capture, const struct mg_context *context,
			  unsigned int unless_flags)
{
	const struct mg_stream *stream;

	list_for_each_entry(stream, &capture->streams, capture_node)
		if (stream->handle.context == context && !(stream->flags & unless_flags))
			return true;
	return false;
}

/* The default stream waits for every blocking stream, and so cannot be used while one captures. */
static enum mg_error check_implicit_locked(const struct mg_stream *stream, bool spoils)
{
	enum mg_error error = MG_SUCCESS;
	struct mg_capture *capture;

	if (stream->lane != MG_DEFAULT_LANE)
		return MG_SUCCESS;
	list_for_each_entry(capture, &captures, node) {
		if (has_stream_on(capture, stream->handle.context, MG_STREAM_NON_BLOCKING)) {
			capture->is_spoilt |= spoils;
			error = MG_ERROR_CAPTURE_IMPLICIT;
		}
	}
	return error;
}

enum mg_error mg_capture_refuse(struct mg_stream *stream)
{
	enum mg_error error;

	if (likely(!READ_ONCE(mg_runtime.is_capturing)))
		return MG_SUCCESS;
	pthread_mutex_lock(&mg_graph_lock);
	error = stream->capture ? spoil(stream->capture, MG_ERROR_CAPTURE_UNSUPPORTED) :
				  check_implicit_locked(stream, true);
	pthread_mutex_unlock(&mg_graph_lock);
	return error;
}

static bool forbids_this_thread(const struct mg_capture *capture)
{
	if (thread_mode == MG_CAPTURE_RELAXED || capture->mode == MG_CAPTURE_RELAXED)
		return false;
	return pthread_equal(capture->thread, pthread_self()) ||
	       (thread_mode == MG_CAPTURE_GLOBAL && capture->mode == MG_CAPTURE_GLOBAL);
}

enum mg_error mg_capture_refuse_unsafe(const struct mg_context *waited_for)
{
	enum mg_error error = MG_SUCCESS;
	struct mg_capture *capture;

	if (likely(!READ_ONCE(mg_runtime.is_capturing)))
		return MG_SUCCESS;
	pthread_mutex_lock(&mg_graph_lock);
	list_for_each_entry(capture, &captures, node)
		if (waited_for ? has_stream_on(capture, waited_for, 0) :
				 forbids_this_thread(capture))
			error = spoil(capture, MG_ERROR_CAPTURE_UNSUPPORTED);
	pthread_mutex_unlock(&mg_graph_lock);
	return error;
}

static enum mg_error add_locked(struct mg_stream *stream, struct mg_work *work)
{
	struct mg_capture *capture = stream->capture;
	struct mg_graph_node *node;
	enum mg_error error = check_sound(capture);

	if (work->kind == MG_WORK_KERNEL && !(work->launch.options.flags & MG_LAUNCH_PRIORITY))
		work->launch.options.priority = READ_ONCE(stream->options.priority);
	error = error ?:
			mg_graph_add_locked(&node, capture->graph, stream->after.nodes,
					    stream->after.count, work);
	if (error)
		return spoil(capture, error);
	stream->after.count = 0;
	return spoil(capture, mg_set_add(&stream->after, node));
}

bool mg_capture_take(struct mg_stream *stream, struct mg_work *work, enum mg_error *error)
{
	bool is_taken;

	pthread_mutex_lock(&mg_graph_lock);
	*error = stream->capture ? add_locked(stream, work) : check_implicit_locked(stream, true);
	is_taken = stream->capture || *error;
	pthread_mutex_unlock(&mg_graph_lock);
	return is_taken;
}

static enum mg_error record_locked(struct mg_stream *stream, struct mg_event *event)
{
	struct mg_capture *capture = stream->capture;

	WRITE_ONCE(event->capture_id, capture->id);
	event->after.count = 0;
	return check_sound(capture) ?:
				      spoil(capture,
					    merge(&event->after, stream->after.nodes, stream->after.count));
}

bool mg_capture_take_record(struct mg_stream *stream, struct mg_event *event, enum mg_error *error)
{
	bool is_taken;

	if (likely(!READ_ONCE(mg_runtime.is_capturing)))
		return false;
	pthread_mutex_lock(&mg_graph_lock);
	*error = stream->capture ? record_locked(stream, event) :
				   check_implicit_locked(stream, true);
	is_taken = stream->capture || *error;
	pthread_mutex_unlock(&mg_graph_lock);
	return is_taken;
}

/* The one in which the event was last recorded, if that is still under way. */
static struct mg_capture *capture_of_locked(const struct mg_event *event)
{
	struct mg_capture *capture;

	list_for_each_entry(capture, &captures, node)
		if (capture->id == READ_ONCE(event->capture_id))
			return capture;
	return NULL;
}

static enum mg_error refuse_stale(void)
{
	return mg_refuse(MG_ERROR_INVALID_VALUE,
			 "the event was last recorded in a capture that has ended");
}

enum mg_error mg_capture_refuse_event(struct mg_event *event)
{
	struct mg_capture *capture;
	enum mg_error error;

	if (likely(!READ_ONCE(event->capture_id)))
		return MG_SUCCESS;
	pthread_mutex_lock(&mg_graph_lock);
	capture = capture_of_locked(event);
	error = capture ? spoil(capture, MG_ERROR_CAPTURED_EVENT) : refuse_stale();
	pthread_mutex_unlock(&mg_graph_lock);
	return error;
}

static enum mg_error wait_locked(struct mg_stream *stream, struct mg_event *event)
{
	struct mg_capture *capture = capture_of_locked(event);

	if (!capture && READ_ONCE(event->capture_id))
		return refuse_stale();
	if (!capture && stream->capture)
		return READ_ONCE(event->is_recorded) ? MG_ERROR_CAPTURE_ISOLATION : MG_SUCCESS;
	if (!capture)
		return check_implicit_locked(stream, true);
	if (stream->lane == MG_DEFAULT_LANE)
		return spoil(capture, MG_ERROR_CAPTURE_IMPLICIT);
	if (!stream->capture)
		join_locked(capture, stream);
	if (stream->capture != capture)
		return spoil(capture, MG_ERROR_CAPTURE_MERGE);
	return check_sound(capture) ?:
				      merge(&stream->after, event->after.nodes, event->after.count);
}

bool mg_capture_take_wait(struct mg_stream *stream, struct mg_event *event, enum mg_error *error)
{
	bool is_taken;

	if (likely(!READ_ONCE(mg_runtime.is_capturing) && !READ_ONCE(event->capture_id)))
		return false;
	pthread_mutex_lock(&mg_graph_lock);
	*error = wait_locked(stream, event);
	if (stream->capture)
		spoil(stream->capture, *error);
	is_taken = stream->capture || *error;
	pthread_mutex_unlock(&mg_graph_lock);
	return is_taken;
}

/* Evaluates @call under the lock, once @stream has been resolved. */
#define with_stream(stream, call)                                     \
	({                                                            \
		enum mg_error outcome = mg_stream_resolve(&(stream)); \
		pthread_mutex_lock(&mg_graph_lock);                   \
		if (!outcome)                                         \
			outcome = (call);                             \
		pthread_mutex_unlock(&mg_graph_lock);                 \
		outcome;                                              \
	})

static enum mg_error add_event_node_locked(struct mg_stream *stream, enum mg_work_kind kind,
					   struct mg_event *event)
{
	if (!stream->capture)
		return mg_refuse(MG_ERROR_ILLEGAL_STATE, "the stream is not capturing");
	return add_locked(stream, &(struct mg_work){ .kind = kind, .event = event });
}

enum mg_error mg_event_record_external(struct mg_event *event, struct mg_stream *stream)
{
	return with_stream(stream, add_event_node_locked(stream, MG_WORK_RECORD_EVENT, event));
}

enum mg_error mg_stream_wait_external(struct mg_stream *stream, struct mg_event *event)
{
	return with_stream(stream, add_event_node_locked(stream, MG_WORK_WAIT_EVENT, event));
}

static enum mg_error begin_locked(struct mg_stream *stream, enum mg_capture_mode mode,
				  struct mg_graph *graph, struct mg_graph_node *const *after,
				  size_t count)
{
	enum mg_error error = graph ? mg_graph_check(graph, MG_HANDLE_GRAPH) : MG_SUCCESS;
	struct mg_capture *capture;

	error = error ?: mg_graph_check_nodes_locked(graph, after, count);
	if (error)
		return error;
	if (stream->lane == MG_DEFAULT_LANE)
		return mg_refuse(MG_ERROR_CAPTURE_UNSUPPORTED, "the default stream cannot capture");
	if (stream->capture || (graph && graph->is_capturing))
		return MG_ERROR_ILLEGAL_STATE;
	capture = malloc(sizeof(*capture));
	if (!capture)
		return MG_ERROR_OUT_OF_MEMORY;
	*capture = (struct mg_capture){ .id = ++last_id,
					.graph = graph,
					.first_node = graph ? graph->nodes.count : 0,
					.origin = stream,
					.mode = mode,
					.thread = pthread_self(),
					.owns_graph = !graph };
	if (!graph && mg_graph_make_locked(&capture->graph, false, 0)) {
		free(capture);
		return MG_ERROR_OUT_OF_MEMORY;
	}
	capture->graph->is_capturing = true;
	INIT_LIST_HEAD(&capture->streams);
	list_add(&capture->node, &captures);
	WRITE_ONCE(mg_runtime.is_capturing, true);
	join_locked(capture, stream);
	return spoil(capture, merge(&stream->after, after, count));
}

enum mg_error mg_capture_begin(struct mg_stream *stream, enum mg_capture_mode mode,
			       struct mg_graph *graph, struct mg_graph_node *const *after,
			       size_t count)
{
	if (mode > MG_CAPTURE_RELAXED)
		return MG_ERROR_INVALID_VALUE;
	return with_stream(stream, begin_locked(stream, mode, graph, after, count));
}

/* Whatever another stream did last must lead on to a node, or to the origin's end. */
static enum mg_error check_joined(const struct mg_capture *capture)
{
	const struct mg_stream *stream;

	list_for_each_entry(stream, &capture->streams, capture_node) {
		for (size_t i = 0; i < stream->after.count; i++) {
			const struct mg_graph_node *node = stream->after.nodes[i];

			if (node->index >= capture->first_node && !node->before.count &&
			    !mg_set_has(&capture->origin->after, node))
				return MG_ERROR_CAPTURE_UNJOINED;
		}
	}
	return MG_SUCCESS;
}

static enum mg_error end_locked(struct mg_stream *stream, struct mg_graph **graph)
{
	struct mg_capture *capture = stream->capture;
	enum mg_error error;

	if (!capture)
		return MG_ERROR_ILLEGAL_STATE;
	if (capture->origin != stream)
		return spoil(capture, MG_ERROR_CAPTURE_UNMATCHED);
	if (capture->mode != MG_CAPTURE_RELAXED && !pthread_equal(capture->thread, pthread_self()))
		error = MG_ERROR_CAPTURE_WRONG_THREAD;
	else
		error = check_sound(capture) ?: check_joined(capture);
	if (!error && graph)
		*graph = capture->graph;
	close_locked(capture, !error && graph);
	return error;
}

enum mg_error mg_capture_end(struct mg_stream *stream, struct mg_graph **graph)
{
	if (graph)
		*graph = NULL;
	return with_stream(stream, end_locked(stream, graph));
}

static enum mg_error describe_locked(const struct mg_stream *stream, struct mg_capture_info *info)
{
	const struct mg_capture *capture = stream->capture;

	if (!capture)
		return check_implicit_locked(stream, false);
	*info = (struct mg_capture_info){ capture->is_spoilt ? MG_CAPTURE_INVALIDATED :
							       MG_CAPTURE_ACTIVE,
					  capture->id, capture->graph, stream->after.nodes,
					  stream->after.count };
	return MG_SUCCESS;
}

enum mg_error mg_capture_get_info(struct mg_stream *stream, struct mg_capture_info *info)
{
	if (!info)
		return MG_ERROR_INVALID_VALUE;
	*info = (struct mg_capture_info){ .status = MG_CAPTURE_NONE };
	return with_stream(stream, describe_locked(stream, info));
}

static enum mg_error depend_locked(struct mg_stream *stream, struct mg_graph_node *const *after,
				   size_t count, bool replace)
{
	struct mg_capture *capture = stream->capture;
	enum mg_error error;

	if (!capture)
		return MG_ERROR_ILLEGAL_STATE;
	error = check_sound(capture) ?: mg_graph_check_nodes_locked(capture->graph, after, count);
	if (!error && replace)
		stream->after.count = 0;
	return error ?: merge(&stream->after, after, count);
}

enum mg_error mg_capture_depend(struct mg_stream *stream, struct mg_graph_node *const *after,
				size_t count, int replace)
{
	return with_stream(stream, depend_locked(stream, after, count, replace));
}

enum mg_error mg_capture_exchange_mode(enum mg_capture_mode *mode)
{
	enum mg_capture_mode old = thread_mode;

	if (!mode || *mode > MG_CAPTURE_RELAXED)
		return MG_ERROR_INVALID_VALUE;
	thread_mode = *mode;
	*mode = old;
	return MG_SUCCESS;
}

/* The stream is about to be destroyed. */
void mg_capture_drop_stream(struct mg_stream *stream)
{
	if (likely(!READ_ONCE(mg_runtime.is_capturing)))
		return;
	pthread_mutex_lock(&mg_graph_lock);
	if (stream->capture && stream->capture->origin == stream)
		close_locked(stream->capture, false);
	else if (stream->capture)
		leave_locked(stream);
	pthread_mutex_unlock(&mg_graph_lock);
}

/* The device is about to be reset. */
void mg_captures_forget(struct mg_context *context)
{
	struct mg_capture *capture, *next;

	pthread_mutex_lock(&mg_graph_lock);
	list_for_each_entry_safe(capture, next, &captures, node)
		if (has_stream_on(capture, context, 0))
			close_locked(capture, false);
	pthread_mutex_unlock(&mg_graph_lock);
}
