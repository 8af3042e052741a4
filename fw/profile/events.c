// SPDX-License-Identifier: MIT
/*
 * Counts each request for memory. Most have their addresses in rows, and differ from a recent one
 * only by whole lines, so their patterns are remembered.
 */
#include "fw/profile/profile.h"

#define MIN_ROW_WIDTH (MG_LANES / MG_MAX_ROWS)
#define LINES_PER_SLICE 4 /* in a row */
#define COUNTERS_PER_KIND 3

struct request {
	const struct mg_probe *probe;
	enum mg_space space;
	uint32_t lanes;
	uint32_t warp;
};

static void add_to_line(struct ledger *ledger, const struct mg_probe *probe, enum mg_space space,
			const struct demand *demand)
{
	static const enum mg_counter loads[] = {
		[MG_SPACE_GLOBAL] = MG_COUNT_global_load_requests,
		[MG_SPACE_SHARED] = MG_COUNT_shared_load_requests,
		[MG_SPACE_LOCAL] = MG_COUNT_local_load_requests,
		[MG_SPACE_CONST] = MG_COUNT_constant_requests,
	};
	unsigned int kind = space == MG_SPACE_LOCAL ? probe->kind != MG_PROBE_LOAD : probe->kind;
	uint64_t *line = ledger->lines[probe->source];
	uint64_t *counts = line + loads[space] + kind * COUNTERS_PER_KIND;

	counts[0] += probe->flags & MG_PROBE_CONTINUES ? 0 : demand->requests;
	counts[1] += demand->bytes;
	counts[2] += demand->sectors_or_conflicts;
	line[MG_COUNT_l1_cycles] += demand->passes;
	if (space == MG_SPACE_GLOBAL && kind == MG_PROBE_ATOMIC)
		line[MG_COUNT_l1_misses] += demand->sectors_or_conflicts;
}

static enum path path_of(const struct run *run, const struct mg_probe *probe)
{
	if (probe->kind != MG_PROBE_LOAD)
		return probe->kind == MG_PROBE_STORE ? PATH_WRITE : PATH_ATOMIC;
	if (probe->flags & MG_PROBE_PAST_L1)
		return PATH_READ_PAST_L1;
	return run->client->arch->l1_takes_global || probe->flags & MG_PROBE_READ_ONLY ?
		       PATH_READ :
		       PATH_READ_PAST_L1;
}

static uint64_t form_of(const struct mg_probe *probe, enum mg_space space, int32_t stride,
			unsigned int nr_rows)
{
	return (uint64_t)stride << 32 | probe->size << 24 | nr_rows << 16 | space << 12 |
	       probe->kind << 8;
}

/* Moving by whole words changes no conflict. */
static uint8_t offset_mask_of(const struct mg_probe *probe, enum mg_space space)
{
	return space == MG_SPACE_GLOBAL ? MG_LINE_SIZE - 1 : (probe->size - 1u) | 3;
}

void mg_accounts_open(const struct run *run, struct ledger *ledger)
{
	const struct mg_probe *probe = MG_PROBING_LIST(run->probing, probes);

	for (uint32_t i = 0; i < run->probing->probes.count; i++, probe++) {
		enum mg_space space = probe->space ?: MG_SPACE_GLOBAL;
		bool is_plain = probe->kind <= MG_PROBE_ATOMIC && space != MG_SPACE_LOCAL &&
				!(probe->flags & MG_PROBE_MERGES);

		ledger->accounts[i] = (struct account){
			.form = form_of(probe, space, probe->stride, probe->nr_rows),
			.space = space,
			.path = path_of(run, probe),
			.nr_rows = is_plain ? probe->nr_rows : 0,
			.offset_mask = offset_mask_of(probe, space),
		};
	}
}

void mg_accounts_close(const struct run *run, struct ledger *ledger)
{
	const struct mg_probe *probes = MG_PROBING_LIST(run->probing, probes);

	for (uint32_t i = 0; i < run->probing->probes.count; i++)
		if (ledger->accounts[i].demand.requests)
			add_to_line(ledger, &probes[i], ledger->accounts[i].space,
				    &ledger->accounts[i].demand);
}

/* Setting all of a word needs no lock. */
static always_inline void mark_word(uint64_t *word, uint64_t bytes)
{
	if (likely(!(bytes & ~READ_ONCE(*word))))
		return;
	if (bytes == UINT64_MAX)
		WRITE_ONCE(*word, bytes);
	else
		__atomic_or_fetch(word, bytes, __ATOMIC_RELAXED);
}

