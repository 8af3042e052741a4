// SPDX-License-Identifier: MIT
/*
 * Two accesses to a byte of shared memory race if one writes, nothing orders them, and they are
 * not both atomic or volatile. That does not depend on the order in which warps happened to run.
 */
#include "fw/check/check.h"

static bool is_marked(const struct mg_probe *probe)
{
	return probe->kind == MG_PROBE_ATOMIC || probe->flags & MG_PROBE_VOLATILE;
}

static const struct stamp *find_rival(const struct step *step, struct history *history,
				      struct stamp now)
{
	const struct stamp *earlier[] = { &history->write, &history->reads[0], &history->reads[1] };
	size_t count = step->probe->kind == MG_PROBE_LOAD ? 1 : ARRAY_SIZE(earlier);

	for (size_t i = 0; i < count; i++)
		if (!mg_order_holds(step->notes, *earlier[i], now.thread) &&
		    !(is_marked(step->probe) && is_marked(&step->turn->probes[earlier[i]->probe])))
			return earlier[i];
	return NULL;
}

static void record(const struct step *step, struct history *history, struct stamp now)
{
	if (step->probe->kind != MG_PROBE_LOAD)
		history->write = now;
	else
		history->reads[!mg_order_holds(step->notes, history->reads[0], now.thread)] = now;
}

/* The variables come first, then any that is reserved for cooperative groups, then the dynamic. */
static uint32_t reserved_start(const struct mg_turn *turn)
{
	return ALIGN(turn->watch->desc->shared_size, 16);
}

/* Not checked for races: there, a warp's lanes all write the same value. */
static bool is_reserved(const struct mg_turn *turn, uint32_t offset)
{
	return offset >= reserved_start(turn) && offset < turn->block->kernel->image->shared_size;
}

static uint32_t usable_size(const struct mg_turn *turn)
{
	uint32_t all =
		turn->block->kernel->image->shared_size + turn->block->launch->dynamic_shared;

	return all > reserved_start(turn) ? all : turn->watch->desc->shared_size;
}

static struct mg_finding finding_at(const struct step *step, enum mg_defect defect, uint32_t offset)
{
	return (struct mg_finding){
		.defect = defect,
		.region = MG_REGION_SHARED,
		.size = step->probe->size,
		.address = offset,
		.entry.size = usable_size(step->turn),
	};
}

static void check_lane(const struct step *step, unsigned int lane, uint32_t offset)
{
	uint32_t size = step->probe->size;
	struct stamp now = stamp_of(step, lane);
	bool has_raced = false;

	for (uint32_t at = offset; at < offset + size;) {
		struct shared_word *word = &step->notes->words[at / 4];
		struct history *history = &word->bytes[at % 4];
		const struct stamp *rival;

		if (!word->is_split && (size | offset) % 4) {
			word->bytes[1] = word->bytes[2] = word->bytes[3] = word->bytes[0];
			word->is_split = true;
		}
		rival = has_raced ? NULL : find_rival(step, history, now);
		if (rival) {
			struct mg_finding race = finding_at(step, MG_DEFECT_RACE, offset);

			mg_check_note(step->turn, &race, now, rival);
			has_raced = true;
		}
		record(step, history, now);
		at += word->is_split ? 1 : 4;
	}
}

void mg_check_shared(const struct step *step, uint32_t lanes)
{
	struct mg_finding stray = finding_at(step, MG_DEFECT_OUT_OF_BOUNDS, 0);
	bool has_cluster = step->turn->block->cluster;

	for_each_bit(lane, lanes) {
		uint32_t offset = step->addresses[lane];

		stray.address = offset;
		if (is_reserved(step->turn, offset))
			continue;
		if (stray.address + stray.size <= stray.entry.size)
			check_lane(step, lane, offset);
		else if (!has_cluster || !(offset >> MG_RANK_SHIFT))
			mg_check_note(step->turn, &stray, stamp_of(step, lane), NULL);
	}
	if (is_marked(step->probe))
		mg_order_signal(step, lanes);
}
