// SPDX-License-Identifier: MIT
/*
 * stored/ has a sample of each file format's first version, which is never renewed. What we read
 * must still open; what we write must keep every key, with its type. A node's own files are
 * opened by cli_opens_version_1_state.
 */
#include "tests/node/fixture.h"

#define STORED "\"$TOP\"/tests/install/stored/"

/* Compares with the file of that name in the test's folder. */
static void check_keeps_keys(const char *name)
{
	CHECK_STR(
		SH("jq -cs 'map([paths as $path | [($path[] | strings), (getpath($path) | type)]] | unique) "
		   "| if .[0] == [] then \"empty\" else .[0] - .[1] end' " STORED "%s %s",
		   name, name),
		"[]\n");
}

TEST(stored_config_and_status)
{
	SH("mockgpu run --config " STORED "node.yaml mockgpu status --json >status.json");
	check_keeps_keys("status.json");
	CHECK_STR(SH("jq -c '[.model, .transport, (.gpus | length)]' status.json"),
		  "[\"a100\",\"socket\",2]\n");
}

TEST(stored_drill_and_its_report)
{
	need_fuse();
	CHECK_HAS(SH_STATUS(1, "mockgpu drill run --json drills.json " STORED "drill.yaml -- true"),
		  "GPU 1 has the fault firmware-crash");
	check_keeps_keys("drills.json");
	SH_STATUS(1, "mockgpu drill merge --json merged.json " STORED "drills.json");
	SH_STATUS(2, "jq '.drills[0].ms = null' " STORED
		     "drills.json >bad && mockgpu drill merge bad");
	SH("jq -se '.[0].drills == .[1].drills' merged.json " STORED "drills.json");
}

TEST(stored_profile_trace_and_occupancy)
{
	SH("mockgpu profile --json profile.json --trace trace.json " JOB "0 check");
	SH("mockgpu occupancy --block 256 --registers 32 --json >occupancy.json");
	check_keeps_keys("profile.json");
	check_keeps_keys("trace.json");
	check_keeps_keys("occupancy.json");
}

TEST(stored_cluster_and_storm)
{
	CHECK_HAS(SH("mockgpu cluster compare " STORED "storm.json"), "61.1%");
	CHECK_HAS(SH_STATUS(2, "jq '.days = \"9\"' " STORED
			       "storm.json >bad && mockgpu cluster compare bad"),
		  "'days' is not a number");
	SH("cp -r " STORED "cluster .");
	CHECK_HAS(sh("mockgpu cluster inject cluster box3 off-bus; mockgpu cluster shell cluster")
			  .output,
		  "cluster serve cluster");
}