static always_inline void mark(const struct run *run, const struct piece *piece, uint64_t line,
			       bool write)
{
	uint64_t index = line / LINES_PER_PAGE * 2 + write;
	struct page_marks *marks;

	if (unlikely(line >= run->client->size / MG_LINE_SIZE))
		return;
	marks = smp_load_acquire(&run->hierarchy->pages[index]);
	if (unlikely(!marks))
		marks = mg_footprint_add(run->hierarchy, index);
	if (unlikely(!marks))
		return;
	mark_word(&marks->bytes[line % LINES_PER_PAGE][0], piece->bytes[0]);
	mark_word(&marks->bytes[line % LINES_PER_PAGE][1], piece->bytes[1]);
}

static always_inline bool is_sampled(const struct run *run, uint64_t line)
{
	return line * FIBONACCI <= READ_ONCE(run->hierarchy->sampled);
}

/* The pattern's lines count from @address. */
static always_inline void reach_lines(struct visit *visit, const struct request *request,
				      const struct pattern *pattern, uint64_t address,
				      enum path path)
{
	const struct run *run = visit->run;
	uint64_t first = (int64_t)(address - run->client->base) >> __builtin_ctz(MG_LINE_SIZE);
	const struct piece *piece = pattern->pieces, *end = piece + pattern->nr_pieces;

	do {
		uint64_t line = first + piece->line;

		mark(run, piece, line, path == PATH_WRITE);
		if (unlikely(path == PATH_ATOMIC)) {
			mark(run, piece, line, true);
			/* A slice of L2 does one turn at a time, and a floating one slowly. */
			visit->ledger->atomic_turns[line / LINES_PER_SLICE % NR_ATOMIC_BUCKETS] +=
				piece->turns << !!(request->probe->flags & MG_PROBE_REAL);
		}
		if (unlikely(is_sampled(run, line)))
			mg_caches_access(visit, piece, line, path, request->warp,
					 piece == pattern->pieces,
					 visit->ledger->lines[request->probe->source]);
	} while (++piece < end);
}

static void find_pattern(struct pattern *pattern, const struct request *request,
			 const uint64_t *addresses)
{
	const struct mg_probe *probe = request->probe;

	if (request->space == MG_SPACE_SHARED)
		mg_pattern_of_banks(pattern, addresses, request->lanes, probe->size, probe->kind);
	else if (request->space == MG_SPACE_CONST)
		mg_pattern_of_constants(pattern, addresses, request->lanes, probe->size);
	else if (request->space == MG_SPACE_LOCAL)
		mg_pattern_of_lines(pattern, addresses, request->lanes, 4);
	else if (probe->kind == MG_PROBE_ATOMIC)
		mg_pattern_of_atomics(pattern, addresses, request->lanes, probe->size);
	else
		mg_pattern_of_lines(pattern, addresses, request->lanes, probe->size);
}

static void remember(struct pattern *pattern, struct request request)
{
	const struct pattern_key *key = &pattern->key;
	unsigned int nr_rows = (uint8_t)(key->form >> 16), width = MG_LANES / nr_rows;
	uint64_t addresses[MG_LANES];

	for (unsigned int row = 0; row < nr_rows; row++)
		for (int64_t n = 0; n < width; n++)
			addresses[row * width + n] = (uint8_t)key->form +
						     (row ? key->gaps[row - 1] : 0) +
						     n * ((int64_t)key->form >> 32);
	find_pattern(pattern, &request, addresses);
}

static always_inline bool fits(const struct pattern *pattern, uint64_t form, uint32_t lanes,
			       const uint64_t *starts, unsigned int nr_rows)
{
	uint64_t differs = (pattern->key.form ^ form) | (pattern->key.lanes ^ lanes);

	for (unsigned int row = 1; row < nr_rows; row++)
		differs |= pattern->key.gaps[row - 1] ^ (starts[row] - starts[0]);
	return !differs;
}

