// SPDX-License-Identifier: MIT
/*
 * The writer of --trace, in the JSON trace format that Perfetto opens. Each GPU of each process is
 * a group of tracks. Events are written as they are read, since viewers sort them; all that is
 * kept is where each track ends, and the command that each stream is running.
 */
#include <search.h>

#include "profile.h"
#include "uapi/ioctl.h"
#include "uapi/queue.h"

#define STYLE (JSON_COMPACT | JSON_REAL_PRECISION(15))
#define NODE_GROUP 1
/* Slices of one track must not overlap, so one that would goes to a further row of it. */
#define MAX_ROWS 128

/* In the order in which they are shown. */
enum {
	TRACK_LOG,
	TRACK_RUNTIME,
	TRACK_FETCH,
	TRACK_STREAMS,
	TRACK_DMA = TRACK_STREAMS + MG_MAX_STREAMS,
	TRACK_SMS,
};

#define MAX_SMS 1024

enum flow {
	FLOW_NONE,
	FLOW_IN,
	FLOW_OUT,
	FLOW_THROUGH
};

struct row {
	uint32_t group, id;
	int64_t end_ns;
	/* Of a stream's first row: */
	char *running;
	struct mg_trace_event started;
	/* Of the runtime's first row: when the channel last failed. */
	int64_t failed_ns;
};

static struct {
	FILE *out;
	void *rows;
	int64_t start_ns;
	uint64_t nr_written, lost;
} trace;

#define OPCODE_NAME(opcode, body, has_tail) [MG_OP_##opcode] = #body,
static const char *name_opcode(unsigned int opcode)
{
	static const char *const names[MG_NR_OPCODES] = { "none", MG_OPCODES(OPCODE_NAME) };

	return opcode < MG_NR_OPCODES ? names[opcode] : "unknown";
}

static void emit(json_t *object)
{
	fputs(trace.nr_written++ ? ",\n" : "\n", trace.out);
	write_and_drop(trace.out, mg_must(object), STYLE);
}

static void emit_metadata(const struct row *row, const char *what, const char *key, json_t *value)
{
	emit(json_pack("{ss ss si si s{so}}", "ph", "M", "name", what, "pid", row->group, "tid",
		       row->id, "args", key, value));
}

static json_t *name_track(uint32_t track, const char *suffix)
{
	static const char *const first[] = { "Log and history", "Runtime", "Command processor",
					     "Default stream", "Loads" };

	if (track >= TRACK_SMS)
		return json_sprintf("SM %u%s", track - TRACK_SMS, suffix);
	if (track < ARRAY_SIZE(first) || track == TRACK_DMA)
		return json_sprintf("%s%s", track == TRACK_DMA ? "DMA" : first[track], suffix);
	return json_sprintf("Stream %u%s", track - TRACK_STREAMS, suffix);
}

static void announce(const struct row *row)
{
	if (row->group == NODE_GROUP)
		emit_metadata(row, "process_name", "name", json_string("Node"));
	else if (row->id == TRACK_RUNTIME * MAX_ROWS + 1)
		emit_metadata(row, "process_name", "name",
			      json_sprintf("GPU %u of process %u", row->group % MG_MAX_GPUS,
					   row->group / MG_MAX_GPUS));
	emit_metadata(row, "thread_name", "name",
		      name_track(row->id / MAX_ROWS, row->id % MAX_ROWS > 1 ? ", meanwhile" : ""));
	emit_metadata(row, "thread_sort_index", "sort_index", json_integer(row->id));
}

static int compare_rows(const void *a, const void *b)
{
	return memcmp(a, b, offsetof(struct row, end_ns));
}

/* A track's rows count from 1. */
static struct row *get_row(uint32_t group, uint32_t track, uint32_t number)
{
	struct row key = { group, track * MAX_ROWS + number }, *row;
	struct row **found = tfind(&key, &trace.rows, compare_rows);

	if (found)
		return *found;
	row = mg_must(malloc(sizeof(*row)));
	*row = key;
	mg_must(tsearch(row, &trace.rows, compare_rows));
	announce(row);
	return row;
}

