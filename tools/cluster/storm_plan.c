// SPDX-License-Identifier: MIT
/* Draws a storm's faults: a Poisson process over the fleet's GPUs, at the field's rates. */
#include <math.h>

#include "storm.h"
#include "util/random.h"

/* "The Llama 3 Herd of Models", table 5: interruptions in 54 days on 16,384 H100s. */
#define FIELD_GPU_DAYS (54.0 * 16384)
#define DEFAULT_DURATION_NS (180 * NSEC_PER_SEC)
#define DEFAULT_SECONDS_PER_FAULT 40
#define MAX_FAULTS 1000
#define MAX_SPECS 4

/* The counts are published. Which faults stand for a cause, each as likely, is our own choice. */
static const struct cause {
	const char *name;
	int count;
	const char *specs[MAX_SPECS];
	bool is_harmless; /* not published: it tempts a policy to drain for nothing */
} causes[] = {
	{ "faulty GPU",
	  148,
	  { "off-bus", "off-bus", "cqe-stall", "off-bus,cause=hardware" },
	  false },
	{ "HBM3",
	  72,
	  { "ecc-dram-double", "ecc-dram-double", "ecc-uncontained", "remap-failure" },
	  false },
	{ "SRAM", 19, { "ecc-sram-double" }, false },
	{ "GSP", 17, { "firmware-hang", "firmware-crash" }, false },
	{ "silent corruption", 6, { "silent-corruption" }, false },
	{ "thermal", 6, { "thermal-throttle" }, false },
	{ "corrected errors", 67, { "ecc-dram-single,count=12" }, true },
};

static double per_gpu_day(bool with_harmless)
{
	int count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		count += with_harmless || !causes[i].is_harmless ? causes[i].count : 0;
	return count / FIELD_GPU_DAYS;
}

/* From 0 up to, but without, 1. */
static double draw(struct mg_random *random)
{
	return (double)(mg_random_next(random) >> 11) * 0x1p-53;
}

static const struct cause *draw_cause(struct mg_random *random)
{
	const struct cause *cause = causes;
	int ticket = mg_random_next(random) % lround(per_gpu_day(true) * FIELD_GPU_DAYS);

	for (; ticket >= cause->count; cause++)
		ticket -= cause->count;
	return cause;
}

static json_t *draw_fault(const struct mg_cluster *cluster, struct mg_random *random, double ms)
{
	const struct cause *cause = draw_cause(random);
	int node = 1 + mg_random_next(random) % cluster->nr_nodes;
	int gpu = mg_random_next(random) % cluster->nr_gpus, nr_specs = 1;

	while (nr_specs < MAX_SPECS && cause->specs[nr_specs])
		nr_specs++;
	return json_pack(
		"{sI ss si so ss sb}", "ms", (json_int_t)ms, "node", mg_member_name(cluster, node),
		"gpu", gpu, "spec",
		json_sprintf("%s,gpu=%d", cause->specs[mg_random_next(random) % nr_specs], gpu),
		"cause", cause->name, "harmless", cause->is_harmless);
}

json_t *mg_plan_storm(const struct mg_cluster *cluster, const struct mg_request *request)
{
	json_int_t duration_ms = (request->duration_ns ?: DEFAULT_DURATION_NS) / NSEC_PER_MSEC;
	int gpus = cluster->nr_nodes * cluster->nr_gpus;
	double days = request->days > 0 ?
			      request->days :
			      ceil((double)duration_ms / 1000 / DEFAULT_SECONDS_PER_FAULT /
				   (gpus * per_gpu_day(false)));
	struct mg_random random = { .seed = request->seed };
	json_t *faults = json_array();
	double day = 0;

	while ((day -= log(1 - draw(&random)) / (gpus * per_gpu_day(true))) < days) {
		if (json_array_size(faults) == MAX_FAULTS)
			mg_die(MG_EXIT_USAGE, "that makes more than %d faults: give fewer --days",
			       MAX_FAULTS);
		json_array_append_new(
			faults, draw_fault(cluster, &random, day / days * (double)duration_ms));
	}
	return json_pack("{ss si sI si si sf sI so}", "format", MG_STORM_FORMAT, "version",
			 MG_STORM_VERSION, "seed", (json_int_t)request->seed, "nodes",
			 cluster->nr_nodes, "gpus", cluster->nr_gpus, "days", days, "duration_ms",
			 duration_ms, "faults", faults);
}
