/* SPDX-License-Identifier: MIT */
#ifndef MG_TESTS_CLUSTER_H
#define MG_TESTS_CLUSTER_H

#include <unistd.h>

#include "tests/node/fixture.h"

#define CLUSTER "mockgpu cluster "

static inline void need_cluster(void)
{
	need_fuse();
	if (sh("test $(id -u) = 0 && unshare -mnpf true").status)
		test_skip("a cluster needs root");
	if (sh("ls /usr/sbin/slurmd /usr/sbin/slurmctld /usr/bin/prometheus").status)
		test_skip("Slurm or Prometheus is not installed");
}

#endif
