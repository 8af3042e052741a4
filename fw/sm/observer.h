/* SPDX-License-Identifier: MIT */
/* What the firmware knows of a variant of a kernel: an observer watches it, and writes reports. */
#ifndef MG_FW_SM_OBSERVER_H
#define MG_FW_SM_OBSERVER_H

#include "fw/sm/sm.h"
#include "tables/models.h"
#include "uapi/report.h"

struct mg_turn;
struct mg_event;

#define MG_MAX_WATCH_WORKERS 64

/* A launch under observation. The firmware fills it in. */
struct mg_watch {
	const struct mg_observer *observer;
	void *client; /* from open() */
	void *state; /* the observer's, from begin() to end() */
	const struct mg_sm_launch *launch;
	const struct mg_kernel_desc *desc;
	uint64_t ledger; /* see uapi/check.h */
	uint32_t stream;
	uint32_t shared_per_sm; /* what the cache configuration allows */
	uint32_t resident_blocks; /* how many the GPU holds at once */
	/* Only for end(). NULL stands for a report that could not be made. */
	void (*post)(struct mg_watch *watch, const struct mg_report *report);
};

/*
 * The first four are called one at a time, under the firmware's lock. The others are called on
 * many workers at once, though on one at a time for a block, whose @notes are theirs to malloc().
 */
struct mg_observer {
	/* For a client whose addresses are these. NULL or false means that memory ran out. */
	void *(*open)(const struct mg_model *model, uint64_t base, uint64_t size);
	void (*close)(void *client);
	bool (*begin)(struct mg_watch *watch);
	/* No turn is running. Unless @is_done, the launch trapped or its client has gone. */
	void (*end)(struct mg_watch *watch, bool is_done);

	bool (*enter)(struct mg_turn *turn);
	/* Events in the order in which they ran. Their addresses are not checked yet. */
	void (*observe)(struct mg_turn *turn, const struct mg_event *first,
			const struct mg_event *end);
	void (*leave)(struct mg_turn *turn, enum mg_sm_result result);
	/* May be NULL. The DMA engine has written a range: from @from, or with 0 from elsewhere. */
	void (*copy)(struct mg_sm_memory *memory, uint64_t ledger, uint64_t to, uint64_t from,
		     uint64_t size);
};

#define MG_DECLARE_OBSERVER(name, counts, at_once) \
	extern const struct mg_observer mg_##name##_observer;
MG_VARIANTS(MG_DECLARE_OBSERVER)

#endif