static always_inline const struct pattern *recall(const struct visit *visit, struct request request,
						  uint64_t form, const uint64_t *starts,
						  unsigned int nr_rows)
{
	uint64_t hash =
		form + ((uint64_t)request.lanes << 7) + ((starts[nr_rows - 1] - starts[0]) << 11);
	struct pattern *pattern =
		&visit->patterns[hash * FIBONACCI >> (64 - __builtin_ctz(NR_PATTERNS))];

	if (likely(fits(pattern, form, request.lanes, starts, nr_rows)))
		return pattern;
	pattern->key.form = form;
	pattern->key.lanes = request.lanes;
	for (unsigned int row = 1; row < nr_rows; row++)
		pattern->key.gaps[row - 1] = starts[row] - starts[0];
	remember(pattern, request);
	return pattern;
}

/* The same word of all a warp's threads makes one line. */
static void serve_local(const struct mg_turn *turn, struct request request,
			const uint64_t *addresses, bool is_uniform)
{
	struct visit *visit = turn->block->notes;
	const struct mg_probe *probe = request.probe;
	uint64_t first = visit->local_line + request.warp * (turn->block->ctx->local_size / 4ul);
	uint64_t interleaved[MG_LANES], words = DIV_ROUND_UP(probe->size, 4);
	struct pattern scattered;
	const struct pattern *pattern = &scattered;

	if (is_uniform) {
		first += (uint32_t)addresses[0] / 4;
		pattern =
			recall(visit, request, form_of(probe, MG_SPACE_LOCAL, 4, 1), addresses, 1);
	} else {
		for (unsigned int lane = 0; lane < MG_LANES; lane++)
			interleaved[lane] = ((uint32_t)addresses[lane] / 4ul * MG_LANES + lane) * 4;
		find_pattern(&scattered, &request, interleaved);
	}
	for (uint64_t word = 0; word < words; word++) {
		for (uint32_t i = 0; i < pattern->nr_pieces; i++) {
			uint64_t line = first + word + pattern->pieces[i].line;

			if (is_sampled(visit->run, line))
				mg_caches_access(visit, &pattern->pieces[i], line,
						 probe->kind ? PATH_WRITE_BACK : PATH_READ,
						 request.warp, !i && !word,
						 visit->ledger->lines[probe->source]);
		}
	}
	add_to_line(visit->ledger, probe, MG_SPACE_LOCAL,
		    &(struct demand){ 1, pattern->demand.bytes / 4 * probe->size,
				      words * pattern->demand.sectors_or_conflicts,
				      words * pattern->demand.passes });
}

/* Addresses that vary in the compiler's eyes often lie in rows all the same. */
static void serve_lanes(struct visit *visit, struct request request, const uint64_t *addresses)
{
	const struct mg_probe *probe = request.probe;
	int32_t stride = addresses[1] - addresses[0];
	uint64_t starts[MG_MAX_ROWS], strays = 0, origin = 0;
	struct pattern scattered;
	const struct pattern *pattern = &scattered;

	for (size_t row = 0; row < MG_MAX_ROWS && !strays; row++) {
		starts[row] = addresses[row * MIN_ROW_WIDTH];
		for (int64_t n = 1; n < MIN_ROW_WIDTH; n++)
			strays |= addresses[row * MIN_ROW_WIDTH + n] - starts[row] - n * stride;
	}
	if (strays) {
		find_pattern(&scattered, &request, addresses);
	} else {
		uint64_t offset = starts[0] & offset_mask_of(probe, request.space);

		origin = starts[0] - offset;
		pattern = recall(visit, request,
				 form_of(probe, request.space, stride, MG_MAX_ROWS) | offset,
				 starts, MG_MAX_ROWS);
	}
	add_to_line(visit->ledger, probe, request.space, &pattern->demand);
	if (request.space == MG_SPACE_GLOBAL)
		reach_lines(visit, &request, pattern, origin, path_of(visit->run, probe));
}

