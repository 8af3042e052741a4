// SPDX-License-Identifier: MIT
/* The compiler makes an image of the first kernel, or blames the PTX. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz.h"
#include "fw/sm/abi.h"

void fuzz_one(const uint8_t *data, size_t size)
{
	static char *const widths[] = { "32", "12", "8", "100" };
	char parent[16], *text = calloc(1, size + 1);
	int status;

	CHECK(text);
	write_input("input", memcpy(text, data, size), size + 1);
	free(text);
	snprintf(parent, sizeof(parent), "%d", getpid());
	status = run_main((char *[]){ "ptxc", parent, "0", widths[size % 4], "3", "1", NULL });
	if (status && status != W_EXITCODE(MG_PTXC_BAD_PTX, 0) &&
	    !strstr(errors_of_main(), "no kernel 0"))
		test_fail(__FILE__, __LINE__, "wait status %#x: %s", status, errors_of_main());
}
