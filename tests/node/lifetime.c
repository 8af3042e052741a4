// SPDX-License-Identifier: MIT
/* Deaths of each party, and what a node costs. The harness checks that nothing is left behind. */
#include <seccomp.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

static void check_deaths(const char *options, const char *transport)
{
	pid_t job;

	node_up(options);
	CHECK_STR(node_query(".transport"), transport);
	job = job_start("job", 0, "spin", "sync");
	CHECK_EQ(node_number(".gpus[0].processes[0].pid"), job);
	CHECK_STR(SH(JOB "0 checks=20"), "ok\n");
	job_kill(job);
	CHECK_STR(node_query(".gpus[0] | [.processes, .memory_used, .firmware_pid]"),
		  "[[],0,null]");
	for (int i = 0; i < 8; i++)
		job_kill(job_start("job", 0, "check", "poll"));
	SH("mockgpu reset && mockgpu reload");

	job = job_start("job", 0, "spin", "sync");
	kill(node_number(".gpus[0].firmware_pid"), SIGKILL);
	CHECK_STR(job_finish("job", job), "error 719\n");
	CHECK_HAS(SH("mockgpu log"), "): 120, ");
	SH("mockgpu reset");

	job = job_start("job", 0, "spin", "sync");
	SH("mockgpu reboot");
	CHECK_STR(job_finish("job", job), "error 719\n");

	job = job_start("job", 0, "spin", "sync");
	kill(node_number(".pid"), SIGKILL);
	CHECK_STR(job_finish("job", job), "error 719\n");
	node_up("");
	CHECK_STR(SH(JOB "0 check"), "ok\n");
	kill(node_number(".pid"), SIGKILL);
}

TEST(lifetime_over_fuse)
{
	need_fuse();
	check_deaths("", "fuse");
}

TEST(lifetime_over_the_socket)
{
	check_deaths("--set transport=socket", "socket");
}

/* For the rest of the test, and all that it starts. */
static void forbid(int call)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	/* An ordinary user's fusermount3 then gains no privilege, so the socket is used. */
	CHECK(!seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), call, 0) && !seccomp_load(filter));
	seccomp_release(filter);
}

/* Requests, interrupts, the watchdog's timer and a hang-up all come through the loop. */
static void check_epoll(const char *options)
{
	node_up(options);
	CHECK_STR(SH("ls -l /proc/%ld/fd | grep -c io_uring; true", node_number(".pid")), "0\n");
	CHECK_STR(SH(JOB "0 checks=20"), "ok\n");
	job_kill(job_start("job", 0, "spin", "sync"));
	SH("mockgpu reset && mockgpu inject cqe-stall");
	CHECK_STR(SH_STATUS(1, JOB "0 check"), "error 719\n");
	node_down();
}

/* As in Docker. */
TEST(lifetime_without_io_uring)
{
	forbid(SCMP_SYS(io_uring_setup));
	check_epoll("");
}

TEST(lifetime_with_a_ring_that_cannot_be_entered)
{
	forbid(SCMP_SYS(io_uring_enter));
	check_epoll("--set transport=socket");
}

TEST(lifetime_clients_really_hold_the_files)
{
	pid_t job;

	need_fuse();
	node_up("");
	job = job_start("job", 0, "check", "wait=never");
	CHECK_STR(SH("ls -l /proc/%d/fd | grep -o 'fs/dev/.*' | LC_ALL=C sort", job),
		  "fs/dev/nvidia-uvm\nfs/dev/nvidia0\nfs/dev/nvidiactl\n");
	CHECK_STR(SH("cat node/fs/sys/module/nvidia/refcnt"), "3\n");
	CHECK_HAS(SH("cat node/fs/proc/driver/nvidia/gpus/0000:18:00.0/information"),
		  node_query(".gpus[0].uuid"));
	job_kill(job);
	SH("mockgpu module unload nvidia_uvm && mockgpu module unload nvidia && test ! -e node/fs/proc/driver/nvidia");
	CHECK_STR(SH_STATUS(1, JOB "0 check"), "error 100\n");
	SH("mockgpu reload && grep -q 580.178.04 node/fs/proc/driver/nvidia/version");
	node_down();
}

