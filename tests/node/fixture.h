/* SPDX-License-Identifier: MIT */
/* A lasting node in the test's folder, and jobs on it. */
#ifndef MG_TESTS_FIXTURE_H
#define MG_TESTS_FIXTURE_H

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/lib/test.h"

#define JOB "\"$BUILD/tests/job\" "
#define SMI "mockgpu run nvidia-smi "
#define QUICK_TIMEOUTS "--set firmware_timeout=100ms --set stall_timeout=100ms "

/* Starts the node in "node", and names it in MOCKGPU_NODE. */
void node_up(const char *options);
void node_down(void);
/* What jq makes of "mockgpu status --json", without its last newline. */
const char *node_query(const char *filter);
long node_number(const char *filter);
void need_fuse(void);
/* The test and what it starts get at most @count, so a firmware has that many workers. */
void keep_to_cores(int count);

/* Starts "job DEVICE STEPS ready=NAME.ready THEN", writing to NAME.out, and waits until it is ready. */
pid_t job_start(const char *name, int device, const char *steps, const char *then);
/* Returns what it printed. */
const char *job_finish(const char *name, pid_t pid);
void job_kill(pid_t pid);

#endif
