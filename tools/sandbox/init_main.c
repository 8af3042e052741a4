// SPDX-License-Identifier: MIT
/* mockgpu-init: in a sandbox, process 1 has nothing else to do. */
#include <stdio.h>
#include <unistd.h>

#include "guest.h"

int main(void)
{
	if (getpid() == 1)
		mg_run_init();
	dprintf(STDERR_FILENO, "this is a part of 'mockgpu shell'\n");
	return MG_EXIT_NO_SANDBOX;
}
