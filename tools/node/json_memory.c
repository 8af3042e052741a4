// SPDX-License-Identifier: MIT
/*
 * Jansson's memory, in each program that links this. A member that it cannot allocate is just
 * left out, and a record or report with a hole must not pass for whole. So an allocation waits
 * for the host to recover, and failing that the program ends.
 */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/util.h"

#define RETRIES 100
#define RETRY_NS (10 * NSEC_PER_MSEC)

static void *insist(size_t size)
{
	for (int retry = 0; retry < RETRIES; retry++) {
		void *memory = malloc(size);

		if (memory)
			return memory;
		mg_sleep_ns(RETRY_NS);
	}
	fputs("mockgpu: out of memory\n", stderr);
	_exit(EXIT_FAILURE);
}

__attribute__((constructor)) static void set_allocator(void)
{
	json_set_alloc_funcs(insist, free);
}
