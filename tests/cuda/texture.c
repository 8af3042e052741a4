// SPDX-License-Identifier: MIT
/* Arrays, textures and surfaces, against what Hopper GPUs answered. */
#include "cuda.h"

#define RUN "mockgpu run -- " PROGRAMS

TEST(texture_modes_by_cc)
{
	SH(RUN "texture-cc >got && diff got " SOURCES "texture.out");
}

TEST(texture_modes_by_nvcc)
{
	test_need_program("nvcc");
	SH(RUN "texture-nvcc >got && diff got " SOURCES "texture.out");
}

TEST(texture_recorded_fetches)
{
	CHECK_STR(SH("xz -dc " SOURCES "sampling.txt.xz | " RUN "sampling-cc"),
		  "67 textures\nerror 0\n");
}

TEST(texture_calls_and_their_errors)
{
	SH(RUN "arrays-cc >got && diff got " SOURCES "arrays.out");
}

TEST(texture_surfaces_and_views)
{
	CHECK_STR(SH(RUN "sampling-cc surfaces"), "error 0\n");
}

TEST(texture_ends_with_a_reset)
{
	CHECK_STR(SH(RUN "sampling-cc reset"), "error 0\n");
}

TEST(texture_faults)
{
	static const char *const faults[] = { "outside", "destroyed", "null" };

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		CHECK_STR(SH(RUN "sampling-cc %s 2>log", faults[i]), "error 700\n");
}

TEST(texture_by_the_driver_api)
{
	SH("mockgpu run -- cc -I\"$BUILD\"/lib/mockgpu/include " SOURCES
	   "driver_texture.c " SANITIZER_LIBRARY " -lcuda -o app");
	CHECK_STR(SH("mockgpu run ./app"), "done\n");
}