/* Takes the references to @name and @args. */
static void emit_slice(uint32_t group, uint32_t track, const struct mg_trace_event *event,
		       const char *category, enum flow flow, json_t *name, json_t *args)
{
	struct row *row = get_row(group, track, 1);
	json_t *slice;

	for (uint32_t number = 2;
	     number < MAX_ROWS && event->end_ns > event->start_ns && row->end_ns > event->start_ns;
	     number++)
		row = get_row(group, track, number);
	row->end_ns = max(row->end_ns, (int64_t)event->end_ns);
	args = args ?: json_object();
	if (event->seqno)
		json_object_update_new(args, json_pack("{ss sI si}", "command",
						       name_opcode(event->opcode), "number",
						       event->seqno, "stream", event->stream));
	slice = json_pack("{ss ss so si si sf sf so}", "ph", "X", "cat", category, "name", name,
			  "pid", group, "tid", row->id, "ts",
			  (double)(event->start_ns - trace.start_ns) / 1e3, "dur",
			  (double)(event->end_ns - event->start_ns) / 1e3, "args", args);
	if (flow)
		json_object_update_new(
			slice, json_pack("{so sb sb}", "bind_id",
					 json_sprintf("0x%x%02x%07llx", group, event->salt & 0xff,
						      event->seqno & 0xfffffff),
					 "flow_in", flow & FLOW_IN, "flow_out", flow & FLOW_OUT));
	emit(slice);
}

static void end_command(struct row *stream, int64_t end_ns, bool is_finished)
{
	struct mg_trace_event *event = &stream->started;

	if (!stream->running)
		return;
	if (!is_finished) {
		int64_t failed_ns = get_row(stream->group, TRACK_RUNTIME, 1)->failed_ns;

		end_ns = failed_ns >= event->start_ns ? min(failed_ns, end_ns) : end_ns;
	}
	event->end_ns = max(end_ns, (int64_t)event->start_ns);
	emit_slice(stream->group, stream->id / MAX_ROWS, event, "command", FLOW_THROUGH,
		   json_sprintf("%s%s", stream->running, is_finished ? "" : " (unfinished)"),
		   json_pack("{sb}", "finished", is_finished));
	free(stream->running);
	stream->running = NULL;
}

static void add_submission(uint32_t group, struct mg_trace_event event)
{
	emit_slice(group, TRACK_RUNTIME, &event, "valid", FLOW_OUT, json_string("valid bit"), NULL);
	event.start_ns = event.end_ns;
	emit_slice(group, TRACK_RUNTIME, &event, "doorbell", FLOW_THROUGH, json_string("doorbell"),
		   NULL);
}

static void add_start(uint32_t group, const struct mg_trace_event *event, const char *kernel)
{
	struct row *stream = get_row(group, TRACK_STREAMS + event->stream, 1);

	end_command(stream, event->start_ns, false);
	stream->running = mg_demangle(*kernel ? kernel : name_opcode(event->opcode));
	stream->started = *event;
}

static void add_completion(uint32_t group, const struct mg_trace_event *event)
{
	struct row *stream = get_row(group, TRACK_STREAMS + event->stream, 1);

	end_command(stream, event->end_ns, stream->started.seqno == event->seqno);
	emit_slice(group, TRACK_STREAMS + event->stream, event, "completion", FLOW_IN,
		   json_string("completion"),
		   event->values[0] ? json_pack("{sI}", "pieces_left_out", event->values[0]) :
				      NULL);
}

static void add_blocks(uint32_t group, const struct mg_trace_event *event)
{
	uint64_t first = event->values[1], count = event->values[2];

	emit_slice(group, TRACK_SMS + event->values[0] % MAX_SMS, event, "blocks", FLOW_NONE,
		   count > 1 ? json_sprintf("blocks %lu to %lu", first, first + count - 1) :
		   count     ? json_sprintf("block %lu", first) :
			       json_string("a block goes on"),
		   json_pack("{sI}", "blocks", (json_int_t)count));
}

static void add_log_line(const struct mg_trace_event *event, const char *text)
{
	char *clean = mg_clean_text(text);
	size_t split = min(strlen(clean), (size_t)event->values[0]);

	emit_slice(NODE_GROUP, TRACK_LOG, event, "log", FLOW_NONE,
		   json_sprintf("%.*s: %s", (int)split, clean, clean + split) ?: json_string(clean),
		   NULL);
	free(clean);
}

