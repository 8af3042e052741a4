// SPDX-License-Identifier: MIT
/* Hands each event to the check that it needs, and gathers a launch's findings. */
#include <pthread.h>
#include <stdlib.h>

#include "fw/check/check.h"

#define MOST_FINDINGS 64 /* of one launch */

struct run {
	pthread_mutex_t lock;
	unsigned int count;
	bool overflowed;
	struct example {
		uint64_t rank; /* of its thread in the grid */
		struct mg_finding *finding;
	} examples[MOST_FINDINGS];
};

/* All that lasts is in the client's own memory. */
static void *open_client(const struct mg_model *model, uint64_t base, uint64_t size)
{
	return (void *)model;
}

static void close_client(void *client)
{
}

static bool begin(struct mg_watch *watch)
{
	struct run *run = calloc(1, sizeof(*run));

	watch->state = run;
	return run && !pthread_mutex_init(&run->lock, NULL);
}

static void end(struct mg_watch *watch, bool is_done)
{
	struct run *run = watch->state;

	for (unsigned int i = 0; i < run->count; i++) {
		watch->post(watch, &run->examples[i].finding->report);
		free(run->examples[i].finding);
	}
	if (run->overflowed)
		watch->post(watch, NULL);
	free(run);
}

static struct mg_actor describe_actor(const struct mg_turn *turn, struct stamp stamp)
{
	static const enum mg_deed deeds[] = {
		[MG_PROBE_LOAD] = MG_DEED_READ,
		[MG_PROBE_STORE] = MG_DEED_WRITE,
		[MG_PROBE_ATOMIC] = MG_DEED_ATOMIC,
		[MG_PROBE_BARRIER] = MG_DEED_WAIT,
	};
	const struct mg_source *sources = MG_PROBING_LIST(mg_watch_probing(turn->watch), sources);
	const struct mg_probe *probe = &turn->probes[stamp.probe];
	const uint32_t *shape = turn->block->kernel->block;

	return (struct mg_actor){
		deeds[probe->kind],
		{ stamp.thread % shape[0], stamp.thread / shape[0] % shape[1],
		  stamp.thread / shape[0] / shape[1] },
		sources[probe->source].file,
		sources[probe->source].line,
		probe->ptx_line,
	};
}

static struct example *find_example_locked(struct run *run, const struct mg_probing *probing,
					   const struct mg_finding *finding)
{
	struct example *example = run->examples;
	size_t size = ALIGN(sizeof(*finding) + probing->names.count, 8);

	for (; example < run->examples + run->count; example++)
		if (example->finding->defect == finding->defect &&
		    example->finding->actor.ptx_line == finding->actor.ptx_line)
			return example;
	if (run->count == MOST_FINDINGS)
		return NULL;
	*example = (struct example){ UINT64_MAX, calloc(1, size) };
	if (!example->finding)
		return NULL;
	example->finding->report = (struct mg_report){ size, MG_REPORT_FINDING };
	memcpy(example->finding->names, MG_PROBING_LIST(probing, names), probing->names.count);
	run->count++;
	return example;
}

void mg_check_note(struct mg_turn *turn, struct mg_finding *finding, struct stamp actor,
		   const struct stamp *other)
{
	uint64_t rank = turn->index * MOST_WARPS * MG_LANES + actor.thread;
	struct run *run = turn->watch->state;
	struct example *example;

	finding->actor = describe_actor(turn, actor);
	if (other)
		finding->other = describe_actor(turn, *other);
	memcpy(finding->block, turn->block->ctx->ctaid, sizeof(finding->block));
	pthread_mutex_lock(&run->lock);
	example = find_example_locked(run, mg_watch_probing(turn->watch), finding);
	run->overflowed |= !example;
	if (example) {
		finding->report = example->finding->report;
		finding->count = ++example->finding->count;
		if (rank < example->rank)
			*example->finding = *finding;
		example->rank = min(example->rank, rank);
	}
	pthread_mutex_unlock(&run->lock);
}

static bool enter(struct mg_turn *turn)
{
	uint32_t nr_words = turn->block->ctx->shared_size / 4;
	uint32_t releases = mg_cluster_releases(turn->block->cluster);
	struct notes *notes = turn->block->notes;

	if (!turn->is_first) {
		if (notes->cluster_releases != releases)
			notes->start = ++notes->now;
		notes->cluster_releases = releases;
		return true;
	}
	if (!notes || notes->nr_words < nr_words || notes->now > INT32_MAX) {
		free(notes);
		notes = calloc(1, sizeof(*notes) + nr_words * sizeof(*notes->words));
		turn->block->notes = notes;
		if (!notes)
			return false;
		notes->nr_words = nr_words;
	}
	notes->start = ++notes->now;
	notes->cluster_releases = releases;
	notes->gatherings_in_use = 0;
	return true;
}

static void check_local(const struct step *step, unsigned int lane)
{
	struct mg_finding finding = { .defect = MG_DEFECT_OUT_OF_BOUNDS,
				      .region = MG_REGION_LOCAL,
				      .size = step->probe->size,
				      .address = (uint32_t)step->addresses[lane],
				      .entry.size = step->turn->block->ctx->local_size };

	if (finding.address + finding.size > finding.entry.size)
		mg_check_note(step->turn, &finding, stamp_of(step, lane), NULL);
}

static void check_access(const struct step *step)
{
	uint32_t global = 0, shared = 0;

	for_each_bit(lane, step->event->lanes) {
		enum mg_space space = mg_probe_space(step->probe, step->addresses[lane]);

		global |= (uint32_t)(space == MG_SPACE_GLOBAL || space == MG_SPACE_CONST) << lane;
		shared |= (uint32_t)(space == MG_SPACE_SHARED) << lane;
		if (space == MG_SPACE_LOCAL)
			check_local(step, lane);
	}
	if (global)
		mg_check_global(step, global);
	if (shared)
		mg_check_shared(step, shared);
}

static void observe(struct mg_turn *turn, const struct mg_event *first, const struct mg_event *last)
{
	const struct mg_probe *probe;
	struct step step;

	step.turn = turn;
	step.notes = turn->block->notes;
	for_each_event(event, probe, turn, first, last) {
		if (!event->lanes)
			continue;
		step.event = event;
		step.probe = probe;
		mg_event_addresses(event, step.probe, step.addresses);
		mg_order_advance(&step);
		if (step.probe->kind == MG_PROBE_BARRIER)
			mg_order_barrier(&step);
		else if (step.probe->kind == MG_PROBE_WARP_SYNC)
			mg_order_meet(step.notes, event->warp,
				      event->lanes | step.addresses[__builtin_ctz(event->lanes)]);
		else
			check_access(&step);
	}
}

static void leave(struct mg_turn *turn, enum mg_sm_result result)
{
	if (result == MG_SM_DONE)
		mg_order_end_block(turn, turn->block->notes);
}

const struct mg_observer mg_check_observer = {
	.open = open_client,
	.close = close_client,
	.begin = begin,
	.end = end,
	.enter = enter,
	.observe = observe,
	.leave = leave,
	.copy = mg_check_copy,
};