TEST(lifetime_private_node_ends_with_its_program)
{
	unsetenv("XDG_RUNTIME_DIR");
	CHECK_STR(SH(JOB "0 check"), "ok\n");
	job_kill(job_start("job", 0, "spin", "sync"));
	sh_until("test -z \"$(ls | grep mockgpu-)\"");
}

TEST(lifetime_signals_end_an_endless_kernel)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGKILL };

	unsetenv("XDG_RUNTIME_DIR");
	signal(SIGINT, SIG_DFL);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		pid_t run = sh_start("mockgpu run " JOB "0 spin ready=ready sync");

		sh_until("rm ready");
		kill(run, signals[i]);
		CHECK_EQ(sh_wait(run), 128 + signals[i]);
		sh_until("test -z \"$(ls)\"");
	}
}

TEST(lifetime_ordinary_user_in_a_moved_tree)
{
	const char *as_user = getuid() ? "" : "setpriv --reuid=65534 --regid=65534 --clear-groups";

	SH("mkdir -p moved/tests && cp -r \"$BUILD/bin\" \"$BUILD/lib\" moved && cp \"$BUILD/tests/job\" moved/tests && chmod -R a+rwX .");
	CHECK_STR(
		SH("%s env MOCKGPU_CACHE=cache HOME=/nonexistent PATH=\"$PWD/moved/bin:/usr/bin:/bin\" sh -c '"
		   "moved/tests/job 0 check && mockgpu up node && export MOCKGPU_NODE=node && "
		   "mockgpu inject cqe-stall >/dev/null && ! moved/tests/job 0 check && mockgpu reset && moved/tests/job 0 check; "
		   "mockgpu down node'",
		   as_user),
		"ok\nerror 719\nGPU 0 at 0000:18:00.0 was reset\nok\n");
}

#ifndef __SANITIZE_THREAD__ /* which has a thread of its own that ticks */
static long wakeups_of(long pid)
{
	return strtol(
		SH("cat /proc/%ld/task/*/status | awk '/ctxt_switches/ { n += $2 } END { print n }'",
		   pid),
		NULL, 10);
}

TEST(lifetime_idle_node_never_wakes)
{
	long pid, before;

	node_up("--gpus 8");
	CHECK_STR(SH(JOB "7 check"), "ok\n");
	pid = node_number(".pid");
	/* The last tick of the watchdog may be still to come. */
	do {
		before = wakeups_of(pid);
		usleep(400000);
	} while (wakeups_of(pid) != before);
	CHECK_STR(SH("pgrep -P %ld | wc -l", pid), "0\n");
	node_down();
}
#endif

/* The count is the whole host's, so others can hide a fault here, but only delay a pass. */
TEST(lifetime_idle_node_is_not_in_iowait)
{
	long before = strtol(SH("sed -n 's/^procs_blocked //p' /proc/stat"), NULL, 10);

	node_up("");
	sh_until("sleep 0.05; test $(sed -n 's/^procs_blocked //p' /proc/stat) -le %ld", before);
	node_down();
}

static long vram_megabytes(long pid)
{
	return strtol(SH("stat -Lc %%b $(find /proc/%ld/fd -lname '*mockgpu-vram*')", pid), NULL,
		      10) *
	       512 / 1000000;
}

TEST(lifetime_vram_costs_what_is_touched)
{
	pid_t job;

	node_up("");
	job = job_start("job", 0, "vast", "wait=never");
	CHECK(node_number(".gpus[0].memory_used") > 70000000000);
	CHECK_EQ(vram_megabytes(node_number(".pid")), 100);
	CHECK_STR(SH_STATUS(1, JOB "0 vast"), "error 2\n");
	job_kill(job);
	CHECK_EQ(vram_megabytes(node_number(".pid")), 0);
	CHECK_STR(SH(JOB "0 vast"), "ok\n");
	node_down();
}