static void add_error(uint32_t group, const struct mg_trace_event *event, const char *text)
{
	char *clean = mg_clean_text(text);

	get_row(group, TRACK_RUNTIME, 1)->failed_ns = event->start_ns;
	emit_slice(group, TRACK_RUNTIME, event, "fault", FLOW_NONE,
		   json_sprintf("error %llu: %s", event->values[0], clean), NULL);
	free(clean);
}

static void add_trap(uint32_t group, const struct mg_trace_event *event)
{
	get_row(group, TRACK_RUNTIME, 1)->failed_ns = event->start_ns;
	emit_slice(group, TRACK_FETCH, event, "fault", FLOW_NONE, json_string("trap"),
		   json_pack("{ss sI so sI}", "command", name_opcode(event->opcode), "kind",
			     event->values[0], "address", json_sprintf("0x%llx", event->values[1]),
			     "sm", event->values[2]));
}

static void add_event(FILE *out, const struct mg_report *report,
		      const struct mg_report_batch *batch)
{
	const struct mg_trace_event *event = (const struct mg_trace_event *)report;
	uint32_t group = batch->pid * MG_MAX_GPUS + batch->device;
	const char *text = (const char *)(event + 1);

	if (report->size <= sizeof(*event) || ((const char *)report)[report->size - 1] ||
	    event->stream >= MG_MAX_STREAMS || event->end_ns < event->start_ns) {
		trace.lost++;
		return;
	}
	/* The log of a lasting node goes further back. */
	if (event->start_ns < trace.start_ns)
		return;
	trace.lost += event->lost;
	switch (event->kind) {
	case MG_EVENT_SUBMIT:
		add_submission(group, *event);
		break;
	case MG_EVENT_FETCH:
		emit_slice(group, TRACK_FETCH, event, "fetch", FLOW_THROUGH, json_string("fetch"),
			   NULL);
		break;
	case MG_EVENT_START:
		add_start(group, event, text);
		break;
	case MG_EVENT_BLOCKS:
		add_blocks(group, event);
		break;
	case MG_EVENT_DMA:
		emit_slice(group, TRACK_DMA, event, "dma", FLOW_NONE,
			   json_string(name_opcode(event->opcode)),
			   json_pack("{sI sI}", "offset", event->values[0], "bytes",
				     event->values[1]));
		break;
	case MG_EVENT_COMPLETION:
		add_completion(group, event);
		break;
	case MG_EVENT_TRAP:
		add_trap(group, event);
		break;
	case MG_EVENT_ERROR:
		add_error(group, event, text);
		break;
	case MG_EVENT_LOG:
		add_log_line(event, text);
		break;
	default:
		trace.lost++;
	}
}

static void begin(FILE *out, const struct profile *profile)
{
	trace.out = out;
	trace.start_ns = profile->start_ns;
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
}

/* The tree must not grow during a walk, so the rows are listed first. */
static void list_running(const void *node, VISIT visit, void *list)
{
	const struct row *row = *(struct row *const *)node;

	if ((visit == postorder || visit == leaf) && row->running)
		json_array_append_new(list, json_pack("[ii]", row->group, row->id / MAX_ROWS));
}

static void end(FILE *out, const struct profile *profile)
{
	json_t *running = mg_must(json_array());
	int group, track;

	twalk_r(trace.rows, list_running, running);
	for (size_t i = 0; !json_unpack(json_array_get(running, i), "[ii]", &group, &track); i++)
		end_command(get_row(group, track, 1), profile->end_ns, false);
	json_decref(running);
	tdestroy(trace.rows, free);
	fputs("\n],\"otherData\":", out);
	write_and_drop(out,
		       json_pack("{ss si sI}", "format", "mockgpu-trace", "version", 1,
				 "lost_events", (json_int_t)trace.lost),
		       STYLE);
	fputs("}\n", out);
	if (trace.lost)
		fprintf(stderr, "mockgpu profile: the trace lacks %lu events\n", trace.lost);
}

const struct writer trace_writer = { .begin = begin, .event = add_event, .end = end };
