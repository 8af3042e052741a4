/* SPDX-License-Identifier: MIT */
/* The observer behind "mockgpu run --check". It sees each access before it happens. */
#ifndef MG_FW_CHECK_H
#define MG_FW_CHECK_H

#include "fw/sm/block.h"
#include "fw/sm/watch.h"
#include "uapi/check.h"

#define MOST_WARPS 32
#define NR_FLAG_CLOCKS 61

/* Something that a thread of the block at hand did. */
struct stamp {
	uint32_t time;
	uint32_t thread : 10;
	uint32_t probe : 22;
};

/* For each warp: what it did before this time has happened, as far as the clock's owner knows. */
struct clock {
	uint32_t of[MOST_WARPS];
};

/* The lanes that wait at one of the block's barriers. */
struct gathering {
	struct clock clock;
	uint32_t lanes[MOST_WARPS];
	uint32_t waiting; /* a bit for each warp */
	bool is_for_all;
	struct stamp first, stray; /* the second, if its time is not 0, at another instruction */
};

/* The last write of a byte of shared memory, and two reads that nothing has ordered. */
struct history {
	struct stamp write, reads[2];
};

struct shared_word {
	struct history bytes[4];
	bool is_split; /* until then, the first byte speaks for all */
};

/* What is kept of a block. Time goes on from one block to the next, so that little needs clearing. */
struct notes {
	uint32_t start, now; /* all that came before the first has happened */
	uint32_t cluster_releases;
	struct clock warps[MOST_WARPS];
	struct clock
		flags[NR_FLAG_CLOCKS]; /* by the address of a word through which threads signal */
	uint32_t met[MOST_WARPS][MG_LANES]; /* when a lane last met the others of its warp */
	uint32_t gatherings_in_use;
	struct gathering gatherings[MG_NR_BARRIERS];
	uint32_t nr_words;
	struct shared_word words[];
};

/* One instruction of one warp. */
struct step {
	struct mg_turn *turn;
	struct notes *notes;
	const struct mg_probe *probe;
	const struct mg_event *event;
	uint64_t addresses[MG_LANES];
};

static inline struct stamp stamp_of(const struct step *step, unsigned int lane)
{
	return (struct stamp){ step->notes->now, step->event->warp * MG_LANES + lane,
			       step->event->probe };
}

/* observer.c: @finding needs only what is particular to its defect. @other may be NULL. */
void mg_check_note(struct mg_turn *turn, struct mg_finding *finding, struct stamp actor,
		   const struct stamp *other);

/* global.c */
void mg_check_global(const struct step *step, uint32_t lanes);
void mg_check_copy(struct mg_sm_memory *memory, uint64_t ledger, uint64_t to, uint64_t from,
		   uint64_t size);

/* shared.c */
void mg_check_shared(const struct step *step, uint32_t lanes);

/* order.c */
bool mg_order_holds(const struct notes *notes, struct stamp before, uint32_t thread);
/* For each event, first: its lanes have passed any barrier at which they waited. */
void mg_order_advance(const struct step *step);
void mg_order_barrier(const struct step *step);
void mg_order_meet(struct notes *notes, unsigned int warp, uint32_t lanes);
void mg_order_signal(const struct step *step, uint32_t lanes);
void mg_order_end_block(struct mg_turn *turn, struct notes *notes);

#endif
