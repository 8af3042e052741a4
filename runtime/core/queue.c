// SPDX-License-Identifier: MIT
/*
 * Writing commands into the ring. The device knows only independent streams, so the default
 * stream's ties to the others are waits that are queued here, and only where work is unfinished.
 */
#include <sched.h>

#include "runtime.h"
#include "util/checksum.h"
#include "util/ring.h"

#define ROOM_YIELDS 64
#define ROOM_POLL_NS (200 * NSEC_PER_USEC)

void mg_queue_kick(struct mg_context *context)
{
	mg_node_kick(context->gpu.minor, &context->doorbell->wake);
}

static enum mg_error wait_for_room_locked(struct mg_context *context, size_t size)
{
	/* Pairs with the firmware's store, after it has copied the commands out. */
	for (int tries = 0;
	     context->written + size - smp_load_acquire(&context->page->fetched) > MG_RING_SIZE;
	     tries++) {
		enum mg_error error = tries < ROOM_YIELDS ? mg_check_channels() : mg_check_node();

		if (error)
			return error;
		if (tries < ROOM_YIELDS)
			sched_yield();
		else
			mg_sleep_ns(ROOM_POLL_NS);
	}
	return MG_SUCCESS;
}

static int64_t trace_clock(const struct mg_context *context)
{
	return unlikely(context->is_traced) ? mg_now_ns() : 0;
}

static void trace_submission(const struct mg_context *context, const struct mg_cmd_header *header,
			     int64_t valid_ns, int64_t doorbell_ns)
{
	struct mg_trace_event event = { .kind = MG_EVENT_SUBMIT,
					.opcode = header->opcode,
					.stream = header->stream,
					.seqno = header->seqno,
					.start_ns = valid_ns,
					.end_ns = doorbell_ns };

	mg_reports_trace(context, event, "");
}

static enum mg_error push_locked(struct mg_context *context, struct mg_cmd *cmd)
{
	struct mg_channel_page *page = context->page;
	struct mg_cmd_header *header = &cmd->header;
	struct mg_cmd_header *slot = (void *)&page->ring[context->written % MG_RING_SIZE];
	size_t room = ALIGN((size_t)header->size, MG_CMD_ALIGN);
	enum mg_error error = wait_for_room_locked(context, room);
	int64_t valid_ns, doorbell_ns;

	if (error)
		return error;
	header->seqno = ++context->seqno;
	header->checksum = mg_cmd_checksum(cmd, header->size);
	mg_ring_write(page->ring, MG_RING_SIZE, context->written, cmd, header->size);
	valid_ns = trace_clock(context);
	smp_store_release(&slot->valid, MG_CMD_VALID);
	context->written += room;
	WRITE_ONCE(context->lanes[header->stream].last, header->seqno);
	doorbell_ns = trace_clock(context);
	/* Pairs with the firmware's store of @asleep and its last look at the doorbells. */
	store_ordered(&page->doorbell, context->written);
	if (load_ordered(&context->doorbell->asleep))
		mg_queue_kick(context);
	if (unlikely(valid_ns))
		trace_submission(context, header, valid_ns, doorbell_ns);
	return MG_SUCCESS;
}

static struct mg_cmd_wait wait_for(const struct mg_point *point)
{
	return (struct mg_cmd_wait){ (uintptr_t)&point->context->page->fences[point->lane].word,
				     point->seqno, point->context->salt, 0 };
}

static enum mg_error hold_locked(struct mg_context *context, unsigned int lane, unsigned int other,
				 uint64_t seqno)
{
	const struct mg_point point = { context, other, seqno };
	struct mg_cmd cmd = {
		.header = { .opcode = MG_OP_WAIT, .size = MG_CMD_SIZE(wait), .stream = lane },
		.wait = wait_for(&point),
	};

	return mg_point_is_reached(&point) ? MG_SUCCESS : push_locked(context, &cmd);
}

static enum mg_error order_default_locked(struct mg_context *context)
{
	enum mg_error error = MG_SUCCESS;

	for (unsigned int lane = MG_FIRST_USER_LANE;
	     context->has_blocking_work && lane < context->nr_lanes; lane++) {
		error = error ?:
				hold_locked(context, MG_DEFAULT_LANE, lane,
					    context->lanes[lane].last_blocking);
		context->lanes[lane].last_blocking = 0;
	}
	context->has_blocking_work = false;
	return error;
}

static bool is_blocking(const struct mg_stream *stream)
{
	return stream->lane != MG_DEFAULT_LANE && !(stream->flags & MG_STREAM_NON_BLOCKING);
}

static enum mg_error order_locked(const struct mg_stream *stream)
{
	struct mg_context *context = stream->handle.context;
	struct mg_lane *lane = &context->lanes[stream->lane];
	uint64_t last_default = context->lanes[MG_DEFAULT_LANE].last;

	if (stream->lane == MG_DEFAULT_LANE)
		return order_default_locked(context);
	if (!is_blocking(stream) || lane->follows_default == last_default)
		return MG_SUCCESS;
	lane->follows_default = last_default;
	return hold_locked(context, stream->lane, MG_DEFAULT_LANE, last_default);
}

struct mg_cmd *mg_queue_begin(struct mg_stream *stream, enum mg_opcode opcode, size_t size)
{
	struct mg_context *context = stream->handle.context;
	struct mg_cmd *cmd = &context->draft.cmd;

	pthread_mutex_lock(&context->lock);
	*cmd = (struct mg_cmd){ .header = {
					.opcode = opcode, .size = size, .stream = stream->lane } };
	return cmd;
}

void mg_queue_place_locked(struct mg_stream *stream, struct mg_point *place)
{
	struct mg_context *context = stream->handle.context;

	/* An error here is sticky, and the end meets it again. */
	order_locked(stream);
	*place = (struct mg_point){ context, stream->lane, context->lanes[stream->lane].last };
}

/* @done may be NULL. */
enum mg_error mg_queue_end(struct mg_stream *stream, struct mg_point *done)
{
	struct mg_context *context = stream->handle.context;
	struct mg_lane *lane = &context->lanes[stream->lane];
	enum mg_error error = order_locked(stream) ?: push_locked(context, &context->draft.cmd);

	if (is_blocking(stream)) {
		lane->last_blocking = lane->last;
		context->has_blocking_work = true;
	}
	if (done)
		*done = (struct mg_point){ context, stream->lane, lane->last };
	pthread_mutex_unlock(&context->lock);
	return error;
}

enum mg_error mg_queue_tail(struct mg_stream *stream, struct mg_point *tail)
{
	struct mg_context *context = stream->handle.context;
	enum mg_error error;

	pthread_mutex_lock(&context->lock);
	error = order_locked(stream);
	*tail = (struct mg_point){ context, stream->lane, context->lanes[stream->lane].last };
	pthread_mutex_unlock(&context->lock);
	return error;
}

enum mg_error mg_queue_wait(struct mg_stream *stream, const struct mg_point *point)
{
	if (mg_point_is_reached(point))
		return MG_SUCCESS;
	mg_queue_begin(stream, MG_OP_WAIT, MG_CMD_SIZE(wait))->wait = wait_for(point);
	return mg_queue_end(stream, NULL);
}
