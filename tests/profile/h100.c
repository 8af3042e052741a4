// SPDX-License-Identifier: MIT
/* Compares profiles with what Nsight Compute counted on an H100, for the same code from nvcc. */
#include <math.h>

#include "report.h"

#define MAX_COLUMNS 40

struct row {
	char *names[MAX_COLUMNS], *cells[MAX_COLUMNS];
};

static void split(char *line, char **cells)
{
	for (int i = 0; i < MAX_COLUMNS; i++)
		cells[i] = strsep(&line, ",");
}

static double cell(const struct row *row, const char *name)
{
	for (int i = 0; row->names[i]; i++)
		if (!strcmp(row->names[i], name))
			return strtod(row->cells[i], NULL);
	return NAN;
}

static void check_counts(const struct row *row, json_t *launch)
{
	json_t *counted = member(launch, "counted");
	bool is_one_warp = number(counted, "warps") == 1;

	CHECK_STR(text(launch, "kernel"), row->cells[0]);
	for (int i = 0; row->names[i]; i++) {
		const char *name = row->names[i];
		double want = cell(row, name);
		char global[64];
		json_t *got;

		snprintf(global, sizeof(global), "global_%s", name);
		got = json_object_get(counted, name) ?: json_object_get(counted, global);
		/* Warps get in each other's way, and ptxas drops the PTX's copy of an argument. */
		if (!got ||
		    (!is_one_warp && (strstr(name, "conflicts") || strstr(name, "atomic_s"))) ||
		    (strstr(name, "local") && !want))
			continue;
		if (json_number_value(got) != want)
			test_fail(__FILE__, __LINE__, "launch %.0f has %s %.0f, not %.0f",
				  number(launch, "index"), name, json_number_value(got), want);
	}
}

static void check_estimates(const struct row *row, json_t *launch, bool is_binding)
{
	double time = number(launch, "estimated.time_ns") / cell(row, "duration_ns");
	double read = cell(row, "dram_read_bytes");
	double dram = read > 1e6 ? number(launch, "estimated.dram_read_bytes") / read : NAN;

	if (getenv("PROFILE_THOROUGH") && number(launch, "counted.warps") > 1)
		printf("%-16s time x%.2f  DRAM x%.3f  L1 hits %+.1f  L2 hits %+.1f  lanes %+.2f\n",
		       row->cells[0], time, dram,
		       number(launch, "estimated.l1_hit_percent") - cell(row, "l1_hit_pct"),
		       number(launch, "estimated.l2_hit_percent") - cell(row, "l2_hit_pct"),
		       number(launch, "counted.active_lanes") - cell(row, "lanes_per_instruction"));
	if (!is_binding)
		return;
	CHECK(time > 0.5 && time < 2);
	CHECK(isnan(dram) || fabs(dram - 1) < 0.1);
	CHECK(fabs(number(launch, "occupancy.percent") - cell(row, "occupancy_limit_pct")) < 0.01);
}

/* The estimates of the first @nr_binding launches must be close. */
static json_t *compare(const char *name, const char *flags, const char *command, size_t nr_binding)
{
	char *lines;
	json_t *launches;
	struct row row;

	test_need_program("nvcc");
	SH("nvcc -w -cudart shared %s " SANITIZER_LIBRARY " " SOURCES "%s.cu -o program", flags,
	   name);
	launches = profile(command);
	CHECK(json_array_size(launches) >= nr_binding);
	lines = (char *)SH("cat " SOURCES "%s.csv", name);
	split(strsep(&lines, "\n"), row.names);
	for (size_t i = 0; i < json_array_size(launches); i++) {
		split(strsep(&lines, "\n"), row.cells);
		check_counts(&row, json_array_get(launches, i));
		check_estimates(&row, json_array_get(launches, i), i < nr_binding);
	}
	return launches;
}

TEST(h100_counters)
{
	bool is_thorough = getenv("PROFILE_THOROUGH");

	compare("counters", "-arch=compute_75", is_thorough ? "./program" : "./program short",
		is_thorough ? 20 : 17);
}

/* Here the registers are the cubin's: no estimate is below 16. */
TEST(h100_rules)
{
	json_t *launches =
		compare("rules", "-gencode arch=compute_75,code=[sm_90,compute_75]",
			getenv("PROFILE_THOROUGH") ? "./program" : "./program short", 160);

	CHECK_STR(text(launches, "0.occupancy.basis"), "counted");
	CHECK(number(launches, "0.occupancy.registers") < 16);
}
