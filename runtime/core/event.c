// SPDX-License-Identifier: MIT
/* An event is a point in a stream, and if it is timed, a word to which the device writes its clock. */
#include "runtime.h"

/* Past this many, recording waits for one that was given up to fall out of use. */
#define MAX_STAMPS (1u << 20)

static void destroy_event(struct mg_handle *handle)
{
	struct mg_event *event = container_of(handle, struct mg_event, handle);

	if (event->stamp)
		mg_loan_return(handle->context, &handle->context->stamps, event->stamp);
	/* Any stream may yet have to wait on its fences, or to post one. */
	if (event->shared)
		mg_call_after_all(mg_shared_event_free, event->shared);
	free(event->after.nodes);
	free(event);
}

enum mg_error mg_event_create(struct mg_event **result, unsigned int flags)
{
	struct mg_context *context;
	bool is_shared = flags == (MG_EVENT_NO_TIMING | MG_EVENT_INTERPROCESS);
	enum mg_error error = result && (is_shared || !(flags & ~MG_EVENT_NO_TIMING)) ?
				      mg_context_current(&context) :
				      MG_ERROR_INVALID_VALUE;
	struct mg_event *event;

	if (error)
		return error;
	event = calloc(1, sizeof(*event));
	if (!event || !mg_handle_add(&event->handle, MG_HANDLE_EVENT, context, destroy_event)) {
		free(event);
		return MG_ERROR_OUT_OF_MEMORY;
	}
	event->flags = flags;
	error = is_shared ? mg_shared_event_create(&event->shared) : MG_SUCCESS;
	if (error)
		mg_event_destroy(event);
	else
		*result = event;
	return error;
}

enum mg_error mg_event_destroy(struct mg_event *event)
{
	enum mg_error error = mg_handle_take(event, MG_HANDLE_EVENT);

	if (!error)
		destroy_event(&event->handle);
	return error;
}

/* Each record gets a word of its own, since an earlier one may still be waiting in another stream. */
static enum mg_error queue_stamp(struct mg_stream *stream, struct mg_loan **stamp,
				 struct mg_point *point)
{
	struct mg_context *context = stream->handle.context;
	enum mg_error error =
		mg_loan_take(context, &context->stamps, sizeof(uint64_t), MAX_STAMPS, stamp);

	if (error)
		return error;
	mg_queue_begin(stream, MG_OP_TIMESTAMP, MG_CMD_SIZE(timestamp))->timestamp.to =
		(uintptr_t)(*stamp)->memory;
	error = mg_queue_end(stream, point);
	(*stamp)->busy_until = *point;
	return error;
}

static enum mg_error record(struct mg_stream *stream, struct mg_event *event)
{
	struct mg_context *context = event->handle.context;
	struct mg_loan *stamp = NULL, *old;
	struct mg_point point = { 0 };
	enum mg_error error =
		event->shared ? mg_shared_event_record(event->shared, stream) : MG_SUCCESS;

	if (error)
		return error;
	error = event->flags & MG_EVENT_NO_TIMING ? mg_queue_tail(stream, &point) :
						    queue_stamp(stream, &stamp, &point);
	WRITE_ONCE(event->capture_id, 0);
	WRITE_ONCE(event->is_recorded, true);
	pthread_mutex_lock(&context->lock);
	old = event->stamp;
	event->stamp = stamp;
	event->point = point;
	pthread_mutex_unlock(&context->lock);
	if (old)
		mg_loan_return(context, &context->stamps, old);
	return error;
}

enum mg_error mg_event_run_record(struct mg_stream *stream, struct mg_event *event)
{
	return mg_handle_check(event, MG_HANDLE_EVENT) ?: record(stream, event);
}

enum mg_error mg_event_record(struct mg_event *event, struct mg_stream *stream)
{
	enum mg_error error = mg_handle_check(event, MG_HANDLE_EVENT) ?: mg_stream_resolve(&stream);

	if (error)
		return error;
	if (stream->handle.context != event->handle.context)
		return mg_refuse(MG_ERROR_INVALID_HANDLE,
				 "the event and the stream belong to different devices");
	return mg_capture_take_record(stream, event, &error) ? error : record(stream, event);
}

static struct mg_point point_of(struct mg_event *event)
{
	struct mg_point point;

	pthread_mutex_lock(&event->handle.context->lock);
	point = event->point;
	pthread_mutex_unlock(&event->handle.context->lock);
	return point;
}

static enum mg_error check_real(struct mg_event *event)
{
	return mg_handle_check(event, MG_HANDLE_EVENT) ?: mg_capture_refuse_event(event);
}

static enum mg_error await(struct mg_event *event, bool only_look)
{
	enum mg_error error = check_real(event) ?: mg_capture_refuse_unsafe(NULL);
	struct mg_point point;

	if (error)
		return error;
	if (event->shared)
		return mg_shared_event_wait(event->shared, only_look);
	point = point_of(event);
	return only_look ? mg_point_query(&point) : mg_point_wait(&point);
}

enum mg_error mg_event_query(struct mg_event *event)
{
	return await(event, true);
}

enum mg_error mg_event_synchronize(struct mg_event *event)
{
	return mg_synchronized(await(event, false));
}

static enum mg_error queue_wait(struct mg_stream *stream, struct mg_event *event)
{
	struct mg_point point = point_of(event);

	return event->shared ? mg_shared_event_queue_wait(event->shared, stream) :
			       mg_queue_wait(stream, &point);
}

enum mg_error mg_event_run_wait(struct mg_stream *stream, struct mg_event *event)
{
	return mg_handle_check(event, MG_HANDLE_EVENT) ?: queue_wait(stream, event);
}

enum mg_error mg_stream_wait_event(struct mg_stream *stream, struct mg_event *event)
{
	enum mg_error error = mg_handle_check(event, MG_HANDLE_EVENT) ?: mg_stream_resolve(&stream);

	if (error || mg_capture_take_wait(stream, event, &error))
		return error;
	return queue_wait(stream, event);
}

static enum mg_error read_stamps_locked(float *ms, const struct mg_event *start,
					const struct mg_event *end)
{
	if (!start->stamp || !end->stamp)
		return mg_refuse(MG_ERROR_INVALID_HANDLE,
				 "an event has not been recorded, or is not timed");
	if (!mg_point_is_reached(&start->point) || !mg_point_is_reached(&end->point))
		return MG_ERROR_NOT_READY;
	*ms = (double)(*(int64_t *)end->stamp->memory - *(int64_t *)start->stamp->memory) /
	      NSEC_PER_MSEC;
	return MG_SUCCESS;
}

enum mg_error mg_event_elapsed_ms(float *ms, struct mg_event *start, struct mg_event *end)
{
	enum mg_error error = check_real(start) ?: check_real(end);

	if (error || !ms)
		return error ?: MG_ERROR_INVALID_VALUE;
	if (start->handle.context != end->handle.context)
		return mg_refuse(MG_ERROR_INVALID_HANDLE, "the events belong to different devices");
	pthread_mutex_lock(&start->handle.context->lock);
	error = read_stamps_locked(ms, start, end);
	pthread_mutex_unlock(&start->handle.context->lock);
	return error;
}
