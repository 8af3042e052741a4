// SPDX-License-Identifier: MIT
/* What to try: the kinds of waste that bear on a launch's bottleneck, then a general remedy. */
#include "profile.h"

#define ON(name) BIT(LIMIT_##name)
#define ON_MEMORY (ON(dram) | ON(l2) | ON(l1) | ON(latency))
#define ON_PIPES (ON(issue) | ON(integer) | ON(fp32) | ON(fp64) | ON(special) | ON(latency))

char *name_source(const struct launch *launch, uint32_t source)
{
	const struct mg_source *at = &mg_profile_sources(launch->raw)[source];
	char *file = mg_clean_text(basename(mg_profile_names(launch->raw) + at->file)), *name;

	if (!at->line)
		return file;
	if (asprintf(&name, "%s:%u", file, at->line) < 0)
		name = NULL;
	free(file);
	return mg_must(name);
}

/* Ends the sentence with the line at which @score is highest. */
static json_t *blame(const struct launch *launch, double (*score)(const uint64_t *counts),
		     const char *what, const char *remedy)
{
	const struct mg_profile_count *count = mg_profile_counts(launch->raw);
	const struct mg_profile_count *end = count + launch->raw->nr_counts;
	uint32_t worst = 0;
	double highest = 0;
	json_t *sentence;
	char *where;

	while (count < end) {
		uint64_t counts[MG_NR_COUNTERS] = { 0 };
		uint32_t source = count->source;

		for (; count < end && count->source == source; count++)
			counts[count->counter] = count->value;
		if (score(counts) > highest) {
			highest = score(counts);
			worst = source;
		}
	}
	where = name_source(launch, worst);
	sentence =
		json_sprintf("%s%s%s: %s.", what, *where ? ", most of all at " : "", where, remedy);
	free(where);
	return sentence;
}

static double global_sectors(const uint64_t *counts)
{
	return counts[MG_COUNT_global_load_sectors] + counts[MG_COUNT_global_store_sectors];
}

static double unused_sectors(const uint64_t *counts)
{
	return global_sectors(counts) -
	       (double)(counts[MG_COUNT_global_load_bytes] + counts[MG_COUNT_global_store_bytes]) /
		       MG_SECTOR_SIZE;
}

static double bank_conflicts(const uint64_t *counts)
{
	return counts[MG_COUNT_shared_load_conflicts] + counts[MG_COUNT_shared_store_conflicts] +
	       counts[MG_COUNT_shared_atomic_conflicts];
}

static double constant_conflicts(const uint64_t *counts)
{
	return counts[MG_COUNT_constant_conflicts];
}

static double local_sectors(const uint64_t *counts)
{
	return counts[MG_COUNT_local_load_sectors] + counts[MG_COUNT_local_store_sectors];
}

static double all_sectors(const uint64_t *counts)
{
	return global_sectors(counts) + local_sectors(counts);
}

static double l1_cycles(const uint64_t *counts)
{
	return counts[MG_COUNT_l1_cycles];
}

static double lane_slots(const uint64_t *counts)
{
	return (double)counts[MG_COUNT_instructions] * MG_WARP_SIZE;
}

static double idle_lanes(const uint64_t *counts)
{
	return lane_slots(counts) - counts[MG_COUNT_lane_instructions];
}

static double loaded_bytes(const uint64_t *counts)
{
	return counts[MG_COUNT_global_load_bytes];
}

static double reloaded_bytes(const uint64_t *counts)
{
	/* Only the launch as a whole has unique bytes. */
	return loaded_bytes(counts) - counts[MG_COUNT_unique_read_bytes];
}