/* The lanes of a generic access may be in several spaces. */
static __attribute__((noinline)) void
serve_slowly(const struct mg_turn *turn, const struct mg_event *event, const struct mg_probe *probe)
{
	uint32_t rest =
		probe->flags & MG_PROBE_MERGES ? event->lanes & -event->lanes : event->lanes;
	const uint64_t *addresses = event->words;
	uint64_t room[MG_LANES];

	if (probe->nr_rows == 1 && !probe->stride &&
	    mg_probe_space(probe, addresses[0]) == MG_SPACE_LOCAL) {
		serve_local(turn, (struct request){ probe, MG_SPACE_LOCAL, rest, event->warp },
			    addresses, true);
		return;
	}
	if (probe->layout != MG_LAYOUT_WIDE) {
		mg_event_addresses(event, probe, room);
		addresses = room;
	}
	while (rest) {
		enum mg_space space = mg_probe_space(probe, addresses[__builtin_ctz(rest)]);
		struct request request = { probe, space, rest, event->warp };

		for_each_bit(lane, probe->space ? 0 : rest)
			if (mg_probe_space(probe, addresses[lane]) != space)
				request.lanes &= ~BIT(lane);
		rest &= ~request.lanes;
		if (space == MG_SPACE_LOCAL)
			serve_local(turn, request, addresses, false);
		else if (space != MG_SPACE_PARAM)
			serve_lanes(turn->block->notes, request, addresses);
	}
}

/* A row may wrap around, and a generic one may lie outside global memory. */
static always_inline bool has_surprise(const struct mg_event *event, const struct mg_probe *probe,
				       unsigned int nr_rows)
{
	uint64_t signs = 0;

	for (unsigned int row = 0; probe->step && row < nr_rows; row++)
		signs |= event->words[nr_rows + row] - (uint64_t)probe->step * MG_LANES;
	for (unsigned int row = 0; unlikely(!probe->space) && row < nr_rows; row++)
		signs |=
			event->words[row] | (event->words[row] + (int64_t)probe->stride * MG_LANES);
	return (int64_t)signs < 0;
}

static always_inline bool serve_rows(struct visit *visit, struct account *account,
				     const struct mg_event *event, const struct mg_probe *probe,
				     unsigned int nr_rows)
{
	const struct request request = { probe, account->space, event->lanes, event->warp };
	const uint64_t *starts = event->words;
	uint64_t offset = starts[0] & account->offset_mask, form = account->form | offset;
	const struct pattern *pattern;

	if (unlikely(has_surprise(event, probe, nr_rows)))
		return false;
	pattern = recall(visit, request, form, starts, nr_rows);
	account->demand.requests += pattern->demand.requests;
	account->demand.bytes += pattern->demand.bytes;
	account->demand.sectors_or_conflicts += pattern->demand.sectors_or_conflicts;
	account->demand.passes += pattern->demand.passes;
	if (request.space == MG_SPACE_GLOBAL)
		reach_lines(visit, &request, pattern, starts[0] - offset, account->path);
	return true;
}

void mg_profile_observe(struct mg_turn *turn, const struct mg_event *first,
			const struct mg_event *end)
{
	struct visit *visit = turn->block->notes;
	struct account *accounts = visit->ledger->accounts;
	const struct mg_probe *probe;
	uint32_t busy = 0;

	for_each_event(event, probe, turn, first, end) {
		struct account *account = &accounts[event->probe];
		bool is_served = false;

		if (account->nr_rows == 1)
			is_served = serve_rows(visit, account, event, probe, 1);
		else if (account->nr_rows == 2)
			is_served = serve_rows(visit, account, event, probe, 2);
		else if (account->nr_rows == MG_MAX_ROWS)
			is_served = serve_rows(visit, account, event, probe, MG_MAX_ROWS);
		else if (probe->kind >= MG_PROBE_BARRIER)
			continue;
		if (!is_served)
			serve_slowly(turn, event, probe);
		busy |= 1u << event->warp;
	}
	visit->busy_warps |= busy;
}

/* These belong to no line. Their requests were counted as instructions. */
void mg_profile_texels(struct mg_turn *turn, const uint64_t *addresses, uint32_t lanes,
		       unsigned int size, bool write)
{
	static const struct mg_probe lineless;
	const struct request request = { &lineless, MG_SPACE_GLOBAL, lanes,
					 turn->block->ctx->warp };
	struct visit *visit = turn->block->notes;
	uint64_t *counts = visit->ledger->lines[lineless.source];
	struct pattern pattern;

	mg_pattern_of_lines(&pattern, addresses, lanes, size);
	counts[MG_COUNT_texture_bytes] += pattern.demand.bytes;
	counts[MG_COUNT_texture_sectors] += pattern.demand.sectors_or_conflicts;
	counts[MG_COUNT_l1_cycles] += pattern.demand.passes;
	reach_lines(visit, &request, &pattern, 0, write ? PATH_WRITE : PATH_READ);
	visit->busy_warps |= BIT(request.warp);
}
