// SPDX-License-Identifier: MIT
/* A program's streams, and the lanes that they are given. */
#include "runtime.h"

#define NR_USER_LANES (MG_MAX_STREAMS - MG_FIRST_USER_LANE)

/* What MG_STREAM_PER_THREAD means on each device: made at first use, ended with the thread. */
static __thread struct thread_stream {
	struct mg_stream *stream;
	unsigned int resets;
} thread_streams[MG_MAX_GPUS];
static pthread_key_t thread_exit_key;

static bool thread_stream_is_live(int device)
{
	return thread_streams[device].stream &&
	       thread_streams[device].resets == READ_ONCE(mg_runtime.contexts[device].resets);
}

static void destroy_thread_streams(void *unused)
{
	for (int device = 0; device < MG_MAX_GPUS; device++) {
		if (thread_stream_is_live(device))
			mg_stream_destroy(thread_streams[device].stream);
		thread_streams[device].stream = NULL;
	}
}

__attribute__((constructor)) static void create_thread_exit_key(void)
{
	pthread_key_create(&thread_exit_key, destroy_thread_streams);
}

static enum mg_error get_thread_stream(struct mg_context *context, struct mg_stream **stream)
{
	struct thread_stream *own = &thread_streams[context->device];

	if (!thread_stream_is_live(context->device)) {
		enum mg_error error = mg_stream_create(&own->stream, 0);

		if (error)
			return error;
		own->resets = READ_ONCE(context->resets);
		pthread_setspecific(thread_exit_key, thread_streams);
	}
	*stream = own->stream;
	return MG_SUCCESS;
}

enum mg_error mg_stream_resolve(struct mg_stream **stream)
{
	struct mg_context *context;
	enum mg_error error;

	if ((uintptr_t)*stream > (uintptr_t)MG_STREAM_PER_THREAD)
		return mg_handle_check(*stream, MG_HANDLE_STREAM);
	error = mg_context_current(&context);
	if (error)
		return error;
	if (*stream == MG_STREAM_PER_THREAD)
		return get_thread_stream(context, stream);
	*stream = &context->default_stream;
	return MG_SUCCESS;
}

/* The lowest that is free and has finished its last user's work, or else each in turn. */
static unsigned int pick_lane_locked(struct mg_context *context)
{
	for (unsigned int lane = MG_FIRST_USER_LANE; lane < MG_MAX_STREAMS; lane++)
		if (!context->lanes[lane].users &&
		    mg_point_is_reached(
			    &(struct mg_point){ context, lane, context->lanes[lane].last }))
			return lane;
	return MG_FIRST_USER_LANE + context->next_lane++ % NR_USER_LANES;
}

void mg_stream_init(struct mg_stream *stream, struct mg_context *context, unsigned int lane,
		    unsigned int flags)
{
	static uint64_t last_id;

	*stream = (struct mg_stream){
		.handle = { .kind = MG_HANDLE_STREAM, .context = context },
		.lane = lane,
		.flags = flags,
		.id = __atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED),
		.hints = MG_DEFAULT_HINTS,
	};
}

void mg_stream_open(struct mg_stream *stream, struct mg_context *context, unsigned int flags)
{
	pthread_mutex_lock(&context->lock);
	mg_stream_init(stream, context, pick_lane_locked(context), flags);
	context->lanes[stream->lane].users++;
	WRITE_ONCE(context->nr_lanes, max(context->nr_lanes, stream->lane + 1));
	pthread_mutex_unlock(&context->lock);
}

void mg_stream_close(struct mg_stream *stream)
{
	struct mg_context *context = stream->handle.context;

	pthread_mutex_lock(&context->lock);
	context->lanes[stream->lane].users--;
	pthread_mutex_unlock(&context->lock);
}

static void destroy_stream(struct mg_handle *handle)
{
	struct mg_stream *stream = container_of(handle, struct mg_stream, handle);

	mg_stream_close(stream);
	free(stream);
}

enum mg_error mg_stream_create_with_priority(struct mg_stream **result, unsigned int flags,
					     int priority)
{
	struct mg_context *context;
	enum mg_error error = result && !(flags & ~MG_STREAM_NON_BLOCKING) ?
				      mg_context_current(&context) :
				      MG_ERROR_INVALID_VALUE;
	struct mg_stream *stream;

	if (error)
		return error;
	stream = malloc(sizeof(*stream));
	if (!stream)
		return MG_ERROR_OUT_OF_MEMORY;
	mg_stream_open(stream, context, flags);
	stream->options.priority = mg_clamp_priority(priority);
	if (!mg_handle_add(&stream->handle, MG_HANDLE_STREAM, context, destroy_stream)) {
		destroy_stream(&stream->handle);
		return MG_ERROR_OUT_OF_MEMORY;
	}
	*result = stream;
	return MG_SUCCESS;
}

enum mg_error mg_stream_create(struct mg_stream **stream, unsigned int flags)
{
	return mg_stream_create_with_priority(stream, flags, MG_LEAST_PRIORITY);
}

enum mg_error mg_stream_destroy(struct mg_stream *stream)
{
	enum mg_error error = mg_handle_take(stream, MG_HANDLE_STREAM);

	if (error)
		return error;
	mg_capture_drop_stream(stream);
	destroy_stream(&stream->handle);
	return MG_SUCCESS;
}

enum mg_error mg_stream_get_id(struct mg_stream *stream, unsigned long long *id)
{
	enum mg_error error = id ? mg_stream_resolve(&stream) : MG_ERROR_INVALID_VALUE;

	if (!error)
		*id = stream->id;
	return error;
}

enum mg_error mg_stream_get_flags(struct mg_stream *stream, unsigned int *flags)
{
	enum mg_error error = flags ? mg_stream_resolve(&stream) : MG_ERROR_INVALID_VALUE;

	if (!error)
		*flags = stream->flags;
	return error;
}

enum mg_error mg_stream_get_device(struct mg_stream *stream, int *device)
{
	enum mg_error error = device ? mg_stream_resolve(&stream) : MG_ERROR_INVALID_VALUE;

	if (!error)
		*device = stream->handle.context->device;
	return error;
}

/* A stream with no work of its own is idle, whatever the default stream is doing. */
static enum mg_error find_tail(struct mg_stream *stream, struct mg_point *tail)
{
	enum mg_error error = mg_stream_resolve(&stream);

	error = error ?: mg_capture_refuse(stream);
	error = error ?: mg_capture_refuse_unsafe(NULL);
	if (error || stream->lane == MG_DEFAULT_LANE)
		return error ?: mg_queue_tail(stream, tail);
	*tail = (struct mg_point){ stream->handle.context, stream->lane,
				   READ_ONCE(stream->handle.context->lanes[stream->lane].last) };
	return MG_SUCCESS;
}

enum mg_error mg_stream_query(struct mg_stream *stream)
{
	struct mg_point tail;
	enum mg_error error = find_tail(stream, &tail);

	return error ?: mg_point_query(&tail);
}

enum mg_error mg_stream_synchronize(struct mg_stream *stream)
{
	struct mg_point tail;
	enum mg_error error = find_tail(stream, &tail);

	return mg_synchronized(error ?: mg_point_wait(&tail));
}
