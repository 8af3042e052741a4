// SPDX-License-Identifier: MIT
/* Other people's programs from PyPI, unmodified. "make check-clients" installs and runs them. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/lib/test.h"

#define PYTHON "env XDG_CACHE_HOME=\"$BUILD\"/clients/cache \"$BUILD\"/clients/bin/python "
#define SCRIPT PYTHON "\"$TOP\"/tests/clients/"

static double last_loss(const char *device, const char *flag)
{
	double loss = strtod(SH("DEV=%s CC=$(\"$TOP\"/scripts/deps find clang) mockgpu run " SCRIPT
				"train.py %s",
				device, flag),
			     NULL);

	printf("loss %f on %s %s\n", loss, device, flag);
	CHECK(loss > 0);
	return loss;
}

TEST(tinygrad_trains_as_on_its_cpu)
{
	double wanted = last_loss("CPU", "");

	CHECK(fabs(last_loss("CUDA:PTX", "") - wanted) < 1e-5);
	CHECK(fabs(last_loss("CUDA:PTX", "--jit") - wanted) < 1e-5);
}

TEST(tinygrad_raises_an_ecc_error)
{
	const char *output =
		SH_STATUS(1, "DEV=CUDA:PTX mockgpu run --fault ecc-dram-double,at=launch:20 " SCRIPT
			     "train.py");

	CHECK_HAS(output, "RuntimeError: ");
	CHECK_HAS(output, "214");
}

TEST(numba_uses_shared_memory)
{
	CHECK_HAS(SH("mockgpu run " SCRIPT "numba_sum.py"), "right\n");
}

TEST(cuda_bindings_use_shared_memory)
{
	CHECK_STR(SH("mockgpu run " SCRIPT "bindings_reverse.py"), "right\n");
}
