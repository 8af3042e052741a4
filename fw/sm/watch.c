// SPDX-License-Identifier: MIT
/* Gives a block of a variant a trace to write to, and hands its events to the observer. */
#include "fw/sm/watch.h"
#include "fw/sm/block.h"

#define TRACE_WORDS 1024 /* small enough to stay in the host's first cache */

struct trace {
	struct mg_turn *turn;
	uint64_t words[TRACE_WORDS + MG_EVENTS_PER_LOOK * MG_MAX_EVENT_WORDS];
};

const struct mg_probing *mg_watch_probing(const struct mg_watch *watch)
{
	const struct mg_image *image = watch->launch->kernel->image;

	return (const struct mg_probing *)((const char *)image + image->probing);
}

void mg_event_addresses(const struct mg_event *event, const struct mg_probe *probe,
			uint64_t addresses[MG_LANES])
{
	uint32_t narrow[MG_LANES];

	if (probe->layout == MG_LAYOUT_WIDE) {
		memcpy(addresses, event->words, MG_LANES * sizeof(*addresses));
	} else if (probe->layout == MG_LAYOUT_NARROW) {
		memcpy(narrow, event->words, sizeof(narrow));
		for (int lane = 0; lane < MG_LANES; lane++)
			addresses[lane] = narrow[lane];
	} else {
		for (unsigned int row = 0; row < probe->nr_rows; row++) {
			uint32_t room = probe->step ? event->words[probe->nr_rows + row] : 0;

			for (unsigned int n = 0; n < MG_LANES / probe->nr_rows; n++)
				*addresses++ = mg_row_value(event->words[row], room, probe->stride,
							    probe->step, n);
		}
	}
}

static struct trace *trace_of(const struct mg_context *ctx)
{
	return container_of(ctx->trace_full, struct trace, words[TRACE_WORDS]);
}

void mg_watch_texels(struct mg_context *ctx, const uint64_t *addresses, uint32_t lanes,
		     unsigned int size, bool write)
{
	struct mg_turn *turn = trace_of(ctx)->turn;

	if (lanes && turn->on_texels)
		turn->on_texels(turn, addresses, lanes, size, write);
}

HELPER(observe)
{
	struct trace *trace = trace_of(ctx);
	const void *end = ctx->trace;

	ctx->trace = trace->words;
	trace->turn->watch->observer->observe(trace->turn, (const void *)trace->words, end);
	return 0;
}

static enum mg_sm_result run_turn(struct mg_turn *turn, struct mg_sm_memory *memory, int64_t *fuel,
				  struct mg_trap *trap)
{
	const struct mg_observer *observer = turn->watch->observer;
	struct mg_context *ctx = turn->block->ctx;
	enum mg_sm_result result;
	struct trace trace;

	turn->is_first = !ctx->nr_started;
	turn->index = ctx->ctaid[0] +
		      ctx->nctaid[0] * (ctx->ctaid[1] + (uint64_t)ctx->nctaid[1] * ctx->ctaid[2]);
	if (!observer->enter(turn)) {
		*trap = (struct mg_trap){ .kind = MG_TRAP_NO_MEMORY };
		return MG_SM_TRAPPED;
	}
	trace.turn = turn;
	ctx->trace = trace.words;
	ctx->trace_full = trace.words + TRACE_WORDS;
	result = mg_sm_block_run(turn->block, memory, fuel, trap);
	mg_help_observe(ctx, 0, 0, 0);
	ctx->trace = ctx->trace_full = NULL;
	observer->leave(turn, result);
	return result;
}

enum mg_sm_result mg_watch_run_on(struct mg_sm_block *block, uint64_t *next, uint64_t end,
				  struct mg_sm_memory *memory, int64_t *fuel, struct mg_trap *trap)
{
	struct mg_turn turn = { memory->watch, block, .worker = memory->worker,
				.probes =
					MG_PROBING_LIST(mg_watch_probing(memory->watch), probes) };
	enum mg_sm_result result;

	while ((result = run_turn(&turn, memory, fuel, trap)) == MG_SM_DONE && *next < end &&
	       *fuel > 0)
		mg_sm_block_start(block, (*next)++, block->ctx->smid);
	return result;
}
