// SPDX-License-Identifier: MIT
/*
 * The firmware's part in uapi/trace.h. Tracing never traps or holds up a channel: an event that
 * finds no room is counted and dropped.
 */
#include "firmware.h"
#include "util/futex.h"

/* The rest of the ring is kept for the launches' own reports. */
#define MAX_BACKLOG (MG_REPORT_RING_SIZE / 2)

static void post_locked(struct mg_channel *channel, struct mg_trace_event *event, const char *text)
{
	struct mg_report_ring *ring =
		mg_host_range_locked(channel, channel->trace_ring, sizeof(*ring));
	struct mg_told_event told;

	if (!ring)
		return;
	event->salt = channel->salt;
	event->lost = channel->events_lost;
	event->start_ns = event->start_ns ?: mg_now_ns();
	event->end_ns = event->end_ns ?: event->start_ns;
	if (mg_watch_post_locked(channel, ring, mg_trace_tell(&told, event, text), MAX_BACKLOG))
		channel->events_lost = 0;
	else
		channel->events_lost++;
	if (channel->reports_written - READ_ONCE(ring->read) > MG_REPORT_BACKLOG)
		mg_futex_wake(&ring->wake, 1);
}

static struct mg_trace_event about(const struct mg_job *job, enum mg_trace_kind kind)
{
	const struct mg_cmd_header *header = &job->cmd.header;

	return (struct mg_trace_event){ .kind = kind,
					.opcode = header->opcode,
					.stream = header->stream,
					.seqno = header->seqno };
}

/* The trace begins as WATCH is fetched, since other streams' commands may overtake that. */
void mg_trace_fetch_locked(struct mg_channel *channel, const struct mg_job *job)
{
	struct mg_trace_event event = about(job, MG_EVENT_FETCH);
	const struct mg_cmd_watch *watch = &job->cmd.watch;

	if (!channel->trace_ring && watch->flags & MG_WATCH_TRACE && watch->ring % 64 == 0)
		channel->trace_ring = watch->ring;
	if (channel->trace_ring)
		post_locked(channel, &event, "");
}

void mg_trace_start_locked(struct mg_stream *stream)
{
	const struct mg_job *job = mg_first_job(stream);
	struct mg_trace_event event = about(job, MG_EVENT_START);
	const struct mg_kernel *kernel = NULL;

	/* A job that waits is started again and again. */
	if (stream->traced_seqno == event.seqno)
		return;
	stream->traced_seqno = event.seqno;
	stream->nr_pieces = 0;
	if (event.opcode == MG_OP_LAUNCH)
		kernel = mg_handle_get(&stream->channel->kernels, job->cmd.launch.kernel);
	post_locked(stream->channel, &event,
		    kernel ? mg_desc_strings(mg_sm_module_desc(kernel->module->code)) +
				     kernel->desc->name :
			     "");
}

void mg_trace_piece_locked(struct mg_stream *stream, enum mg_trace_kind kind, int64_t start_ns,
			   int64_t end_ns, const uint64_t values[3])
{
	struct mg_trace_event event = about(mg_first_job(stream), kind);

	if (stream->nr_pieces++ >= MG_MAX_TRACED_PIECES)
		return;
	event.start_ns = start_ns;
	event.end_ns = end_ns;
	memcpy(event.values, values, sizeof(event.values));
	post_locked(stream->channel, &event, "");
}

void mg_trace_completion_locked(struct mg_stream *stream)
{
	struct mg_trace_event event = about(mg_first_job(stream), MG_EVENT_COMPLETION);

	if (stream->nr_pieces > MG_MAX_TRACED_PIECES)
		event.values[0] = stream->nr_pieces - MG_MAX_TRACED_PIECES;
	post_locked(stream->channel, &event, "");
}

void mg_trace_trap_locked(struct mg_channel *channel, const struct mg_trap *trap)
{
	struct mg_trace_event event = { .kind = MG_EVENT_TRAP,
					.opcode = trap->opcode,
					.values = { trap->kind, trap->address, trap->sm } };

	post_locked(channel, &event, "");
}
