// SPDX-License-Identifier: MIT
/* RANDOM_SEEDS=FIRST+COUNT chooses other kernels for each compiler. nvcc's follow mockgpu-cc's. */
#include <stdlib.h>

#include "generate.h"
#include "tests/lib/test.h"

#define BATCH 50u

static void compare_kernels(const char *compiler, unsigned int turn)
{
	char *rest;
	unsigned int first = strtoul(getenv("RANDOM_SEEDS") ?: "1+8", &rest, 10);
	unsigned int count = strtoul(rest, NULL, 10);

	CHECK(count > 0);
	first += turn * count;
	for (unsigned int seed = first; seed < first + count; seed += BATCH) {
		unsigned int batch = min(BATCH, first + count - seed);
		FILE *file = fopen("kernels.cu", "w");

		CHECK(file);
		generate_program(file, seed, batch);
		CHECK_EQ(fclose(file), 0);
		SH("%s -w -fmad=false -I\"$TOP\"/tests/random kernels.cu -o kernels", compiler);
		SH("mockgpu run ./kernels >verdicts || { tail -n 1 verdicts; false; }");
		CHECK_EQ(strtol(SH("grep -c agrees verdicts"), NULL, 10), batch);
	}
}

TEST(random_kernels_by_cc)
{
	compare_kernels("mockgpu-cc", 0);
}

TEST(random_kernels_by_nvcc)
{
	test_need_program("nvcc");
	compare_kernels("nvcc -arch=compute_75 -cudart shared " SANITIZER_LIBRARY, 1);
}
