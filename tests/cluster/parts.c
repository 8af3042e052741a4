// SPDX-License-Identifier: MIT
/* Drills in parts, as a job array runs them, and their reports merged. */
#include "tests/node/fixture.h"

#define MERGE "mockgpu drill merge "

TEST(drill_parts_merge_into_one_run)
{
	need_fuse();
	SH("for name in a b c; do echo '{version: 1, health: healthy, remedies: none, node: recorded}' >$name.yaml; done");
	SH("mockgpu drill run --part 1/2 --json 1.json ?.yaml -- true");
	SH("mockgpu drill run --part 2/2 --json 2.json ?.yaml -- true");
	SH("printf '\\357\\273\\277' | cat - 2.json | sed 's/$/\\r/' >saved.json");
	CHECK_HAS(SH(MERGE "--json all.json --junit all.xml saved.json 1.json"), "3 of 3 drills");
	CHECK_STR(SH("jq -c '[.drills[].name]' all.json"), "[\"a\",\"b\",\"c\"]\n");
	CHECK_STR(SH("xmllint --xpath 'count(//testcase)' all.xml"), "3\n");
	CHECK_HAS(SH_STATUS(1, MERGE "--html some.html 1.json"), "ERROR part-2-of-2");
	CHECK_HAS(SH_STATUS(2, MERGE "1.json 1.json"), "twice");
	CHECK_HAS(SH_STATUS(2, "jq '.script = [\"x\"]' 2.json >x.json; " MERGE "1.json x.json"),
		  "differ in 'script'");
	CHECK_HAS(SH_STATUS(2, "jq '.drills[0].errors = [1]' 2.json >x.json; " MERGE "x.json"),
		  "no drill report");
	CHECK_HAS(SH_STATUS(2, "mockgpu drill run --part 3/2 -- true"), "from 1 to 2");
}
