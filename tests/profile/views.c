// SPDX-License-Identifier: MIT
/* The page, the trace and the occupancy calculator. */
#include "report.h"

#define XPATH(query) SH("xmllint --xpath '%s' page.html", query)
#define JQ(filter) SH("jq -cr '[.traceEvents[] | select(.ph == \"X\")] | %s' trace.json", filter)
#define BLOCKS(options)                        \
	SH("mockgpu occupancy --json " options \
	   " | jq -c '.blocks[0] | [.blocks_per_sm, .percent, .limiter]'")

TEST(page_shows_a_kernel)
{
	SH("mockgpu profile --model rtx4060-laptop --html page.html " CASES " matmul");
	CHECK_STR(XPATH("count(//*[@class=\"sm\"])"), "24\n");
	CHECK_STR(XPATH("count(//*[@class=\"sm\"][@fill-opacity > 0])"), "1\n");
	CHECK_STR(XPATH("count(//svg[@class=\"roofline\"]//circle)"), "1\n");
	CHECK_STR(XPATH("string(//tr[td=\"Idle warps\"]/td[@class=\"counted\"])"), "7 of 8\n");
	CHECK_HAS(XPATH("string(//tr[td=\"L2 hits\"]/td[@class=\"estimated\"])"), "~");
	CHECK_HAS(XPATH("string(/)"), "ridge at 56.9 ");
	CHECK_HAS(XPATH("string(/)"), "cases.cu:");
}

TEST(page_does_not_grow_and_keeps_text_as_text)
{
	SH("mockgpu profile --html one.html " CASES " collatz 1");
	SH("mockgpu profile --html page.html " CASES " collatz 500 '<script>&\377'");
	SH("test $(wc -c <page.html) -lt $(($(wc -c <one.html) + 100))");
	CHECK_STR(XPATH("count(//script | //@src)"), "0\n");
	CHECK_HAS(XPATH("string(//code)"), "<script>&?");
	CHECK_HAS(XPATH("string(/)"), "0xaaaaaaaa");
	CHECK_HAS(SH_STATUS(2, "mockgpu profile --html same --json ./same true"), "two outputs");
}

TEST(forgotten_file_name_spares_the_program)
{
	SH("cp /bin/true app");
	CHECK_HAS(SH_STATUS(2, "mockgpu profile --html ./app 100"), "./app is a program");
	SH("cmp /bin/true app");
}

TEST(page_outlives_a_closed_pipe)
{
	SH("mockgpu profile --html page.html " CASES " matmul 2>&1 | true");
	CHECK_HAS(XPATH("string(//h1)"), "1 launch");
}

TEST(trace_follows_each_command)
{
	SH("mockgpu profile --trace trace.json " CASES " reset");
	CHECK_STR(
		JQ("map(select(.args.command == \"launch\")) | sort_by(.ts) | map(.cat) | join(\" \")"),
		"valid doorbell fetch command blocks completion "
		"valid doorbell fetch command blocks completion\n");
	CHECK_STR(JQ("map(select(.bind_id)) | group_by(.bind_id) | map(length) | unique"), "[5]\n");
	CHECK_HAS(JQ("map(.name)"), "collatz_step(");
	CHECK_STR(SH("jq .otherData.lost_events trace.json"), "0\n");
}

TEST(trace_has_every_block_on_its_sm)
{
	SH("mockgpu profile --model rtx4060-laptop --trace trace.json " CASES " gemm 96");
	CHECK_STR(JQ("map(.args.blocks) | add"), "36\n");
	CHECK_STR(SH("grep -c '\"SM [0-9]*\"' trace.json"), "24\n");
}

TEST(trace_shows_a_trap)
{
	SH("mockgpu profile --trace trace.json " CASES " trap");
	CHECK_HAS(JQ("map(select(.cat == \"fault\") | .name)"), "\"trap\"");
	CHECK_HAS(JQ("map(select(.cat == \"fault\") | .name)"), "error 700");
	CHECK_HAS(JQ("map(select(.args.finished == false) | .name)"), "collatz_step");
	CHECK_HAS(JQ("map(select(.cat == \"log\") | .name)"), "Xid");
}

TEST(trace_outlives_the_firmware_and_the_program)
{
	SH_STATUS(
		137,
		"mockgpu profile --trace trace.json --fault firmware-crash,at=launch:1 sh -c '" CASES
		" collatz; mockgpu reset; kill -9 $$'");
	CHECK_HAS(JQ("map(.name)"), "error 719");
	CHECK_HAS(JQ("map(.name)"), "fault: firmware-crash");
	CHECK_HAS(JQ("map(.name)"), "remedy: reset");
}

TEST(occupancy_textbook)
{
	CHECK_STR(BLOCKS("--sm-threads 1024 --sm-blocks 8 --block 8x8"), "[8,50,\"blocks\"]\n");
	CHECK_STR(BLOCKS("--sm-threads 1024 --sm-blocks 8 --block 16x16"), "[4,100,\"warps\"]\n");
	CHECK_HAS(SH("mockgpu occupancy --latency 200 --work 16"), "takes 13 warps");
}

TEST(occupancy_of_models)
{
	CHECK_STR(BLOCKS("--block 256 --registers 64"), "[4,50,\"registers\"]\n");
	CHECK_STR(BLOCKS("--model v100 --block 256 --shared 49152"), "[2,25,\"shared_memory\"]\n");
	/* Each quarter of the registers holds 12 such warps, not 12.8. */
	CHECK_STR(BLOCKS("--block 64 --registers 40"), "[24,75,\"registers\"]\n");
	CHECK_HAS(SH("mockgpu occupancy --block 1024 --registers 128"), "spills down to 64");
}

TEST(occupancy_refuses_nonsense)
{
	static const char *const mistakes[][2] = {
		{ "--block 33x32", "33x32" },	      { "--block 8x", "8x" },
		{ "--block 1x1x1x1", "1x1x1x1" },     { "--registers -1", "--registers" },
		{ "--sm-blocks 0", "--sm-blocks" },   { "--shared 300000", "at most 232448" },
		{ "--model h1000", "unknown model" }, { "--latency 200", "--work" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++)
		CHECK_HAS(SH_STATUS(2, "mockgpu occupancy %s", mistakes[i][0]), mistakes[i][1]);
}
