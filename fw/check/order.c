// SPDX-License-Identifier: MIT
/*
 * What has happened before what, within a block: a vector clock for each warp, and for each lane
 * when it last met the others of its warp. Barriers, warp operations, and words that are written
 * atomically and read as flags or locks all give order. In doubt it is granted.
 */
#include "fw/check/check.h"

static void join(struct clock *clock, const struct clock *other)
{
	for (int warp = 0; warp < MOST_WARPS; warp++)
		clock->of[warp] = max(clock->of[warp], other->of[warp]);
}

static void publish(struct notes *notes, unsigned int warp, struct clock *clock)
{
	join(clock, &notes->warps[warp]);
	clock->of[warp] = ++notes->now;
}

bool mg_order_holds(const struct notes *notes, struct stamp before, uint32_t thread)
{
	unsigned int warp = thread / MG_LANES;

	if (before.time < notes->start || before.thread == thread)
		return true;
	if (before.thread / MG_LANES != warp)
		return before.time < notes->warps[warp].of[before.thread / MG_LANES];
	return before.time <
	       min(notes->met[warp][thread % MG_LANES], notes->met[warp][before.thread % MG_LANES]);
}

void mg_order_meet(struct notes *notes, unsigned int warp, uint32_t lanes)
{
	notes->now++;
	for_each_bit(lane, lanes)
		notes->met[warp][lane] = notes->now;
}

void mg_order_signal(const struct step *step, uint32_t lanes)
{
	struct notes *notes = step->notes;
	unsigned int warp = step->event->warp;
	bool listens = step->probe->flags & MG_PROBE_LISTENS;

	for_each_bit(lane, lanes) {
		struct clock *flag =
			&notes->flags[(uint32_t)step->addresses[lane] / 4 % NR_FLAG_CLOCKS];

		if (listens)
			join(&notes->warps[warp], flag);
		if (step->probe->kind != MG_PROBE_LOAD)
			publish(notes, warp, flag);
	}
	if (listens)
		mg_order_meet(notes, warp, UINT32_MAX);
}

static void check_attendance(struct mg_turn *turn, const struct gathering *gathering)
{
	const uint32_t *shape = turn->block->kernel->block;
	struct mg_finding finding = { .defect = MG_DEFECT_BARRIER };
	struct stamp absent = gathering->first;

	for (uint32_t thread = shape[0] * shape[1] * shape[2]; thread--;) {
		if (!(gathering->lanes[thread / MG_LANES] >> thread % MG_LANES & 1)) {
			absent.thread = thread;
			finding.size++;
		}
	}
	if (finding.size || gathering->stray.time)
		mg_check_note(turn, &finding, gathering->first,
			      finding.size ? &absent : &gathering->stray);
}

static void release(struct mg_turn *turn, struct notes *notes, unsigned int id)
{
	struct gathering *gathering = &notes->gatherings[id];

	if (gathering->is_for_all) {
		check_attendance(turn, gathering);
		/* Warps that have exited count as having arrived. */
		notes->now++;
		for (int warp = 0; warp < MOST_WARPS; warp++)
			gathering->clock.of[warp] = notes->now;
	}
	for_each_bit(warp, gathering->waiting) {
		join(&notes->warps[warp], &gathering->clock);
		mg_order_meet(notes, warp, UINT32_MAX);
	}
	notes->gatherings_in_use &= ~BIT(id);
}

void mg_order_advance(const struct step *step)
{
	const struct mg_event *event = step->event;

	for_each_bit(id, step->notes->gatherings_in_use) {
		const struct gathering *gathering = &step->notes->gatherings[id];

		if (gathering->waiting >> event->warp & 1 &&
		    gathering->lanes[event->warp] & event->lanes)
			release(step->turn, step->notes, id);
	}
}

void mg_order_barrier(const struct step *step)
{
	unsigned int lead = __builtin_ctz(step->event->lanes), warp = step->event->warp;
	uint64_t operands = step->addresses[lead];
	unsigned int id = operands % MG_NR_BARRIERS;
	struct notes *notes = step->notes;
	struct gathering *gathering = &notes->gatherings[id];

	if (!(notes->gatherings_in_use & BIT(id)))
		*gathering = (struct gathering){ .is_for_all = !(operands >> 32),
						 .first = stamp_of(step, lead) };
	notes->gatherings_in_use |= BIT(id);
	if (step->turn->probes[gathering->first.probe].ptx_line != step->probe->ptx_line && !id &&
	    !gathering->stray.time)
		gathering->stray = stamp_of(step, lead);
	publish(notes, warp, &gathering->clock);
	gathering->lanes[warp] |= step->event->lanes;
	if (!(step->probe->flags & MG_PROBE_ARRIVES))
		gathering->waiting |= BIT(warp);
}

void mg_order_end_block(struct mg_turn *turn, struct notes *notes)
{
	for_each_bit(id, notes->gatherings_in_use)
		release(turn, notes, id);
}
