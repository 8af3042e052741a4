// SPDX-License-Identifier: MIT
#include "fixture.h"

#include <sched.h>
#include <unistd.h>

void node_up(const char *options)
{
	SH("mockgpu up node %s", options);
	setenv("MOCKGPU_NODE", "node", 1);
}

void node_down(void)
{
	SH("mockgpu down node");
}

const char *node_query(const char *filter)
{
	return SH("mockgpu status --json >status.json && jq -jc '%s' status.json", filter);
}

long node_number(const char *filter)
{
	const char *text = node_query(filter);
	char *end;
	long number = strtol(text, &end, 10);

	CHECK_STR(end, "");
	return number;
}

void need_fuse(void)
{
	if (strcmp(SH("MOCKGPU_NODE= mockgpu run mockgpu status --json | jq -j .transport"),
		   "fuse") != 0)
		test_skip("FUSE cannot be mounted");
}

void keep_to_cores(int count)
{
	int own = sched_getcpu();
	cpu_set_t cores;

	CHECK_EQ(sched_getaffinity(0, sizeof(cores), &cores), 0);
	for (int core = 0; core < CPU_SETSIZE && CPU_COUNT(&cores) > count; core++)
		if (core != own)
			CPU_CLR(core, &cores);
	CHECK_EQ(sched_setaffinity(0, sizeof(cores), &cores), 0);
}

pid_t job_start(const char *name, int device, const char *steps, const char *then)
{
	pid_t pid;

	SH("rm -f %s.ready %s.out", name, name);
	pid = sh_start(JOB "%d %s ready=%s.ready %s >%s.out", device, steps, name, then, name);
	sh_until("test -e %s.ready -o -s %s.out", name, name);
	CHECK_STR(SH("test -e %s.ready || cat %s.out", name, name), "");
	return pid;
}

const char *job_finish(const char *name, pid_t pid)
{
	sh_wait(pid);
	return SH("cat %s.out", name);
}

void job_kill(pid_t pid)
{
	kill(pid, SIGKILL);
	sh_wait(pid);
}
