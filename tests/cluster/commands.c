// SPDX-License-Identifier: MIT
/* What "mockgpu cluster" does short of running Slurm. */
#include "cluster.h"

TEST(cluster_names_bad_input)
{
	CHECK_HAS(SH_STATUS(2, CLUSTER "up c --nodes 0"), "from 1 to 250");
	CHECK_HAS(SH_STATUS(2, CLUSTER "up c --health-check ./absent"), "./absent");
	CHECK_HAS(SH_STATUS(2, "touch plain; " CLUSTER "up c --recover plain"),
		  "not an executable");
	SH("printf '#!/bin/sh\\r\\n' >plain; chmod +x plain");
	CHECK_HAS(SH_STATUS(2, CLUSTER "up c --health-check plain"), "CRLF");
	CHECK_HAS(SH_STATUS(2, CLUSTER "join c --name 'a b'"), "letters, digits and hyphens");
	CHECK_HAS(SH_STATUS(2, CLUSTER "storm c --days nan"), "--days");
	CHECK_HAS(SH_STATUS(2, CLUSTER "compare plain"), "no JSON report");
	CHECK_HAS(SH_STATUS(2, CLUSTER "shell c sinfo -N"), "[-- CMD...]");
	CHECK_HAS(SH(CLUSTER "shell c --help"), "Log in");
	CHECK_HAS(SH_STATUS(2, CLUSTER "dance"), "unknown command");
	need_cluster();
	CHECK_HAS(SH_STATUS(1, CLUSTER "status c"), "holds no cluster");
	CHECK_HAS(SH_STATUS(1, CLUSTER "up ."), "not empty");
	CHECK_HAS(SH_STATUS(2, CLUSTER "up c --model h1000"), "h1000");
	CHECK_STR(SH("ls"), "plain\n");
}

TEST(cluster_names_missing_programs)
{
	need_cluster();
	CHECK_HAS(
		SH_STATUS(1,
			  "unshare -m sh -c 'for program in /usr/sbin/slurmctld "
			  "/usr/bin/prometheus; do mount --bind /dev/null $program; done; " CLUSTER
			  "up c'"),
		"apt-get install --no-install-recommends slurmctld prometheus\n");
	CHECK_STR(SH("ls"), "");
}

TEST(cluster_join_writes_lines_and_a_unit)
{
	need_cluster();
	SH(CLUSTER "join '5%% $c' --nodes 2 --gpus 4 --name box --address 10.1.2.3 && mv 5* c");
	CHECK_HAS(SH("cat c/etc/slurm.conf"),
		  "NodeName=box[1-2] NodeAddr=10.1.2.3,10.1.2.3 Port=[17001-17002]");
	CHECK_HAS(SH("cat c/etc/gres.conf"), "File=/dev/nvidia[0-3]");
	CHECK_HAS(SH("grep ExecStart c/etc/mockgpu-nodes.service"), "/5%% $$c\"\n");
	CHECK_HAS(SH_STATUS(1, CLUSTER "shell c"), "cluster serve c");
	CHECK_HAS(SH_STATUS(1, CLUSTER "up c"), "made by 'mockgpu cluster join'");
	SH("sed -i 's/\"version\": 1/\"version\": 2/' c/cluster.json");
	CHECK_HAS(SH_STATUS(1, CLUSTER "status c"), "format version");
}

/* The rate is 268 faults in 54 days of 16,384 GPUs, of which 148 are faulty GPUs. */
TEST(storm_follows_its_seed_and_the_rates)
{
	need_cluster();
	SH(CLUSTER "join c --gpus 16");
	SH(CLUSTER "storm c --plan --seed 7 --days 110592 --json a.json >a");
	SH(CLUSTER "storm c --plan --seed 7 --days 110592 | cmp - a");
	SH_STATUS(1, CLUSTER "storm c --plan --seed 8 --days 110592 | tail -n 9 | grep -Fxf a");
	SH("jq -e '[.faults[] | select(.harmless | not)] | length | . > 536 - 70 and . < 536 + 70' a.json");
	SH("jq -e '[.faults[] | select(.cause == \"faulty GPU\")] | length | . > 296 - 52 and . < 296 + 52' a.json");
	CHECK_HAS(SH_STATUS(2, CLUSTER "storm c --plan --days 1000000"), "more than 1000 faults");
	node_up("--gpus 16");
	SH("mockgpu inject $(jq -r '.faults[].spec' a.json | sed 's/gpu=.*/at=1000s/' | sort -u)");
	node_down();
}
