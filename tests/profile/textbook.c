// SPDX-License-Identifier: MIT
/* Cases whose figures can be worked out on paper. */
#include <math.h>
#include "report.h"
#include "tools/profile/profile.h"

TEST(textbook_convolution)
{
	json_t *launches = profile(CASES " convolve");

	CHECK_EQ(number(launches, "0.counted.global_load_bytes"), 384 * 4);
	CHECK_EQ(number(launches, "0.counted.global_store_bytes"), 128 * 4);
	CHECK_EQ(number(launches, "1.counted.global_load_bytes"), 130 * 4);
	CHECK_EQ(number(launches, "1.counted.shared_bytes_per_block"), 520);
}

TEST(textbook_small_matmul)
{
	json_t *launch = member(profile(CASES " matmul"), "0");

	CHECK_EQ(number(launch, "counted.warps"), 8);
	CHECK_EQ(number(launch, "counted.idle_warps"), 7);
	CHECK_EQ(number(launch, "counted.flops"), 16);
	CHECK_EQ(number(launch, "counted.unique_bytes"), 48);
	CHECK_STR(text(launch, "counted.bound"), "memory");
	CHECK_HAS(summary, "7 of 8 warps idle");
	CHECK_HAS(summary, "16 FLOPs over 48 B");
}

/* A smaller one of the same proportions is just past the ridge. */
TEST(textbook_gemm)
{
	bool is_full = getenv("PROFILE_THOROUGH");
	json_t *launch = member(profile(is_full ? "--model rtx4060-laptop " CASES " gemm 1024" :
						  "--model rtx4060-laptop " CASES " gemm 272"),
				"0");

	CHECK(fabs(number(launch, "counted.ridge") - 57) <= 0.5);
	CHECK_EQ(number(launch, "counted.intensity"), is_full ? 227 : 60);
	CHECK_STR(text(launch, "counted.bound"), "compute");
}

TEST(textbook_occupancy)
{
	const struct mg_model model = { .threads_per_sm = 1024,
					.blocks_per_sm = 8,
					.shared_unit = 128 };
	const struct mg_footprint sm = mg_sm_capacity(&model);

	for (uint32_t side = 8; side <= 16; side *= 2) {
		struct launch launch = { .model = &model,
					 .footprint =
						 mg_block_footprint(&model, side * side, 16, 0) };

		launch.blocks_per_sm = mg_blocks_that_fit(&sm, &launch.footprint);
		CHECK_EQ(launch.blocks_per_sm, side == 8 ? 8 : 4);
		CHECK_EQ(100 * occupancy(&launch), side == 8 ? 50 : 100);
	}
}

TEST(textbook_latency_hiding)
{
	CHECK_EQ(warps_to_hide(200, 16), 13);
}

TEST(textbook_collatz_step)
{
	json_t *fork = member(profile(CASES " collatz"), "0.divergence.0");

	CHECK_EQ(number(fork, "splits"), 1);
	CHECK_EQ(strtoul(text(fork, "masks.0"), NULL, 0) ^ strtoul(text(fork, "masks.1"), NULL, 0),
		 UINT32_MAX);
	CHECK_HAS(SH("sed -n %dp " SOURCES "cases.cu", (int)number(fork, "line")), "3 * x + 1");
	CHECK_HAS(summary, "runs both arms");
	CHECK_HAS(summary, "0xaaaaaaaa");
	CHECK_HAS(summary, "0x55555555");
}

/* Four passes over 64 KiB, which fit into L1 until shared memory takes most of it. */
TEST(textbook_cache_configuration)
{
	json_t *launches = profile(CASES " cache");

	CHECK(number(launches, "0.estimated.l1_hit_percent") > 70);
	CHECK(number(launches, "1.estimated.l1_hit_percent") < 5);
	CHECK(number(launches, "1.estimated.l2_hit_percent") > 70);
}

TEST(textbook_constants_textures_and_tensors)
{
	json_t *launches = profile(CASES " units");

	CHECK_EQ(number(launches, "0.counted.constant_conflicts"), 3);
	CHECK_EQ(number(launches, "0.counted.texture_requests"), 1);
	CHECK_EQ(number(launches, "0.counted.texture_bytes"), 128);
	CHECK_EQ(number(launches, "0.counted.texture_sectors"), 8);
	CHECK_EQ(number(launches, "1.counted.tensor_flops"), 2 * 16 * 16 * 16);
	CHECK_EQ(number(launches, "1.counted.unique_bytes"), 2 * 512 + 1024);
}

TEST(textbook_registers_and_spills)
{
	json_t *launches = profile(CASES " registers");

	CHECK_STR(text(launches, "0.occupancy.basis"), "estimated");
	CHECK(number(launches, "0.occupancy.registers") > 64);
	CHECK_STR(text(launches, "0.occupancy.limiter"), "registers");
	CHECK_EQ(number(launches, "0.occupancy.spilled_bytes"), 0);
	CHECK_EQ(number(launches, "1.occupancy.registers"), 32);
	CHECK(number(launches, "1.occupancy.spilled_bytes") >= 4 * 32);
}
