// SPDX-License-Identifier: MIT
/* Whole clusters, under the real Slurm and Prometheus. "make fleet-check" runs these. */
#include "cluster.h"

#define HEAD CLUSTER "shell c -- "
#define SLOWLY "|| { sleep 0.5; false; }"
#define QUERY HEAD "promtool query instant http://localhost:9090 "

static void await_state(const char *node, const char *state)
{
	sh_until(HEAD "sinfo -h -n %s -o '%%T %%E' | grep -q '^%s' " SLOWLY, node, state);
}

static void cluster_down(const char *dir)
{
	SH(CLUSTER "down %s", dir);
	CHECK_STR(SH("find %s -type s", dir), "");
}

TEST(fleet_job_survives_a_lost_gpu)
{
	need_cluster();
	SH(CLUSTER "up c --nodes 4 --gpus 8");
	CHECK_STR(SH(HEAD
		     "srun --gres=gpu:8 sh -c 'echo $CUDA_VISIBLE_DEVICES; nvidia-smi -L | wc -l'"),
		  "0,1,2,3,4,5,6,7\n8\n");
	SH("mkdir calm && cd calm && " CLUSTER "shell ../c -- sbatch -N4 --gres=gpu:8 "
	   "/run/mockgpu/lib/cluster/train.sbatch 30 0");
	sh_until("grep -q Result calm/train.log " SLOWLY);

	/* A step takes two launches, so this strikes in step 16, however slow the host is. */
	SH("cp calm/train . && " CLUSTER "inject c n2 off-bus,gpu=3,at=launch:31");
	SH(HEAD "sbatch -N4 --gres=gpu:8 /run/mockgpu/lib/cluster/train.sbatch 30 0");
	sh_until("grep -q Result train.log " SLOWLY);
	CHECK_STR(SH("grep Result train.log"), SH("grep Result calm/train.log"));
	SH("cmp checkpoint calm/checkpoint");
	CHECK_HAS(SH("cat train.log"), "CUDA error 719");
	CHECK_HAS(SH("cat train.log"), "Starting at step 10");
	CHECK_HAS(SH(QUERY
		     "'last_over_time(ALERTS{alertstate=\"firing\",node=\"n2\",gpu=\"3\"}[1h])'"),
		  "GpuOffBus");
	CHECK_HAS(SH("cat c/nodes/head/disk/log/slurmctld.log"),
		  "n2 reason set to: 0000:5d:00.0 lost");
	CHECK_HAS(SH(HEAD "scontrol show job 3"), "Restarts=1");
	CHECK_STR(SH(CLUSTER "status c --json | jq -c '[.nodes[] | [.boot, .live, .reason]]'"),
		  "[[1,8,\"\"],[2,8,\"\"],[1,8,\"\"],[1,8,\"\"]]\n");
	cluster_down("c");
}

TEST(fleet_bad_board_waits_for_a_technician)
{
	need_cluster();
	SH(CLUSTER "up c --nodes 2 --gpus 2");
	SH(CLUSTER "inject c n1 off-bus,gpu=1,cause=hardware");
	SH(HEAD "scontrol reboot nextstate=resume n2");
	await_state("n1", "drained needs a technician: 0000:2a:00.0");
	await_state("n2", "idle");
	CHECK_STR(SH(CLUSTER "status c --json | jq -c '[.nodes[].boot]'"), "[3,2]\n");
	CHECK_HAS(SH(HEAD
		     "mockgpu drill run --array 2 --json all.json healthy off-bus pcie-degraded "
		     "-- true; test $? = 1"),
		  "1 of 3 drills passed, 2 failed");
	CHECK_HAS(SH(HEAD
		     "srun --chdir /var/tmp env SLURM_ARRAY_TASK_ID=1 SLURM_ARRAY_TASK_COUNT=1 "
		     "mockgpu drill run --task healthy -- true"),
		  "not one of the cluster's shared folders");
	CHECK_HAS(SH(HEAD "sinfo -R"), "needs a technician");
	SH(CLUSTER "replace c n1 --gpu 1");
	await_state("n1", "idle");
	cluster_down("c");
}

