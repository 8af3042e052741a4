// SPDX-License-Identifier: MIT
/* The terminal's summary: a table of the kernels, then a closer look at those that took longest. */
#include "profile.h"

#define MAX_ROWS 12
#define MAX_DETAILS 3
#define MAX_ADVICE 3
#define NAME_WIDTH 28

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static void print_row(FILE *out, const struct profile *profile, const struct kernel *kernel)
{
	char *name = short_name(&kernel->slowest);

	fprintf(out, "%-*.*s %8lu %9s %4.0f%%  %s\n", NAME_WIDTH, NAME_WIDTH, name,
		kernel->nr_launches, DURATION(kernel->time_ns),
		100 * kernel->time_ns / profile->time_ns, limit_words[kernel->slowest.bottleneck]);
	free(name);
}

static void print_warps(FILE *out, const struct launch *launch)
{
	const struct mg_profile *raw = launch->raw;
	const char *mark = raw->from_cubin ? "" : "~";

	fprintf(out,
		"  Occupancy   %s%.0f%%: %s%u block%s an SM, limited by %s; %s%u registers, %u B shared",
		mark, 100 * occupancy(launch), mark, launch->blocks_per_sm,
		plural(launch->blocks_per_sm), resource_words[launch->limiter], mark,
		raw->registers, raw->static_shared + raw->dynamic_shared);
	if (raw->spilled)
		fprintf(out, ", %s%u B spilled", mark, raw->spilled);
	fprintf(out,
		"\n  Warps       %.1f of 32 lanes active; %llu of %lu warps idle; %s of %s branches diverge\n",
		ratio(COUNT(launch, lane_instructions), COUNT(launch, instructions)),
		raw->idle_warps, launch->warps, SCALED(COUNT(launch, divergent_branches), ""),
		SCALED(COUNT(launch, branches), ""));
}

/* The one that splits most often. */
static void print_fork(FILE *out, const struct launch *launch)
{
	static const char *const kinds[MG_NR_FORK_KINDS] = { "branch", "predicate", "select" };
	const struct mg_profile_fork *forks = mg_profile_forks(launch->raw), *worst = forks;
	char *where;

	if (!launch->raw->nr_forks)
		return;
	for (uint32_t i = 0; i < launch->raw->nr_forks; i++)
		worst = forks[i].splits > worst->splits ? &forks[i] : worst;
	where = name_source(launch, worst->source);
	fprintf(out,
		"  Divergence  a %s%s%s runs both arms %s of %s times, as under masks 0x%08x and 0x%08x\n",
		kinds[worst->kind], *where ? " at " : "", where, SCALED(worst->splits, ""),
		SCALED(worst->runs, ""), worst->lanes[0], worst->lanes[1]);
	free(where);
}

static void print_traffic(FILE *out, const struct launch *launch)
{
	/* Each kind's counters are its requests, its bytes, and its sectors or conflicts. */
	static const struct {
		const char *title, *kinds[3], *cost;
		enum mg_counter first;
	} spaces[] = {
		{ "Global",
		  { "loads", "stores", "atomics" },
		  "sector",
		  MG_COUNT_global_load_requests },
		{ "Shared",
		  { "loads", "stores", "atomics" },
		  "conflict",
		  MG_COUNT_shared_load_requests },
		{ "Local", { "loads", "stores" }, "sector", MG_COUNT_local_load_requests },
		{ "Constant", { "loads" }, "replay", MG_COUNT_constant_requests },
		{ "Texture", { "fetches" }, "sector", MG_COUNT_texture_requests },
	};

	for (size_t i = 0; i < ARRAY_SIZE(spaces); i++) {
		const uint64_t *counts = &launch->counts[spaces[i].first];
		bool any = false;

		for (int kind = 0; kind < 3 && spaces[i].kinds[kind]; kind++, counts += 3) {
			if (!counts[0])
				continue;
			if (!any)
				fprintf(out, "  %-12s", spaces[i].title);
			fprintf(out, "%s%s: %s request%s, %s %s%s", any ? "; " : "",
				spaces[i].kinds[kind], SCALED(counts[0], ""), plural(counts[0]),
				SCALED(counts[2], ""), spaces[i].cost, plural(counts[2]));
			any = true;
		}
		if (any)
			fputc('\n', out);
	}
}

