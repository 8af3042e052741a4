// SPDX-License-Identifier: MIT
/* Whom a fault reaches, and whom it must not. */
#include <unistd.h>

#include "tests/node/fixture.h"

static void check_two_jobs(const char *options, const char *spec, const char *bystander_gets)
{
	pid_t bystander;

	node_up(options);
	bystander = job_start("job", 0, "check", "wait=go checks=20");
	SH("mockgpu inject %s", spec);
	CHECK_STR(SH_STATUS(1, JOB "0 check"), "error 214\n");
	SH("touch go");
	CHECK_STR(job_finish("job", bystander), bystander_gets);
	CHECK_EQ(sh("mockgpu log | grep -q '): 45, pid=%d, name=job, Ch '", bystander).status,
		 !strcmp(bystander_gets, "ok\n"));
	node_down();
}

TEST(reach_contained_error_spares_the_other_job)
{
	check_two_jobs("", "ecc-dram-double", "ok\n");
}

TEST(reach_sram_error_spares_the_other_job)
{
	check_two_jobs("", "ecc-sram-double", "ok\n");
}

TEST(reach_uncontained_error_spares_nobody)
{
	check_two_jobs("", "ecc-uncontained", "error 214\n");
}

TEST(reach_older_models_contain_nothing)
{
	check_two_jobs("--model v100", "ecc-dram-double", "error 214\n");
}

TEST(reach_fault_on_one_gpu_spares_seven)
{
	static const char *const specs[] = { "cqe-stall", "firmware-hang", "firmware-crash",
					     "ecc-uncontained", "off-bus" };
	pid_t jobs[8];
	char name[16];

	/* Small GPUs, since TSan leaves a process little address space. */
	node_up("--gpus 8 --model v100 " QUICK_TIMEOUTS);
	for (int gpu = 0; gpu < 8; gpu++) {
		snprintf(name, sizeof(name), "job%d", gpu);
		jobs[gpu] = gpu == 3 ? 0 : job_start(name, gpu, "check", "checks=50 wait=go check");
	}
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		SH("mockgpu reset --gpu 3");
		jobs[3] = job_start("job3", 3, "check", "checks=1000000000");
		SH("mockgpu inject %s,gpu=3", specs[i]);
		CHECK_HAS(job_finish("job3", jobs[3]), "error ");
	}
	sh_until("mockgpu log | grep -q 'PCI:0000:18:00): 154, .* to 0x2 (Node Reboot Required)'");
	SH("touch go");
	for (int gpu = 0; gpu < 8; gpu++) {
		snprintf(name, sizeof(name), "job%d", gpu);
		if (gpu != 3)
			CHECK_STR(job_finish(name, jobs[gpu]), "ok\n");
	}
	node_down();
}

TEST(reach_hung_gpu_holds_up_no_other)
{
	pid_t job;

	node_up("--gpus 2 --set firmware_timeout=1h");
	job = job_start("job", 1, "spin", "sync");
	SH("mockgpu inject firmware-hang,gpu=1");
	job_kill(job);
	CHECK_STR(SH(JOB "0 check"), "ok\n");
	node_down();
}

TEST(reach_bad_completion_releases_no_other_stream)
{
	node_up("");
	for (int i = 0; i < 12; i++) {
		SH("mockgpu inject cqe-bad-completion,at=launch:1");
		CHECK_STR(SH_STATUS(1, JOB "0 relay check"), "error 719\n");
	}
	node_down();
}

TEST(reach_hung_kernel_hangs_without_a_limit)
{
	pid_t job;

	node_up("--fault kernel-hang " QUICK_TIMEOUTS);
	job = sh_start(JOB "0 check");
	sh_until("test \"$(" SMI "--query-gpu=utilization.gpu --format=csv,noheader)\" = '100 %%'");
	CHECK_STR(SH(JOB "0 check"), "ok\n");
	CHECK_EQ(node_number(".gpus[0].processes[0].pid"), job);
	job_kill(job);
	CHECK_LACKS(SH("mockgpu log"), "Xid");
	node_down();
}

TEST(reach_starved_host_raises_no_xid)
{
	pid_t hogs[3], job;

	keep_to_cores(1);
	node_up("--set firmware_timeout=1ms --set stall_timeout=1ms");
	job = job_start("job", 0, "spin", "sync");
	for (size_t i = 0; i < ARRAY_SIZE(hogs); i++)
		hogs[i] = sh_start("sh -c 'while :; do :; done'");
	/* The firmware now gets a thousandth of the core, and its heartbeats come late. */
	SH("chrt --all-tasks --idle --pid 0 %ld", node_number(".gpus[0].firmware_pid"));
	sleep(3);
	for (size_t i = 0; i < ARRAY_SIZE(hogs); i++)
		job_kill(hogs[i]);
	job_kill(job);
	CHECK_STR(SH("cat job.out"), "");
	CHECK_STR(SH(JOB "0 check"), "ok\n");
	CHECK_LACKS(SH("mockgpu log"), "Xid");
	node_down();
}

TEST(reach_process_name_forges_no_line)
{
	node_up("--fault cqe-corrupt");
	SH_STATUS(1, JOB "0 'name=x, 1\nNVRM: Xid' check");
	CHECK_HAS(SH("mockgpu log | tail -1"), ", name=x? 1?NVRM? Xid, Channel ID");
	CHECK_STR(SH("mockgpu log | grep -o 'NVRM: Xid' | wc -l"), "1\n");
	node_down();
}
