// SPDX-License-Identifier: MIT
/*
 * Counts each request for memory. Most have their addresses in rows, and differ from a recent one
 * only by whole lines, so their patterns are remembered.
 */
#include "fw/profile/profile.h"

#define MIN_ROW_WIDTH (MG_LANES / MG_MAX_ROWS)
#define LINES_PER_SLICE 4 /* in a row */

/* The counters of a kind of request follow each other. */
enum {
	REQUESTS,
	BYTES,
	SECTORS_OR_CONFLICTS,
	COUNTERS_PER_KIND
};

struct request {
	const struct mg_probe *probe;
	enum mg_space space;
	uint32_t lanes;
	uint32_t warp;
	uint64_t *counts; /* of its source line */
};

static always_inline void count(const struct request *request, enum mg_counter first,
				uint32_t bytes, uint32_t sectors_or_conflicts)
{
	uint64_t *counts = request->counts + first;

	counts[REQUESTS] += !(request->probe->flags & MG_PROBE_CONTINUES);
	counts[BYTES] += bytes;
	counts[SECTORS_OR_CONFLICTS] += sectors_or_conflicts;
}

/* A slice of L2 does one turn at a time, and takes twice as long over floating-point numbers. */
static void count_turns(struct ledger *ledger, const struct mg_probe *probe,
			const struct pattern *pattern, uint64_t line)
{
	for (const struct piece *piece = pattern->pieces;
	     piece < pattern->pieces + pattern->nr_pieces; piece++)
		ledger->atomic_turns[(line + piece->line) / LINES_PER_SLICE % NR_ATOMIC_BUCKETS] +=
			probe->flags & MG_PROBE_REAL ? 2 * piece->turns : piece->turns;
}

static always_inline void serve_global(const struct visit *visit, const struct request *request,
				       const struct pattern *pattern, uint64_t address)
{
	const struct run *run = visit->run;
	const struct mg_probe *probe = request->probe;
	uint64_t line = (int64_t)(address - run->client->base) >> __builtin_ctz(MG_LINE_SIZE);
	bool past_l1 = probe->flags & MG_PROBE_PAST_L1 ||
		       !(run->client->arch->l1_takes_global || probe->flags & MG_PROBE_READ_ONLY);
	uint64_t *counts = request->counts;

	count(request, MG_COUNT_global_load_requests + probe->kind * COUNTERS_PER_KIND,
	      pattern->bytes, pattern->sectors);
	if (probe->kind != MG_PROBE_STORE)
		counts[MG_COUNT_unique_read_bytes] += mg_footprint_mark(run, pattern, line, false);
	if (probe->kind != MG_PROBE_LOAD)
		counts[MG_COUNT_unique_written_bytes] +=
			mg_footprint_mark(run, pattern, line, true);
	if (probe->kind == MG_PROBE_ATOMIC)
		count_turns(visit->ledger, probe, pattern, line);
	mg_caches_access(visit, pattern, line,
			 probe->kind == MG_PROBE_ATOMIC ? PATH_ATOMIC :
			 probe->kind == MG_PROBE_STORE	? PATH_WRITE :
			 past_l1			? PATH_READ_PAST_L1 :
							  PATH_READ,
			 request->warp, counts);
}

/* The pattern's lines count from @address. */
static always_inline void serve(const struct visit *visit, const struct request *request,
				const struct pattern *pattern, uint64_t address)
{
	request->counts[MG_COUNT_l1_cycles] += pattern->passes;
	if (request->space == MG_SPACE_GLOBAL)
		serve_global(visit, request, pattern, address);
	else
		count(request,
		      request->space == MG_SPACE_CONST ?
			      MG_COUNT_constant_requests :
			      MG_COUNT_shared_load_requests +
				      request->probe->kind * COUNTERS_PER_KIND,
		      pattern->bytes, pattern->conflicts);
}

