/* SPDX-License-Identifier: MIT */
/* What the profile variant reports at the end of each launch. */
#ifndef MG_UAPI_PROFILE_H
#define MG_UAPI_PROFILE_H

#include "uapi/report.h"

/* The order within these is relied on. */
#define MG_ARITHMETIC_COUNTERS(X, p) X(p##add, COUNTED) X(p##mul, COUNTED) X(p##fma, COUNTED)
#define MG_CACHED_COUNTERS(X, p) \
	X(p##_requests, COUNTED) X(p##_bytes, COUNTED) X(p##_sectors, COUNTED)
#define MG_BANKED_COUNTERS(X, p) \
	X(p##_requests, COUNTED) X(p##_bytes, COUNTED) X(p##_conflicts, COUNTED)

/* docs/profiling.md says what each means. */
#define MG_COUNTERS(X)                       \
	X(instructions, COUNTED)             \
	X(lane_instructions, COUNTED)        \
	X(branches, COUNTED)                 \
	X(divergent_branches, COUNTED)       \
	X(predicates, COUNTED)               \
	X(divergent_predicates, COUNTED)     \
	X(barriers, COUNTED)                 \
	X(warp_operations, COUNTED)          \
	MG_ARITHMETIC_COUNTERS(X, h)         \
	MG_ARITHMETIC_COUNTERS(X, f)         \
	MG_ARITHMETIC_COUNTERS(X, d)         \
	X(special_functions, COUNTED)        \
	X(tensor_flops, COUNTED)             \
	MG_CACHED_COUNTERS(X, global_load)   \
	MG_CACHED_COUNTERS(X, global_store)  \
	MG_CACHED_COUNTERS(X, global_atomic) \
	MG_CACHED_COUNTERS(X, local_load)    \
	MG_CACHED_COUNTERS(X, local_store)   \
	MG_CACHED_COUNTERS(X, texture)       \
	MG_BANKED_COUNTERS(X, shared_load)   \
	MG_BANKED_COUNTERS(X, shared_store)  \
	MG_BANKED_COUNTERS(X, shared_atomic) \
	MG_BANKED_COUNTERS(X, constant)      \
	X(unique_read_bytes, COUNTED)        \
	X(unique_written_bytes, COUNTED)     \
	X(l1_misses, ESTIMATED)              \
	X(l1_fetches, ESTIMATED)             \
	X(l1_cold_requests, ESTIMATED)       \
	X(l1_cycles, ESTIMATED)              \
	X(l2_sectors, ESTIMATED)             \
	X(l2_misses, ESTIMATED)              \
	X(l2_requests, ESTIMATED)            \
	X(l2_partial_writes, ESTIMATED)      \
	X(l2_dirtied_bytes, ESTIMATED)       \
	X(dram_read_bytes, ESTIMATED)        \
	X(dram_write_bytes, ESTIMATED)       \
	X(issue_slots, ESTIMATED)            \
	X(integer_slots, ESTIMATED)          \
	X(fp32_slots, ESTIMATED)             \
	X(fp64_slots, ESTIMATED)             \
	X(special_slots, ESTIMATED)          \
	X(tensor_work, ESTIMATED)            \
	X(dependent_cycles, ESTIMATED)       \
	X(memory_waits, ESTIMATED)

#define MG_COUNTER_ID(name, basis) MG_COUNT_##name,
enum mg_counter {
	MG_COUNTERS(MG_COUNTER_ID) MG_NR_COUNTERS
};

/* A line of the program's source. */
struct mg_source {
	__u32 file; /* offset into the names */
	__u32 line; /* 0 if the PTX has no line information */
};

struct mg_profile_sm {
	__u64 blocks;
	__u64 issue_slots;
};

/* One counter of one line. Those that are zero are left out. */
struct mg_profile_count {
	__u32 source;
	__u32 counter;
	__u64 value;
};

enum mg_fork_kind {
	MG_FORK_BRANCH,
	MG_FORK_GUARD, /* an instruction under a predicate */
	MG_FORK_SELECT, /* both values are computed, and each lane keeps one */
	MG_NR_FORK_KINDS
};

/* An instruction at which the lanes of a warp have disagreed. */
struct mg_profile_fork {
	__u32 source;
	__u32 kind;
	__u64 runs;
	__u64 splits;
	__u32 lanes[2]; /* in one of those: for which the predicate held, and the others */
};

/* Its SMs, counts (by source), forks, sources and names follow, in that order. */
struct mg_profile {
	struct mg_report report;
	__u32 name; /* offset into the names */
	__u32 stream;
	__u32 grid[3];
	__u32 block[3];
	__u32 static_shared;
	__u32 dynamic_shared;
	__u32 shared_per_sm; /* what the cache configuration allows */
	__u32 l1_size;
	__u32 local_size;
	__u32 registers;
	__u32 spilled; /* bytes of each thread */
	__u32 from_cubin; /* the last two are not estimates */
	__u32 trapped;
	__u32 nr_sms;
	__u32 nr_counts;
	__u32 nr_forks;
	__u32 nr_sources;
	__u32 names_size;
	__u64 idle_warps;
	__u64 longest_warp; /* in issue slots */
	__u64 hottest_atomic; /* the most turns that atomics took at one slice of L2 */
};

static inline struct mg_profile_sm *mg_profile_sms(const struct mg_profile *profile)
{
	return (struct mg_profile_sm *)(profile + 1);
}

static inline struct mg_profile_count *mg_profile_counts(const struct mg_profile *profile)
{
	return (struct mg_profile_count *)(mg_profile_sms(profile) + profile->nr_sms);
}

static inline struct mg_profile_fork *mg_profile_forks(const struct mg_profile *profile)
{
	return (struct mg_profile_fork *)(mg_profile_counts(profile) + profile->nr_counts);
}

static inline struct mg_source *mg_profile_sources(const struct mg_profile *profile)
{
	return (struct mg_source *)(mg_profile_forks(profile) + profile->nr_forks);
}

static inline char *mg_profile_names(const struct mg_profile *profile)
{
	return (char *)(mg_profile_sources(profile) + profile->nr_sources);
}

#endif
