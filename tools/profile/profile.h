/* SPDX-License-Identifier: MIT */
/*
 * mockgpu profile. Each launch's report becomes figures, and goes to every writer that was asked
 * for. Nothing of it is kept but what its kernel's totals need.
 */
#ifndef MG_TOOLS_PROFILE_H
#define MG_TOOLS_PROFILE_H

#include <stdlib.h>
#include <string.h>

#include "collect.h"
#include "tables/architectures.h"
#include "uapi/profile.h"
#include "uapi/trace.h"
#include "util/occupancy.h"

#define PROFILE_VERSION 1

/* What can hold a launch back, and the words for it. */
#define LIMITS(X)                                   \
	X(launch, "the fixed cost of a launch")     \
	X(blocks, "the rate at which blocks start") \
	X(dram, "DRAM bandwidth")                   \
	X(l2, "L2 bandwidth")                       \
	X(l1, "the path to L1 and shared memory")   \
	X(atomics, "atomics on one address")        \
	X(issue, "instruction issue")               \
	X(integer, "the integer pipe")              \
	X(fp32, "the FP32 pipe")                    \
	X(fp64, "the FP64 pipe")                    \
	X(special, "the special function pipe")     \
	X(tensor, "the tensor cores")               \
	X(latency, "latency that the resident warps do not hide")

#define LIMIT_ID(name, words) LIMIT_##name,
enum limit {
	LIMITS(LIMIT_ID) NR_LIMITS
};

enum precision {
	PRECISION_FP16,
	PRECISION_FP32,
	PRECISION_FP64,
	PRECISION_TENSOR,
	NR_PRECISIONS
};

struct launch {
	const struct mg_profile *raw;
	const struct mg_model *model;
	const struct mg_architecture *arch;
	uint64_t index;
	uint32_t pid, device;
	uint64_t counts[MG_NR_COUNTERS];
	uint64_t blocks, warps;

	struct mg_footprint footprint; /* of a block */
	uint32_t blocks_by[MG_NR_SM_RESOURCES];
	uint32_t blocks_per_sm;
	enum mg_sm_resource limiter;

	uint64_t flops, unique_bytes;
	enum precision precision; /* whose pipe has the most to do */

	/* Estimates. */
	double limits_ns[NR_LIMITS];
	double time_ns;
	enum limit bottleneck;
	double waves, resident_warps; /* of a busy SM */
	double wait_cycles, work_cycles; /* of a warp, for each time that it waits for memory */
};

#define COUNT(launch, name) ((launch)->counts[MG_COUNT_##name])

/* The launches of one kernel that had one shape of block and one bottleneck. */
struct kernel {
	struct launch slowest;
	uint64_t nr_launches;
	double time_ns;
};

struct profile {
	char **command;
	int exit_status;
	int64_t start_ns, end_ns; /* of the run, by the host's clock */
	uint64_t nr_launches, lost;
	double time_ns;
	void *tree;
	struct kernel **kernels; /* at the end, by their time */
	size_t nr_kernels;
};

/* Any of its calls may be NULL. */
struct writer {
	void (*begin)(FILE *out, const struct profile *profile);
	void (*launch)(FILE *out, const struct launch *launch);
	void (*end)(FILE *out, const struct profile *profile);
	void (*event)(FILE *out, const struct mg_report *report,
		      const struct mg_report_batch *batch);
};

extern const struct writer summary_writer, json_writer, html_writer, trace_writer;
extern const char *const precision_names[NR_PRECISIONS];
/* As keys, and for people. */
extern const char *const resource_names[MG_NR_SM_RESOURCES],
	*const resource_words[MG_NR_SM_RESOURCES];
extern const char *const limit_words[NR_LIMITS];

static inline double ratio(double part, double whole)
{
	return whole ? part / whole : 0;
}

/* launch.c: @launch points into @report. Returns false if that is damaged. */
bool read_launch(struct launch *launch, const struct mg_report *report,
		 const struct mg_report_batch *batch);
const char *mangled_name(const struct launch *launch);
double peak_flops(const struct mg_model *model, enum precision precision);
double peak_bandwidth(const struct mg_model *model);
double ridge(const struct mg_model *model, enum precision precision);
bool is_compute_bound(const struct launch *launch);
/* Sectors that were asked of L1. */
uint64_t l1_sectors(const struct launch *launch);
double hit_percent(uint64_t misses, uint64_t sectors);
double occupancy(const struct launch *launch);
/* @blocks_by gets how many would fit if each resource were the only one. */
enum mg_sm_resource find_limiter(const struct mg_footprint *sm, const struct mg_footprint *block,
				 uint32_t blocks_by[MG_NR_SM_RESOURCES]);

/* estimate.c */
void estimate_time(struct launch *launch);
/* How many warps keep a scheduler busy if each works for @work cycles, then waits for @latency. */
uint32_t warps_to_hide(double latency, double work);

/* advice.c: an array of sentences, the most promising first. */
json_t *advise(const struct launch *launch);
/* "FILE:LINE", or "" without line information. The caller frees it. */
char *name_source(const struct launch *launch, uint32_t source);

/* kernels.c */
void add_to_kernels(struct profile *profile, const struct launch *launch);
void sort_kernels(struct profile *profile);
void free_kernels(struct profile *profile);

/* describe.c: the objects of docs/profiling.md. */
json_t *describe_launch(const struct launch *launch);
/* All but the launches. */
json_t *describe_profile(const struct profile *profile);

/* json.c */
void write_and_drop(FILE *out, json_t *json, size_t flags);

/* words.c */
const char *scale(char *text, double value, const char *unit);
const char *duration(char *text, double ns);
const char *shape(char *text, const uint32_t sizes[3]);
/* Without its parameters, or the "void" of a template. The caller frees it. */
char *short_name(const struct launch *launch);

/* A compound literal lasts until the end of its block. */
#define SCALED(value, unit) scale((char[32]){ 0 }, value, unit)
#define DURATION(ns) duration((char[32]){ 0 }, ns)
#define SHAPE(sizes) shape((char[40]){ 0 }, sizes)

#endif
