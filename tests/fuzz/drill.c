// SPDX-License-Identifier: MIT
/* A drill's file is listed, or refused by name as the user's mistake. */
#include <sys/wait.h>

#include "fuzz.h"
#include "tools/mockgpu/cli.h"

void fuzz_one(const uint8_t *data, size_t size)
{
	int status;

	write_input("input", data, size);
	status = run_main((char *[]){ "drill", "list", "./input", NULL });
	CHECK(!status ||
	      (status == W_EXITCODE(MG_EXIT_USAGE, 0) && strstr(errors_of_main(), "input")));
}
