/* SPDX-License-Identifier: MIT */
/*
 * Counts what a launch does. Each worker has a ledger of its own, and the report adds them up.
 * Workers share the model of the caches without a lock: a race can only blur an estimate.
 */
#ifndef MG_FW_PROFILE_PROFILE_H
#define MG_FW_PROFILE_PROFILE_H

#include <stdlib.h>

#include "fw/sm/block.h"
#include "fw/sm/watch.h"
#include "tables/architectures.h"

#define LINES_PER_PAGE (MG_PAGE_SIZE / MG_LINE_SIZE)
#define NR_PATTERNS 1024
#define NR_ATOMIC_BUCKETS 256
/* Multiples of this spread any regular series evenly over their upper bits. */
#define FIBONACCI 0x9e3779b97f4a7c15ull

/* What a request wants of one line of 128 bytes. */
struct piece {
	int64_t line;
	uint64_t bytes[2]; /* a bit for each */
	uint8_t sectors; /* likewise */
	uint8_t partial; /* sectors of which it wants only some bytes */
	uint16_t turns; /* that atomics take: in each, a sector serves one lane at each address */
};

/* Of one request, or summed over many. */
struct demand {
	uint64_t requests;
	uint64_t bytes;
	uint64_t sectors_or_conflicts;
	uint64_t passes; /* through the banks, or the cache's tags */
};

/* The addresses of a warp's request, as the hardware sorts them. */
struct pattern {
	struct pattern_key {
		uint64_t form;
		uint64_t lanes;
		int64_t gaps[MG_MAX_ROWS - 1];
	} key;
	struct demand demand;
	uint32_t nr_pieces;
	struct piece pieces[MG_LANES];
};

struct cache {
	uint64_t *entries;
	uint32_t nr_sets; /* of each SM or partition */
};

/* What a launch needs much room for. A later one takes it over. */
struct hierarchy {
	struct hierarchy *next_spare;
	struct cache l1, l2;
	uint64_t epoch; /* entries of other launches count as empty */
	uint64_t sampled; /* the greatest hash of a line that the model follows */
	uint64_t nr_followed; /* accesses */
	struct page_marks **pages; /* two for each page: for reads, then for writes */
	struct page_marks *marked, *blank;
};

struct page_marks {
	uint64_t bytes[LINES_PER_PAGE][2]; /* a bit for each */
	struct page_marks *next;
	uint64_t index;
};

struct client {
	const struct mg_model *model;
	const struct mg_architecture *arch;
	uint64_t base, size;
	struct hierarchy *spares;
	struct pattern *patterns[MG_MAX_WATCH_WORKERS]; /* recent ones */
};

/* What a worker keeps for a probe. */
struct account {
	struct demand demand; /* of requests to @space; those to others go straight to the line */
	uint64_t form; /* of its patterns' keys, but for the offset */
	uint8_t space;
	uint8_t path;
	uint8_t nr_rows; /* or 0, if its events take the slow way */
	uint8_t offset_mask;
};

struct ledger {
	struct account *accounts;
	uint64_t (*lines)[MG_NR_COUNTERS];
	union mg_tally *tallies;
	struct mg_profile_sm *sms;
	uint64_t nr_followed;
	uint64_t idle_warps;
	uint64_t longest_warp;
	uint64_t atomic_turns[NR_ATOMIC_BUCKETS];
};

struct run {
	struct client *client;
	struct hierarchy *hierarchy;
	const struct mg_probing *probing;
	uint32_t l1_size;
	uint32_t resident_blocks; /* on the whole GPU */
	uint64_t counts[MG_NR_COUNTERS]; /* that belong to no line */
	struct ledger *ledgers[MG_MAX_WATCH_WORKERS];
};

/* A turn's state, and between turns the block's. */
struct visit {
	struct run *run;
	struct ledger *ledger;
	struct pattern *patterns;
	uint32_t sm; /* blocks are dealt to the SMs in turn, as hardware does when they are alike */
	uint32_t busy_warps;
	uint64_t *l1;
	uint64_t local_line; /* where its local memory starts */
};

enum path {
	PATH_READ,
	PATH_READ_PAST_L1,
	PATH_WRITE, /* through L1 */
	PATH_WRITE_BACK,
	PATH_ATOMIC,
};

/* The sectors of a line that have any of these bytes. */
static inline uint32_t sectors_of(uint64_t low, uint64_t high)
{
	return ((uint32_t)low != 0) | (low >> 32 != 0) << 1 | ((uint32_t)high != 0) << 2 |
	       (high >> 32 != 0) << 3;
}

/* events.c */
void mg_profile_texels(struct mg_turn *turn, const uint64_t *addresses, uint32_t lanes,
		       unsigned int size, bool write);
void mg_accounts_open(const struct run *run, struct ledger *ledger);
/* Adds them to their lines. */
void mg_accounts_close(const struct run *run, struct ledger *ledger);
void mg_profile_observe(struct mg_turn *turn, const struct mg_event *first,
			const struct mg_event *end);

/* pattern.c: each sorts the addresses of @lanes, which reach for @size bytes each. */
void mg_pattern_of_lines(struct pattern *pattern, const uint64_t *addresses, uint32_t lanes,
			 unsigned int size);
void mg_pattern_of_atomics(struct pattern *pattern, const uint64_t *addresses, uint32_t lanes,
			   unsigned int size);
void mg_pattern_of_banks(struct pattern *pattern, const uint64_t *addresses, uint32_t lanes,
			 unsigned int size, enum mg_probe_kind kind);
void mg_pattern_of_constants(struct pattern *pattern, const uint64_t *addresses, uint32_t lanes,
			     unsigned int size);

/* caches.c */
struct hierarchy *mg_hierarchy_take(struct client *client, uint32_t l1_size);
void mg_hierarchy_free(const struct client *client, struct hierarchy *hierarchy);
uint64_t *mg_hierarchy_l1(const struct hierarchy *hierarchy, uint32_t sm);
/* For a line that is in the sample. Lines count from the client's base. */
void mg_caches_access(struct visit *visit, const struct piece *piece, uint64_t line, enum path path,
		      uint32_t warp, bool leads, uint64_t *counts);

/* footprint.c */
struct page_marks *mg_footprint_add(struct hierarchy *hierarchy, uint64_t index);
/* The sectors of @line that the launch has written in part. */
uint32_t mg_footprint_partial(const struct run *run, uint64_t line);
/* Adds the bytes that were read and written to @counts, and forgets them. */
void mg_footprint_take(struct hierarchy *hierarchy, uint64_t *counts);
void mg_footprint_free(struct hierarchy *hierarchy);

/* report.c */
void mg_profile_report(struct mg_watch *watch, bool is_done);

#endif