/* "timeout" kills the process group as Slurm does, but without the minute's wait. */
TEST(fleet_slow_check_still_drains)
{
	need_cluster();
	SH("printf '#!/bin/sh\\n! test $SLOW || { sleep 2; echo slow; false; }\\n' >check; chmod +x check");
	SH(CLUSTER "up c --nodes 1 --gpus 1 --health-check ./check");
	CHECK_HAS(SH_STATUS(2, CLUSTER "shell c sinfo"), "shell c -- sinfo");
	sh_until(CLUSTER
		 "shell c n1 -- sh -c 'SLOW=1 timeout -s KILL 1 /run/mockgpu/lib/cluster/tend; "
		 "sleep 2; sinfo -h -o %%E | grep -qx slow'");
	cluster_down("c");
}

/* In a mount namespace of its own, the host seems to have a Slurm whose every file is a trap. */
TEST(fleet_leaves_the_host_alone)
{
	pid_t pid;

	need_cluster();
	SH("printf '#!/bin/sh\\necho \"my \\\\\"check\\\\\" $(hostname)\"; exit 1\\n' >check; chmod +x check");
	SH("unshare -m sh -c 'mount -t tmpfs none /etc/slurm && echo trap >/etc/slurm/slurm.conf && "
	   "echo trap >/etc/slurm/plugstack.conf && mount --make-rshared / && "
	   "cat /proc/self/mounts >mounts && " CLUSTER
	   "up c --nodes 1 --health-check ./check && " CLUSTER
	   "shell c n1 -- true && ! grep -vxFf mounts /proc/self/mounts && "
	   "test $(cat /etc/slurm/* | grep -c .) = 2'");
	setenv("SLURM_CONF", "/absent", 1);
	setenv("SINFO_PARTITION", "absent", 1);
	await_state("n1", "drained my check n1");
	CHECK_STR(
		SH(HEAD
		   "sh -c 'ls /etc/slurm/plugstack.conf c/nodes/n1 2>/dev/null; tail -n +3 /proc/net/dev | wc -l'"),
		"2\n");
	SH_STATUS(1, "grep -F \"$PWD\" /proc/self/mounts");
	CHECK_HAS(SH_STATUS(1, CLUSTER "up c"), "already up");
	cluster_down("c");

	for (int signal = SIGKILL; signal <= SIGTERM; signal += SIGTERM - SIGKILL) {
		pid = sh_start(CLUSTER "up cut%d --nodes 50 2>/dev/null", signal);
		sh_until("test -e cut%d/nodes/n2/control.sock", signal);
		kill(pid, signal);
		CHECK_EQ(sh_wait(pid), 128 + signal);
	}
	CHECK(access("cut15", F_OK));
}

TEST(fleet_outlasts_a_killed_storm_and_lost_settings)
{
	const char *policy;
	pid_t pid;

	need_cluster();
	SH(CLUSTER "up c --nodes 1 --gpus 1");
	CHECK_HAS(SH_STATUS(2, CLUSTER "inject c head off-bus"), "choose from n1");
	policy = SH("find c/etc -type l | sort");
	pid = sh_start(CLUSTER "storm c --days 300000 --health-check none >log");
	sh_until("grep -q 's fault ' log " SLOWLY);
	kill(pid, SIGKILL);
	CHECK_EQ(sh_wait(pid), 128 + SIGKILL);
	sh_until("test -L c/etc/recover " SLOWLY);
	CHECK_STR(SH("find c/etc -type l | sort"), policy);
	CHECK_STR(SH(HEAD "squeue -h"), "");
	SH_STATUS(1, CLUSTER "status c | grep fault:");
	SH("rm c/cluster.json");
	cluster_down("c");
}

TEST(fleet_joins_another_slurm)
{
	need_cluster();
	CHECK_HAS(SH("unshare -mnpf --kill-child --mount-proc sh $TOP/tests/cluster/join.sh"),
		  "2 of 2 drills passed");
}

TEST(storm_tells_policies_apart)
{
	need_cluster();
	SH(CLUSTER "up c --nodes 2 --gpus 2");
	SH(CLUSTER "storm c --seed 15 --duration 45s --json example.json --html page.html");
	SH(CLUSTER "storm c --seed 15 --duration 45s --json none.json --health-check none");
	CHECK_HAS(SH(CLUSTER "compare example.json none.json"), "Goodput");
	SH("jq -se '(map([.faults[] | [.ms, .node, .spec]]) | .[0] == .[1]) and "
	   ".[0].goodput > 2 * .[1].goodput and .[0].repair.reached == 1 and "
	   ".[0].needless_drains == 0 and .[1].detect.reached == 0' example.json none.json");
	CHECK_STR(SH("xmllint --xpath 'count(//*[@class=\"lane\"])' page.html"), "3\n");
	cluster_down("c");
}