static const struct waste {
	uint32_t limits; /* that it bears on */
	int least_percent;
	double (*part)(const uint64_t *counts);
	double (*whole)(const uint64_t *counts);
	const char *what;
	const char *remedy;
} wastes[] = {
	{ ON_MEMORY | ON(launch), 40, unused_sectors, global_sectors,
	  "of the bytes in global sectors go unused",
	  "let neighbouring threads touch neighbouring addresses" },
	{ ON(l1) | ON(latency) | ON(launch), 20, bank_conflicts, l1_cycles,
	  "of the memory pipe's cycles are bank conflicts",
	  "pad the shared array's rows by a word, or index it by threadIdx.x" },
	{ ON(l1) | ON(latency), 20, constant_conflicts, l1_cycles,
	  "of the memory pipe's cycles repeat a constant load",
	  "keep data that lanes index differently in shared or global memory" },
	{ ON_MEMORY, 25, local_sectors, all_sectors, "of the sectors are local memory",
	  "index small arrays by constants, so that they can live in registers" },
	{ ON_PIPES | ON(launch), 30, idle_lanes, lane_slots, "of the lanes are off",
	  "give the threads of a warp the same path and the same amount of work" },
	{ ON_MEMORY, 50, reloaded_bytes, loaded_bytes, "of the loaded bytes were loaded before",
	  "keep them in shared memory or registers" },
};

static const char *const remedies[NR_LIMITS] = {
	[LIMIT_launch] = "Give each launch more work, or fuse it with its neighbours.",
	[LIMIT_blocks] = "Use fewer blocks that each do more, as with a grid-stride loop.",
	[LIMIT_dram] = "Move fewer bytes: use narrower types, or fuse kernels that share data.",
	[LIMIT_l2] = "Use larger tiles, so that each SM reuses more of what it fetches.",
	[LIMIT_l1] = "Load less for each result: compute several in a thread, or load vectors.",
	[LIMIT_atomics] = "Combine values within the warp or the block, then do one atomic.",
	[LIMIT_issue] = "Run fewer instructions: unroll loops, and hoist work out of them.",
	[LIMIT_integer] = "Do less integer work: use 32-bit values, and avoid division.",
	[LIMIT_fp32] = "It is near the FP32 peak: only fewer operations or tensor cores will help.",
	[LIMIT_fp64] = "Use float where it is enough, and write constants as 1.0f.",
	[LIMIT_special] = "Divide, convert and take roots less often: multiply by a reciprocal.",
	[LIMIT_tensor] = "It is near the tensor cores' peak: only a narrower type will help.",
	[LIMIT_latency] = "Give each thread independent work, such as several loads at once.",
};

static const char *const more_warps[MG_NR_SM_RESOURCES] = {
	[MG_SM_BLOCKS] = "use larger blocks",
	[MG_SM_WARPS] = "choose a block size that divides the SM's threads",
	[MG_SM_REGISTERS] = "use fewer registers, as with __launch_bounds__",
	[MG_SM_SHARED] = "use less shared memory in each block",
};

static void advise_on_shape(const struct launch *launch, json_t *advice)
{
	if (launch->raw->idle_warps * 4 >= launch->warps)
		json_array_append_new(
			advice,
			json_sprintf("%llu of %lu warps are idle: fit the launch to the data.",
				     launch->raw->idle_warps, launch->warps));
	if (launch->blocks < launch->model->sms)
		json_array_append_new(
			advice, json_sprintf("Only %lu of %u SMs get a block: launch more blocks.",
					     launch->blocks, launch->model->sms));
	else if (launch->bottleneck == LIMIT_latency && launch->waves > 1 &&
		 occupancy(launch) < 0.8)
		json_array_append_new(advice, json_sprintf("Occupancy is %.0f%%: %s.",
							   100 * occupancy(launch),
							   more_warps[launch->limiter]));
	if (launch->raw->spilled)
		json_array_append_new(
			advice,
			json_sprintf("Each thread spills %u bytes: allow it more registers.",
				     launch->raw->spilled));
}

json_t *advise(const struct launch *launch)
{
	json_t *advice = json_array();

	advise_on_shape(launch, advice);
	for (const struct waste *waste = wastes; waste < wastes + ARRAY_SIZE(wastes); waste++) {
		double percent =
			100 * ratio(waste->part(launch->counts), waste->whole(launch->counts));
		char what[100];

		if (!(waste->limits & BIT(launch->bottleneck)) || percent < waste->least_percent)
			continue;
		snprintf(what, sizeof(what), "%d%% %s", (int)percent, waste->what);
		json_array_append_new(advice, blame(launch, waste->part, what, waste->remedy));
	}
	json_array_append_new(advice, json_string(remedies[launch->bottleneck]));
	return advice;
}