static void print_memory(FILE *out, const struct launch *launch)
{
	if (l1_sectors(launch))
		fprintf(out,
			"  Caches      L1 hits ~%.0f%%, L2 hits ~%.0f%%; DRAM reads ~%s, writes ~%s\n",
			hit_percent(COUNT(launch, l1_misses), l1_sectors(launch)),
			hit_percent(COUNT(launch, l2_misses), COUNT(launch, l2_sectors)),
			SCALED(COUNT(launch, dram_read_bytes), "B"),
			SCALED(COUNT(launch, dram_write_bytes), "B"));
	if (launch->flops && launch->unique_bytes)
		fprintf(out,
			"  Roofline    %s FLOPs over %s is %.3g a byte, and the ridge is at %.3g: %s-bound\n",
			SCALED(launch->flops, ""), SCALED(launch->unique_bytes, "B"),
			ratio(launch->flops, launch->unique_bytes),
			ridge(launch->model, launch->precision),
			is_compute_bound(launch) ? "compute" : "memory");
	if (launch->wait_cycles) {
		unsigned int to_hide = warps_to_hide(launch->wait_cycles, launch->work_cycles);

		fprintf(out,
			"  Latency     hiding ~%.0f cycles with ~%.0f of work takes ~%u warp%s a scheduler, and it has ~%.3g\n",
			launch->wait_cycles, launch->work_cycles, to_hide, plural(to_hide),
			launch->resident_warps / MG_SM_PARTITIONS);
	}
}

static void print_details(FILE *out, const struct kernel *kernel)
{
	const struct launch *launch = &kernel->slowest;
	char *name = short_name(launch);
	json_t *advice = advise(launch);

	fprintf(out, "\n%.200s<<<%s, %s>>>: ~%s on %s%s%s\n", name, SHAPE(launch->raw->grid),
		SHAPE(launch->raw->block), DURATION(launch->time_ns), launch->model->id,
		kernel->nr_launches > 1 ? ", its slowest launch" : "",
		launch->raw->trapped ? ", which did not finish" : "");
	print_warps(out, launch);
	print_fork(out, launch);
	print_traffic(out, launch);
	print_memory(out, launch);
	fprintf(out, "  Bottleneck  %s (~%s)\n", limit_words[launch->bottleneck],
		DURATION(launch->limits_ns[launch->bottleneck]));
	for (size_t i = 0; i < min(json_array_size(advice), (size_t)MAX_ADVICE); i++)
		fprintf(out, "  %-12s%s\n", i ? "" : "Try",
			json_string_value(json_array_get(advice, i)));
	json_decref(advice);
	free(name);
}

static void end(FILE *out, const struct profile *profile)
{
	if (profile->lost)
		fprintf(out, "mockgpu profile: the reports of %lu launches were lost\n",
			profile->lost);
	if (!profile->nr_launches) {
		fprintf(out, "mockgpu profile: no kernel ran\n");
		return;
	}
	fprintf(out,
		"mockgpu profile: %lu launch%s, ~%s. A ~ marks an estimate; other figures are counted.\n\n",
		profile->nr_launches, profile->nr_launches > 1 ? "es" : "",
		DURATION(profile->time_ns));
	fprintf(out, "%-*s %8s %9s %5s  %s\n", NAME_WIDTH, "Kernel", "Launches", "~Time", "",
		"~Bottleneck");
	for (size_t i = 0; i < min(profile->nr_kernels, (size_t)MAX_ROWS); i++)
		print_row(out, profile, profile->kernels[i]);
	if (profile->nr_kernels > MAX_ROWS)
		fprintf(out, "and %zu more, which --json has\n", profile->nr_kernels - MAX_ROWS);
	for (size_t i = 0; i < min(profile->nr_kernels, (size_t)MAX_DETAILS); i++)
		print_details(out, profile->kernels[i]);
}

const struct writer summary_writer = { .end = end };
