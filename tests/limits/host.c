// SPDX-License-Identifier: MIT
/* On a host that is short of memory or disk, the program gets an error and the node lives on. */
#include "tests/node/fixture.h"

#define AS_ROOT "unshare --user --map-root-user --mount sh -ec "
#define NO_MEMORY "error 2\n"

/* Makes "group" a link to a new control group. In version 2, the test's own can have no such child. */
static void make_capped_group(void)
{
	if (sh("own=$(sed -n 's|^[0-9]*:memory:|/memory|p' /proc/self/cgroup | grep . || sed -n 's/^0:://p' /proc/self/cgroup) && "
	       "while test -n \"$own\" && { grep -qs memory /sys/fs/cgroup$own/cgroup.subtree_control; test $? = 1; }; "
	       "do own=${own%%/*}; done && "
	       "ln -s /sys/fs/cgroup$own/${PWD##*/} group && mkdir $(readlink group) && "
	       "if test -e group/memory.max; then echo 300M >group/memory.max && echo 0 >group/memory.swap.max; "
	       "else echo 300M >group/memory.limit_in_bytes && echo 300M >group/memory.memsw.limit_in_bytes; fi || "
	       "! rmdir $(readlink group) || false; test -d group")
		    .status)
		test_skip("no control group with a memory limit can be made");
}

static void remove_group(void)
{
	sh_until("rmdir $(readlink group)");
}

TEST(host_memory_runs_out_for_the_greedy_alone)
{
	struct test_run run;

	keep_to_cores(2);
	make_capped_group();
	run = sh("echo $$ >group/cgroup.procs && mockgpu up node && export MOCKGPU_NODE=node; " JOB
		 "0 check ready=ready checks=2000 wait=over check >bystander & "
		 "until test -e ready -o -s bystander; do sleep 0.01; done; " JOB
		 "0 write=2000; " JOB "0 compute=2000; " JOB "0 stride=4000; " JOB
		 "0 write=100 check; "
		 "touch over; wait; cat bystander; mockgpu log >log; mockgpu down node");
	remove_group();
	CHECK_STR(run.output, NO_MEMORY NO_MEMORY NO_MEMORY "ok\nok\n");
	CHECK_HAS(SH("cat log"), "the host has no memory left for the work of pid");
	CHECK_LACKS(SH("cat log"), "Xid");
}

/* Whichever version this host has, the files of the second are written here by hand. */
static const char *in_second_version(const char *current_mib, const char *cache_mib,
				     const char *steps)
{
	return sh(AS_ROOT
		  "'mount -t tmpfs none /sys/fs/cgroup && cd /sys/fs/cgroup && "
		  "echo $((1000 << 20)) >memory.max && echo $((%s << 20)) >memory.current && "
		  "echo 0 >memory.swap.max && echo inactive_file $((%s << 20)) >memory.stat && "
		  "exec " JOB "0 %s'",
		  current_mib, cache_mib, steps)
		.output;
}

TEST(host_memory_counts_the_page_cache_as_free)
{
	CHECK_STR(in_second_version("990", "0", "write=200"), NO_MEMORY);
	CHECK_STR(in_second_version("990", "500", "write=200"), "ok\n");
	CHECK_STR(in_second_version("500", "0", "write=200"), "ok\n");
}

TEST(host_memory_that_is_short_serves_a_small_program)
{
	CHECK_STR(in_second_version("940", "0", "check write=4 compute=4"), "ok\n");
	CHECK_STR(in_second_version("940", "0", "compute=200"), NO_MEMORY);
}

TEST(host_limits_of_a_process_are_named)
{
	CHECK_HAS(SH_STATUS(1, "prlimit --fsize=1000000 mockgpu up node"), "File too large");
	CHECK_HAS(SH_STATUS(1, "prlimit --as=1000000000 mockgpu up node"),
		  "Cannot allocate memory");
	node_up("");
	CHECK_STR(SH_STATUS(1, "prlimit --as=100000000 " JOB "0 write=2000"), NO_MEMORY);
	CHECK_STR(SH(JOB "0 check"), "ok\n");
	node_down();
}

/* Runs @script with a lasting node on a disk that then fills up. */
static const char *on_a_full_disk(const char *script)
{
	SH("mkdir -p disk");
	setenv("SCRIPT", script, 1);
	return SH(
		AS_ROOT
		"'mount -t tmpfs -o size=256k,mode=700 none disk; "
		"export MOCKGPU_NODE=disk/node MOCKGPU_CACHE=disk/cache; mockgpu up disk/node; "
		"cat /dev/zero 2>/dev/null >disk/filler || set +e; eval \"$SCRIPT\"; mockgpu down disk/node'");
}

TEST(host_disk_is_full_and_the_node_works_on)
{
	const char *output = on_a_full_disk("mockgpu inject ecc-dram-double >/dev/null; " JOB
					    "0 check; " JOB "0 check; "
					    "mockgpu reboot; " JOB "0 check");

	CHECK_HAS(output, "error 214\nok\n");
	CHECK_HAS(output, "gpu0.json: No space left on device\nok\n");
}

TEST(host_disk_that_was_full_loses_no_change)
{
	const char *output =
		on_a_full_disk("mockgpu inject thermal-throttle; echo status $?; rm disk/filler; "
			       "mockgpu down disk/node; mockgpu up disk/node; mockgpu status");

	CHECK_HAS(output, "No space left on device; the change holds while the node is up");
	CHECK_HAS(output, "status 1\n");
	CHECK_HAS(output, "  fault thermal-throttle");
}

TEST(host_disk_without_room_for_a_report_is_named)
{
	CHECK_HAS(SH_STATUS(1, "mockgpu profile --json /dev/full " JOB "0 check"),
		  "No space left on device");
	CHECK_HAS(on_a_full_disk("mockgpu up disk/second"), "No space left on device");
}
