// SPDX-License-Identifier: MIT
/* Linked into the daemon and the firmware of the fuzzers' tree. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"

__attribute__((constructor)) static void show_counters(void)
{
	size_t size = fuzz_counters_end - fuzz_counters;
	bool is_firmware = strstr(program_invocation_short_name, "-fw");
	int fd = open(getenv(COUNTERS_VARIABLE) ?: "", O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return;
	if (size > COUNTERS_OF_A_PROGRAM ||
	    mmap(fuzz_counters, size, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_SHARED, fd,
		 is_firmware ? COUNTERS_OF_A_PROGRAM : 0) == MAP_FAILED)
		abort();
	close(fd);
}
