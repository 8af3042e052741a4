/* SPDX-License-Identifier: MIT */
/* The life of each command, as reports from the runtime and the firmware: see uapi/report.h. */
#ifndef MG_UAPI_TRACE_H
#define MG_UAPI_TRACE_H

#include "uapi/report.h"

/* Set, beside the profile variant, to get these reports too. */
#define MG_TRACE_VARIABLE "MOCKGPU_TRACE"

#define MG_MAX_TRACED_PIECES 1024u /* of one command */
#define MG_MAX_EVENT_TEXT 4096u

/* And what the @values and the @text of each are. */
enum mg_trace_kind {
	MG_EVENT_SUBMIT, /* from the valid word to the doorbell */
	MG_EVENT_FETCH,
	MG_EVENT_START, /* a launch's kernel */
	MG_EVENT_BLOCKS, /* the SM, the first block, and how many started: 0 if one was resumed */
	MG_EVENT_DMA, /* offset and size */
	MG_EVENT_COMPLETION, /* pieces that were left out */
	MG_EVENT_TRAP, /* as in hw/trap.h: kind, address and SM */
	MG_EVENT_ERROR, /* that the program now gets from every call: its number and name */
	MG_EVENT_LOG, /* where its message starts in the text, which begins with the source */
	MG_NR_EVENT_KINDS
};

struct mg_trace_event {
	struct mg_report report;
	__u16 kind;
	__u16 opcode;
	__u32 stream;
	__u32 salt; /* tells a context's channels apart */
	__u32 lost; /* events before this one that found no room */
	__u64 seqno;
	__s64 start_ns, end_ns; /* CLOCK_MONOTONIC */
	__u64 values[3];
};

/* Only as much of it is sent as the text needs, with its NUL. */
struct mg_told_event {
	struct mg_trace_event event;
	char text[MG_MAX_EVENT_TEXT];
};

/* Returns the report. A longer text is cut. */
static inline const struct mg_report *
mg_trace_tell(struct mg_told_event *told, const struct mg_trace_event *event, const char *text)
{
	__u32 length = 0;

	for (; text[length] && length < MG_MAX_EVENT_TEXT - 1; length++)
		told->text[length] = text[length];
	do
		told->text[length++] = '\0';
	while (length % 8);
	told->event = *event;
	told->event.report = (struct mg_report){ sizeof(*event) + length, MG_REPORT_EVENT };
	return &told->event.report;
}

#endif
