// SPDX-License-Identifier: MIT
/* mockgpu run --check finds each planted bug, and nothing else. */
#include <stdlib.h>

#include "tests/lib/test.h"

/* Its whole report, after checking that it is of one defect on the line marked @mark. */
static const char *find(const char *bug, const char *heading, const char *mark)
{
	const char *report = SH_STATUS(1, "mockgpu run --check \"$BUILD\"/tests/bugs %s", bug);

	CHECK_HAS(report, heading);
	CHECK_HAS(report, "found 1 defect\n");
	if (mark)
		CHECK_HAS(report, SH("grep -nF '/* %s */' \"$TOP\"/tests/check/bugs.cu | "
				     "sed 's/:.*//; s/^/bugs.cu:/' | tr -d '\\n'",
				     mark));
	return report;
}

TEST(check_bounds_to_the_byte)
{
	const char *report = find("one_byte_over", "Out of bounds in poke(char*, int) at ", "poke");

	CHECK_HAS(report, "Thread (5,0,0) of block (1,0,0) writes 1 byte at 0x");
	CHECK_HAS(report, "0 bytes after the end of allocation 1: 512 bytes of device memory");
	CHECK_HAS(report, "made in char* device<char>(unsigned long, unsigned long) at ");
	CHECK_HAS(find("shared_over", "Out of bounds in void share", "store"),
		  "Thread (63,0,0) of block (0,0,0) writes 4 bytes at offset 256 of the 256 bytes");
}

/* The program exits as soon as it hears of the fault, which must not outrun the report. */
TEST(check_reports_what_faults)
{
	for (int run = 0; run < 10; run++)
		CHECK_HAS(find("wild", "Out of bounds in poke", NULL),
			  "near no allocation. The pointer may be null");
}

TEST(check_use_after_free)
{
	CHECK_HAS(find("freed", "Use after free in poke", "poke"),
		  "offset 7 of freed allocation 1");
}

TEST(check_uninitialised_reads)
{
	const char *report = find("unwritten", "Uninitialised memory in sum", "sum");

	CHECK_HAS(report, "Thread (63,0,0) of block (0,0,0) reads 4 bytes");
	CHECK_HAS(report, "offset 256 of allocation 2");
	CHECK_LACKS(report, "like it");
}

TEST(check_races)
{
	CHECK_HAS(find("race_in_warp", "Race in shared memory", "neighbour"),
		  "Thread (1,0,0) writes them at ");
	CHECK_HAS(SH_STATUS(1, "mockgpu run --check \"$BUILD\"/tests/bugs race"),
		  "with no barrier between");
}

TEST(check_barriers)
{
	CHECK_HAS(find("some_wait", "Barrier that not all threads reach", "barrier"),
		  "Thread (32,0,0) has exited without reaching it, one of 32");
	CHECK_HAS(find("two_barriers", "Barrier that not all threads reach", "barrier"), "instead");
}

TEST(check_leaks)
{
	CHECK_HAS(find("leak", "Leak in int* device<int>", NULL),
		  "never frees allocation 1: 1000 bytes");
}

TEST(check_without_room_for_its_reports_does_not_pass)
{
	const char *output =
		SH_STATUS(1, "unshare --user --map-root-user --mount sh -ec 'mkdir disk; "
			     "mount -t tmpfs -o size=4k none disk; echo >disk/filler; "
			     "TMPDIR=$PWD/disk mockgpu run --check \"$BUILD\"/tests/bugs leak'");

	CHECK_HAS(output, "the result is incomplete");
	CHECK_LACKS(output, "no defect");
}

TEST(check_passes_sound_programs)
{
	CHECK_STR(SH("mockgpu run --check --gpus 2 \"$BUILD\"/tests/bugs sound_program"),
		  "mockgpu: the check found no defect\n");
	CHECK_STR(SH_STATUS(7, "mockgpu run --check sh -c 'exit 7'"), "");
	SH("for source in \"$TOP\"/examples/*.cu; do "
	   "mockgpu run --check \"$BUILD\"/examples/$(basename $source .cu) || exit; done");
}