static void find_pattern(struct pattern *pattern, const struct request *request,
			 const uint64_t *addresses)
{
	const struct mg_probe *probe = request->probe;

	if (request->space == MG_SPACE_GLOBAL && probe->kind == MG_PROBE_ATOMIC)
		mg_pattern_of_atomics(pattern, addresses, request->lanes, probe->size);
	else if (request->space == MG_SPACE_GLOBAL)
		mg_pattern_of_lines(pattern, addresses, request->lanes, probe->size);
	else if (request->space == MG_SPACE_SHARED)
		mg_pattern_of_banks(pattern, addresses, request->lanes, probe->size, probe->kind);
	else
		mg_pattern_of_constants(pattern, addresses, request->lanes, probe->size);
}

/* The same word of all a warp's threads makes one line. */
static void serve_local(const struct mg_turn *turn, const struct request *request,
			const uint64_t *addresses)
{
	const struct visit *visit = turn->block->notes;
	unsigned int size = request->probe->size, sectors = 0;
	uint64_t line = visit->local_line + request->warp * (turn->block->ctx->local_size / 4ul);
	bool is_load = request->probe->kind == MG_PROBE_LOAD;
	uint64_t interleaved[MG_LANES];
	struct pattern pattern;

	for (unsigned int lane = 0; lane < MG_LANES; lane++)
		interleaved[lane] = ((uint32_t)addresses[lane] / 4ul * MG_LANES + lane) * 4;
	mg_pattern_of_lines(&pattern, interleaved, request->lanes, 4);
	for (unsigned int word = 0; word < DIV_ROUND_UP(size, 4); word++) {
		mg_caches_access(visit, &pattern, line + word,
				 is_load ? PATH_READ : PATH_WRITE_BACK, request->warp,
				 request->counts);
		request->counts[MG_COUNT_l1_cycles] += pattern.passes;
		sectors += pattern.sectors;
	}
	count(request, is_load ? MG_COUNT_local_load_requests : MG_COUNT_local_store_requests,
	      __builtin_popcount(request->lanes) * size, sectors);
}

static void remember(struct pattern *pattern, const struct request *request, uint64_t offset,
		     int64_t stride, unsigned int nr_rows)
{
	unsigned int width = MG_LANES / nr_rows;
	uint64_t addresses[MG_LANES];

	for (unsigned int lane = 0; lane < MG_LANES; lane++)
		addresses[lane] = offset +
				  (lane < width ? 0 : pattern->key.gaps[lane / width - 1]) +
				  lane % width * stride;
	find_pattern(pattern, request, addresses);
}

static always_inline void serve_rows(const struct visit *visit, const struct request *request,
				     const uint64_t *starts, int32_t stride, unsigned int nr_rows)
{
	const struct mg_probe *probe = request->probe;
	/* Moving by whole words changes no conflict. */
	uint64_t offset = starts[0] & (request->space == MG_SPACE_GLOBAL ? MG_LINE_SIZE - 1 :
									   (probe->size - 1u) | 3);
	struct pattern_key key = {
		(uint64_t)stride << 32 | probe->size << 24 | nr_rows << 16 | request->space << 12 |
			probe->kind << 8 | offset,
		.lanes = request->lanes,
	};
	struct pattern *pattern;

	if (nr_rows > 1)
		key.gaps[0] = starts[1] - starts[0];
	if (nr_rows > 2) {
		key.gaps[1] = starts[2] - starts[0];
		key.gaps[2] = starts[3] - starts[0];
	}
	pattern =
		&visit->patterns[(key.form + (key.lanes << 7) + (key.gaps[0] << 11)) * FIBONACCI >>
				 (64 - __builtin_ctz(NR_PATTERNS))];
	if (unlikely((pattern->key.form ^ key.form) | (pattern->key.lanes ^ key.lanes) |
		     (pattern->key.gaps[0] ^ key.gaps[0]) | (pattern->key.gaps[1] ^ key.gaps[1]) |
		     (pattern->key.gaps[2] ^ key.gaps[2]))) {
		pattern->key = key;
		remember(pattern, request, offset, stride, nr_rows);
	}
	serve(visit, request, pattern, starts[0] - offset);
}

