// SPDX-License-Identifier: MIT
/* A profile as JSON. Each figure stands under "counted" or "estimated", or beside a "basis". */
#include "profile.h"

enum basis {
	COUNTED,
	ESTIMATED,
};

static const char *const bases[] = { "counted", "estimated" };

#define COUNTER_ROW(name, basis) { #name, basis },
static const struct {
	const char *name;
	enum basis basis;
} counters[MG_NR_COUNTERS] = { MG_COUNTERS(COUNTER_ROW) };

#define LIMIT_NAME(name, words) #name,
static const char *const limits[NR_LIMITS] = { LIMITS(LIMIT_NAME) };
static const char *const forks[MG_NR_FORK_KINDS] = { "branch", "guard", "select" };

static void put(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new_nocheck(object, key, value))
		mg_must(NULL);
}

static void put_integer(json_t *object, const char *key, uint64_t value)
{
	put(object, key, json_integer(value));
}

/* Null if there is nothing to divide by. */
static void put_ratio(json_t *object, const char *key, double part, double whole)
{
	put(object, key, whole ? json_real(part / whole) : json_null());
}

static json_t *take_text(char *text)
{
	json_t *string = json_string(text);

	free(text);
	return string;
}

static json_t *describe_source(const struct mg_profile *raw, uint32_t source)
{
	const struct mg_source *at = &mg_profile_sources(raw)[source];

	return json_pack("{so si}", "file",
			 take_text(mg_clean_text(mg_profile_names(raw) + at->file)), "line",
			 at->line);
}

static json_t *describe_lines(const struct mg_profile *raw)
{
	const struct mg_profile_count *count = mg_profile_counts(raw),
				      *end = count + raw->nr_counts;
	json_t *lines = json_array();

	while (count < end) {
		uint32_t source = count->source;
		json_t *line, *by_basis[2];

		if (!mg_profile_sources(raw)[source].line) {
			count++;
			continue;
		}
		line = describe_source(raw, source);
		for (enum basis basis = COUNTED; basis <= ESTIMATED; basis++)
			put(line, bases[basis], by_basis[basis] = json_object());
		for (; count < end && count->source == source; count++)
			put_integer(by_basis[counters[count->counter].basis],
				    counters[count->counter].name, count->value);
		json_array_append_new(lines, line);
	}
	return lines;
}

static json_t *describe_divergence(const struct mg_profile *raw)
{
	const struct mg_profile_fork *fork = mg_profile_forks(raw);
	json_t *all = json_array();

	for (uint32_t i = 0; i < raw->nr_forks; i++, fork++) {
		json_t *one = describe_source(raw, fork->source);

		put(one, "basis", json_string(bases[COUNTED]));
		put(one, "kind", json_string(forks[fork->kind]));
		put_integer(one, "runs", fork->runs);
		put_integer(one, "splits", fork->splits);
		put(one, "masks",
		    json_pack("[oo]", json_sprintf("0x%08x", fork->lanes[0]),
			      json_sprintf("0x%08x", fork->lanes[1])));
		json_array_append_new(all, one);
	}
	return all;
}

static json_t *describe_sms(const struct mg_profile *raw)
{
	json_t *blocks = json_array(), *slots = json_array();

	for (uint32_t sm = 0; sm < raw->nr_sms; sm++) {
		json_array_append_new(blocks, json_integer(mg_profile_sms(raw)[sm].blocks));
		json_array_append_new(slots, json_integer(mg_profile_sms(raw)[sm].issue_slots));
	}
	return json_pack("{ss so so}", "basis", bases[ESTIMATED], "blocks", blocks, "issue_slots",
			 slots);
}

static json_t *describe_occupancy(const struct launch *launch)
{
	const struct mg_profile *raw = launch->raw;
	json_t *object = json_pack("{ss}", "basis", bases[raw->from_cubin ? COUNTED : ESTIMATED]);
	json_t *by = json_object();

	put_integer(object, "registers", raw->registers);
	put_integer(object, "spilled_bytes", raw->spilled);
	put_integer(object, "shared_bytes_per_sm", raw->shared_per_sm);
	put_integer(object, "l1_bytes_per_sm", raw->l1_size);
	put_integer(object, "blocks_per_sm", launch->blocks_per_sm);
	put_integer(object, "warps_per_sm",
		    (uint64_t)launch->blocks_per_sm * launch->footprint.of[MG_SM_WARPS]);
	put(object, "percent", json_real(100 * occupancy(launch)));
	put(object, "limiter", json_string(resource_names[launch->limiter]));
	for (int i = 0; i < MG_NR_SM_RESOURCES; i++)
		put(by, resource_names[i],
		    launch->footprint.of[i] ? json_integer(launch->blocks_by[i]) : json_null());
	put(object, "blocks_by", by);
	return object;
}

static void put_counted(json_t *counted, const struct launch *launch)
{
	const struct mg_profile *raw = launch->raw;

	put_integer(counted, "blocks", launch->blocks);
	put_integer(counted, "warps", launch->warps);
	put_integer(counted, "idle_warps", raw->idle_warps);
	put_ratio(counted, "active_lanes", COUNT(launch, lane_instructions),
		  COUNT(launch, instructions));
	put_integer(counted, "shared_bytes_per_block", raw->static_shared + raw->dynamic_shared);
	put_integer(counted, "local_bytes_per_thread", raw->local_size);
	put_integer(counted, "flops", launch->flops);
	put_integer(counted, "unique_bytes", launch->unique_bytes);
	put_ratio(counted, "intensity", launch->flops, launch->unique_bytes);
	put(counted, "precision", json_string(precision_names[launch->precision]));
	put(counted, "ridge", json_real(ridge(launch->model, launch->precision)));
	put(counted, "bound", json_string(is_compute_bound(launch) ? "compute" : "memory"));
}

