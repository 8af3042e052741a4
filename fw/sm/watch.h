/* SPDX-License-Identifier: MIT */
/* What an observer sees of the blocks of a kernel's variant. */
#ifndef MG_FW_SM_WATCH_H
#define MG_FW_SM_WATCH_H

#include "fw/sm/observer.h"
#include "fw/sm/probe.h"

/* One block's turn on a worker. */
struct mg_turn {
	struct mg_watch *watch;
	struct mg_sm_block *block;
	uint64_t index; /* in the grid */
	unsigned int worker; /* no other thread has this number */
	bool is_first; /* of this block */
	const struct mg_probe *probes;
	/* Texels leave no events. An observer that wants them sets this in enter(). */
	void (*on_texels)(struct mg_turn *turn, const uint64_t *addresses, uint32_t lanes,
			  unsigned int size, bool write);
};

#define for_each_event(event, probe, turn, first, end)                         \
	for (const struct mg_event *event = (first);                           \
	     event < (end) && ((probe) = &(turn)->probes[event->probe], true); \
	     event = (const struct mg_event *)((const uint64_t *)event + (probe)->nr_words))

/* What mg_sm_block_run_on() does when @memory has a watch. */
enum mg_sm_result mg_watch_run_on(struct mg_sm_block *block, uint64_t *next, uint64_t end,
				  struct mg_sm_memory *memory, int64_t *fuel, struct mg_trap *trap);
/* For a block whose context has a trace. */
void mg_watch_texels(struct mg_context *ctx, const uint64_t *addresses, uint32_t lanes,
		     unsigned int size, bool write);
const struct mg_probing *mg_watch_probing(const struct mg_watch *watch);
/* Those of lanes that are off mean nothing. */
void mg_event_addresses(const struct mg_event *event, const struct mg_probe *probe,
			uint64_t addresses[MG_LANES]);

/* Where an address of this probe lies. In shared and local memory, only its low half counts. */
static inline enum mg_space mg_probe_space(const struct mg_probe *probe, uint64_t address)
{
	uint64_t window = (address - MG_WINDOW(0)) >> 32;

	if (probe->space)
		return probe->space;
	return window >= MG_SPACE_SHARED && window <= MG_SPACE_PARAM ? window : MG_SPACE_GLOBAL;
}

#endif