/* Addresses that vary in the compiler's eyes often lie in rows all the same. */
static void serve_lanes(const struct visit *visit, const struct request *request,
			const uint64_t *addresses)
{
	int32_t stride = addresses[1] - addresses[0];
	uint64_t starts[MG_MAX_ROWS], strays = 0;
	struct pattern pattern;

	for (unsigned int row = 0; row < MG_MAX_ROWS && !strays; row++) {
		starts[row] = addresses[row * MIN_ROW_WIDTH];
		for (int64_t n = 1; n < MIN_ROW_WIDTH; n++)
			strays |= addresses[row * MIN_ROW_WIDTH + n] - starts[row] - n * stride;
	}
	if (!strays) {
		serve_rows(visit, request, starts, stride, MG_MAX_ROWS);
		return;
	}
	find_pattern(&pattern, request, addresses);
	serve(visit, request, &pattern, 0);
}

static always_inline uint32_t lanes_of(const struct mg_event *event, const struct mg_probe *probe)
{
	return probe->flags & MG_PROBE_MERGES ? event->lanes & -event->lanes : event->lanes;
}

/* The lanes of a generic access may be in several spaces. */
static void serve_slowly(const struct mg_turn *turn, const struct mg_event *event,
			 const struct mg_probe *probe, uint64_t *counts)
{
	uint64_t addresses[MG_LANES];

	mg_event_addresses(event, probe, addresses);
	for (uint32_t rest = lanes_of(event, probe); rest;) {
		enum mg_space space = mg_probe_space(probe, addresses[__builtin_ctz(rest)]);
		struct request request = { probe, space, rest, event->warp, counts };

		for_each_bit(lane, probe->space ? 0 : rest)
			if (mg_probe_space(probe, addresses[lane]) != space)
				request.lanes &= ~BIT(lane);
		rest &= ~request.lanes;
		if (space == MG_SPACE_LOCAL)
			serve_local(turn, &request, addresses);
		else if (space != MG_SPACE_PARAM)
			serve_lanes(turn->block->notes, &request, addresses);
	}
}

/* The one space of an event whose rows have no surprise, or else MG_SPACE_GENERIC. */
static always_inline enum mg_space space_of_rows(const struct mg_event *event,
						 const struct mg_probe *probe)
{
	enum mg_space space = mg_probe_space(probe, event->words[0]);

	if (probe->layout != MG_LAYOUT_ROWS)
		return MG_SPACE_GENERIC;
	for (unsigned int row = 0; probe->step && row < probe->nr_rows; row++)
		if (event->words[probe->nr_rows + row] < (uint64_t)probe->step * MG_LANES)
			return MG_SPACE_GENERIC;
	for (unsigned int row = 0; !probe->space && row < probe->nr_rows; row++)
		if (mg_probe_space(probe, event->words[row]) != space ||
		    mg_probe_space(probe, event->words[row] + (int64_t)probe->stride * MG_LANES) !=
			    space)
			return MG_SPACE_GENERIC;
	return space;
}

void mg_profile_observe(struct mg_turn *turn, const struct mg_event *first,
			const struct mg_event *end)
{
	struct visit *visit = turn->block->notes;
	const struct mg_probe *probe;
	uint32_t busy = 0;

	for_each_event(event, probe, turn, first, end)
	{
		uint64_t *counts = visit->ledger->lines[probe->source];
		enum mg_space space;

		if (probe->kind >= MG_PROBE_BARRIER)
			continue;
		busy |= 1u << event->warp;
		space = space_of_rows(event, probe);
		if (space == MG_SPACE_GLOBAL || space == MG_SPACE_SHARED || space == MG_SPACE_CONST)
			serve_rows(visit,
				   &(struct request){ probe, space, lanes_of(event, probe),
						      event->warp, counts },
				   event->words, probe->stride, probe->nr_rows);
		else
			serve_slowly(turn, event, probe, counts);
	}
	visit->busy_warps |= busy;
}