static void put_estimated(json_t *estimated, const struct launch *launch)
{
	uint64_t dram_bytes = COUNT(launch, dram_read_bytes) + COUNT(launch, dram_write_bytes);
	json_t *times = json_object();

	put(estimated, "l1_hit_percent",
	    json_real(hit_percent(COUNT(launch, l1_misses), l1_sectors(launch))));
	put(estimated, "l2_hit_percent",
	    json_real(hit_percent(COUNT(launch, l2_misses), COUNT(launch, l2_sectors))));
	put_ratio(estimated, "dram_intensity", launch->flops, dram_bytes);
	put_ratio(estimated, "flops_per_second", 1e9 * launch->flops, launch->time_ns);
	put_ratio(estimated, "dram_bytes_per_second", 1e9 * dram_bytes, launch->time_ns);
	put(estimated, "waves", json_real(launch->waves));
	put(estimated, "wait_cycles", json_real(launch->wait_cycles));
	put(estimated, "work_cycles", json_real(launch->work_cycles));
	put_integer(estimated, "warps_to_hide",
		    warps_to_hide(launch->wait_cycles, launch->work_cycles));
	put_ratio(estimated, "warps_per_scheduler", launch->resident_warps, MG_SM_PARTITIONS);
	put_integer(estimated, "time_ns", launch->time_ns);
	for (int i = 0; i < NR_LIMITS; i++)
		put_integer(times, limits[i], launch->limits_ns[i]);
	put(estimated, "limits_ns", times);
	put(estimated, "bottleneck", json_string(limits[launch->bottleneck]));
	put(estimated, "bottleneck_text", json_string(limit_words[launch->bottleneck]));
}

json_t *describe_launch(const struct launch *launch)
{
	const struct mg_profile *raw = launch->raw;
	json_t *by_basis[] = { json_object(), json_object() };
	json_t *object = mg_must(json_pack(
		"{sI so so ss si si si s[iii] s[iii] sb}", "index", (json_int_t)launch->index,
		"kernel", take_text(mg_demangle(mangled_name(launch))), "symbol",
		take_text(mg_clean_text(mangled_name(launch))), "model", launch->model->id, "pid",
		launch->pid, "device", launch->device, "stream", raw->stream, "grid", raw->grid[0],
		raw->grid[1], raw->grid[2], "block", raw->block[0], raw->block[1], raw->block[2],
		"finished", !raw->trapped));

	put_counted(by_basis[COUNTED], launch);
	put_estimated(by_basis[ESTIMATED], launch);
	for (int i = 0; i < MG_NR_COUNTERS; i++)
		put_integer(by_basis[counters[i].basis], counters[i].name, launch->counts[i]);
	put(object, "occupancy", describe_occupancy(launch));
	put(object, bases[COUNTED], by_basis[COUNTED]);
	put(object, bases[ESTIMATED], by_basis[ESTIMATED]);
	put(object, "advice", advise(launch));
	put(object, "divergence", describe_divergence(raw));
	put(object, "lines", describe_lines(raw));
	put(object, "sms", describe_sms(raw));
	return object;
}

static json_t *describe_model(const struct mg_model *model)
{
	json_t *peaks = json_object(), *ridges = json_object();

	for (enum precision each = 0; each < NR_PRECISIONS; each++) {
		if (each == PRECISION_TENSOR && !mg_architecture_of(model)->tensor_flops)
			continue;
		put(peaks, precision_names[each], json_real(peak_flops(model, each)));
		put(ridges, precision_names[each], json_real(ridge(model, each)));
	}
	return json_pack("{ss si si si sf so so}", "name", model->name, "sms", model->sms,
			 "clock_khz", model->clock_khz, "l2_bytes", model->l2_size,
			 "dram_bytes_per_second", peak_bandwidth(model), "flops_per_second", peaks,
			 "ridge", ridges);
}

json_t *describe_profile(const struct profile *profile)
{
	json_t *command = json_array(), *kernels = json_array(), *models = json_object();

	for (char **word = profile->command; *word; word++)
		json_array_append_new(command, take_text(mg_clean_text(*word)));
	for (size_t i = 0; i < profile->nr_kernels; i++) {
		const struct kernel *kernel = profile->kernels[i];

		put(models, kernel->slowest.model->id, describe_model(kernel->slowest.model));
		json_array_append_new(kernels,
				      json_pack("{s{sI} s{sI} so}", bases[COUNTED], "launches",
						(json_int_t)kernel->nr_launches, bases[ESTIMATED],
						"time_ns", (json_int_t)kernel->time_ns, "slowest",
						describe_launch(&kernel->slowest)));
	}
	return mg_must(json_pack(
		"{so si s{sI sI} s{sI} so so}", "command", command, "exit_status",
		profile->exit_status, bases[COUNTED], "launches", (json_int_t)profile->nr_launches,
		"lost_launches", (json_int_t)profile->lost, bases[ESTIMATED], "time_ns",
		(json_int_t)profile->time_ns, "models", models, "kernels", kernels));
}
